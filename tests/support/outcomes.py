"""Made-up lessons and weeks of work, for the report's tests and for the picture in the README."""

import time
from pathlib import Path
from unittest.mock import patch

from learning.activity import ledger
from learning.base.clock import DAY, timestamp
from learning.documents.lesson_pages import parse_lesson
from learning.guards.engine import ASK_MARK
from learning.guards.messages import DENIAL
from learning.hosts.project import Project
from learning.outcomes.assessment import build_report
from learning.outcomes.occurrences import record_baseline
from learning.outcomes.repeats import record_repeat
from learning.text.frontmatter import render_frontmatter
from tests.support.transcripts import Conversation

NPM = {"command": "npm", "action": "deny"}


def write_lesson(folder, name, title, *, guard=None, source="", detect="", **metadata):
    """The file alone, as if someone had written it by hand."""
    fields = {"name": name, "description": title, "metadata": {"type": "lesson", **metadata}, "guard": guard}
    body = f"**How to avoid:** {title}.\n\n**Detection signal:** {detect}\n\n" + (
        source and f"Source: “{source}”\n"
    )
    path = Project.at(folder).memory / f"{name}.md"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"{render_frontmatter(fields)}\n{body}", encoding="utf-8")
    return parse_lesson(path, path.read_text("utf-8"))


def save_lesson(folder, name, title, *, days_ago=0, **details):
    """The file and its baseline, as /aprende leaves them."""
    lesson = write_lesson(folder, name, title, **details)
    with patch("time.time", return_value=time.time() - days_ago * DAY):
        record_baseline(Project.at(folder), [lesson])
    return lesson


def times_broken(folder):
    return [outcome.times_broken for outcome in build_report(Project.at(folder)).outcomes]


def note(chat, lesson, event, call="", days_ago=0):
    with patch.object(ledger, "timestamp", return_value=timestamp(time.time() - days_ago * DAY)):
        ledger.record(Project.at(chat.cwd).root, lesson, event, chat.session, call)


def block(chat, lesson, command, days_ago=0):
    call = chat.call("Bash", {"command": command}, f"{DENIAL} says to deny it.", failed=True)
    note(chat, lesson, "blocked", call, days_ago)


def allow(chat, lesson, command, days_ago=0):
    """The agent asks for an exception, and the user says yes."""
    note(chat, lesson, "asked", chat.bash(f"{ASK_MARK}\n{command}"), days_ago)


def six_weeks(folder: Path):
    """One lesson that a guard holds, one that works, one that does not, and one that was overridden."""
    lessons = {
        24: (
            "lesson_use-pnpm",
            "Use pnpm in this repo",
            {"guard": NPM, "source": "no, this project uses pnpm"},
        ),
        27: (
            "lesson_start-the-database",
            "Start the database before the API tests",
            {"guard": {"error": "ECONNREFUSED"}, "source": "the db container has to be up first"},
        ),
        18: (
            "lesson_short-commit-subjects",
            "Keep commit subjects short",
            {"source": "no, keep the commit subject short"},
        ),
        3: (
            "lesson_generated-client",
            "Never edit the generated API client",
            {
                "guard": {"path": "src/generated/**", "action": "deny"},
                "source": "stop, that file is generated",
            },
        ),
    }
    for day in range(42, 0, -1):
        if day % 7 not in (1, 2) or day == 1:
            _work(Conversation(folder, days_ago=day + 0.1), day)
        if day in lessons:
            name, title, details = lessons[day]
            save_lesson(folder, name, title, days_ago=day, **details)


def _work(chat, day):
    chat.user("Carry on with the checkout page.")
    for _ in range({41: 2, 38: 1, 34: 3, 32: 1, 28: 2, 24: 2}.get(day, 0)):
        chat.bash("cd web && npm install")
    for _ in range({21: 2, 17: 1, 6: 1}.get(day, 0)):
        block(chat, "lesson_use-pnpm", "npm install", day)
    for _ in range({42: 1, 39: 2, 35: 1, 33: 1, 31: 2, 27: 1}.get(day, 0)):
        chat.bash("pnpm test:api", "Error: connect ECONNREFUSED", failed=True)
    if day in (25, 19, 13, 11, 4):
        note(chat, "lesson_start-the-database", "recalled", days_ago=day)
    if day in (35, 26, 18, 12, 5):
        chat.assistant("Committed.")
        words = "No, I told you to keep the commit subject short."
        turn = chat.user(words)
        if day != 5:  # /aprende has read all but the last
            when = time.time() - (day + 0.1) * DAY
            name = "lesson_short-commit-subjects"
            record_repeat(
                Project.at(chat.cwd), name, ref=turn, time=when, conversation=chat.session, words=words
            )
    if day == 1:
        chat.user("Patch the timeout in the generated client by hand, the generator is broken.")
        edit = {"file_path": str(Path(chat.cwd, "src", "generated", "client.ts"))}
        note(chat, "lesson_generated-client", "blocked", chat.call("Edit", edit, DENIAL, failed=True), day)
        note(chat, "lesson_generated-client", "asked", chat.call("Edit", edit), day)
    if day in (14, 5):
        note(chat, "lesson_short-commit-subjects", "recalled", days_ago=day)
    if day in (20, 3):
        chat.edit(Path(chat.cwd, "src", "generated", "client.ts"), "a", "b")
