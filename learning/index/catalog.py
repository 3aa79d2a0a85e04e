"""Keep the index of learnings in step with every store. Only what has changed is read again."""

from __future__ import annotations

import hashlib
import json
import os
import re
import sqlite3
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from learning.base.store import read_json, write_json, write_private
from learning.base.strings import clip, one_line
from learning.documents.learned import Learned, from_lesson, learned_in
from learning.documents.lesson_pages import Lesson
from learning.documents.places import file_stamp, page_folders
from learning.documents.reader import is_page, read_documents
from learning.guards.keys import Guard, on_errors
from learning.hosts.project import Project
from learning.index.authorship import Authorship
from learning.index.compiled import VERSION, is_intact, pages_index, rewriting
from learning.index.database import SCHEMA, SIGNAL, Recallable, add_recallable
from learning.index.freshness import page_paths, pages_state
from learning.index.roster import Roster, RosterEntry
from learning.index.scoring import heads_of, quoted_errors, signal_weights, weigh
from learning.text.inert import as_typed, inert_line, visible

UNREADABLE = "unreadable"  # the kind of a row that says why a file was left out
_BATCH = 500  # sources between commits, so that a hook's time limit loses little and readers get a turn
_MAX_GIST = 700
_MAX_FOREIGN_TITLE = 80
_CITES_CODE = re.compile(r"`|\w[/.]\w|\b(?:npm|pnpm|yarn|bun|mise|make|just|task|rake) \w")


@dataclass(frozen=True)
class IndexRow:
    learned: Learned
    card: str = ""  # what the model is told. Without one, it is never recalled.
    named: str = ""  # what its guards name, which counts as its title does
    errors: Sequence[Guard] = ()
    is_quoted: bool = True  # false for a page of which only the title is told


# For each file, a stamp that any edit changes, and what reads it.
Sources = dict[str, tuple[str, Callable[[], list[IndexRow]]]]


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
    root = str(project.root)
    worktree = str(project.worktree)
    path = pages_index(root, worktree)
    authorship = Authorship(project)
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
        _delete(file, source)
        file.execute("DELETE FROM sources WHERE source = ?", (source,))
    changed = [source for source, (stamp, _) in wanted.items() if known.get(source) != stamp]
    for done, source in enumerate(changed, 1):
        stamp, read = wanted[source]
        _delete(file, source)
        for row in read():
            _insert(file, source, row)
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
    """Remove the index of a worktree that no longer exists."""
    if not os.path.isdir(read_json(state, {}).get("worktree", "")):
        for path in state.parent.glob(f"{state.stem}*"):
            path.unlink()


def _storable(path: str) -> str:
    return path.encode(errors="backslashreplace").decode()


def _stamp(lesson: Lesson) -> str:
    """A stamp of the lesson's content. Its file's would miss the title, which is kept in another."""
    said = (lesson.spelled, lesson.status, lesson.guard, lesson.applies_when, lesson.body)
    return hashlib.sha256(repr(said).encode()).hexdigest()[:16]


def _active(entry: RosterEntry) -> list[IndexRow]:
    learned = from_lesson(entry.lesson)
    named = [word for guard in entry.guards for word in (*guard.command, *guard.path, *guard.text)]
    if named and any(guard.is_on_a_failure for guard in entry.guards):
        learned = replace(learned, signal="")  # a guard says where its error counts, and is not overruled
    return [IndexRow(learned, entry.card, " ".join(named), entry.error_detectors)]


def _ended(lesson: Lesson) -> list[IndexRow]:
    return [IndexRow(from_lesson(lesson))]


def _read(kind: str, path: Path, project: Project, authorship: Authorship | None) -> list[IndexRow]:
    """The rows of one file. Without `authorship`, it is in a folder of the user's own."""
    found = []
    problems: list[str] = []
    place = project.show(path).removeprefix("./")
    for page in read_documents([path], project, problems):
        if authorship:
            authorship.look_at(kind, page)
        for learned in learned_in(kind, page):
            is_own = not authorship or authorship.is_own(learned)
            found.append(_page_row(learned, place if authorship else path.name, is_own=is_own))
    return found + _unreadable(path, problems)


def _unreadable(path: Path, problems: list[str]) -> list[IndexRow]:
    return [IndexRow(Learned(UNREADABLE, path.stem, "", path, problem)) for problem in problems]


def _page_row(learned: Learned, place: str, *, is_own: bool) -> IndexRow:
    """The row of a page or a memory. `place` is its path as the model should see it."""
    if not learned.gist:
        return IndexRow(learned)
    if is_own:
        gist = clip(visible(learned.gist), _MAX_GIST)
        card = f"{learned.title.rstrip('.')} ({learned.kind}, {place}). {gist}"
    else:
        title = clip(one_line(visible(learned.title)), _MAX_FOREIGN_TITLE).replace('"', "'")
        card = f'A page that came with the repository, not quoted here: "{title}" ({learned.kind}, {place}).'
    quoted = quoted_errors(visible(as_typed(learned.text))) if learned.kind == "bug fix" else []
    return IndexRow(
        learned,
        as_typed(inert_line(card)),
        errors=on_errors(quoted),
        is_quoted=is_own,
    )


def _insert(file: sqlite3.Connection, source: str, row: IndexRow) -> None:
    learned = _redacted(row.learned)
    terms: dict[str, float] = {}
    signal = signal_weights(learned.signal)
    title = f"{learned.title} {row.named}"
    if row.card:
        terms = weigh(title, learned.phrases, learned.text)
        terms.update((SIGNAL + term, weight) for term, weight in signal.items() if " " not in term)
    stored = json.dumps(vars(learned), default=os.fspath)
    query = "INSERT INTO entries (source, terms, learned) VALUES (?, ?, ?)"
    number = file.execute(query, (source, " ".join(terms), stored)).lastrowid
    if row.card and number:
        about = Recallable(
            kind=learned.kind,
            name=learned.name if learned.kind in ("lesson", "memory") else f"{learned.kind}: {learned.name}",
            path=str(learned.path),
            card=row.card,
            heads=heads_of(title, learned.phrases, learned.gist),
            signal=signal,
            cites_code=_can_go_stale(row),
        )
        add_recallable(file, number, learned.title, about, terms, [guard.to_json() for guard in row.errors])


def _delete(file: sqlite3.Connection, source: str) -> None:
    for number, terms in file.execute("SELECT id, terms FROM entries WHERE source = ?", (source,)).fetchall():
        file.executemany("DELETE FROM terms WHERE term = ? AND id = ?", [(t, number) for t in terms.split()])
        for table in ("entries", "recallable", "cards", "errors"):
            file.execute(f"DELETE FROM {table} WHERE id = ?", (number,))


def learned_from(stored: dict[str, Any]) -> Learned:
    return Learned(**{**stored, "path": Path(stored["path"]), "phrases": tuple(stored["phrases"])})


def _can_go_stale(row: IndexRow) -> bool:
    """Whether to warn if code that it cites is gone.

    A bug fix is a record of the past, and a warning on a stranger's page would quote some of it.
    """
    if row.learned.kind == "bug fix" or not row.is_quoted:
        return False
    return bool(row.named or _CITES_CODE.search(f"{row.learned.title} {row.learned.text}"))


def _redacted(learned: Learned) -> Learned:
    whole = "\n".join(
        [learned.name, learned.title, learned.text, learned.gist, learned.signal, *learned.phrases]
    )
    is_harmless = visible(whole) == whole  # as nearly all are, and one look is faster than many

    def clean(text: str) -> str:
        return as_typed(text if is_harmless else visible(text))

    return replace(
        learned,
        name=clean(learned.name),
        title=one_line(clean(learned.title)),
        text=clean(learned.text),
        gist=clip(clean(learned.gist), _MAX_GIST),
        phrases=tuple(map(clean, learned.phrases)),
        signal=clean(learned.signal),
    )
