"""Guards that remember, through the hooks' own processes."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from learning.activity.conversation import session_file
from learning.activity.ledger import read_ledger
from learning.hosts.project import Project
from learning.index.compile import refresh_index
from tests.support.guards import REMEDY, Answer, before, start, write_lesson
from tests.support.stories import FINISH_LINT, FINISH_TEST, PUSH_LINT, call_of


@pytest.fixture
def save(project):
    def write(guard, name="lesson_lint", **fields):
        path = write_lesson(Project.at(project).memory, name, guard, **fields)
        refresh_index(Project.at(project), [path])

    return write


def did(kind, words, **payload):
    tool, arguments = call_of(kind, words, str(Path.cwd()))
    Answer("PostToolUse", tool_name=tool, tool_input=arguments, tool_use_id="t0", **payload)


def stop(**payload):
    """Why the agent is sent back, or ""."""
    return Answer("Stop", **{"last_assistant_message": "Done.", **payload}).context


def test_a_denial_says_what_is_missing_what_armed_it_and_how_to_ask(save):
    save(PUSH_LINT)
    did("edit", "web/a.go", agent_id="helper")
    start("compact")
    start("resume")
    reason = before("git push").reason
    for words in (REMEDY, "Changed: `web/a.go`.", "Still to do: run `make lint`", "`# afterword: ask`"):
        assert words in reason
    assert before("git push", session_id="another").decision is None
    asked = before("# afterword: ask\ngit push")
    assert (asked.decision, "allow it this once" in asked.reason) == ("ask", True)


def test_all_guards_share_one_send_back_and_never_a_second(project, save):
    save(FINISH_LINT)
    save(FINISH_TEST, "lesson_test", avoid="Add a test.")
    did("edit", "a.go")
    assert stop(background_tasks=[{"id": "review", "status": "running"}]) == ""
    reason = stop()
    assert REMEDY in reason and "Add a test." in reason
    did("edit", "a.go")
    did("run", "make lint")
    assert (stop(stop_hook_active=True), stop()) == ("", "")
    acts = [(act.lesson, act.event) for act in read_ledger(project)]
    assert acts == [("lesson_lint", "sent back"), ("lesson_test", "sent back"), ("lesson_lint", "put right")]


def test_parallel_calls_lose_nothing(save):
    save("[" + ", ".join(f"{{at: finish, changed: 'part{n}/**', action: deny}}" for n in range(6)) + "]")
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda n: did("edit", f"part{n}/a.go"), range(6)))
    reason = stop()
    assert [n for n in range(6) if f"part{n}/a.go" in reason] == [*range(6)]
    assert reason.count(REMEDY) == 1


@pytest.mark.parametrize("left", [None, "", '{"guards": {"les', '{"guards": 7, "clock": "x"}'])
def test_a_lost_or_damaged_state_lets_the_call_through_but_plain_guards_hold(save, left):
    save(f"[{PUSH_LINT}, {FINISH_LINT}, {{command: npm, action: deny}}]")
    did("edit", "a.go")
    state = Path(session_file("test-session", "guards.json"))
    state.unlink() if left is None else state.write_text(left)
    assert (before("npm i").decision, before("git push").decision, stop()) == ("deny", None, "")


def test_what_any_tool_did_counts(save):
    save("{command: git push, needs: {read: docs/release.md, tool: 'mcp__ci__*'}, action: deny}")
    did("read", "docs/release.md")
    assert "Still to do: use the tool `mcp__ci__*`." in before("git push").reason
    did("mcp__ci__status", "{}")
    assert before("git push").decision is None


def test_a_paused_guard_is_silent_and_up_to_date_when_resumed(afterword, save):
    save(f"[{PUSH_LINT}, {FINISH_LINT}]")
    afterword("guard", "off", "lint")
    did("edit", "a.go")
    assert (before("git push").decision, stop()) == (None, "")
    afterword("guard", "on", "lint")
    assert before("git push").decision == "deny"


@pytest.mark.parametrize(
    ("arguments", "action"),
    [
        (["git push"], None),
        (["git push", "--changed", "a.go"], "deny"),
        (["git push", "--changed", "a.go", "--ran", "make lint"], None),
        (["--finish", "--changed", "a.go"], "deny"),
        (["--reply", "So sorry!"], "remind"),
        (["--read", "db/1.sql"], "tell"),
        (["--tool", "mcp__db__query", "--text", "DROP TABLE x"], "ask"),
        (["--tool", "mcp__db__query", "--text", "SELECT 1"], None),
    ],
)
def test_guard_test_supposes_a_conversation(afterword, save, arguments, action):
    others = "{reply: sorry}, {read: 'db/**', action: tell}, {tool: 'mcp__db__*', text: DROP, action: ask}"
    save(f"[{PUSH_LINT}, {FINISH_LINT}, {others}]")
    assert afterword("guard", "test", *arguments, "--json").json["action"] == action


def test_guard_allow_grants_nothing_by_itself(afterword, save):
    save("{command: npm, action: deny}")
    before("npm i")
    assert (afterword("guard", "allow").code, before("npm i").decision) == (1, "deny")
