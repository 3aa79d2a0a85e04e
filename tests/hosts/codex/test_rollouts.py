import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from learning.hosts.codex.codex_reader import CodexReader
from learning.hosts.events import Event, HumanTurn, ToolCall, ToolResult
from learning.hosts.transcript import Transcript
from tests.support.rollouts import CodexSession, exited

RUNNING = "Chunk ID: 1\nWall time: 1 seconds\nProcess running with session ID 7\nOutput:\n"
PATCH = "*** Begin Patch\n*** Update File: a.py\n@@\n x = 0\n-y = 1\n+y = 2\n*** End Patch"


def events(session, kind=Event):
    return [event for event in Transcript(session.path) if isinstance(event, kind)]


def test_a_conversation_gives_the_same_events_as_one_in_claude_code():
    session = CodexSession("/srv/shop")
    session.record("response_item", type="message", role="user", content=[{"text": "<environment_context>"}])
    session.user("run the tests")
    session.shell("npm test", "no such script", code=1)
    session.assistant("That failed.")
    session.record("event_msg", type="turn_aborted", reason="interrupted")
    session.record("compacted", message="So far.")
    session.user("$review the diff")
    found = events(session)
    assert [type(event).__name__ for event in found] == [
        "HumanTurn", "ToolCall", "ToolResult", "AssistantText", "Interrupt", "Compaction", "Command",
    ]  # fmt: skip
    assert {(event.place.session, event.place.cwd) for event in found} == {(session.session, "/srv/shop")}


@pytest.mark.parametrize(
    ("payload", "words"),
    [
        ({"type": "user_message", "message": "$ ls is empty"}, "$ ls is empty"),
        ({"type": "user_message", "message": "# Context\n## My request for Codex:\nuse tabs"}, "use tabs"),
        ({"type": "item_completed", "item": {"type": "UserMessage", "content": [{"text": "hi"}]}}, "hi"),
    ],
)
def test_what_the_person_typed(payload, words):
    session = CodexSession("/srv/shop")
    session.record("event_msg", **payload)
    assert [turn.text for turn in events(session, HumanTurn)] == [words]


def test_a_subagent_has_no_human_turn_and_belongs_to_its_parent():
    session = CodexSession("/srv/shop", source={"subagent": "review"}, parent_thread_id="parent")
    session.user("Review this. Never guess.")
    session.shell("git diff")
    assert [(type(event), event.place.session) for event in events(session)] == [
        (ToolCall, "parent"),
        (ToolResult, "parent"),
    ]


@pytest.mark.parametrize(
    ("name", "arguments", "tool", "expected"),
    [
        ("shell", {"command": ["bash", "-lc", "ls -a"]}, "Bash", {"command": "ls -a"}),
        ("shell", {"command": ["ls", "-a"]}, "Bash", {"command": "ls -a"}),
        ("shell_command", {"command": "ls"}, "Bash", {"command": "ls"}),
        (
            "exec_command",
            {"cmd": "ls", "sandbox_permissions": "require_escalated"},
            "Bash",
            {"command": "ls", "dangerouslyDisableSandbox": True},
        ),
        ("apply_patch", {"input": PATCH}, "apply_patch", {"command": PATCH}),
        ("shell", {"command": ["apply_patch", PATCH]}, "apply_patch", {"command": PATCH}),
        ("view_image", {"path": "a.png"}, "view_image", {"path": "a.png"}),
    ],
)
def test_tools_take_the_names_that_hooks_give_them(name, arguments, tool, expected):
    session = CodexSession("/srv/shop")
    session.call(name, arguments, "")
    assert [(call.tool, call.input) for call in events(session, ToolCall)] == [(tool, expected)]


@pytest.mark.parametrize(
    ("output", "status", "text"),
    [
        (exited(0, "Exit code: 3"), "ok", "Exit code: 3"),
        (exited(2, "no such file"), "failed", "Exit code 2\nno such file"),
        ("Exit code: 1\nWall time: 0 seconds\nOutput:\nbad", "failed", "Exit code 1\nbad"),
        (json.dumps({"output": "bad", "metadata": {"exit_code": 1}}), "failed", "Exit code 1\nbad"),
        (json.dumps({"output": "fine", "metadata": {"exit_code": 0}}), "ok", "fine"),
        ("apply_patch verification failed: no", "failed", "apply_patch verification failed: no"),
        ("Command blocked by PreToolUse hook: R", "failed", "Command blocked by PreToolUse hook: R"),
        ("exec command rejected by user", "rejected", "exec command rejected by user"),
    ],
)
def test_how_a_call_ended(output, status, text):
    session = CodexSession("/srv/shop")
    session.call("exec_command", {"cmd": "make"}, output)
    assert [(result.status, result.text) for result in events(session, ToolResult)] == [(status, text)]


@pytest.mark.parametrize(("code", "status"), [(0, "ok"), (1, "failed")])
def test_a_slow_command_ends_when_a_poll_sees_it_exit(code, status):
    session = CodexSession("/srv/shop")
    session.call("exec_command", {"cmd": "make"}, RUNNING)
    session.call("write_stdin", {"session_id": 7}, RUNNING)
    assert events(session, ToolResult) == []
    session.call("write_stdin", {"session_id": 7}, exited(code))
    (call,) = events(session, ToolCall)
    assert [(result.id, result.status) for result in events(session, ToolResult)] == [(call.id, status)]


def test_a_fork_repeats_nothing():
    parent, fork = CodexSession("/srv/shop"), CodexSession("/srv/shop")
    parent.user("use tabs")
    parent.shell("ls")
    fork.path.write_text(fork.path.read_text() + parent.path.read_text())
    fork.user("use spaces")
    seen = set()
    list(Transcript(parent.path, seen=seen))
    assert [(event.text, event.place.session) for event in Transcript(fork.path, seen=seen)] == [
        ("use spaces", fork.session)
    ]


def test_half_a_surrogate_pair_is_read_and_a_cut_line_costs_only_itself():
    session = CodexSession("/srv/shop")
    session.user("half a pair \ud83d")
    session.path.write_text(session.path.read_text() + '{"cut\n')
    session.user("the end")
    transcript = Transcript(session.path)
    assert (len(list(transcript)), transcript.skipped_lines) == (2, 1)


WORDS = st.sampled_from(
    ["function_call", "function_call_output", "user_message", "item_completed", "shell", "write_stdin",
     "apply_patch", "CommandExecution", "FileChange", "McpToolCall",
     "$", "", RUNNING, exited(1), '{"output"', '{"command": [1]}']
)  # fmt: skip
KEYS = st.sampled_from(
    ["type", "name", "call_id", "arguments", "output", "message", "item", "input", "source", "id", "changes"]
)
VALUES = st.recursive(
    WORDS | st.none() | st.integers(), lambda v: st.lists(v) | st.dictionaries(KEYS, v), max_leaves=3
)


@given(
    st.lists(
        st.tuples(
            st.sampled_from(["response_item", "event_msg", "session_meta"]), st.dictionaries(KEYS, VALUES)
        )
    )
)
def test_records_of_any_shape_give_events_or_nothing(records):
    rollout = CodexReader()
    for kind, payload in records:
        assert all(event.place.uuid for event in rollout.read({"type": kind, "payload": payload}))
