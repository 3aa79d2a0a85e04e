"""Keep the index of learnings in step with every store. Only what has changed is read again."""

from __future__ import annotations

import hashlib
import os
import sqlite3
from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path

from learning.base.store import read_json, write_json, write_private
from learning.documents.learned import Learned, from_lesson, learned_in
from learning.documents.lessons import Lesson
from learning.documents.places import file_stamp, page_folders
from learning.documents.reader import is_page, read_documents
from learning.hosts.project import Project
from learning.index import rows
from learning.index.authorship import Authorship
from learning.index.checksums import is_intact, rewriting
from learning.index.compiled import VERSION, pages_index
from learning.index.roster import Roster, RosterEntry
from learning.index.sources import page_paths, pages_state
from learning.recall.database import SCHEMA

UNREADABLE = "unreadable"  # the kind of a row that says why a file was left out
_BATCH = 500  # sources between commits, so that a hook's time limit loses little and readers get a turn

# For each file, a stamp that any edit changes, and what reads it.
Sources = dict[str, tuple[str, Callable[[], list[rows.IndexRow]]]]


def memory_sources(roster: Roster, project: Project) -> Sources:
    """The lessons of a roster, and the other memories beside them."""
    sources: Sources = {}
    for path in roster.memories:
        sources[str(path)] = (str(file_stamp(str(path))), partial(_read, "memory", path, project, None))
    for path, problem in roster.unreadable.items():
        sources[str(path)] = (problem, partial(_unreadable, path, [problem]))
    for lesson in roster.ended:
        sources[str(lesson.path)] = (_stamp(lesson), partial(_ended, lesson))
    for entry in roster.entries:
        sources[str(entry.lesson.path)] = (_stamp(entry.lesson), partial(_active, entry))
    return sources


def page_sources(project: Project, authorship: Authorship) -> Sources:
    return {
        path: (str(file_stamp(path)), partial(_read, kind, Path(path), project, authorship))
        for kind, folder in page_folders(project.worktree).items()
        for path in page_paths(folder)
        if is_page(Path(path))
    }


def compile_pages(project: Project) -> None:
    root, worktree = str(project.root), str(project.worktree)
    path, authorship = pages_index(root, worktree), Authorship(project)
    state = pages_state(root, worktree)  # taken before reading, so that no edit is missed
    if not (state["stamp"] or os.path.exists(path + ".json")):
        return
    try:
        update(path, page_sources(project, authorship))
    finally:
        authorship.save()
    write_json(path + ".json", state)
    for other in Path(path).parent.glob("pages-*.json"):
        _forget_if_gone(other)


def update(path: str, sources: Sources) -> None:
    """Bring one file of the index up to date. A damaged one is begun again."""
    try:
        was_intact = is_intact(path)
        with rewriting(path):
            if not was_intact and not _is_sound(path):
                os.unlink(path)
            _update(path, sources)
    except sqlite3.OperationalError as error:  # a full disk, or no permission
        raise OSError(0, f"The index cannot be written: {error}", path) from None


def fill(file: sqlite3.Connection, sources: Sources) -> None:
    known = dict(file.execute("SELECT source, stamp FROM sources"))
    wanted = {_storable(source): (f"{VERSION} {stamp}", read) for source, (stamp, read) in sources.items()}
    for source in known.keys() - wanted.keys():
        rows.delete(file, source)
        file.execute("DELETE FROM sources WHERE source = ?", (source,))
    changed = [source for source, (stamp, _) in wanted.items() if known.get(source) != stamp]
    for done, source in enumerate(changed, 1):
        stamp, read = wanted[source]
        rows.delete(file, source)
        for row in read():
            rows.insert(file, source, row)
        file.execute("REPLACE INTO sources VALUES (?, ?)", (source, stamp))
        if done % _BATCH == 0:
            file.commit()
    file.commit()


def _is_sound(path: str) -> bool:
    """Whether a file with no checksum can be built on. A large one may take several hooks to compile."""
    if not os.path.exists(path):
        return True
    try:
        with closing(sqlite3.connect(path)) as file:
            return bool(file.execute("PRAGMA quick_check").fetchone() == ("ok",))
    except sqlite3.OperationalError:
        raise
    except sqlite3.DatabaseError:
        return False


def _update(path: str, sources: Sources) -> None:
    if not sources:
        Path(path).unlink(missing_ok=True)
        return
    if not os.path.exists(path):
        write_private(path, b"")
    with closing(sqlite3.connect(path)) as file:
        # It can be rebuilt, so it need not outlast a power cut. What is deleted must not linger in it.
        file.executescript(f"PRAGMA synchronous = OFF; PRAGMA secure_delete = ON; BEGIN; {SCHEMA} COMMIT;")
        fill(file, sources)


def _forget_if_gone(state: Path) -> None:
    """Worktrees come and go."""
    if not os.path.isdir(read_json(state, {}).get("worktree", "")):
        for path in state.parent.glob(f"{state.stem}*"):
            path.unlink()


def _storable(path: str) -> str:
    return path.encode(errors="backslashreplace").decode()


def _stamp(lesson: Lesson) -> str:
    """By content, since its title is kept in another file."""
    said = (lesson.spelled, lesson.status, lesson.guard, lesson.applies_when, lesson.body)
    return hashlib.sha256(repr(said).encode()).hexdigest()[:16]


def _active(entry: RosterEntry) -> list[rows.IndexRow]:
    return [rows.lesson_row(entry)]


def _ended(lesson: Lesson) -> list[rows.IndexRow]:
    return [rows.IndexRow(from_lesson(lesson))]


def _read(kind: str, path: Path, project: Project, authorship: Authorship | None) -> list[rows.IndexRow]:
    """Without `authorship`, the file is in a folder of the user's own."""
    found, problems = [], list[str]()
    place = project.show(path).removeprefix("./")
    for page in read_documents([path], project, problems):
        if authorship:
            authorship.look_at(kind, page)
        for learned in learned_in(kind, page):
            is_own = not authorship or authorship.is_own(learned)
            found.append(rows.page_row(learned, place if authorship else path.name, is_own=is_own))
    return found + _unreadable(path, problems)


def _unreadable(path: Path, problems: list[str]) -> list[rows.IndexRow]:
    return [rows.IndexRow(Learned(UNREADABLE, path.stem, "", path, problem)) for problem in problems]
