"""Full-text search over memory, lessons, the wiki and the journal. The index lasts for one search."""

from __future__ import annotations

import re
import sqlite3
from collections.abc import Collection, Iterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from learning.base.errors import AfterwordError
from learning.base.strings import clip, one_line
from learning.documents.lessons import SUBHEADS, read_folder
from learning.documents.memory_index import INDEX
from learning.documents.places import global_folder
from learning.documents.reader import markdown_files, read_documents
from learning.documents.wiki import journal_folder, wiki_folder
from learning.hosts.project import Project
from learning.index.roster import folders, project_roster
from learning.text.inert import as_typed, visible
from learning.text.words import words_of

_MAX_WORDS = 32
_INDEX_LINE = re.compile(r"^[-*] \[.*\]\(.*\.md\).*$", re.MULTILINE)
_SUBHEAD = re.compile(rf"\*\*(?:{'|'.join(SUBHEADS.values())}):\*\*", re.I)  # every lesson has these
_TABLE = "CREATE VIRTUAL TABLE pages USING fts5(title, body, name, tokenize='porter unicode61')"
_QUERY = """SELECT rowid, snippet(pages, 1, '', '', '…', 24) FROM pages WHERE pages MATCH ?
            ORDER BY bm25(pages, 4, 1, 2), rowid LIMIT ?"""


@dataclass(frozen=True)
class Found:
    kind: str  # lesson, retired lesson, memory, wiki or journal
    title: str
    path: Path
    excerpt: str


@dataclass(frozen=True)
class _Page:
    kind: str
    title: str
    path: Path
    body: str


def search(
    project: Project, query: str, limit: int, skipped: list[str], kinds: Collection[str] = ()
) -> list[Found]:
    """The best pages that hold every word or, failing that, some. Unreadable ones are noted in `skipped`."""
    words = re.findall(r"[^\W_]+", query)
    if not words:
        raise AfterwordError("The query has no word in it", "Give a word or two to look for.")
    words = ([word for word in words if words_of(word)] or words)[:_MAX_WORDS]
    pages = [page for page in _pages(project, skipped) if not kinds or page.kind in kinds]
    ranked = _ranked(pages, words, limit) or _containing(pages, words)[:limit]
    return [
        Found(pages[n].kind, as_typed(pages[n].title), pages[n].path, clip(one_line(as_typed(text)), 240))
        for n, text in ranked
    ]


def _ranked(pages: list[_Page], words: list[str], limit: int) -> list[tuple[int, str]]:
    terms = [f'"{word}"*' if len(word) > 2 else f'"{word}"' for word in words]
    with closing(sqlite3.connect(":memory:")) as database:
        try:
            database.execute(_TABLE)
        except sqlite3.OperationalError:  # this SQLite was built without FTS5
            return []
        rows = ((number, page.title, page.body, page.path.stem) for number, page in enumerate(pages))
        database.executemany("INSERT INTO pages(rowid, title, body, name) VALUES (?, ?, ?, ?)", rows)
        found = database.execute(_QUERY, (" AND ".join(terms), limit)).fetchall()
        return found or database.execute(_QUERY, (" OR ".join(terms), limit)).fetchall()


def _containing(pages: list[_Page], words: list[str]) -> list[tuple[int, str]]:
    """Finds part of a word, and a word of a script that is written without spaces."""
    found = []
    for number, page in enumerate(pages):
        text = f"{page.title}\n{page.body}"
        places = [text.lower().find(word.lower()) for word in words]
        if min(places) >= 0:
            found.append((number, text[max(places[0] - 60, 0) : places[0] + 180]))
    return found


def _pages(project: Project, skipped: list[str]) -> Iterator[_Page]:
    """Of a repository's lessons, only those that the user has accepted."""
    own = [Path(folder) for folder in (*folders(project)[0], global_folder())]
    team = [entry.lesson for entry in project_roster(project).entries if entry.origin == "team"]
    lessons = {lesson.path: lesson for lesson in [*(x for f in own for x in read_folder(f).lessons), *team]}
    for lesson in lessons.values():
        kind = "lesson" if lesson.active else "retired lesson"
        reason = lesson.description.removeprefix(lesson.title).lstrip(" —")
        body = visible(_SUBHEAD.sub("", f"{reason}\n{lesson.body}"))
        yield _Page(kind, one_line(visible(lesson.title)), lesson.path, body)
    places = [*(("memory", folder) for folder in own), ("wiki", wiki_folder(project.worktree))]
    for kind, folder in [*places, ("journal", journal_folder(project.worktree))]:
        paths = (path for path in markdown_files(folder) if path not in lessons)
        for page in read_documents(paths, project, skipped):
            # The lines of an index would only repeat the pages that they point to.
            text = _INDEX_LINE.sub("", page.body) if page.path.name == INDEX else page.body
            yield _Page(kind, visible(page.field("description") or page.title), page.path, visible(text))
