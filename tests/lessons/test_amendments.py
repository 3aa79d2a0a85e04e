import re
from pathlib import Path

import pytest

from learning.consent import in_conversation as consent
from learning.documents.lesson_pages import read_lessons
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
        asked = re.search("«(.*)»", done.err)
        talk.assistant(said := asked[1] if asked else done.out or "Which?")
        return said

    return answer


def pages(folder):
    return {path.name.partition("_")[0]: path.read_text() for path in Path(folder).glob("*_*.md")}


@pytest.mark.parametrize("words", ["make 2 global", "all; make 2 global", "1-3 and make 2 global"])
def test_scope(reply, words):
    asked = reply(words)
    assert '2 "Keep commit subjects short" (now global) and 3' in asked
    assert "Write to the global" in asked
    assert not pages(Project.here().memory)
    reply("yes")
    assert list(pages(Project.here().memory)) == ["lesson"]
    assert "title: make" not in pages(global_folder())["feedback"]
    assert "Keep commit subjects short" in pages(global_folder())["feedback"]


@pytest.mark.parametrize(
    ("words", "shown", "action"),
    [
        ("make 1 ask", "Guard: ask before the command `npm`", "ask"),
        ("1; make 1 remind", "Guard: remind on the command `npm`", "remind"),
        ("make 1 unguarded", "now with no guard", None),
    ],
)
def test_guard(reply, words, shown, action):
    assert shown in reply(words)
    assert "✓ lesson" in reply("yes")
    assert (read_lessons(Project.here())[0].guard or {}).get("action") == action


def test_what_follows_new_wording_is_not_saved_as_its_text(reply):
    asked = reply("edit 2: New words. Keep the rest", "--reading", 'all; edit 2: "New words."')
    assert '(reworded to "New words.")' in asked
    assert reply("yes").count("✓") == 3
    assert "Keep the rest" not in pages(Project.here().memory)["feedback"]


def test_the_models_reading_can_amend(reply):
    asked = reply("the pnpm one, though it shouldn't stop me", "--reading", "1; make 1 remind")
    assert "(Guard: remind on the command `npm`), and leave out 2 and 3?" in asked
    assert reply("yes").count("✓") == 1


def test_a_number_after_the_question_does_not_lose_the_amendment(reply):
    reply("make 2 global")
    assert "✓" not in reply("1,2")


def test_in_a_terminal(project, afterword):
    plan = propose(afterword, GUARDED, MEMORY)["plan"]
    assert "does not apply to number 2" in afterword("apply", plan, "--select", "make 2 ask").err
    assert afterword("apply", plan, "--select", "edit 2: New. Keep the rest", "--yes").code == 1
    save(afterword, GUARDED, reply="make 1 ask")
    assert read_lessons(Project.here())[0].guard["action"] == "ask"
