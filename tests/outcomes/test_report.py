import json
import os
import shutil
import time
from datetime import date, timedelta

import pytest

from learning.base.clock import DAY
from learning.base.switches import set_switch
from learning.hosts.project import Project
from learning.outcomes import tallies
from learning.outcomes.occurrences import count_occurrences
from tests.support.guards import start
from tests.support.outcomes import NPM, block, note, save_lesson, six_weeks, times_broken, write_lesson
from tests.support.secrets import SECRETS, leaks, leaks_under
from tests.support.transcripts import Conversation

NAME, TITLE = "lesson_pnpm", "Use pnpm in this repo"


@pytest.fixture
def counts(afterword):
    def read(*keys):
        (lesson,) = afterword("report", "--json").json["lessons"]
        return tuple(lesson[key] for key in keys or ("before", "after", "blocked"))

    return read


def expire(project):
    for path in Project.at(project).transcripts():
        path.unlink()


def test_six_weeks_in_words(afterword, project):
    six_weeks(project)
    lines = afterword("report").out.split("\n")
    assert lines[0] == "4 lessons in shop: 1 still happening, 1 overridden, 1 held by its guard, 1 working."
    at = lines.index("Use pnpm in this repo: held by its guard")
    saved, latest, done, searched, method, origin = lines[at + 3 : at + 9]
    assert lines[at + 1] == "  No repeat was found since it was saved."
    assert done == "  Since it was saved: blocked 4"
    assert searched == (
        "  Mistakes that got through: 11 in 15 conversations before it was saved; "
        "none in 16 conversations since."
    )
    assert saved.endswith("  The lesson was saved.")
    assert latest.endswith("  The guard blocked a call (the latest of 4): `npm install`")
    assert method == "  Counts calls that match its guard: the command `npm`."
    assert origin.endswith("as lesson_use-pnpm, from “no, this project uses pnpm”.")


def test_decisions_come_first_and_a_lesson_that_has_not_acted_takes_one_line(afterword, project):
    six_weeks(project)
    for tool in ("yarn", "bower"):
        save_lesson(project, f"lesson_{tool}", f"Never run {tool}", guard={**NPM, "command": tool})
    _, decisions, *stories, rest = afterword("report").out.strip().split("\n\n")
    heading, repeated, overridden = decisions.split("\n")
    assert heading == "For you to decide:"
    assert repeated.endswith("(still happening). `/aprende --review` offers to give it a guard.")
    assert "`afterword lessons except generated-client`" in overridden
    assert len(stories) == 4
    assert rest.split("\n") == [
        "Nothing to tell yet:",
        "  Never run bower. There has been no conversation since it was saved.",
        "  Never run yarn. There has been no conversation since it was saved.",
    ]


def test_counts_outlive_the_transcripts_and_the_ledger(project, counts):
    Conversation(project, days_ago=9).bash("npm install")
    save_lesson(project, NAME, TITLE, guard=NPM, days_ago=5)
    expire(project)
    chat = Conversation(project, days_ago=1)
    for command in ("npm ci", "cd web && npm test", "pnpm install", "grep npm README.md"):
        chat.bash(command)
    block(chat, NAME, "npm install")
    assert counts() == counts() == (1, 2, 1)
    expire(project)
    Project.at(project).state("ledger.jsonl").unlink()
    assert counts() == (1, 2, 1)
    assert counts("conversations") == ({"before": 1, "after": 1},)
    assert times_broken(project) == [2]


@pytest.mark.parametrize(("days", "capture", "after"), [(8, True, 1), (6, True, 0), (8, False, 0)])
def test_a_conversation_stores_the_counts_once_a_week(afterword, project, counts, days, capture, after):
    save_lesson(project, NAME, TITLE, guard=NPM, days_ago=10)
    afterword("guard", "list")
    start()
    Conversation(project, days_ago=3).bash("npm ci")
    os.utime(Project.at(project).state("index", "last-count"), (time.time() - days * DAY,) * 2)
    set_switch("capture", capture, project)
    assert not start().context
    expire(project)
    assert counts("after") == (after,)


def test_a_project_that_was_left_is_counted_once_from_another(afterword, project, home, counts, monkeypatch):
    save_lesson(project, NAME, TITLE, guard=NPM, days_ago=10)
    afterword("guard", "list")
    start()
    Conversation(project, days_ago=8).bash("npm ci")
    visits = home / ".afterword/cache/visits.json"
    visits.write_text(json.dumps(dict.fromkeys(json.loads(visits.read_text()), time.time() - 8 * DAY)))
    with monkeypatch.context() as elsewhere:
        elsewhere.chdir(home)
        start()
    assert json.loads(visits.read_text()) == {}
    expire(project)
    assert counts("after") == (1,)


def test_a_report_adds_the_past_that_a_weekly_count_left_out(project, counts):
    for days in (9, 8, 7):
        chat = Conversation(project, days_ago=days)
        chat.bash("npm ci" if days == 9 else "ls")
        os.utime(chat.path, (time.time() - days * DAY,) * 2)
    write_lesson(project, NAME, TITLE, guard=NPM)
    assert not count_occurrences(Project.at(project), max_bytes=chat.path.stat().st_size).found.complete
    assert counts("before", "conversations") == (1, {"before": 3, "after": 0})


def test_the_conversation_that_taught_a_lesson_is_split_at_the_saving(project, counts):
    chat = Conversation(project)
    chat.bash("npm install")
    save_lesson(project, NAME, TITLE, guard=NPM)
    chat.user("Thanks.")
    assert counts("before", "after", "status") == (1, 0, "too-early")
    chat.bash("npm install")
    assert counts("before", "after", "status") == (1, 1, "recurring")


def test_a_call_that_was_stopped_or_put_to_the_user_is_no_mistake(project, counts):
    save_lesson(project, NAME, TITLE, guard=NPM, days_ago=1)
    chat = Conversation(project)
    block(chat, "lesson_another", "npm ci")
    note(chat, NAME, "blocked", chat.bash("npm ci", "Denied, in other words.", failed=True))
    note(chat, NAME, "asked", chat.bash("npm view left-pad"))
    assert counts("after", "blocked", "asked") == (0, 1, 1)


@pytest.mark.parametrize(
    ("guard", "event"), [({"command": "npm"}, "reminded"), ({"error": "ERESOLVE"}, "recalled")]
)
@pytest.mark.parametrize("expired", [False, True])
def test_the_ledger_stands_in_for_a_transcript_that_was_never_read(project, counts, guard, event, expired):
    save_lesson(project, NAME, TITLE, guard=guard, days_ago=1)
    chat = Conversation(project)
    note(chat, NAME, event, chat.bash("npm ci", "ERESOLVE", failed=True))
    if expired:
        expire(project)
    assert counts("after", event) == (1, 1)


def test_what_a_fork_copied_counts_once(project, counts):
    save_lesson(project, NAME, TITLE, guard=NPM, days_ago=1)
    chat = Conversation(project)
    chat.bash("npm ci")
    chat.path.with_name("fork.jsonl").write_text(chat.path.read_text().replace(chat.session, "fork"))
    assert counts("after", "conversations") == (1, {"before": 0, "after": 1})


@pytest.mark.parametrize(
    ("said", "after"),
    [
        ("no, this project uses pnpm", 1),
        ("Wrong again. I told you to use pnpm in this repo!", 1),
        ("No, don't rename that column.", 0),
        ("Add pnpm to the repo's Dockerfile.", 0),
    ],
)
def test_a_lesson_without_a_guard_is_counted_by_corrections(project, counts, said, after):
    save_lesson(project, NAME, TITLE, source="no, this project uses pnpm", days_ago=1)
    Conversation(project).user(said)
    assert counts("after", "counted_by") == (after, "your corrections in like words")


def test_a_quoted_error_counts_and_the_correction_after_it_is_the_same_mistake(project, counts):
    save_lesson(project, NAME, TITLE, detect='Output says "lockfile is out of date".', days_ago=1)
    chat = Conversation(project)
    chat.bash("cat notes", "lockfile is out of date")
    chat.bash("npm ci", "Lockfile is out of date", failed=True)
    chat.user("No, I told you to use pnpm in this repo.")
    assert counts("after") == (1,)
    assert "fails with `lockfile is out of date`" in counts("counted_by")[0]


def test_a_new_guard_recounts_what_can_be_read_and_keeps_the_rest(project, counts):
    Conversation(project, days_ago=9).user("No, use pnpm in this repo.")
    save_lesson(project, NAME, TITLE, days_ago=5)
    expire(project)
    chat = Conversation(project)
    for _ in range(2):
        chat.bash("npm ci")
    chat.user("No, use pnpm in this repo.")
    assert counts() == (1, 1, 0)
    write_lesson(project, NAME, TITLE, guard=NPM)
    assert counts() == (1, 2, 0)
    assert counts("counted_by")[0].endswith("the oldest by an earlier method")


def test_a_lesson_saved_again_after_an_undo_starts_afresh(project, counts):
    save_lesson(project, NAME, TITLE, guard=NPM, days_ago=5)
    block(Conversation(project, days_ago=3), NAME, "npm ci", days_ago=3)
    assert counts() == (0, 0, 1)
    save_lesson(project, NAME, TITLE, guard=NPM)
    assert counts() == (0, 0, 0)


@pytest.mark.parametrize(
    ("form", "expected"),
    [("%Y-%m-%d", (1, 1)), ("%d %B %Y", (1, 1)), ("%Y-%m-%dT10:00Z", (1, 1)), ("?", (2, 0))],
)
def test_a_lesson_that_we_did_not_save_is_dated_by_its_file(project, counts, form, expected):
    for days in (9, 2):
        Conversation(project, days_ago=days).bash("npm ci")
    write_lesson(project, NAME, TITLE, guard=NPM, createdAt=(date.today() - timedelta(5)).strftime(form))
    assert counts("before", "after") == expected
    assert counts("origin")[0]["estimated"]


def test_old_marks_become_a_number(project, counts, monkeypatch):
    monkeypatch.setattr(tallies, "MAX_MARKS", 3)
    save_lesson(project, NAME, TITLE, guard=NPM, days_ago=20)
    for days in range(8):
        Conversation(project, days_ago=days).bash("npm ci")
    assert counts() == counts() == (0, 8, 0)
    assert Project.at(project).state("outcomes.json").read_text().count("npm ci") == 3


def test_damaged_counts_are_set_aside(afterword, project):
    save_lesson(project, NAME, TITLE, guard=NPM)
    Project.at(project).state("outcomes.json").write_text('{"lessons": ')
    result = afterword("report")
    assert (result.code, "outcomes.damaged" in result.err, TITLE in result.out) == (0, True, True)


def test_lessons_that_are_left_out(afterword, project):
    assert "no lessons yet" in afterword("report").out
    write_lesson(project, "lesson_old", "Old", status="retired")
    team = write_lesson(project, "lesson_team", "Theirs").path
    (project / ".aprende" / "lessons").mkdir(parents=True)
    shutil.move(team, project / ".aprende" / "lessons")
    team.with_name("lesson_broken.md").write_text("---\ntype: lesson\n")
    result = afterword("report", "--json").json
    assert result["lessons"] == []
    assert "lesson_broken.md has invalid frontmatter" in result["notes"][0]
    assert "1 lesson that you have yet to accept" in result["notes"][1]


def test_no_secret_is_stored_or_shown(afterword, project, home):
    save_lesson(project, NAME, f"Use {SECRETS[0].text}", guard=NPM, source=SECRETS[1].text, days_ago=1)
    save_lesson(project, "lesson_words", TITLE, days_ago=1)
    chat = Conversation(project)
    for secret in SECRETS:
        chat.bash(f"npm ci; {secret.text}")
        chat.user(f"No, use pnpm in this repo: {secret.text}")
    printed = afterword("report").out + afterword("report", "--json", "--html", "out/report.html").out
    assert leaks(printed) == []
    assert leaks_under(home / ".afterword") == leaks_under(project / "out") == {}
    assert "[REDACTED]" in (project / "out" / "report.html").read_text("utf-8")
