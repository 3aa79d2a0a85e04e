"""The picker for a single lesson, and the runs of /aprende that are not about this conversation."""

import json
import re

import pytest

from learning.activity.conversation import is_marked
from tests.support.client import Session
from tests.support.fake_api import say
from tests.support.lessons import LESSON, draft
from tests.support.outcomes import NPM
from tests.support.picking import pick
from tests.support.plugin import REPO
from tests.support.transcripts import Conversation

CORRECTION = "No, don't use npm. This project uses pnpm."


@pytest.fixture
def talk(project, monkeypatch):
    return Conversation(project).go_live(monkeypatch)


def test_it_is_shown_without_a_number_and_says_nothing_twice(talk, afterword):
    talk.user("Install the dependencies.")
    talk.bash("npm install")
    talk.user(CORRECTION)
    afterword("digest")
    output = afterword("propose", draft({**LESSON, "guard": NPM, "confidence": "high", "cites": [2]})).out
    (question,) = pick(talk, output, "Yes")
    lines = question["question"].splitlines()
    assert lines[:2] == [f"[lesson] {LESSON['title']}", LESSON["rationale"]]
    assert lines[-2].endswith("npm install  (you corrected it)")
    assert "Came up" not in output
    assert "now active" in afterword("apply", output.split()[-1]).out


def test_the_readme_shows_the_real_question(talk, afterword):
    readme = (REPO / "README.md").read_text(encoding="utf-8")
    shown = re.findall(r"^  │ (.*)", readme.replace("2026-03-16", "DAY"), re.MULTILINE)
    talk.user("Install the dependencies.")
    talk.bash("npm install")
    talk.user(CORRECTION)
    afterword("digest")
    words = {"title": shown[0].removeprefix("[lesson] "), "rationale": shown[1], "confidence": "high"}
    output = afterword("propose", draft({**LESSON, **words, "guard": NPM, "cites": [2]})).out
    (question,) = pick(talk, output, "Yes")
    assert re.sub(r"\d{4}-\d\d-\d\d", "DAY", question["question"]).splitlines() == shown


@pytest.mark.parametrize(("command", "warnings"), [("npm", 0), ("yarn", 2)])
def test_a_rule_said_beside_a_correction_has_missed_nothing(talk, afterword, command, warnings):
    talk.user("Install the dependencies.")
    talk.bash("npm install")
    talk.user("No, don't use npm here, we use pnpm. And never commit to main directly.")
    afterword("digest")
    corrected = {**LESSON, "guard": {**NPM, "command": command}, "cites": [2]}
    added = {**LESSON, "title": "Never commit", "guard": {**NPM, "command": "git commit"}, "cites": [2]}
    output = afterword("propose", draft(corrected, added)).out
    assert output.count("misses the very mistake") == warnings
    pick(talk, output, "All")
    assert afterword("apply", output.split()[-1]).out.count("now active") == 1
    assert afterword("guard", "test").out.count("misses the very mistake") == warnings


@pytest.mark.parametrize(("language", "header"), [("ja", "ja"), ("pt-BR", "pt"), ("Klingon", "<language>")])
def test_the_stand_in_has_the_drafts_language(talk, afterword, tmp_path, language, header):
    path = tmp_path / "draft.yaml"
    path.write_text(json.dumps({"language": language, "candidates": [LESSON]}))
    assert f'"header":"{header}"' in afterword("propose", str(path)).out


def test_the_digest_labels_only_the_answer_to_a_question(talk, afterword):
    talk.bash("afterword lessons list", "None.")
    talk.user("もう一度ドライランして")
    talk.user("Why does it say Found 2 candidate learnings?")
    talk.bash("afterword propose d.yaml", "Then run: afterword apply 0a1b2c3d")
    talk.user("1,2")
    labelled = [line for line in afterword("digest").out.splitlines() if "a reply to afterword" in line]
    assert labelled == ["3. [a reply to afterword, not a lesson] 1,2"]


def test_other_runs_neither_inline_the_digest_nor_count_as_reading_it(host):
    host.install()
    host.set_up()
    with Session(host) as session:
        ended = session.turn(CORRECTION, say("Understood."))
        for command in ("/aprende --review", "/learn --rules", "/aprende --history don't skip any"):
            session.turn(command, say("Done."))
        sent = json.dumps(host.api.turns[-1]["messages"])
        assert (sent.count("needs no digest"), sent.count("human turn")) == (3, 0)
        assert not is_marked(ended["session_id"], "reviewed")
        session.turn("/aprende", say("Done."))
        assert "1 human turn" in json.dumps(host.api.turns[-1]["messages"])
        assert is_marked(ended["session_id"], "reviewed")
