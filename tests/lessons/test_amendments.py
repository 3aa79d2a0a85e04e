import re
from pathlib import Path

import pytest

from learning.consent import in_conversation as consent
from learning.documents.lessons import read_lessons
from learning.documents.places import global_folder
from learning.hosts.project import Project
from tests.support.lessons import DOC, LESSON, MEMORY, propose, save
from tests.support.transcripts import Conversation

GUARDED = {**LESSON, "guard": {"command": "npm", "action": "deny"}}


@pytest.fixture
def reply(project, afterword, monkeypatch):
    """Show a list of three. Each call answers what was last put to the user, and runs `apply`."""
    monkeypatch.setattr(consent, "_POLLS", ())
    talk = Conversation(project).go_live(monkeypatch)
    proposed = propose(afterword, GUARDED, MEMORY, DOC)
    talk.assistant(proposed["listing"])

    def answer(words, *flags):
        talk.user(words)
        done = afterword("apply", proposed["plan"], *flags)
        asked = re.search('«(.*)»|Ask the user "(.*)"', done.err)
        talk.assistant(said := (asked[1] or asked[2]) if asked else done.out or "Which?")
        return said

    return answer


def pages(folder):
    return {path.name.partition("_")[0]: path.read_text() for path in Path(folder).glob("*_*.md")}


@pytest.mark.parametrize(
    "words",
    [
        "yes, but make 2 global",
        "all, edit 2: make it global",
        "make the second one global",
        "todos, pero haz el 2 global",
        "all, 2 should be for all projects",
    ],
)
def test_scope(reply, words):
    assert '2 "Keep commit subjects short" (now global) and 3' in reply(words)
    assert "Write to the global" in reply("yes")
    assert not pages(Project.here().memory)
    reply("yes")
    assert list(pages(Project.here().memory)) == ["lesson"]
    assert "title: make" not in pages(global_folder())["feedback"]
    assert "Keep commit subjects short" in pages(global_folder())["feedback"]


@pytest.mark.parametrize(
    ("words", "shown", "action"),
    [
        ("ask instead of deny", "Guard: ask before the command `npm`", "ask"),
        ("1, but make it remind", "Guard: remind on the command `npm`", "remind"),
        ("1 without the guard", "now with no guard", None),
    ],
)
def test_guard(reply, words, shown, action):
    assert shown in reply(words)
    assert "✓ lesson" in reply("yes")
    assert (read_lessons(Project.here())[0].guard or {}).get("action") == action


def test_what_follows_new_wording_is_not_saved_as_its_text(reply):
    assert '(reworded to "New words.")' in reply("edit 2: New words. Keep the rest")
    assert reply("yes").count("✓") == 3
    assert "Keep the rest" not in pages(Project.here().memory)["feedback"]


def test_the_models_reading_can_amend(reply):
    asked = reply("the pnpm one, though it shouldn't stop me", "--reading", "1; make 1 remind")
    assert asked.endswith("(Guard: remind on the command `npm`), and leave out 2 and 3?")
    assert reply("yes").count("✓") == 1


def test_a_number_after_the_question_does_not_lose_the_amendment(reply):
    reply("yes, but make 2 global")
    assert "✓" not in reply("1,2")


def test_in_a_terminal(project, afterword):
    plan = propose(afterword, GUARDED, MEMORY)["plan"]
    assert "does not apply to number 2" in afterword("apply", plan, "--select", "make 2 ask").err
    assert afterword("apply", plan, "--select", "edit 2: New. Keep the rest", "--yes").code == 1
    save(afterword, GUARDED, reply="ask instead of deny")
    assert read_lessons(Project.here())[0].guard["action"] == "ask"
