import pytest

from tests.support.secrets import SECRETS, leaks, leaks_under, planted
from tests.support.verdicts import finding

UNTESTED = finding("The new route has no test.", "r1.route-untested")
IN_FILE = finding("The new route has no test.", evidence=["app/routes.py#export"])
DAY = 24


@pytest.fixture
def observe(afterword):
    return lambda: afterword("verdicts", "--json").json["observations"]


def test_failures_come_before_a_more_frequent_pattern_of_passes(verdicts, observe):
    for hour in range(5):
        verdicts.add("PASS", finding("Names could be clearer."), hour=hour)
    verdicts.add("FAIL", finding("A one-off slip."), hour=10)
    failed = verdicts.add("NOT_PROVEN", finding("The check rewrote its subject."), hour=11, objective="x")
    passed = verdicts.add("PASS", hour=12, objective="x")
    for hour in (20, 21):
        verdicts.add("FAIL", UNTESTED, hour=hour)
    recurring, pair, passes = observe()
    assert (recurring["summary"], recurring["failures"]) == (UNTESTED["summary"], 2)
    assert pair["pairs"] == [{"failed": failed, "passed": passed, "basis": "repair"}]
    assert (passes["records"], passes["failures"]) == (5, 0)


@pytest.mark.parametrize(
    ("objectives", "expected"), [("aaa", (1, 2, "low")), ("aab", (2, 1, "medium")), ("abc", (3, 0, "high"))]
)
def test_objectives_are_counted_apart_from_repeat_reviews(verdicts, observe, objectives, expected):
    for hour, objective in enumerate(objectives):
        verdicts.add("FAIL", UNTESTED, hour=hour, objective=objective)
    (found,) = observe()
    assert (found["objectives"], found["repeat_reviews"], found["confidence"]) == expected


def test_twice_in_one_record_is_not_recurring(verdicts, observe):
    verdicts.add("FAIL", UNTESTED, {**UNTESTED, "id": "f2"})
    assert observe() == []


def test_a_pass_on_unchanged_work_is_no_repair(verdicts, observe):
    verdicts.add("FAIL", UNTESTED, objective="x", subject="same")
    verdicts.add("PASS", hour=1, objective="x", subject="same")
    assert observe()[0]["pairs"][0]["basis"] == "repeat-review"


@pytest.mark.parametrize(("gap", "chain", "confidence"), [(1, True, "low"), (3 * DAY, False, "high")])
def test_quick_failures_on_one_file_may_be_a_repair_chain(
    afterword, verdicts, project, gap, chain, confidence
):
    (project / "app").mkdir()
    (project / "app" / "routes.py").touch()
    for step in range(3):
        verdicts.add("FAIL", IN_FILE, hour=step * gap)
    (found,) = afterword("verdicts", "--json").json["observations"]
    assert (found["objectives"], found["possible_repair_chain"], found["confidence"]) == (
        3,
        chain,
        confidence,
    )
    assert ("may be one repair chain" in afterword("verdicts").out) == chain


def test_a_pass_that_cites_a_failure_pairs_with_it(verdicts, observe):
    failed = verdicts.add("FAIL", UNTESTED)
    verdicts.add("PASS", hour=9 * DAY, evidence_refs=[f"prior:{failed}"])
    assert observe()[0]["pairs"][0]["basis"] == "possible-repair"


def test_a_pass_ends_a_chain(verdicts, observe):
    verdicts.add("FAIL", IN_FILE, objective="x")
    verdicts.add("PASS", hour=1, objective="x")
    verdicts.add("FAIL", IN_FILE, hour=2)
    assert not observe()[0]["possible_repair_chain"]


def test_confidence_drops_with_a_lost_verdict_until_the_finding_recurs(verdicts, observe):
    digests = [verdicts.add("FAIL", UNTESTED, hour=hour) for hour in range(5)]
    assert observe()[0]["confidence"] == "high"
    verdicts.path(digests[0]).unlink()
    for _ in range(2):  # running it again does not lower it again
        (found,) = observe()
        assert [each["verdict"] for each in found["citations"]] == digests[1:]
        assert found["pruned"] == [{"verdict": digests[0], "finding": UNTESTED["id"]}]
        assert found["confidence"] == "medium"
    verdicts.path(digests[1]).write_text("{}")
    assert observe()[0]["confidence"] == "low"
    verdicts.add("FAIL", UNTESTED, hour=9)
    assert observe()[0]["confidence"] == "high"


def test_what_a_lost_verdict_said_is_not_retold(afterword, verdicts, observe):
    lost = [verdicts.add("FAIL", UNTESTED, hour=hour) for hour in range(2)]
    verdicts.add("PASS", hour=3)
    assert observe()
    for digest in lost:
        verdicts.path(digest).unlink()
    report = afterword("verdicts").out
    assert lost[0][:12] in report
    assert UNTESTED["summary"] not in report


def test_a_file_that_is_gone_is_pruned(verdicts, project, observe):
    (project / "app").mkdir()
    (project / "app" / "routes.py").touch()
    for day in range(3):
        verdicts.add("FAIL", IN_FILE, hour=day * DAY)
    assert (observe()[0]["files"], observe()[0]["confidence"]) == (["app/routes.py"], "high")
    (project / "app" / "routes.py").unlink()
    (found,) = observe()
    assert (found["files"], found["pruned_files"], found["confidence"]) == ([], ["app/routes.py"], "medium")
    verdicts.add("FAIL", UNTESTED, hour=5 * DAY)
    assert observe()[0]["confidence"] == "high"


def test_secrets_and_markup_in_records_go_no_further(afterword, verdicts, project, home):
    for hour, secret in enumerate(SECRETS * 2):
        text = f"{secret.text}\n# Heading <script> <!-- x"
        verdicts.add("FAIL", finding(text, secret.text, secret.kind, [planted()]), hour=hour)
    printed = afterword("verdicts", "--last", 99, "--write").out
    assert leaks(printed + afterword("verdicts", "--last", 99, "--json").out) == []
    assert leaks_under(home) == leaks_under(project / ".agents" / "scratch") == {}
    assert not any(markup in printed for markup in ("<script", "<!--", "\n# Heading"))
