"""A lesson that is not working gets stronger, and one that only nags is offered less."""

import re

import pytest
import yaml

from learning.consent import in_conversation as conversation
from learning.documents.lesson_pages import read_lessons
from learning.hosts.project import Project
from learning.outcomes.repeats import read_repeats
from tests.support.lessons import LESSON, MEMORY, propose, save
from tests.support.plugin import REPO
from tests.support.transcripts import Conversation

AGAIN = {"repeats": "pnpm", "source_excerpt": "I told you, it is pnpm here"}


def saved_long_ago(afterword, **changes):
    save(afterword, {**LESSON, **changes})
    page = lesson().path
    page.write_text(re.sub(r"\d{4}-\d\d-\d\d", "2026-01-01", page.read_text()))


def lesson():
    (only,) = read_lessons(Project.here())
    return only


def step(afterword):
    return afterword("review", "--json").json["lessons"][0]["next_step"]


@pytest.mark.parametrize(
    ("guard", "action"),
    [
        ({"command": "npm", "action": "remind"}, "ask"),
        ({"command": "npm", "action": "ask"}, "deny"),
        ({"at": "finish", "changed": "*.py", "needs": {"ran": "ruff"}, "action": "remind"}, "deny"),
    ],
)
def test_a_repeat_makes_the_guard_stricter(project, afterword, guard, action):
    saved_long_ago(afterword, guard=guard)
    assert "you had to say it again" in propose(afterword, AGAIN)["listing"]
    assert f'"make it {action}"' in step(afterword)
    save(afterword, AGAIN)
    assert lesson().guard == {**guard, "action": action}
    assert [x.words for x in read_repeats(Project.here())[lesson().name]] == [AGAIN["source_excerpt"]]


def test_the_same_words_do_not_raise_it_again(project, afterword):
    save(afterword, {**LESSON, "guard": {"command": "npm", "action": "remind"}})
    save(afterword, AGAIN)
    assert propose(afterword, AGAIN)["plan"] is None


def test_a_guard_that_is_drafted_anew_joins_the_saved_one(project, afterword, monkeypatch):
    saved_long_ago(afterword, guard={"command": "npm", "action": "deny"})
    Conversation(project).go_live(monkeypatch)
    again = {**LESSON, "source_excerpt": "no npx either", "guard": {"command": "npx", "action": "deny"}}
    listing = propose(afterword, again)["listing"]
    assert all(words in listing for words in ("say it again", "`npm`", "`npx`"))


def test_with_no_guard_the_repeated_words_become_a_phrase(project, afterword):
    saved_long_ago(afterword)
    assert step(afterword).startswith("a few examples")
    save(afterword, AGAIN)
    assert list(lesson().applies_when) == [AGAIN["source_excerpt"]]
    assert step(afterword) is None


def test_the_same_turn_does_not_raise_a_guard_twice(project, afterword, monkeypatch):
    monkeypatch.setattr(conversation, "_POLLS", ())
    saved_long_ago(afterword, guard={"command": "npm", "action": "remind"})
    talk = Conversation(project).go_live(monkeypatch)
    talk.user("no, I told you to use pnpm")
    afterword("digest")
    offered = propose(afterword, {"repeats": "pnpm", "cites": [1]})
    talk.assistant(offered["listing"])
    talk.user("yes")
    afterword("apply", offered["plan"])
    assert lesson().guard["action"] == "ask"
    again = propose(afterword, {"repeats": "pnpm", "cites": [1]})
    assert (again["plan"], "adds nothing" in again["listing"]) == (None, True)


def test_a_lesson_that_is_drafted_anew_gains_the_guard_and_has_no_twin(project, afterword):
    saved_long_ago(afterword)
    save(afterword, {**LESSON, "avoid": "Other words.", "guard": {"command": "npm", "action": "deny"}})
    assert (lesson().guard["action"], lesson().avoid) == ("deny", LESSON["avoid"])


@pytest.mark.parametrize("title", ["Use yarn in this repo", "Do not use pnpm in this repo"])
def test_but_another_lesson_is_not_taken_for_it(project, afterword, title):
    saved_long_ago(afterword)
    save(afterword, {**LESSON, "title": title, "guard": {"command": "npm"}})
    assert len(read_lessons(Project.here())) == 2


def test_a_dry_run_records_no_repeat(project, afterword):
    saved_long_ago(afterword)
    propose(afterword, AGAIN, flags=["--dry-run"])
    assert read_repeats(Project.here()) == {}


def test_a_guard_that_only_nags_is_offered_a_narrower_one(project, afterword):
    saved_long_ago(afterword, guard={"command": "git", "action": "ask"})
    talk = Conversation(project)
    for number in range(4):
        talk.user(f"carry on with part {number}")
        talk.bash("git status")
    assert step(afterword).startswith("a narrower guard")
    save(afterword, {"improves": "pnpm", "guard": {"command": "git push", "action": "ask"}})
    assert lesson().guard["command"] == "git push"
    assert read_repeats(Project.here()) == {}


def test_a_review_reply_can_make_a_guard_stricter(project, afterword):
    saved_long_ago(afterword, guard={"command": "npm", "action": "remind"})
    afterword("apply", afterword("review", "--json").json["plan"], "--select", "make it deny", "--yes")
    assert lesson().guard["action"] == "deny"


def test_the_example_on_the_skills_page(project, afterword):
    page = (REPO / "skills/aprende/references/improve.md").read_text("utf-8")
    repeated, *others = yaml.safe_load(page.split("```yaml\n")[1].split("```")[0])["candidates"]
    save(afterword, LESSON, {**LESSON, "title": "Sign commits"}, {**MEMORY, "title": "No raw SQL"})
    done = save(afterword, {**AGAIN, "repeats": repeated["repeats"]}, *others)
    assert (done.out.count("(changed)"), done.out.count("✓ lesson")) == (2, 3)
