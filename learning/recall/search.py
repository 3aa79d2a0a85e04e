"""Full-text search over every store. Unlike recall, it looks at every word of a page."""

from __future__ import annotations

import re
import sqlite3
from collections.abc import Collection
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from learning.base.errors import AfterwordError
from learning.base.strings import clip, one_line
from learning.documents.learned import Learned
from learning.hosts.project import Project
from learning.index.lookup import all_learned
from learning.text.words import words_of

_MAX_WORDS = 32
_TABLE = "CREATE VIRTUAL TABLE pages USING fts5(title, body, name, tokenize='porter unicode61')"
_QUERY = """SELECT rowid, snippet(pages, 1, '', '', '…', 24) FROM pages WHERE pages MATCH ?
            ORDER BY bm25(pages, 4, 1, 2), rowid LIMIT ?"""


@dataclass(frozen=True)
class Found:
    kind: str  # see `Learned`
    title: str
    path: Path
    excerpt: str


def search(
    project: Project, query: str, limit: int, skipped: list[str], kinds: Collection[str] = ()
) -> list[Found]:
    """The best pages that hold every word or, failing that, some. Unreadable ones are noted in `skipped`."""
    words = re.findall(r"[^\W_]+", query)
    if not words:
        raise AfterwordError("The query has no word in it", "Give a word or two to look for.")
    words = ([word for word in words if words_of(word)] or words)[:_MAX_WORDS]
    pages = [page for page in all_learned(project, skipped) if page.kind != "bug fix"]  # its journal is there
    pages = [page for page in pages if not kinds or page.kind in kinds]
    ranked = _ranked(pages, words, limit) or _containing(pages, words)[:limit]
    return [
        Found(pages[n].kind, pages[n].title, pages[n].path, clip(one_line(text), 240)) for n, text in ranked
    ]


def _ranked(pages: list[Learned], words: list[str], limit: int) -> list[tuple[int, str]]:
    terms = [f'"{word}"*' if len(word) > 2 else f'"{word}"' for word in words]
    with closing(sqlite3.connect(":memory:")) as database:
        try:
            database.execute(_TABLE)
        except sqlite3.OperationalError:  # this SQLite was built without FTS5
            return []
        rows = (
            (number, page.title, page.text, " ".join([page.path.stem, *page.phrases]))
            for number, page in enumerate(pages)
        )
        database.executemany("INSERT INTO pages(rowid, title, body, name) VALUES (?, ?, ?, ?)", rows)
        found = database.execute(_QUERY, (" AND ".join(terms), limit)).fetchall()
        return found or database.execute(_QUERY, (" OR ".join(terms), limit)).fetchall()


def _containing(pages: list[Learned], words: list[str]) -> list[tuple[int, str]]:
    """Finds part of a word, and a word of a script that is written without spaces."""
    found = []
    for number, page in enumerate(pages):
        text = f"{page.title}\n{page.text}"
        places = [text.lower().find(word.lower()) for word in words]
        if min(places) >= 0:
            found.append((number, text[max(places[0] - 60, 0) : places[0] + 180]))
    return found
