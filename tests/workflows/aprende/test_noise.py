"""The review leads with the guards that are in the way, and offers a narrower form."""

from unittest.mock import patch

import pytest

from learning.documents.lesson_pages import read_lessons
from learning.guards.past import Past
from learning.hosts.project import Project
from tests.support.outcomes import NPM, allow, block, save_lesson
from tests.support.transcripts import Conversation

LINT = {"at": "finish", "changed": "src/**", "needs": {"ran": "make lint"}, "action": "deny"}


def guard(name):
    return next(lesson.guard for lesson in read_lessons(Project.here()) if lesson.name == name)


def work(project, after_docs="Thanks."):
    chat = Conversation(project, days_ago=9)
    for number, name in enumerate(["a.go", "notes.md", "b.go", "notes.md", "c.go"]):
        chat.user(f"Do part {number}.")
        chat.edit(project / "src" / name, "a", "b")
        chat.assistant("Done.")
        chat.user(after_docs if name == "notes.md" else "Thanks.")
    save_lesson(project, "lesson_a-quiet", "Use pnpm", guard=NPM, days_ago=5)
    save_lesson(project, "lesson_lint", "Leave the linter clean", guard=LINT, days_ago=5)


@pytest.mark.parametrize(("reply", "unless"), [("y", {"path": "*.md"}), ("n", None), ("skip", None)])
def test_the_noisiest_comes_first_and_one_answer_narrows_it(afterword, project, reply, unless):
    work(project)
    first = afterword("review").out.split("\n\n")[0]
    assert "it speaks 5 times, 50 for each 100 prompts" in first
    assert "You had said: “Do part 4.”" in first
    assert "speaks 3 times, down from 5" in first
    review = afterword("review", "--json").json
    assert review["lessons"][0]["narrower"]["lost"] == 2
    done = afterword("apply", review["plan"], "--select", reply, "--select", "skip")
    assert "0 retired" in done.out
    assert guard("lesson_lint").get("unless") == unless
    assert all(lesson.active for lesson in read_lessons(Project.here()))


def test_no_form_is_offered_that_loses_a_firing_which_the_user_wanted(afterword, project):
    work(project, after_docs="You forgot the lint.")
    first = afterword("review", "--json").json["lessons"][0]
    assert (first["name"], first["narrower"]) == ("lesson_lint", None)


def test_an_override_is_offered_as_an_exception_with_what_the_agent_did_next(afterword, project):
    save_lesson(project, "lesson_pnpm", "Use pnpm", guard=NPM, days_ago=5)
    chat = Conversation(project)
    chat.user("Install it.")
    block(chat, "lesson_pnpm", "npm install")
    chat.bash("pnpm install")
    chat.user("Look up left-pad.")
    block(chat, "lesson_pnpm", "npm view left-pad")
    allow(chat, "lesson_pnpm", "npm view left-pad")
    text = afterword("review").out
    assert "You allowed `npm view left-pad`: “Look up left-pad.”" in text
    assert "The agent then: pnpm install" in text
    assert "Narrower: deny the command `npm`, except when the command is `npm view`" in text


def test_a_check_that_runs_often_is_no_noise(afterword, project):
    work(project)
    checked = {"at": "finish", "changed": "src/**", "check": "make lint", "action": "deny"}
    save_lesson(project, "lesson_lint", "Leave the linter clean", guard=checked, days_ago=5)
    assert [each["firings"] for each in afterword("review", "--json").json["lessons"]] == [None, None]


def test_counting_and_replay_share_one_pass_over_the_history(project, afterword):
    Conversation(project, days_ago=3).bash("npm ci")
    save_lesson(project, "lesson_pnpm", "Use pnpm", guard={"command": "npm", "action": "ask"})
    with patch.object(Past, "__iter__", autospec=True, side_effect=Past.__iter__) as passes:
        assert afterword("review").code == 0
    assert passes.call_count == 1
