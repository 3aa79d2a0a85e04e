"""Compile lessons into the indexes that hooks read."""

from __future__ import annotations

import os
import shutil
from collections.abc import Iterable, Sequence
from pathlib import Path

from learning.base.home import ensure_home, home_path
from learning.base.store import LONG_WAIT, dump_json, read_records, write_json, write_private
from learning.base.strings import clip, count, one_line, short_path
from learning.documents.lesson_pages import read_folder
from learning.documents.places import file_stamp, global_folder
from learning.documents.written_rules import rule_files, rule_has_changed
from learning.guards.sentence import describe_all
from learning.hosts.folders import memory_folders, note_memory_folder
from learning.hosts.moves import ACCEPTED, note_place
from learning.hosts.project import Project
from learning.index import catalog
from learning.index.compiled import GUARDS, RECALL, SOURCES, VERSION, index_path, rewriting
from learning.index.freshness import (
    NOTICES,
    Manifest,
    has_unindexed_pages,
    index_lock,
    needs_compiling,
    read_manifest,
    stamps,
)
from learning.index.index_migration import migrate_indexes
from learning.index.last_good import keep_last_good
from learning.index.roster import Roster, RosterEntry, digest, global_roster, project_roster
from learning.text.inert import visible

_MAX_NOTICES = 200


def refresh_index(project: Project, written: Iterable[Path] = ()) -> None:
    """Bring the project's index and the global one up to date.

    `written` are the files that the user has just had changed. A guard that differs in any other
    file was edited outside afterword, and they are told of it at their next prompt.
    """
    ensure_home()
    note_place(str(project.root))
    note_memory_folder(project.root, project.launch)
    known = {path.name for path in written}
    migrate_indexes(LONG_WAIT)
    with index_lock(LONG_WAIT):
        _compile(str(project.root), project_roster(project), project, known)
        _compile(None, global_roster(), project, known)
        catalog.compile_pages(project)
        if not _has_any_guard():
            Path(home_path("any-guards")).unlink(missing_ok=True)


def refresh_if_stale(project: Project) -> None:
    """Compile if any source has changed. That includes MEMORY.md, which changes too often for hooks."""
    root = str(project.root)
    worktree = str(project.worktree)
    listings = {**read_manifest(root).listings, **read_manifest(None).listings}
    listings_changed = any(file_stamp(path) != stamp for path, stamp in listings.items())
    is_new = not os.path.exists(index_path(root, SOURCES))
    if is_new or listings_changed or needs_compiling(root, worktree) or has_unindexed_pages(root, worktree):
        refresh_index(project)


def guard_problems(project: Project) -> list[str]:
    """A line for each lesson or guard that is meant to act and cannot, with the cause and the remedy."""
    problems = []
    for roster in (project_roster(project), global_roster()):
        problems += [f"{project.show(e.lesson.path)}: {e.problem}" for e in roster.entries if e.problem]
        problems += roster.unreadable.values()
    root = str(project.root)
    return problems + _left_behind(root, read_manifest(root).folders)


def _compile(root: str | None, roster: Roster, project: Project, known: set[str]) -> None:
    before = read_manifest(root)
    if not (os.path.exists(index_path(root, SOURCES)) or roster.stamps or roster.memories):
        return
    _write_guards(root, roster.entries)
    catalog.update(index_path(root, RECALL), catalog.memory_sources(roster, project))
    own = [entry.lesson.path for entry in roster.entries if entry.origin != "team"]
    folders = sorted({*before.folders, *(str(path.parent) for path in own)})
    rule_paths = [str(path) for entry in roster.entries for path in rule_files(entry.lesson, project)]
    now = Manifest(
        version=VERSION,
        stamps={**roster.stamps, **stamps(rule_paths)},
        rules=_outdated_rules(roster, project),
        memory=memory_folders(root)[0] if root else global_folder(),
        folders=folders,
        lessons=sorted(path.name for path in own),
        listings=roster.listings,
        active=len(roster.entries),
        guards=_guard_states(roster),
        troubles={path.name: why for path, why in roster.unreadable.items()},
        left=_left_behind(root, folders) if root else [],
        waiting=sorted(digest(entry.lesson) for entry in roster.waiting),
    )
    restorable = {kept.path.name for kept in keep_last_good(root, roster, known)}
    _queue(root, _notices(before, now, roster, known, restorable))
    write_json(index_path(root, SOURCES), now._asdict())  # last, since it says that the index is current


def _outdated_rules(roster: Roster, project: Project) -> list[str]:
    """A notice for each guard whose written rule has changed. It still acts: only the user can end it."""
    lines = []
    for entry in roster.entries:
        if change := rule_has_changed(entry.lesson, project):
            name = clip(one_line(visible(entry.lesson.name)), 80)
            lines.append(
                f"{change}, and a guard still enforces it. To end that: afterword lessons retire {name}"
            )
    return lines


def _left_behind(root: str, folders: Sequence[str]) -> list[str]:
    """Lessons in a folder that was this project's memory until the client's settings named another."""
    current = memory_folders(root)
    lines = []
    for folder in folders:
        if folder in current:
            continue
        names = [lesson.path.name for lesson in read_folder(Path(folder)).lessons if lesson.active]
        if left := [name for name in names if not Path(current[0], name).exists()]:
            lines.append(
                f"{short_path(folder)} holds {count(len(left), 'lesson')}, but `autoMemoryDirectory` has "
                f"changed. To keep using them, move its files to {short_path(current[0])}."
            )
    return lines


def _write_guards(root: str | None, entries: list[RosterEntry]) -> None:
    """Write the index of guards, or remove it if there are none. Guards on errors go in recall's index."""
    guards = []
    for entry in entries:
        for guard in entry.guards:
            if not guard.is_on_a_failure:
                guards.append(guard.for_lesson(entry.lesson.name, entry.card).to_json())
    # The launcher's marks come first, so that no crash leaves a guard asleep.
    shutil.rmtree(home_path("unwatched"), ignore_errors=True)
    if guards:
        write_private(home_path("any-guards"), b"")
    path = index_path(root, GUARDS)
    with rewriting(path):
        if guards:
            write_private(path, dump_json(guards).encode())
        else:
            Path(path).unlink(missing_ok=True)


def _has_any_guard() -> bool:
    projects = Path(home_path("projects"))
    return any(projects.glob(f"*/index/{GUARDS}")) or os.path.exists(index_path(None, GUARDS))


def _guard_states(roster: Roster) -> dict[str, str]:
    """For the name of each file with a guard, how to finish the sentence "the guard in FILE ..."."""
    states: dict[str, str] = {}
    for entry in roster.entries:
        if entry.guard or entry.problem:
            state = f"now says: {describe_all(entry.guards)}." if entry.guard else f"is off. {entry.problem}"
            states.setdefault(entry.lesson.path.name, state)
    return states


def _notices(
    before: Manifest, now: Manifest, roster: Roster, known: set[str], restorable: set[str]
) -> list[str]:
    """What has changed between two compilations, other than in the files that the user knows of."""
    if ACCEPTED in known:  # what the user has just accepted or revoked is no news to them
        known = known | {e.lesson.path.name for e in (*roster.entries, *roster.waiting) if e.origin == "team"}
    waiting = {entry.lesson.path.name for entry in roster.waiting}
    notices = [
        f"a lesson is off. {why}{_way_back(name, restorable)}"
        for name, why in now.troubles.items()
        if before.troubles.get(name) != why
    ]
    moved = [f"lessons are off. {line}" for line in now.left if line not in before.left]
    gone = set(before.lessons) - set(now.lessons)
    for name in sorted({*before.guards, *now.guards, *gone} - known):
        shown = clip(one_line(visible(name)), 80)
        way_back = _way_back(name, restorable)
        if name in now.guards:
            if now.guards[name] != before.guards.get(name):
                notices.append(f"the guard in {shown} {now.guards[name]}{way_back}")
        elif name in now.troubles or moved:
            continue
        elif name in waiting:
            notices.append(
                f"{shown} is off until you accept the changed lesson with `afterword trust`.{way_back}"
            )
        elif name in before.guards:
            notices.append(
                f"the guard in {shown} is gone: it was removed, or its lesson was retired.{way_back}"
            )
        else:
            notices.append(f"the lesson in {shown} is gone: it was removed or retired.{way_back}")
    outdated = [line for line in now.rules if line not in before.rules]
    return notices + moved + outdated


def _way_back(name: str, restorable: set[str]) -> str:
    stem = clip(one_line(visible(Path(name).stem)), 80)
    return f" To have it as it was: afterword lessons restore {stem}" if name in restorable else ""


def _queue(root: str | None, notices: list[str]) -> None:
    if notices:
        path = index_path(root, NOTICES)
        records = [*read_records(path), *({"text": notice} for notice in notices)][-_MAX_NOTICES:]
        write_private(path, "".join(dump_json(record) + "\n" for record in records).encode())
