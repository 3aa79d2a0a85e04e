"""From a saved guard to an override and an exception, as the user is told of it."""

import re

import pytest

from learning.guards.engine import ASK_MARK
from tests.support.guards import Answer, before
from tests.support.lessons import LESSON, save
from tests.support.outcomes import NPM, allow, block, save_lesson
from tests.support.transcripts import Conversation

NAME = "lesson_pnpm"
PUBLISH = "npm publish --dry-run"
FINE = "Use npm publish here, that one is fine"


def overridden(project):
    earlier = Conversation(project, days_ago=9)
    earlier.bash("npm install")
    save_lesson(project, NAME, "Use pnpm", guard=NPM, days_ago=5)
    chat = Conversation(project, days_ago=2)
    chat.user("Run the tests.")
    block(chat, NAME, "npm test", days_ago=3)
    chat.bash("pnpm test")
    chat.user(FINE)
    allow(chat, NAME, PUBLISH, days_ago=2)


def after(command, call_id="t1"):
    return Answer("PostToolUse", tool_name="Bash", tool_input={"command": command}, tool_use_id=call_id)


@pytest.mark.parametrize(("action", "offers"), [("deny", [False, True, False]), ("ask", [False] * 3)])
def test_the_exception_is_offered_once_when_a_denied_call_has_run(afterword, project, action, offers):
    save_lesson(project, NAME, "Use pnpm", guard={**NPM, "action": action})
    afterword("guard", "list")
    command = f"{ASK_MARK}\n{PUBLISH}"
    assert before(command).decision == "ask"
    answers = [after("ls", "another"), after(command)]
    before(command)
    answers.append(after(command))
    assert ["make that an exception" in answer.message for answer in answers] == offers


def test_an_earlier_denial_of_another_call_is_no_part_of_an_override(afterword, project):
    overridden(project)
    (lesson,) = afterword("report", "--json").json["lessons"]
    assert lesson["overrides"][0]["words"] == FINE
    assert "It also stopped 1 attempt" in lesson["reason"]


def test_a_denied_call_that_is_sent_again_in_other_words_keeps_its_cause(afterword, project):
    save_lesson(project, NAME, "Use pnpm", guard=NPM, days_ago=5)
    chat = Conversation(project)
    chat.user("Release it.")
    block(chat, NAME, "npm publish")
    chat.user("yes")
    allow(chat, NAME, PUBLISH)
    assert afterword("report", "--json").json["lessons"][0]["overrides"][0]["words"] == "Release it. … yes"


def test_the_question_says_what_the_guard_would_no_longer_stop(afterword, project, monkeypatch):
    overridden(project)
    Conversation(project).go_live(monkeypatch)
    asked = afterword("lessons", "except", "pnpm", "--command", "npm publish", "--json").json["question"]
    *_, heading, example = asked.splitlines()
    assert heading.endswith("It would no longer stop:")
    assert example.endswith(f"{PUBLISH}  (you overrode the guard)")


def test_saving_says_whether_the_guard_acts(afterword, project):
    assert "The guard is now active: deny the command `npm`." in save(afterword, {**LESSON, "guard": NPM}).out
    afterword("guard", "off")
    other = {**LESSON, "title": "Never run yarn", "guard": {**NPM, "command": "yarn"}}
    said = save(afterword, other).out
    assert "Guards are off" in said and "now active" not in said


def test_the_report_tells_it_in_dated_lines(afterword, project):
    overridden(project)
    afterword("lessons", "except", "pnpm", "--command", "npm publish")
    text = afterword("report").out
    assert re.findall(r"(?m)^    \d{4}-\d\d-\d\d  (.*)", text) == [
        "The lesson was saved.",
        "The guard blocked a call: `npm test`",
        f"You allowed `{PUBLISH}`: “{FINE}”",
        "An exception was added. The guard is now: "
        "deny the command `npm`, except when the command is `npm publish`.",
    ]
    assert "got through: 1 in 1 conversation before it was saved; none in 1 conversation since." in text
    afterword("lessons", "guard", "pnpm", "ask")
    assert "Its guard was changed. The guard is now: ask" in afterword("report").out
