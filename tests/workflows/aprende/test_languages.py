"""What a user who does not read English is shown before they agree."""

import json
import os
import re
from pathlib import Path

import pytest

from learning.consent import in_conversation
from learning.consent.picker import languages
from learning.documents.lesson_pages import read_lessons
from learning.guards.checks import acceptance_path
from learning.hosts.project import Project
from learning.lessons import phrases
from tests.support.lessons import LESSON
from tests.support.picking import pick
from tests.support.transcripts import Conversation

OTHERS = sorted(languages().keys() - {"en"})
CHECK = {"at": "finish", "changed": "*.go", "check": "make test", "action": "deny"}


@pytest.fixture
def agree(project, afterword, monkeypatch, tmp_path):
    """Propose a lesson with this guard, and say yes. Returns all that the user saw."""
    monkeypatch.setattr(in_conversation, "_POLLS", ())
    Conversation(project, days_ago=1).bash("npm ci")
    talk = Conversation(project).go_live(monkeypatch)

    def run(language, guard):
        path = tmp_path / "draft.json"
        path.write_text(json.dumps({"language": language, "candidates": [{**LESSON, "guard": guard}]}))
        output = afterword("propose", str(path)).out
        (question,) = pick(talk, output, languages()[language]["labels"]["yes"], language=language)
        assert afterword("apply", re.search(r"Plan (\w+)", output)[1]).code == 0
        return question["question"]

    return run


@pytest.mark.parametrize("language", OTHERS)
def test_the_replay_and_what_the_guard_does_are_translated(agree, language):
    shown = agree(language, {"command": "npm", "action": "deny"})
    assert not re.search("Guard:|Replay|Warning|went well", shown)
    assert phrases.Phrases(language)("too broad") in shown
    assert "npm ci" in shown
    assert read_lessons(Project.here())[0].guard == {"command": "npm", "action": "deny"}


@pytest.mark.parametrize("language", OTHERS)
def test_a_check_is_accepted_by_its_translated_notice(agree, project, language):
    assert "without asking" not in agree(language, CHECK)
    assert os.path.exists(acceptance_path(project, "make test"))


def test_each_language_has_the_same_phrases_with_the_same_blanks():
    table = json.loads(Path(phrases.__file__).with_suffix(".json").read_text("utf-8"))
    assert sorted([*table, "es"]) == OTHERS
    blanks = [{key: text.count("{") for key, text in words.items()} for words in table.values()]
    assert all(each == blanks[0] for each in blanks)
