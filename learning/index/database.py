"""The index of learnings, as hooks read it. `index.catalog` keeps it current.

It is SQLite, so that saving one learning rewrites only its own rows, and a prompt reads only those of its
words. There is a file for each lifetime: global learnings, a project's, and the pages of one checkout.
"""

import os
from collections.abc import Iterator, Sequence
from itertools import chain
from sqlite3 import Connection, DatabaseError, OperationalError, connect
from typing import Any, NamedTuple, Optional

from learning.base.store import dump_json, parse_json
from learning.index.compiled import RECALL, index_path, pages_index
from learning.index.scoring import rarity


class Recallable(NamedTuple):
    """What recall knows of a learning."""

    kind: str
    name: str
    path: str
    card: str  # what the model is told
    heads: list[str]  # see `scoring.heads_of`
    signal: dict[str, float]  # see `scoring.signal_weights`
    cites_code: bool  # whether it could go stale


SIGNAL = "!"  # before a term, for the words by which a failure is known
SCHEMA = """
CREATE TABLE IF NOT EXISTS sources (source TEXT PRIMARY KEY, stamp TEXT) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS entries (id INTEGER PRIMARY KEY, source TEXT, terms TEXT, learned TEXT);
CREATE INDEX IF NOT EXISTS by_source ON entries (source);
CREATE TABLE IF NOT EXISTS recallable (id INTEGER PRIMARY KEY, kind TEXT, name TEXT, title TEXT);
CREATE TABLE IF NOT EXISTS cards (id INTEGER PRIMARY KEY, about TEXT);
CREATE TABLE IF NOT EXISTS errors (id INTEGER PRIMARY KEY, guards TEXT);
CREATE TABLE IF NOT EXISTS terms (term TEXT, id INTEGER, weight REAL, PRIMARY KEY (term, id)) WITHOUT ROWID;
"""
_MOST_TERMS = 450  # an older SQLite takes 999 values in a statement, and each term needs two
_SECONDS_TO_WAIT = 1  # in each file, for a command that is writing


class RecallIndex:
    """Several files, read as one."""

    def __init__(self, files: list[Connection]) -> None:
        self.files = files

    def close(self) -> None:
        for file in self.files:
            file.close()

    def size(self) -> int:
        return sum(count for (count,) in self._rows("SELECT count(*) FROM recallable"))

    def holders(self, terms: Sequence[str]) -> dict[str, int]:
        """How many learnings hold each term, for those that any holds."""
        found: dict[str, int] = {}
        asked = list(dict.fromkeys(terms))[:_MOST_TERMS]
        query = f"SELECT term, count(*) FROM terms WHERE term IN ({','.join('?' * len(asked))}) GROUP BY term"
        for term, count in self._rows(query, asked):
            found[term] = found.get(term, 0) + count
        return found

    def best(self, worth: dict[str, float], limit: int) -> list[tuple[float, Recallable]]:
        """The learnings whose weights for these terms, each times its worth, add up to most."""
        return [(total, Recallable(**about)) for total, about in self._best(worth, limit, "cards", "about")]

    def best_entries(self, worth: dict[str, float], limit: int) -> list[tuple[float, Any]]:
        """The same learnings in full, as the catalog stored them."""
        return self._best(worth, limit, "entries", "learned")

    def _best(self, worth: dict[str, float], limit: int, table: str, column: str) -> list[tuple[float, Any]]:
        if not worth:
            return []
        query = f"""
            WITH asked (term, worth) AS (VALUES {",".join(["(?, ?)"] * len(worth))}),
            sums AS (
                SELECT id, sum(worth * weight) AS total FROM asked CROSS JOIN terms USING (term)
                GROUP BY id ORDER BY total DESC, id LIMIT {limit}
            )
            SELECT total, {column} FROM sums CROSS JOIN {table} USING (id)"""
        rows = sorted(self._rows(query, list(chain(*worth.items()))), reverse=True)
        return [(total, parse_json(about)) for total, about in rows[:limit]]

    def error_guards(self) -> Iterator[tuple[list[Any], Recallable]]:
        """The guards that recognise a learning's error, and the learning."""
        for guards, about in self._rows("SELECT guards, about FROM errors CROSS JOIN cards USING (id)"):
            yield parse_json(guards), Recallable(**parse_json(about))

    def titles(self, kinds: Sequence[str]) -> list[tuple[str, str]]:
        """Names and titles: the project's before the global ones, and the last saved first."""
        rows = self._rows("SELECT kind, name, title FROM recallable ORDER BY id DESC")
        return [(name, title) for kind, name, title in rows if kind in kinds]

    def _rows(self, query: str, values: Sequence[object] = ()) -> Iterator[Any]:
        for file in self.files:
            yield from file.execute(query, values).fetchall()


def rarities(index: RecallIndex, words: list[str]) -> dict[str, float]:
    """How rare each word is among the learnings, for those that any holds."""
    holders = index.holders(words)
    size = index.size() if holders else 0
    return {word: rarity(word, count, size) for word, count in holders.items()}


def open_index(root: str, worktree: str) -> RecallIndex:
    """The project's, the global and the checkout's files, as far as they exist and can be read."""
    paths = [index_path(root, RECALL), index_path(None, RECALL), pages_index(root, worktree)]
    files = [_open(path) for path in paths if os.path.exists(path)]
    return RecallIndex([file for file in files if file])


def in_memory() -> Connection:
    file = connect(":memory:")
    file.executescript(SCHEMA)
    return file


def add_recallable(
    file: Connection, number: int, title: str, about: Recallable, terms: dict[str, float], errors: list[Any]
) -> None:
    file.execute("INSERT INTO recallable VALUES (?, ?, ?, ?)", (number, about.kind, about.name, title))
    file.execute("INSERT INTO cards VALUES (?, ?)", (number, dump_json(about._asdict())))
    file.executemany("INSERT INTO terms VALUES (?, ?, ?)", [(term, number, terms[term]) for term in terms])
    if errors:
        file.execute("INSERT INTO errors VALUES (?, ?)", (number, dump_json(errors)))


def _open(path: str) -> Optional[Connection]:
    file = connect(path, timeout=_SECONDS_TO_WAIT)
    try:
        file.execute("SELECT 1 FROM terms LIMIT 1").fetchall()
    except DatabaseError as error:
        file.close()
        if not isinstance(error, OperationalError):  # damaged, not busy. Once it is gone, it is rebuilt.
            os.unlink(path)
        return None
    return file
