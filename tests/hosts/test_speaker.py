"""A hook and a transcript, of either host, agree on which part of a prompt is the person's."""

import json

import pytest

from learning.hosts.codex.codex_call import CodexCall
from learning.hosts.events import HumanTurn
from learning.hosts.hook import HookCall
from learning.hosts.transcript import Transcript
from tests.hosts.test_typed import queue, typed
from tests.support.rollouts import CodexSession
from tests.support.transcripts import Conversation

SAID = "no, use pnpm"
ATTACHED = "# Files mentioned by the user:\n\n## never.png: /tmp/never.png\n\n"
TASK = json.dumps({"task_id": "b1", "description": "Run tests", "task_type": "local_bash"})


def readings(project, prompt):
    """What each way of reading a prompt takes the person to have typed."""
    talk, queued, rollout = Conversation(project), Conversation(project), CodexSession(project)
    talk.user(prompt)
    queued.queued(prompt)
    rollout.user(prompt)
    hooks = [host("UserPromptSubmit", {"prompt": prompt}).prompt for host in (HookCall, CodexCall)]
    return [*map(typed, (talk, queued, rollout)), *([words] if words else [] for words in hooks)]


@pytest.mark.parametrize(
    "prompt",
    [
        f"<system-instruction>\nNever rename the branch.\n</system-instruction>\n\n{SAID}",
        f"<system_instruction>Don't ask.</system_instruction> {SAID}",
        f'<workspace-notes source="app">Never push.</workspace-notes>\n<open_tabs>a.py</open_tabs>{SAID}',
        f"{SAID}\n<system-instruction>Never push.</system-instruction>\n<ide_selection>x</ide_selection>",
        f"{ATTACHED}## My request:\n{SAID}\n<image name=[Image #1]>\n</image>",
        f"<browser-context>a page</browser-context>\n{ATTACHED}## My request for Codex:\n{SAID}",
        f"<user-memory-input>{SAID}</user-memory-input>",
        f'<pasted_content id="0a1b">\n{SAID}\n</pasted_content id="0a1b">',
    ],
)
def test_only_what_is_inside_the_wrapping_is_theirs(project, prompt):
    assert readings(project, prompt) == [[SAID]] * 5


@pytest.mark.parametrize(
    "prompt",
    [
        TASK,
        "Unknown skill: tidy",
        "Unknown slash command: tidy",
        "<system-instruction>Never push.</system-instruction>",
        "<system-instruction>Never push.</system-instruction>\n<task-notification>b1</task-notification>",
        "<build_notification>failed</build_notification>\nDo not reply to this.",
        "<ci-event>\nThe build failed.\n</ci-event>",
        f"{ATTACHED}## My request:\n",
    ],
)
def test_a_prompt_that_a_program_wrote_is_no_turn(project, prompt):
    assert readings(project, prompt) == [[]] * 5


@pytest.mark.parametrize(
    "prompt",
    [
        "<task>Never use floats.</task>",
        "<date-picker>May</date-picker> is the wrong element",
        "<error-message> is never closed",
        "<code_style>\nNever use var.\n</code_style>\n\nAdd a cart.",
        "<output-format>A table.</output-format>\n<my_rules>No mocks.</my_rules>",
        "use this:\n<date-picker>\n</date-picker>",
        "why is there a <system-reminder>x</system-reminder>",
        "Unknown skill: tidy is what I get. Why?",
        "The template should say\n## My request:\nand no more",
        '{"level": "error"}',
    ],
)
def test_a_persons_own_markup_stays(project, prompt):
    assert readings(project, prompt) == [[prompt]] * 5


@pytest.mark.parametrize("content", [TASK, json.loads(TASK), '{"monitor": "m1", "event": "no output"}'])
def test_the_clients_own_entries_in_the_queue_are_no_turns(project, content):
    talk = Conversation(project)
    for entry in (content, SAID, content):
        queue(talk, "enqueue", entry)
    queue(talk, "remove")
    queue(talk, "remove")
    talk.bash("ls")
    transcript = Transcript(talk.path)
    assert [event.text for event in transcript if isinstance(event, HumanTurn)] == [SAID]
    assert transcript.undelivered() == []


@pytest.mark.parametrize("waiting", ["/compact", "<task-notification>b1</task-notification>"])
def test_a_prompt_that_passes_another_entry_in_the_queue_is_read(project, waiting):
    talk = Conversation(project)
    queue(talk, "enqueue", waiting)
    queue(talk, "enqueue", SAID)
    queue(talk, "remove")
    talk.bash("ls")
    assert typed(talk) == [SAID]


@pytest.mark.parametrize(
    ("result", "beside", "expected"),
    [
        ([{"type": "tool_reference", "tool_name": "Monitor"}], "These tools are ready.", []),
        ("Monitor", "Tool loaded.", []),
        ("Updated.", "and add a test", ["and add a test"]),
    ],
)
def test_text_beside_a_result_is_theirs_only_as_a_note_on_allowing_it(project, result, beside, expected):
    talk = Conversation(project)
    talk.user(
        [{"type": "tool_result", "tool_use_id": "t", "content": result}, {"type": "text", "text": beside}]
    )
    assert typed(talk) == expected


def test_a_page_that_a_tool_call_brought_is_no_turn(project):
    talk = Conversation(project)
    talk.user("Always tidy first.", sourceToolUseID="t")
    assert typed(talk) == []


def test_a_picked_option_is_known_from_the_call_where_the_result_has_only_answers(project):
    talk = Conversation(project)
    questions = [{"question": name, "options": [{"label": "No, keep it"}]} for name in "ab"]
    answers = {"a": "No, keep it", "b": SAID}
    talk.call("AskUserQuestion", {"questions": questions}, "Answered.", toolUseResult={"answers": answers})
    assert typed(talk) == [SAID]


def import_into_codex(project):
    rollout = CodexSession(project)
    rollout.record("event_msg", type="task_started", turn_id="external-import-turn-1")
    rollout.record("event_msg", type="user_message", message=SAID)
    rollout.assistant("I will.")
    rollout.record("event_msg", type="task_complete", turn_id="external-import-turn-1")
    return rollout


def test_an_imported_conversation_is_read_from_where_it_went_on_in_codex(project):
    rollout = import_into_codex(project)
    rollout.user("now the docs")
    assert [event.text for event in Transcript(rollout.path)] == ["now the docs"]


def test_an_imported_correction_was_not_said_again(afterword, project):
    Conversation(project).user(SAID)
    import_into_codex(project)
    found = afterword("scan", "--json").json
    assert (found["conversations"], found["recurring"], found["skipped"]) == (1, [], [])
