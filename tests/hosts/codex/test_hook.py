import pytest

from learning.hooks.recalling import MAX_CHARACTERS
from learning.hosts.codex.codex_call import CodexCall
from learning.hosts.hook import UNKNOWN_OUTCOME
from learning.hosts.project import Project
from tests.support.guards import before, prompt, start, write_lesson
from tests.support.rollouts import CodexSession


def after(session, call_id):
    payload = {"transcript_path": str(session.path), "tool_name": "Bash", "tool_use_id": call_id}
    return CodexCall("PostToolUse", {**payload, "tool_response": "said"})


def test_the_exit_code_is_found_behind_later_and_longer_records(project):
    session = CodexSession(project)
    failed = session.ran("make", "x" * 500_000, code=2)
    passed = session.ran("cat log", f'"id":"{failed}","exit_code":0')
    assert after(session, passed).event == "PostToolUse"
    call = after(session, failed)
    assert (call.event, call.error) == ("PostToolUseFailure", "Exit code 2\nsaid")
    call.tell_model("A lesson")
    assert '"hookEventName":"PostToolUse"' in call.reply()


def test_a_command_with_no_record_has_not_passed(project):
    session = CodexSession(project)
    assert after(session, "exec-1").event == UNKNOWN_OUTCOME
    session.path.unlink()
    assert after(session, "exec-1").event == UNKNOWN_OUTCOME


@pytest.mark.parametrize(
    ("replies", "decisions"),
    [
        (["yes"], [None, "deny"]),
        (["sí, adelante"], [None, "deny"]),
        (["no"], ["deny"]),
        (["yes, but not on main"], ["deny"]),
        (["what does it do?", "yes"], ["deny"]),
        (["yes", "now fix the tests"], ["deny"]),
    ],
)
def test_only_a_plain_yes_in_the_next_message_lets_a_call_run_once(project, afterword, replies, decisions):
    write_lesson(Project.here().memory, guard="{command: git push, action: ask}")
    afterword("guard", "list")
    in_codex = {"transcript_path": str(CodexSession(project).path)}
    assert before("git push", **in_codex).decision == "deny"
    for reply in replies:
        prompt(reply, **in_codex)
    assert [before("git push", **in_codex).decision for _ in decisions] == decisions


def test_titles_stay_within_their_budget_and_go_only_to_codex(project, afterword):
    for number in range(100):
        title = f"Rule {number} " + "of this project " * 4
        write_lesson(Project.here().memory, f"lesson_{number}", guard=None, title=title)
    write_lesson(Project.here().memory, "lesson_old", title="A retired one", status="retired")
    afterword("guard", "list")
    in_codex = {"transcript_path": str(CodexSession(project).path)}
    told = start(**in_codex).context
    assert 0.9 * MAX_CHARACTERS < len(told) <= MAX_CHARACTERS
    assert f"And {100 - told.count('- Rule')} more." in told
    assert "retired" not in told
    assert start().context == start("resume", **in_codex).context == ""
