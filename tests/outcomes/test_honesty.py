"""The report leads with the user's repeats, and claims no more than it could have seen."""

import time

import pytest

from learning.base.clock import DAY
from learning.hosts.project import Project
from learning.outcomes.repeats import record_repeat
from learning.outcomes.tallies import Mark, open_book
from tests.support.outcomes import NPM, block, note, save_lesson, times_broken
from tests.support.transcripts import Conversation

NAME, DRAFTS = "lesson_x", "Open pull requests as drafts"
LINT = {"at": "finish", "changed": "*.go", "needs": {"ran": "make lint"}, "action": "deny"}


@pytest.fixture
def reported(afterword):
    def read(*keys):
        (lesson,) = afterword("report", "--json").json["lessons"]
        return tuple(lesson[key] for key in keys)

    return read


def judged(project, words, days_ago, ref="", lesson=NAME):
    when = time.time() - days_ago * DAY
    record_repeat(
        Project.at(project), lesson, ref=ref or words, time=when, conversation=str(days_ago), words=words
    )


@pytest.mark.parametrize(
    "guard",
    [
        {"command": "git commit", "action": "remind"},
        {"command": "git commit", "action": "tell"},
        {"command": "git commit", "unless": {"prompt": "wip"}, "action": "remind"},
        {"at": "finish", "changed": "*.go", "action": "deny"},
    ],
)
def test_the_occasion_for_a_lesson_is_no_mistake(project, reported, guard):
    save_lesson(project, NAME, "Keep commit subjects short", guard=guard, days_ago=9)
    for days in range(6):
        chat = Conversation(project, days_ago=days)
        chat.edit(project / "a.go", "a", "b")
        note(chat, NAME, "reminded", chat.bash("git commit -m Fix"), days)
        chat.assistant("Done.")
    chat.path.unlink()
    assert reported("after", "reminded", "status") == (0, 6, "unseen")
    assert times_broken(project) == [0]


@pytest.mark.parametrize(
    ("guard", "mistakes"),
    [
        ({"at": "finish", "changed": "*.go", "check": "make lint", "action": "deny"}, 0),
        ({"command": "git push", "check": "make lint", "action": "deny"}, 0),
        ({"prompt": "ship", "action": "tell"}, 0),
        ({"prompt": "ship", "unless": {"branch": "wip"}, "action": "remind"}, 0),
        (LINT, 3),
    ],
)
def test_neither_a_check_that_was_due_nor_a_request_is_a_mistake(project, reported, guard, mistakes):
    save_lesson(project, NAME, "Leave the code linted", guard=guard, days_ago=9)
    for days in range(3):
        chat = Conversation(project, days_ago=days)
        chat.user("Ship the tax page.")
        chat.edit(project / "a.go", "a", "b")
        chat.bash("git push")
        chat.assistant("Done.")
        chat.user("Thanks.")
    assert reported("after") == (mistakes,)


def test_commits_that_were_once_counted_as_mistakes_are_dropped(project, reported):
    save_lesson(project, NAME, "Keep commit subjects short", guard={"command": "git commit"}, days_ago=9)
    with open_book(Project.at(project)) as book:
        track = book.lessons[NAME]
        track.method = "calls that match its guard: the command `git commit`"
        track.tallies["after"].add("toolu_1", Mark(time.time(), "expired", "git commit"))
    assert reported("after") == (0,)


@pytest.mark.parametrize(
    ("obeys", "expected"), [(True, (0, 1, 1, "guarded")), (False, (1, 1, 0, "recurring"))]
)
def test_a_finish_that_was_sent_back_is_held_once_it_is_put_right(project, reported, obeys, expected):
    save_lesson(project, NAME, "Leave the linter clean", guard=LINT, days_ago=1)
    chat = Conversation(project)
    chat.edit(project / "a.go", "a", "b")
    chat.assistant("Done.")
    note(chat, NAME, "sent back")
    if obeys:
        chat.bash("make lint")
        note(chat, NAME, "put right")
    chat.assistant("Done now.")
    assert reported("after", "sent_back", "put_right", "status") == expected


def test_a_push_that_waited_for_its_check_is_no_mistake(project, reported):
    guard = {"command": "git push", "changed": "*.go", "needs": {"ran": "make lint"}, "action": "deny"}
    save_lesson(project, NAME, "Lint first", guard=[guard, NPM], days_ago=1)
    chat = Conversation(project)
    chat.edit(project / "a.go", "a", "b")
    block(chat, NAME, "git push")
    chat.bash("make lint && git push")
    assert reported("after", "blocked", "status") == (0, 1, "guarded")


def test_it_leads_with_the_users_words_and_marks_the_estimates(afterword, project, reported):
    judged(project, "not ready for review yet", 9)
    save_lesson(project, NAME, DRAFTS, source="make it a draft PR", days_ago=5)
    twice = Conversation(project, days_ago=3).user("Push, and open a draft PR.")
    judged(project, "Push, and open a draft PR.", 3, ref=twice)
    Conversation(project, days_ago=2).user("draft PR please")
    Conversation(project, days_ago=1).user("Draft an email to the supplier about the late invoice.")

    title, summary, _, *quotes = afterword("report").out.split("\n\n")[2].split("\n")[:7]
    assert title == f"{DRAFTS}: still happening"
    assert summary == "  You said it again twice (1 estimated) since it was saved; you said it once before."
    assert [line.split(maxsplit=1)[1] for line in quotes] == [
        "You said: “not ready for review yet”",
        "The lesson was saved.",
        "You said it again: “Push, and open a draft PR.”",
        "You may have said it again: “draft PR please” (estimate)",
    ]
    for path in Project.at(project).transcripts():
        path.unlink()
    assert [each["estimated"] for each in reported("repeats")[0]["after"]] == [False, True]


def test_a_repeat_outweighs_a_guard_that_saw_nothing_get_through(afterword, project, reported):
    save_lesson(project, NAME, "Use pnpm", guard=NPM, days_ago=5)
    block(Conversation(project), NAME, "npm ci")
    judged(project, "npx is the same thing", 1)
    assert reported("after", "blocked", "status") == (0, 1, "recurring")
    assert "Its guard did not see this" in afterword("report").out
    assert times_broken(project) == [1]


def test_silence_is_not_taken_for_success(project, reported):
    for days in range(20, 30):
        Conversation(project, days_ago=days).user("No, open pull requests as drafts.")
    save_lesson(project, NAME, DRAFTS, days_ago=15)
    for days in range(10):
        Conversation(project, days_ago=days).user("Carry on.")
    assert reported("before", "after", "status") == (10, 0, "unseen")


def test_the_opposite_and_talk_about_the_lesson_are_no_repeats(project, reported):
    save_lesson(project, NAME, "Use pnpm, not npm", days_ago=1)
    chat = Conversation(project)
    chat.user("No, use npm, not pnpm.")
    chat.user("Make the pnpm not npm lesson global.")
    chat.bash("afterword lessons show pnpm")
    chat.user("Yes, pnpm and not npm everywhere.")
    assert reported("repeats") == ({"before": [], "after": []},)


def test_a_reinforced_prose_rule_is_reported(afterword, project):
    judged(project, "utilise → use", 1, lesson="prose:Plain words")
    assert "Plain words: a writing rule that you applied by hand once\n" in afterword("report").out
    assert afterword("report", "--json").json["prose_rules"][0]["repeats"][0]["words"] == "utilise → use"


def test_asking_for_the_work_is_no_repeat_of_a_ban_on_one_way_to_do_it(project, reported):
    for days_ago in range(10, 16):
        Conversation(project, days_ago=days_ago).user("commit this")
    save_lesson(project, NAME, "Do not amend commits", source="please don't amend commits", days_ago=5)
    Conversation(project, days_ago=3).user("commit this")
    Conversation(project, days_ago=2).user("why the amend?")
    (repeats,) = reported("repeats")
    assert repeats["before"] == []
    assert [each["words"] for each in repeats["after"]] == ["why the amend?"]


def test_the_story_opens_with_what_was_surely_said_and_not_a_later_estimate(afterword, project):
    judged(project, "not ready for review yet", 9)
    Conversation(project, days_ago=7).user("draft PR please")
    save_lesson(project, NAME, DRAFTS, source="make it a draft PR", days_ago=5)
    note(Conversation(project), NAME, "reminded")
    shown = afterword("report").out
    assert "twice (1 estimated) before" in shown
    assert "You said: “not ready for review yet”" in shown
