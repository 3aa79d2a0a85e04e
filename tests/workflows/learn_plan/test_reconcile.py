import json

import pytest

from learning.workflows.learn_plan import reports
from learning.workflows.learn_plan.manifest import ANGLES, load_manifest
from tests.support.plugin import REPO
from tests.workflows.learn_plan.landed import CENTS, REPORTS, OnBranch, candidate, report

RISK = "validation-risk"


def test_reports_are_merged_and_the_bad_one_is_named(reconcile):
    result = reconcile(REPORTS, "--json").json
    assert result["skipped"] == [{"angle": RISK, "text": "it is not one JSON object"}]
    assert [each["decision"] for each in result["learnings"]] == ["NEW_DOC", "SHOULD_BE_CODE", "STALE_DOC"]
    assert [(each["angle"], each["decision"]) for each in result["learnings"][0]["sightings"]] == [
        ("plan-vs-implementation", "CAPTURE_LEARN"),
        ("session-deviations", "NEW_DOC"),
    ]
    assert result["fyi"] == [{"angle": "session-deviations", "text": "A note"}]
    assert CENTS["summary"] in reconcile(REPORTS).out


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("", "failed, or has not finished"),
        (b"\0\xff\0\0\xfe", "binary"),
        ("[]", "not one JSON object"),
        (report(RISK)[:-5], "not one JSON object"),
        ('{"a":' * 150_000 + "1" + "}" * 150_000, "not one JSON object"),
        (json.dumps({"angle": RISK, "verdict": "clean", "candidates": []}), "'fyi' is a required"),
        (report(RISK, confidence="high"), "does not allow"),
        (report(RISK, {**CENTS, "extra": 1}), "candidates[0] has a field"),
        (report(RISK, candidate("MAYBE", "x")), "candidates[0].decision"),
        (report(RISK, candidate("NEW_DOC", " ")), "candidates[0].summary"),
        (report(RISK, CENTS, verdict="clean"), "does not follow"),
        (report(RISK, verdict="actionable"), "does not follow"),
        (report(RISK, candidate("SKIP", "x"), verdict="actionable"), "does not follow"),
        (report("existing-docs"), "it reports on existing-docs"),
        *(
            (report(RISK, candidate(decision, "x", target)), "not a doc that exists")
            for decision in ("STALE_DOC", "UPDATE_EXISTING_DOC")
            for target in (None, "docs/nope.md", "src/cart.py", "../outside.md", "a\0.md", "a" * 900 + ".md")
        ),
    ],
    ids=lambda value: repr(value)[-40:],
)
def test_a_bad_report_costs_only_its_angle(reconcile, merged, text, reason):
    (merged.parent / "outside.md").write_text("x")
    result = reconcile({**REPORTS, RISK: text}, "--json").json
    (skipped,) = result["skipped"]
    assert skipped["angle"] == RISK
    assert reason in skipped["text"]
    assert len(result["learnings"]) == 3


def test_a_report_that_is_only_just_shallow_enough_to_parse_is_refused(bundle):
    manifest = load_manifest(bundle)
    for depth in range(800, 1000):
        deep = report(RISK, candidate("DEEP", "x")).replace('"DEEP"', "[" * depth + "]" * depth)
        with pytest.raises(reports.BadReportError):
            reports.check(reports.RawReport(RISK, deep, RISK), manifest)


@pytest.mark.parametrize("form", ["{}", "Here it is:\n\n```json\n{}\n```\n", "Report: {}", "\ufeff{}\r\n"])
def test_words_around_a_report_do_not_spoil_it(reconcile, form):
    assert reconcile({"one": form.format(report(RISK, CENTS))}, "--json").json["angles"] == [RISK]


def test_learnings_for_one_doc_are_listed_together(reconcile):
    first = candidate("UPDATE_EXISTING_DOC", "Refunds round per line", "docs/payments.md")
    second = candidate("UPDATE_EXISTING_DOC", "The charge module has moved", "docs/payments.md")
    given = {"a": report(RISK, first, CENTS), "b": report("existing-docs", second)}
    summaries = [each["summary"] for each in reconcile(given, "--json").json["learnings"]]
    assert summaries == [first["summary"], second["summary"], CENTS["summary"]]


def test_different_learnings_stay_apart(reconcile):
    update = candidate("UPDATE_EXISTING_DOC", CENTS["summary"], "./docs/payments.md#rounding")
    elsewhere = candidate("UPDATE_EXISTING_DOC", CENTS["summary"], "docs/learned/coupons.md")
    in_code = candidate("SHOULD_BE_CODE", CENTS["summary"])
    other = candidate("CAPTURE_LEARN", "The test database is shared between workers")
    given = {"a": report(RISK, update, other), "b": report("existing-docs", elsewhere, in_code)}
    targets = [each["target"] for each in reconcile(given, "--json").json["learnings"]]
    assert targets == ["docs/payments.md", None, "docs/learned/coupons.md", None]


def test_with_no_good_report_there_is_no_result(reconcile):
    result = reconcile({"notes": "nothing"})
    assert result.code == 1
    assert "No report can be used" in result.err and "notes.json: it is not one JSON" in result.err


def test_an_unknown_bundle(afterword):
    assert "no evidence bundle ../nope" in afterword("reconcile", "../nope").err


def test_reports_are_read_from_the_conversation(bundle, merged, afterword, monkeypatch):
    monkeypatch.setattr(reports, "_PATIENCE", 0)
    talk, manifest = OnBranch(merged, "main").go_live(monkeypatch), load_manifest(bundle)

    def start(angle, agent="afterword:learn-analyst", **details):
        talk.call("Agent", {"subagent_type": agent, "prompt": manifest.task(angle)}, toolUseResult=details)

    def final(text):
        return [{"type": "text", "text": text}]

    start(ANGLES[0], content=final("cut off"))
    start(ANGLES[0], content=final(report(ANGLES[0], CENTS)))
    start(ANGLES[1], agent="general-purpose", content=final(report(ANGLES[1])))
    for angle, name in ((ANGLES[2], "busy"), (ANGLES[3], "done")):
        start(angle, agentId=name)
        own = OnBranch(merged, "main", path=talk.path.with_suffix("") / "subagents" / f"agent-{name}.jsonl")
        own.call("Read", {})
    own.assistant(report(ANGLES[3]))
    result = afterword("reconcile", bundle, "--json").json
    assert result["angles"] == [ANGLES[0], ANGLES[3]]
    assert [note["text"] for note in result["skipped"]] == [
        "no report",
        "the analyst failed, or has not finished",
    ]


def test_the_agent_is_taught_the_schema_that_code_checks(reconcile):
    page = (REPO / "agents" / "learn-analyst.md").read_text()
    schema = json.loads((REPO / "learning/workflows/learn_plan/report.schema.json").read_text())["properties"]
    assert tuple(schema["angle"]["enum"]) == ANGLES
    assert all(
        name in page for name in (*ANGLES, *schema["candidates"]["items"]["properties"]["decision"]["enum"])
    )
    (example,) = (line for line in page.split("\n") if line.startswith("{"))
    assert len(reconcile({"example": example}, "--json").json["learnings"]) == 1


def test_a_note_that_several_analysts_make_is_shown_once(reconcile):
    notes = (["The plan is missing."] * 2, ["the plan is missing"], ["The planning-session is missing."])
    reports = {angle: report(angle, fyi=fyi) for angle, fyi in zip(ANGLES, notes)}
    assert reconcile(reports, "--json").json["fyi"] == [
        {"angle": "plan-vs-implementation, session-deviations", "text": "The plan is missing."},
        {"angle": RISK, "text": "The planning-session is missing."},
    ]
