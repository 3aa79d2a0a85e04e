import json
import re
from pathlib import Path

import pytest

from learning.workflows.learn_plan.manifest import ANGLES, load_manifest
from tests.support.client import Session, deny
from tests.support.fake_api import Reply, bash, call, say, then, write
from tests.support.plugin import git, skill_command
from tests.workflows.learn_plan.landed import DOC, PLAN, REPORTS, work_on_it

ANALYST = "you have no stake in the choices"


@pytest.mark.parametrize("sandbox", [False, True])
def test_from_a_merged_branch_to_a_learned_doc(host, merged, home, sandbox):
    work_on_it(merged)
    (merged / "CLAUDE.md").write_text("PROJECT-CONTEXT " * 20 + "ONLY-IN-CLAUDE-MD")
    host.install()
    host.set_up(sandbox=sandbox)
    before, seen = git(merged, "status", "--porcelain"), {}

    def command(start, **names):
        return bash(skill_command("learn-plan", start, **names))

    def start_analysts(output):
        seen["bundle"] = re.search(r"Bundle: (\S+)", output)[1]
        seen["manifest"] = re.search(r"manifest: (\S+);", output)[1]
        agent = {
            "subagent_type": "afterword:learn-analyst",
            "run_in_background": False,
            "description": "Analyse",
        }
        tasks = re.findall(r"Angle: .*", output)
        return Reply([call("Agent", {**agent, "prompt": task}).blocks[0] for task in tasks])

    def analyst(angle):
        task = f'"Angle: {angle};'
        read = then(lambda _: call("Read", {"file_path": seen["manifest"]}), when=task)
        return [read, say(REPORTS[angle], when=task)]

    def write_draft(output):
        seen["reconciled"], seen["draft"] = output, re.search(r"Write the draft to (\S+)", output)[1]
        draft = {"bundle": seen["bundle"], "decision": "NEW_DOC", "rationale": "Seen twice.", "docs": [DOC]}
        return write(seen["draft"], json.dumps(draft))

    def apply_too_soon(output):
        seen["listing"], seen["plan"] = output, re.search(r"afterword apply (\w+)", output)[1]
        return command("apply", ID=seen["plan"])

    with Session(host, decide=deny) as session:
        session.turn("PARENT-HISTORY", say("Noted."))
        session.turn(
            "/learn-plan",
            command("evidence"),
            then(start_analysts),
            *(reply for angle in ANGLES for reply in analyst(angle)),
            then(lambda _: command("reconcile", BUNDLE=seen["bundle"])),
            then(write_draft),
            then(lambda _: command("decide", DRAFT=seen["draft"])),
            then(apply_too_soon),
            then(lambda _: say(seen["listing"])),
        )
        assert "Nothing was written" in host.api.results[-1]
        assert git(merged, "status", "--porcelain") == before

        session.turn("yes", command("apply", ID=seen["plan"]), then(say))
        assert "Delete docs/learned/coupons.md?" in host.api.results[-1]
        assert git(merged, "status", "--porcelain") == before
        summary = session.turn("no", command("apply", ID=seen["plan"]), then(say))["result"]

    assert session.prompts == []
    assert len(list((home / ".afterword" / "bundles").iterdir())) == 1
    assert "Skipped: validation-risk (it is not one JSON object)" in seen["reconciled"]
    assert "Skipped angle: validation-risk" in seen["listing"]
    assert DOC["body"] in (merged / "docs/learned/prices-are-cents.md").read_text()
    assert "> **Stale:**" in (merged / "docs/learned/coupons.md").read_text()
    assert "Kept docs/learned/coupons.md" in summary
    assert "Reject a percent over 100" in summary

    requests = [host.api.turns[number] for number in host.api.turns_with(ANALYST)]
    texts = [json.dumps(request) for request in requests]
    assert sorted(angle for text in texts for angle in re.findall(r"Angle: ([\w-]+);", text)) == sorted(
        ANGLES * 2
    )
    assert sum("docs_findings" in json.dumps(request["messages"]) for request in requests) == 4
    assert {tool["name"] for request in requests for tool in request["tools"]} == {"Read", "Grep", "Glob"}
    for private in ("PARENT-HISTORY", "ONLY-IN-CLAUDE-MD"):
        assert host.api.turns_with(private)
        assert not any(private in text for text in texts)


def test_a_plan_approved_in_plan_mode_is_found(host, branch, evidence):
    def write_plan(_):
        return write(re.search(r"/[\w/.-]+/plans/[\w-]+\.md", json.dumps(host.api.turns[-1]))[0], PLAN)

    with Session(host, "--permission-mode", "plan") as session:
        session.turn("Plan it", then(write_plan), call("ExitPlanMode", {}), bash("git status"), say("Done."))
    manifest = evidence()
    assert [source["status"] for source in manifest["sources"]] == ["found"] * 5
    assert Path(manifest["plan"]["artifact"]).read_text().strip() == PLAN


def test_an_analyst_that_ran_in_the_background_is_heard(host, bundle):
    host.install()
    task = load_manifest(bundle).task(ANGLES[0])
    agent = {"subagent_type": "afterword:learn-analyst", "description": "Analyse", "prompt": task}
    with Session(host) as session:
        session.turn(
            "Go",
            call("Agent", {**agent, "run_in_background": True}),
            say(REPORTS[ANGLES[0]], when=ANALYST),
            bash(skill_command("learn-plan", "reconcile", BUNDLE=bundle)),
            say("Done."),
        )
    assert host.api.turns_with(f"Reports from: {ANGLES[0]}")
