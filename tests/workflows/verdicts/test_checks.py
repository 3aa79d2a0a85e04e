import json

import pytest

from tests.support.verdicts import finding


@pytest.fixture
def digests(verdicts):
    return [verdicts.add("FAIL", finding("No test.", f"r{hour}.no-test"), hour=hour) for hour in range(3)]


@pytest.fixture
def draft(home):
    def write(*cites):
        path = home / ".afterword" / "drafts" / "checks.json"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps({"checks": [{"check": "Fail on an untested route.", "cites": cites}]}))
        return path

    return write


def test_citations_resolve_to_whole_digests(afterword, digests, draft):
    listed = afterword("verdicts", "--json").json["observations"][0]["citations"]
    path = draft(f"{digests[0][:12]}/r0.no-test", f"{digests[1]}/{listed[1]['finding_digest'][:12]}")
    result = afterword("verdicts", "--checks", path, "--json").json
    assert result["checks"] == [
        {"check": "Fail on an untested route.", "observations": [1], "citations": listed[:2]}
    ]
    assert not path.exists()


@pytest.mark.parametrize(
    ("cite", "reason"),
    [
        ("0123456789ab/r1.no-test", "no such verdict is in the sample"),
        ("{0}/r0.no-test", "no such verdict is in the sample"),
        ("{1}/r2.no-test", "that verdict has no such finding"),
        ("{1}", "it is not DIGEST/FINDING"),
        ("{1:.3}/r1.no-test", "it is not DIGEST/FINDING"),
    ],
)
def test_a_citation_that_does_not_resolve_is_pruned(afterword, digests, draft, cite, reason):
    path = draft(cite.format(*digests), f"{digests[2]}/r2.no-test")
    result = afterword("verdicts", "--last", 2, "--checks", path, "--json").json
    assert [each["verdict"] for each in result["checks"][0]["citations"]] == [digests[2]]
    assert result["unresolved"][0]["reason"].startswith(reason)
    assert path.exists()


def test_a_check_with_no_citation_left_is_dropped(afterword, digests, draft):
    report = afterword("verdicts", "--checks", draft("0123456789ab/made-up")).out
    assert "untested route" not in report
    assert "its check is dropped" in report
    assert "Observations with no check: 1." in report


def test_a_check_must_cite_something(afterword, digests, draft):
    result = afterword("verdicts", "--checks", draft())
    assert result.code == 1
    assert "checks 1 cites" in result.err


def test_findings_cited_together_are_a_counted_observation(afterword, verdicts, home):
    said = ["A forged ledger passes.", "Absent components go unnoticed.", "The heading is misspelt."]
    found = [verdicts.add("FAIL", finding(text, "f1"), hour=hour) for hour, text in enumerate(said)]
    check = {"check": "Feed it bad input.", "pattern": "It accepts bad input."}
    check["cites"] = [f"{digest}/f1" for digest in found[:2]]

    def run(*flags):
        (home / "draft.json").write_text(json.dumps({"checks": [check, check]}))
        return afterword("verdicts", "--checks", home / "draft.json", *flags)

    result = run("--json").json
    (pattern,) = result["observations"]
    assert (pattern["records"], pattern["failures"], pattern["matched_by"]) == (2, 2, ["the model"])
    assert [each["summary"] for each in result["seen_once"]] == said[2:]
    assert result["checks"][0]["observations"] == [1]
    assert "## 1. It accepts bad input.\n\nRecurring in 2 records (2 failed)" in run().out
