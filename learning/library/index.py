"""Compile lessons into the indexes that hooks read."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable
from pathlib import Path

import yaml

from learning.base.home import ensure_home, home_path
from learning.base.inert import visible
from learning.base.redact import redact
from learning.base.store import dump_json, read_json, read_records, write_json, write_private
from learning.base.text import clip, one_line
from learning.host.project import Project
from learning.library.roster import Entry, Roster, digest, global_roster, project_roster
from learning.library.weights import Wording, postings
from learning.recall.index import GUARDS, RECALL, SOURCES, index_path
from learning.recall.refresh import NOTICES, compiler_path, index_lock
from learning.recall.sources import ACCEPTED

_MAX_NOTICES = 200


def refresh_index(project: Project, written: Iterable[Path] = ()) -> None:
    """Bring the project's index and the global one up to date.

    `written` are the files that the user has just had changed. A guard that differs in any other
    file was edited outside afterword, and they are told of it at their next prompt.
    """
    ensure_home()
    known = {path.name for path in written}
    with index_lock():
        write_json(compiler_path(), {"python": sys.executable, "libraries": Path(yaml.__file__).parents[1]})
        _compile(str(project.root), project_roster(project), known)
        _compile(None, global_roster(), known)
        in_projects = Path(home_path("projects")).glob(f"*/index/{GUARDS}")
        if not (os.path.exists(index_path(None, GUARDS)) or any(in_projects)):
            Path(home_path("any-guards")).unlink(missing_ok=True)


def guard_problems(project: Project) -> list[str]:
    """A line for each lesson whose guard cannot act because it is malformed."""
    problems = []
    for roster in (project_roster(project), global_roster()):
        problems += [f"{project.show(e.lesson.path)}: {e.problem}" for e in roster.entries if e.problem]
        problems += roster.unreadable.values()
    return problems


def _compile(root: str | None, roster: Roster, known: set[str]) -> None:
    before = read_json(index_path(root, SOURCES), {})
    if not (before or roster.stamps):
        return
    lines = "".join(line for entry in roster.entries for line in _guard_lines(entry))
    if lines:
        write_private(home_path("any-guards"), b"")  # first, so that no crash leaves a guard asleep
    _replace(index_path(root, GUARDS), lines)
    _replace(index_path(root, RECALL), dump_json(_recall_index(roster.entries)) if roster.entries else "")
    guards = _guard_states(roster)
    _queue(root, _notices(before.get("guards", {}), guards, roster, known))
    waiting = sorted(digest(entry.lesson) for entry in roster.waiting)
    # Last, since this is what says that the index is current.
    write_json(index_path(root, SOURCES), {"stamps": roster.stamps, "guards": guards, "waiting": waiting})


def _replace(path: str, text: str) -> None:
    if text:
        write_private(path, text.encode())
    else:
        Path(path).unlink(missing_ok=True)


def _guard_lines(entry: Entry) -> list[str]:
    guard = entry.guard
    if not guard or guard.error:
        return []
    about = {"lesson": entry.lesson.name, "action": guard.action, "summary": guard.describe()}
    armed = dump_json({**about, "card": entry.card, **guard.matchers()})
    return [f"{' '.join(cues)}\t{armed}\n" for cues in guard.cues()]


def _recall_index(entries: list[Entry]) -> dict[str, object]:
    detectors = enumerate(entry.error_detector for entry in entries)
    errors = [{"lesson": number, **guard.matchers()} for number, guard in detectors if guard]
    lessons = [[entry.lesson.name, entry.card] for entry in entries]
    return {"lessons": lessons, "errors": errors, **postings([_wording(entry) for entry in entries])}


def _wording(entry: Entry) -> Wording:
    lesson, guard = entry.lesson, entry.guard
    named = [*guard.command, *guard.path, *guard.text] if guard else []
    errors = guard.error if guard else ()
    story = lesson.what or lesson.body.replace(lesson.detect, "")
    detail = [lesson.description, lesson.avoid, *errors, story]
    # A guard that says where its error counts is not overruled by a looser signal.
    signal = "" if errors and named else lesson.detect
    return Wording(redact(" ".join([lesson.title, *named])), redact(" ".join(detail)), redact(signal))


def _guard_states(roster: Roster) -> dict[str, str]:
    """For the name of each file with a guard, how to finish the sentence "the guard in FILE ..."."""
    states: dict[str, str] = {}
    for entry in roster.entries:
        if entry.guard or entry.problem:
            state = f"now says: {entry.guard.describe()}." if entry.guard else f"is off. {entry.problem}"
            states.setdefault(entry.lesson.path.name, state)
    return states


def _notices(before: dict[str, str], now: dict[str, str], roster: Roster, known: set[str]) -> list[str]:
    lapsed = {path.name: f"is off. {problem}" for path, problem in roster.unreadable.items()}
    for entry in roster.waiting:
        lapsed[entry.lesson.path.name] = "is off until you accept the changed lesson with `afterword trust`."
    if ACCEPTED in known:  # what the user has just accepted or revoked is no news to them
        known = known | {e.lesson.path.name for e in (*roster.entries, *roster.waiting) if e.origin == "team"}
    gone = "is gone: it was removed, or its lesson was retired."
    return [
        f"the guard in {clip(one_line(visible(name)), 80)} {now.get(name) or lapsed.get(name, gone)}"
        for name in sorted({*before, *now} - known)
        if now.get(name) != before.get(name)
    ]


def _queue(root: str | None, notices: list[str]) -> None:
    if notices:
        path = index_path(root, NOTICES)
        records = [*read_records(path), *({"text": notice} for notice in notices)][-_MAX_NOTICES:]
        _replace(path, "".join(dump_json(record) + "\n" for record in records))
