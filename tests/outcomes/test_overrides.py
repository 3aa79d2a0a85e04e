"""A guard that the user overrides or pauses is wrong for that case. It is not being broken."""

import time
from pathlib import Path
from unittest.mock import patch

import pytest

from learning.base.clock import DAY
from learning.documents.lesson_pages import read_lessons
from learning.guards.replay import Replayer
from learning.hosts.project import Project
from tests.support.guards import before
from tests.support.outcomes import NPM, allow, block, note, save_lesson
from tests.support.secrets import SECRETS, leaks, leaks_under
from tests.support.transcripts import Conversation

NAME = "lesson_x"
RELEASE = "commit straight on main, releases go there"


@pytest.fixture
def reported(afterword):
    def read(*keys):
        (lesson,) = afterword("report", "--json").json["lessons"]
        return tuple(lesson[key] for key in keys)

    return read


@pytest.fixture
def pnpm(project, afterword):
    save_lesson(project, NAME, "Use pnpm", guard=NPM, days_ago=5)
    afterword("guard", "list")


def guard():
    (lesson,) = read_lessons(Project.here())
    return lesson.guard


def on_main(project, words=RELEASE):
    main = {"command": "git commit", "branch": "main", "action": "deny"}
    save_lesson(project, NAME, "Never commit on main", guard=main, source="never commit on main", days_ago=5)
    chat = Conversation(project, branch="main")
    chat.user(words)
    block(chat, NAME, "git commit -m 'Release 2'")
    return chat


def test_an_override_is_no_repeat_and_is_offered_as_an_exception(afterword, project, reported):
    chat = on_main(project)
    assert len(reported("repeats")[0]["after"]) == 1  # until the user answers, it looks like one
    allow(chat, NAME, "git commit -m 'Release 2'")
    assert reported("status", "overridden", "after") == ("overridden", 1, 0)
    text = afterword("report").out
    assert f"You allowed `git commit -m 'Release 2'`: “{RELEASE}”" in text
    assert "lessons except" in text
    assert not any(words in text for words in ("said it again", "widen", "stopped"))

    assert afterword("lessons", "except", "main").code == 0
    assert guard()["unless"] == {"prompt": "commit straight on main"}
    assert reported("status", "overridden", "after") == ("too-early", 1, 0)


def test_an_override_answers_each_denial_of_that_call(afterword, project, pnpm):
    chat = Conversation(project)
    chat.user("Which version of left-pad is the latest?")
    block(chat, NAME, "npm view left-pad")
    chat.user("that is harmless, run it")
    block(chat, NAME, "npm view left-pad")
    allow(chat, NAME, "npm view left-pad")
    assert "stopped" not in afterword("report").out
    assert "seemed right" not in afterword("lessons", "except", "pnpm").out
    assert guard()["unless"] == {"command": "npm view"}


def test_guard_test_reads_the_history_once(afterword, project, pnpm):
    block(Conversation(project), NAME, "npm ci")
    with patch.object(Replayer, "events", autospec=True, side_effect=Replayer.events) as events:
        shown = afterword("guard", "test").out
    assert "Since it was saved: blocked 1" in shown
    assert "it would have spoken 1 time" in shown
    assert events.call_count == 1


@pytest.mark.parametrize(
    ("reply", "unless"),
    [("yes", None), ("Fine, this hotfix goes on main.", {"prompt": "this hotfix goes on main"})],
)
def test_an_everyday_request_never_becomes_the_exception(afterword, project, reply, unless):
    chat = on_main(project, "commit this")
    chat.user(reply)
    allow(chat, NAME, "git commit -m 'Release 2'")
    afterword("lessons", "except", "main")
    assert guard().get("unless") == unless


def test_the_words_reach_back_past_a_bare_yes_and_outlive_the_transcript(project, reported):
    chat = on_main(project, "リリースなので main に直接コミットして")
    chat.user("はい")
    allow(chat, NAME, "git commit -m 'Release 2'")
    reported("overrides")
    chat.path.unlink()
    ((override,),) = reported("overrides")
    assert (override["how"], override["words"]) == (
        "allowed",
        "リリースなので main に直接コミットして … はい",
    )


def test_a_question_that_was_refused_or_never_answered_is_no_override(project, pnpm, reported):
    chat = Conversation(project)
    note(chat, NAME, "asked", chat.reject("Bash", {"command": "npm ci"}))
    note(chat, NAME, "asked", chat.call("Bash", {"command": "npm ci"}, "afterword: Use pnpm", failed=True))
    assert reported("asked", "overridden") == (2, 0)
    note(chat, NAME, "asked", chat.bash("npm view nothing", "404", failed=True))
    assert reported("asked", "overridden") == (3, 1)


def test_a_guard_that_asks_is_in_the_way_only_once_every_answer_was_yes(project, reported):
    save_lesson(project, NAME, "Use pnpm", guard={**NPM, "action": "ask"}, days_ago=5)
    chat = Conversation(project)
    statuses = []
    for _ in range(3):
        note(chat, NAME, "asked", chat.bash("npm view left-pad"))
        statuses += reported("status")
    assert statuses == ["too-early", "too-early", "overridden"]


def test_a_pause_is_shown_with_its_cause_and_excuses_what_follows(afterword, project, pnpm, reported):
    chat = Conversation(project)
    chat.user("Which version of left-pad is the latest?")
    block(chat, NAME, "npm view left-pad")
    afterword("guard", "off", "pnpm")
    Conversation(project).bash("npm view left-pad")
    assert reported("status", "paused", "overridden", "after") == ("paused", True, 1, 0)
    assert "You paused the guard after it spoke on `npm view left-pad`: “Which" in afterword("report").out
    afterword("guard", "off", "pnpm", "--why", "it stops look-ups")
    assert [each["words"] for each in reported("overrides")[0]] == ["it stops look-ups"]
    afterword("guard", "on", "pnpm")
    Conversation(project).bash("npm ci")
    assert reported("status", "paused", "after") == ("recurring", False, 1)


def test_not_in_this_conversation(afterword, project, pnpm, reported, monkeypatch):
    assert "--today" in afterword("guard", "off", "pnpm", "--conversation").err
    chat = Conversation(project).go_live(monkeypatch)
    chat.user("we are comparing the two, so not in this conversation")
    assert "in this conversation" in afterword("guard", "off", "pnpm", "--conversation").out
    assert before("npm ci", session_id=chat.session).decision is None
    assert before("npm ci", session_id="another").decision == "deny"
    chat.path.unlink()
    assert reported("overrides")[0][0]["words"] == "we are comparing the two, so not in this conversation"


def test_not_today(afterword, pnpm):
    assert "until midnight" in afterword("guard", "off", "pnpm", "--today").out
    assert before("npm ci").decision is None
    with patch("time.time", return_value=time.time() + DAY + 3600):
        assert "paused" not in afterword("guard", "list").out


@pytest.mark.parametrize("arguments", [["--today"], ["pnpm", "--today", "--conversation"]])
def test_a_short_pause_never_turns_into_a_wider_one(afterword, pnpm, arguments):
    assert afterword("guard", "off", *arguments).code == 2
    assert before("npm ci").decision == "deny"


def test_the_exception_is_the_command_unless_that_would_lose_a_right_denial(afterword, project, pnpm):
    chat = Conversation(project)
    chat.user("Update the packages.")
    block(chat, NAME, "npm install")
    for command in ("npm view left-pad", "npm install -g corepack"):
        chat = Conversation(project)
        chat.user("Go on.")
        block(chat, NAME, command)
        allow(chat, NAME, command)
        done = afterword("lessons", "except", "pnpm")
    assert "No simple exception" in done.err and "npm install -g corepack" in done.err
    assert guard()["unless"] == {"command": "npm view"}


def test_a_named_exception_shows_what_it_loses(afterword, project, pnpm, monkeypatch):
    chat = Conversation(project, days_ago=9)
    chat.bash("npm install")
    chat.user("No, that's wrong, use pnpm.")
    Conversation(project).go_live(monkeypatch)
    question = afterword("lessons", "except", "pnpm", "--command", "npm install", "--json").json["question"]
    assert "npm install  (the guard seemed right here)" in question
    assert "unless" not in guard()


def test_an_exception_adds_to_those_of_its_kind_and_never_undoes_another(afterword, pnpm):
    for command in ("npm view", "npm audit"):
        afterword("lessons", "except", "pnpm", "--command", command)
    assert "--command" in afterword("lessons", "except", "pnpm", "--path", "legacy/**").err
    assert "one program" in afterword("lessons", "except", "pnpm", "--command", "a | b").err
    assert guard()["unless"] == {"command": ["npm view", "npm audit"]}


def test_an_estimate_alone_is_never_red(afterword, project, reported):
    save_lesson(project, NAME, "Open pull requests as drafts", source="make it a draft PR", days_ago=5)
    Conversation(project).user("draft PR please")
    assert reported("after", "status") == (1, "unseen")
    assert "You may have said it again" in afterword("report").out
    assert "Still being broken" not in afterword("review").out
    page = Path(afterword("report", "--html", "--json").json["html"]).read_text("utf-8")
    cards = page.partition("<main>")[2]
    assert "#estimated" in cards and '"#after"' not in cards and 'class="after"' not in cards


def test_what_a_guard_did_is_shown_apart_from_its_replay(afterword, project, pnpm):
    for _ in range(3):
        Conversation(project, days_ago=9).bash("npm ci")
    block(Conversation(project), NAME, "npm ci")
    (row,) = afterword("guard", "test", "--json").json["guards"]
    assert (row["since_saved"], len(row["firings"])) == ({"blocked": 1}, 4)
    assert "Since it was saved: blocked 1." in afterword("guard", "test").out


def test_with_no_path_the_page_goes_in_our_folder(afterword, project, home, pnpm):
    assert "Wrote ~/.afterword/" in afterword("report", "--html").out
    (page,) = (home / ".afterword").rglob("report.html")
    assert "Use pnpm" in page.read_text("utf-8")
    assert not list(project.rglob("*.html"))


def test_no_secret_is_kept_with_an_override(afterword, project, home, pnpm):
    chat = Conversation(project)
    for secret in SECRETS[:8]:
        chat.user(f"use npm with {secret.text}")
        allow(chat, NAME, f"npm view x; {secret.text}")
    afterword("guard", "off", "pnpm", "--why", SECRETS[0].text)
    assert leaks(afterword("report", "--json").out + afterword("review").out) == []
    assert leaks_under(home / ".afterword") == {}


def test_an_exception_by_prompt_goes_beside_one_of_any_other_kind(afterword, pnpm):
    afterword("lessons", "except", "pnpm", "--command", "npm view")
    afterword("lessons", "except", "pnpm", "--prompt", "use npm")
    afterword("lessons", "except", "pnpm", "--command", "npm audit")
    assert guard()["unless"] == {"command": ["npm view", "npm audit"], "prompt": "use npm"}
    assert "`npm audit`, or when the last prompt says `use npm`" in afterword("guard", "list").out
