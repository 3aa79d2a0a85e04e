"""Work that need not be done again: what each transcript held, the last grouping, the model's answers."""

from __future__ import annotations

import hashlib
import json
import os
import sqlite3
import time
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from typing import Any

from learning import __version__
from learning.base.clock import DAY
from learning.base.errors import AfterwordError
from learning.base.home import ensure_home, home_path
from learning.base.store import make_private_folder

KEPT_SECONDS = 30 * DAY
_FORMAT = f"{__version__} 5"  # raise the number when what is stored, or how it is worked out, changes
_TABLE = """create table if not exists entries (
    key blob primary key, stamp text not null, written real not null, value blob not null)"""


def digest(value: object) -> str:
    return hashlib.sha256(ascii(value).encode()).hexdigest()


class Cache:
    """JSON values by key. A value is found only under the stamp, and by the version, that stored it.

    A cache that is locked, full or damaged acts as an empty one: it saves time, and decides nothing.
    """

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def get(self, key: str, stamp: str = "") -> Any:
        query = "select value from entries where key = ? and stamp = ?"
        with suppress(sqlite3.Error, ValueError):
            for (value,) in self._db.execute(query, (os.fsencode(key), _FORMAT + stamp)):
                return json.loads(value)
        return None

    def put(self, entries: Iterable[tuple[str, str, object]]) -> None:
        """Store (key, stamp, value) triples, all at once."""
        rows = [
            (os.fsencode(key), _FORMAT + stamp, time.time(), json.dumps(value, default=list).encode())
            for key, stamp, value in entries
        ]
        with suppress(sqlite3.Error), self._db:
            self._db.executemany("replace into entries values (?, ?, ?, ?)", rows)

    def prune(self) -> None:
        """Drop old entries, and those whose key is the path of a file that is gone."""
        with suppress(sqlite3.Error), self._db:
            keys = self._db.execute("select key from entries").fetchall()
            gone = [(key,) for (key,) in keys if os.path.isabs(key) and not os.path.exists(key)]
            self._db.executemany("delete from entries where key = ?", gone)
            self._db.execute("delete from entries where written < ?", (time.time() - KEPT_SECONDS,))


@contextmanager
def open_cache(*, on_disk: bool = True) -> Iterator[Cache]:
    """The cache in our home, or one in memory where that cannot be written, as in the client's sandbox."""
    try:
        db = _on_disk() if on_disk else _connect(":memory:")
    except (OSError, sqlite3.Error, AfterwordError):
        db = _connect(":memory:")
    with closing(db):
        yield Cache(db)


def _on_disk() -> sqlite3.Connection:
    ensure_home()
    path = home_path("cache", "history.sqlite")
    make_private_folder(os.path.dirname(path))
    os.close(os.open(path, os.O_CREAT | os.O_RDWR, 0o600))
    try:
        return _connect(path)
    except sqlite3.OperationalError:  # locked or full, and so not ours to replace
        raise
    except sqlite3.DatabaseError:
        os.truncate(path, 0)
        return _connect(path)


def _connect(path: str) -> sqlite3.Connection:
    db = sqlite3.connect(path)
    db.execute("pragma synchronous = off")
    db.execute("pragma secure_delete = on")  # what a deleted transcript held must not linger
    db.execute(_TABLE)
    return db
