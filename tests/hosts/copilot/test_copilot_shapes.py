"""Payloads and records in the shapes that Copilot CLI gives them, for what a scripted run cannot provoke."""

import json
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from learning.base.clock import timestamp
from learning.hosts.copilot.session_files import transcript_of
from learning.hosts.events import Command, Compaction, HumanTurn, Interrupt, SentBack, ToolCall, ToolResult
from learning.hosts.hook import UNKNOWN_OUTCOME
from learning.hosts.project import Project
from learning.hosts.registry import read_call
from learning.hosts.transcript import Transcript
from tests.support.guards import prompt, write_lesson
from tests.support.plugin import REPO, run_hook

NOW = "2025-05-11T09:00:00.000Z"


@pytest.fixture
def sent(project, monkeypatch):
    monkeypatch.setenv("COPILOT_CLI", "1")
    monkeypatch.setenv("CLAUDE_PLUGIN_ROOT", str(REPO))

    def call(event, **fields):
        payload = {"session_id": "s", "timestamp": NOW, "cwd": str(project), **fields}
        return read_call(event, json.dumps(payload).encode())

    return call


@pytest.fixture
def recorded(home):
    def write(*records):
        path = home / transcript_of("s")
        path.parent.mkdir(parents=True)
        lines = [
            {"type": kind, "data": data, "id": str(number), "timestamp": max([NOW, *at]), "parentId": None}
            for number, (kind, data, *at) in enumerate(records)
        ]
        path.write_text("".join(json.dumps(line, separators=(",", ":")) + "\n" for line in lines))
        return list(Transcript(path))

    return write


def start(call_id, name, **arguments):
    return "tool.execution_start", {"toolCallId": call_id, "toolName": name, "arguments": arguments}


def end(call_id, text):
    return "tool.execution_complete", {"toolCallId": call_id, "success": True, "result": {"content": text}}


def test_a_patch_comes_as_a_string(sent, project):
    patch = "*** Begin Patch\n*** Add File: a.py\n+x = 1\n*** End Patch\n"
    (change,) = sent("PreToolUse", tool_name="Edit", tool_input=patch).tool_use.changes
    assert (change.path, change.new.strip()) == (str(project / "a.py"), "x = 1")


@pytest.mark.parametrize(
    ("printed", "event"),
    [
        ("ok\n<shellId: 1 completed with exit code 0>", "PostToolUse"),
        (
            "<shellId: 1 completed with exit code 0>\n<shellId: 1 completed with exit code 3>",
            "PostToolUseFailure",
        ),
        ("<command started in background with shellId: x>", UNKNOWN_OUTCOME),
        ("in some other shape", UNKNOWN_OUTCOME),
    ],
)
def test_only_the_last_line_says_how_a_command_ended(sent, printed, event):
    result = {"result_type": "success", "text_result_for_llm": printed}
    assert (
        sent("PostToolUse", tool_name="Bash", tool_input={"command": "x"}, tool_result=result).event == event
    )


def test_a_slow_command_proves_nothing_about_an_edit_made_while_it_ran(sent, recorded):
    recorded(
        start("1", "bash", command="pytest"),
        end("1", "<command started in background with shellId: x>"),
        start("2", "edit", path="a.py"),
        ("hook.start", {}),
    )
    result = {"text_result_for_llm": "\n<shellId: x completed with exit code 0>"}
    assert sent("PostToolUse", tool_name="read_bash", tool_result=result).event == UNKNOWN_OUTCOME


def test_a_skills_page_is_not_the_users_words_and_the_model_learns_where_the_command_is(sent):
    page = (
        'The user explicitly invoked the "/afterword:aprende" skill. Follow it.\n\nNever write these files.'
    )
    call = sent("UserPromptSubmit", prompt=page)
    assert call.prompt == "/afterword:aprende"
    assert f"{REPO}/bin/afterword" in json.loads(call.reply())["additionalContext"]


def test_another_plugins_stop_reason_is_no_prompt(sent, recorded):
    stop = {"hookType": "agentStop", "output": {"decision": "block", "reason": "No, run the linter."}}
    events = recorded(("hook.end", stop), ("user.message", {"content": "No, run the linter."}))
    assert [type(event) for event in events] == [SentBack]
    assert sent("UserPromptSubmit", prompt="No, run the linter.").prompt == ""


def test_a_line_for_the_user_comes_first_as_progress(sent):
    call = sent("PreToolUse", tool_name="Bash", tool_input={"command": "x"})
    call.tell_user("Heed this.")
    call.decide("deny", "No.")
    progress, answer = map(json.loads, call.reply().split("\n"))
    assert progress == {"type": "progress", "message": "Heed this."}
    assert answer["hookSpecificOutput"]["permissionDecision"] == "deny"


def test_claude_code_started_from_copilots_shell_is_still_claude_code(sent):
    assert read_call("SessionStart", b'{"session_id": "s"}').loads_memory


def test_refusals_commands_and_words_typed_in_mid_turn(recorded):
    refusal = {"kind": "denied-interactively-by-user", "feedback": "use pnpm"}
    events = recorded(
        ("user.message", {"content": "/afterword:aprende --review"}),
        ("user.message", {"content": "A skill's page", "source": "skill-pdf"}),
        start("1", "bash", command="npm i"),
        ("permission.completed", {"toolCallId": "1", "result": refusal}),
        ("tool.execution_complete", {"toolCallId": "1", "success": False, "error": {"message": "Rejected"}}),
        ("user.message", {"content": "yes", "delivery": "steering"}),
        ("abort", {"reason": "user_initiated"}),
        ("session.compaction_complete", {"success": True}),
    )
    kinds = [Command, ToolCall, ToolResult, HumanTurn, HumanTurn, Interrupt, Compaction]
    assert [type(event) for event in events] == kinds
    assert (events[0].arguments, events[2].status) == ("--review", "rejected")
    assert [(turn.text, turn.via) for turn in events[3:5]] == [("use pnpm", "rejection"), ("yes", "queued")]


def test_a_start_and_a_prompt_that_come_at_once_both_find_the_lessons_compiled(project):
    write_lesson(Project.here().memory)

    def run(event):
        return run_hook(event, {"timestamp": NOW, "source": "new", "prompt": "go"}, COPILOT_CLI="1").out

    with ThreadPoolExecutor() as pool:
        at_start, at_prompt = pool.map(run, ("SessionStart", "UserPromptSubmit"))
    assert "Use pnpm in this repo" in at_start
    assert "not in effect" not in at_start + at_prompt


def test_each_denial_of_the_same_call_is_counted_and_none_as_a_mistake(recorded, project, afterword):
    write_lesson(Project.here().memory)
    prompt()
    afterword("report")
    time.sleep(1.1)  # the ledger is exact to the second
    calls = []
    for call_id in ("1", "2"):
        calls.append((*start(call_id, "bash", command="npm i"), timestamp()))
        payload = {
            "session_id": "s",
            "timestamp": NOW,
            "tool_name": "Bash",
            "tool_input": {"command": "npm i"},
        }
        assert "deny" in run_hook("PreToolUse", payload, COPILOT_CLI="1").out
        time.sleep(1.1)
    recorded(("session.start", {"sessionId": "s", "context": {"cwd": str(project)}}), *calls)
    (outcome,) = afterword("report", "--json").json["lessons"]
    assert (outcome["blocked"], outcome["after"]) == (2, 0)
