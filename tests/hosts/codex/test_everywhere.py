"""A conversation in Codex counts wherever one in Claude Code does."""

import json
from pathlib import Path

from learning.guards.messages import DENIAL
from learning.hosts.conversations import conversation_id, subagents_of
from learning.hosts.project import Project
from learning.hosts.transcript import Transcript
from learning.signals.detect import detect
from tests.support.guards import write_lesson
from tests.support.lessons import LESSON, propose
from tests.support.rollouts import CodexSession
from tests.workflows.learn_plan.landed import NEW, merge, start_branch


def test_a_project_has_its_own_rollouts_and_a_conversation_its_subagents(project):
    ours, _ = CodexSession(project / "web"), CodexSession(project.with_name("shop-v2"))
    helper = CodexSession(project, source={"subagent": "review"}, session_id=ours.session)
    assert Project.here().transcripts() == [ours.path]
    assert set(Project.here().transcripts(subagents=True)) == {ours.path, helper.path}
    assert subagents_of(ours.path) == [str(helper.path)]
    assert conversation_id(ours.path) == conversation_id(helper.path) == ours.session


def test_replay_sees_every_file_of_a_patch(project, afterword):
    write_lesson(Project.here().memory, guard="{path: 'gen/**', action: deny}")
    session = CodexSession(project)
    session.user("add the field")
    added = {"type": "add", "content": "x\n"}
    session.completed("FileChange", changes={f"{project}/a.py": added, f"{project}/gen/a.py": added})
    (guard,) = afterword("guard", "test", "--json").json["guards"]
    assert [firing["conversation"] for firing in guard["firings"]] == [session.session]


def test_learn_plan_ties_a_conversation_by_the_lines_of_its_patch(project, afterword):
    start_branch(project)
    merge(project)
    session = CodexSession(project)
    session.user("Add discounts")
    session.ran("pytest", "AssertionError: 899.1 is not 899", code=1)
    diff = "@@ -1 +1,2 @@\n" + "".join(f"+{line}\n" for line in NEW.splitlines())
    changes = {
        "NOTES": {"type": "delete"},
        f"{project}/src/cart.py": {"type": "update", "unified_diff": diff},
    }
    session.completed("FileChange", changes=changes)
    helper = CodexSession(project, source={"subagent": "review"}, session_id=session.session)
    helper.assistant("Prices are cents.")
    session.record("response_item", type="function_call", name="spawn_agent", call_id="spawn")
    session.completed("SubAgentActivity", id="spawn", agent_thread_id=helper.session)
    rendered, delegated = afterword("evidence", "--json").json["render"]["sessions"]
    assert "Prices are cents." in Path(delegated["chunk_paths"][0]).read_text()
    assert "899.1 is not" in Path(rendered["chunk_paths"][0]).read_text()


def test_codexs_model_cannot_choose_for_the_user(project, afterword, monkeypatch):
    monkeypatch.setenv("CODEX_THREAD_ID", "a-thread")
    (project / "draft.json").write_text(json.dumps({"candidates": [LESSON]}))
    plan = afterword("propose", "draft.json", "--json").json["plan"]
    refused = afterword("apply", plan, "--select", "all")
    assert (refused.code, "terminal" in refused.err) == (1, True)
    assert not Project.here().memory.exists()


def test_a_change_that_is_taken_back_marks_a_correction_in_any_file_of_a_patch(project):
    session = CodexSession(project)
    for words, other, diff in [
        ("raise it", "a.py", "-n = 1\n+n = 9\n"),
        ("hmm, 1", "b.py", "-n = 9\n+n = 1\n"),
    ]:
        session.user(words)
        changes = {other: {"type": "delete"}, "limits.py": {"type": "update", "unified_diff": diff}}
        session.completed("FileChange", changes=changes)
    assert [(signal.kind, signal.text) for signal in detect(Transcript(session.path))][-1] == (
        "correction",
        "hmm, 1",
    )


def test_a_guards_denial_is_no_failure_to_learn_from(project):
    session = CodexSession(project)
    session.call(
        "exec_command", {"cmd": "npm test"}, f"Command blocked by PreToolUse hook: {DENIAL} says so."
    )
    session.shell("pnpm test")
    assert list(detect(Transcript(session.path))) == []


def test_history_and_rules_read_a_conversation_in_codex(project, afterword):
    (project / "CLAUDE.md").write_text("- Never use npm.\n")
    session = CodexSession(project)
    session.user("add the field")
    session.ran("npm ci")
    session.user("is that how we install things here?")
    assert "is that how we install things here?" in afterword("history").out
    assert "tried on 1 past conversation" in afterword("instructions").out
    rule = {"rule": "Never use npm", "title": "Use pnpm", "guard": {"command": "npm", "action": "deny"}}
    assert "would have spoken 1 time" in propose(afterword, rule)["listing"]
