"""All that the person typed, once, and nothing that the client or a model wrote."""

import json

import pytest

from learning.hosts.events import HumanTurn
from learning.hosts.transcript import Transcript
from learning.hosts.typed import typed_words
from tests.support.transcripts import Conversation


@pytest.fixture
def talk(project):
    return Conversation(project)


def typed(talk):
    return [event.typed for event in Transcript(talk.path) if isinstance(event, HumanTurn)]


def queue(talk, operation, content=None):
    record = {"type": "queue-operation", "operation": operation, "sessionId": talk.session}
    record["timestamp"] = f"2026-03-01T10:00:00.{len(talk.path.read_text().splitlines()):03}Z"
    with talk.path.open("a") as file:
        file.write(json.dumps({**record, "content": content} if content else record) + "\n")


@pytest.mark.parametrize(
    "text",
    [
        "Implement the following plan:\n\n# Never use floats",
        "Operation stopped by hook: don't do that",
        "The user wants to clarify these questions.\n  Ask them.",
        "Another Claude session sent a message: no, use pnpm",
        "<agent-notification>\n<agent-id>a1</agent-id>",
    ],
)
def test_what_the_client_wrote_is_not_typed(talk, text):
    talk.user(text)
    assert typed(talk) == []
    assert typed_words(text) == ""  # which is all that a hook has to go by


def test_the_records_own_fields_decide_whatever_the_words(talk):
    talk.user("Carry out this plan: never use floats", planContent="never use floats")
    talk.user("A job has ended", promptSource="system")
    talk.reject("AskUserQuestion", {}, "The user wants to clarify these questions.")
    talk.user("Implement the following plan:\n\nX\n\nUser feedback on this plan: no mocks", planContent="X")
    assert typed(talk) == ["no mocks"]


def test_a_picked_option_is_the_models_words(talk):
    options = [{"label": "No, keep it"}, {"label": "Drop it"}]
    questions = [{"question": name, "options": options} for name in "ab"]
    talk.ask(questions, {"a": "No, keep it", "b": "ask the owner first"})
    assert typed(talk) == ["ask the owner first"]


@pytest.mark.parametrize("recorded", ["never", "at once", "after the call", "late"])
def test_a_prompt_typed_in_mid_turn_is_read_once(talk, recorded):
    talk.user("Add a page.")
    queue(talk, "enqueue", "<task-notification>done</task-notification>")
    queue(talk, "enqueue", "and a test")
    queue(talk, "remove")
    queue(talk, "remove")
    if recorded == "at once":
        talk.queued("and a test")
    talk.bash("ls")
    if recorded == "after the call":
        talk.queued("and a test")
    talk.assistant("I will add one.")
    if recorded == "late":
        talk.queued("and a test")
    talk.user("thanks")
    assert typed(talk) == ["Add a page.", "and a test", "thanks"]
    is_named_by_time = any(event.place.uuid.startswith("queued:") for event in Transcript(talk.path))
    assert is_named_by_time == (recorded in ("never", "late"))


def test_a_prompt_that_waited_its_turn_keeps_its_record_and_a_withdrawn_one_is_not_read(talk):
    queue(talk, "enqueue", "no, wait")
    queue(talk, "popAll", "no, wait")
    queue(talk, "enqueue", "next")
    talk.bash("ls")
    queue(talk, "dequeue")
    ref = talk.user("next")
    assert [e.place.uuid for e in Transcript(talk.path) if isinstance(e, HumanTurn)] == [ref]


def test_a_yes_that_the_agent_has_not_been_given_answers_nothing(talk):
    queue(talk, "enqueue", "yes")
    talk.assistant("Save these?")
    transcript = Transcript(talk.path)
    assert not any(isinstance(event, HumanTurn) for event in transcript)
    assert [turn.text for turn in transcript.undelivered()] == ["yes"]
