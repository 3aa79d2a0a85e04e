"""Convert the indexes that 0.1.0 and 0.2.0 compiled to today's form. No other code knows of them.

After an update they are all that a hook has, until the command's new libraries are installed and it can
compile the lessons again. Their files stay, since a conversation that began earlier may still read them.
"""

from __future__ import annotations

import glob
import os
import shlex
import sqlite3
from contextlib import closing, suppress
from typing import Any

from learning.base.home import home_path
from learning.base.store import BRIEF_WAIT, dump_json, parse_json, read_json, write_private
from learning.guards.keys import Guard
from learning.index.compiled import CHECKSUM, GUARDS, MIGRATED, RECALL, index_path, rewriting
from learning.index.database import SCHEMA, Recallable, add_recallable
from learning.index.freshness import index_lock
from learning.index.scoring import heads_of, weigh

_OLD_GUARDS = ("guards.2.index", "guards.index")  # the later release's first
_OLD_RECALL = "recall.json"
_DAMAGE = (ValueError, LookupError, TypeError, AttributeError)


def migrate_indexes(seconds: float = BRIEF_WAIT) -> None:
    """Convert the global index and every project's, once."""
    done = index_path(None, MIGRATED)
    if os.path.exists(done):
        return
    with index_lock(seconds):  # a second hook waits here, and then finds nothing left to convert
        projects = glob.glob(os.path.join(glob.escape(home_path("projects")), "*", "index"))
        for folder in [home_path("index"), *projects]:
            _convert_guards(folder)
            with suppress(*_DAMAGE, sqlite3.Error):  # it is compiled anew at the next prompt
                _convert_recall(folder)
        write_private(done, b"")


def unconverted_guards(root: str) -> list[Guard]:
    """The project's and the global guards that are only in old indexes, for when nothing can be written."""
    stored = _old_guards(index_path(root, GUARDS)) + _old_guards(index_path(None, GUARDS))
    return [Guard.from_json(guard) for guard in stored]


def _convert_guards(folder: str) -> None:
    path = os.path.join(folder, GUARDS)
    try:
        guards = _old_guards(path)
    except _DAMAGE:
        write_private(path + CHECKSUM, b"")  # it fits no file, so a hook compiles, or says that it cannot
        return
    if guards:
        with rewriting(path):
            write_private(path, dump_json(guards).encode())


def _old_guards(path: str) -> list[dict[str, object]]:
    """What belongs in that index, unless it is there. Each guard was the JSON at the end of a line."""
    earlier = [os.path.join(os.path.dirname(path), name) for name in _OLD_GUARDS]
    old = next(filter(os.path.exists, earlier), None)
    if not old or os.path.exists(path + CHECKSUM):
        return []
    with open(old, "rb") as file:
        ends = dict.fromkeys(line.rpartition(b"\t")[2] for line in file)
    return [_converted(parse_json(end)) for end in ends if end.startswith(b"{")]


def _convert_recall(folder: str) -> None:
    """0.2.0 had today's tables, with its own form of guards in one. 0.1.0 had a JSON file."""
    path = os.path.join(folder, RECALL)
    if os.path.exists(path):
        with closing(sqlite3.connect(path)) as file, file:
            for number, stored in file.execute("SELECT id, guards FROM errors").fetchall():
                guards = [_converted(guard) for guard in parse_json(stored)]
                file.execute("UPDATE errors SET guards = ? WHERE id = ?", (dump_json(guards), number))
    elif old := read_json(os.path.join(folder, _OLD_RECALL), {}):
        write_private(path, b"")
        with closing(sqlite3.connect(path)) as file, file:
            file.executescript(SCHEMA)
            _add_lessons(file, old)


def _add_lessons(file: sqlite3.Connection, old: dict[str, Any]) -> None:
    """Add them under a source that no store has, so that the next compilation takes them out."""
    file.execute("INSERT INTO sources VALUES (?, '')", (_OLD_RECALL,))
    for number, (name, card) in enumerate(old["lessons"]):
        title, _, rest = card.partition(f" ({name}.md).")
        heads = heads_of(title, (), rest)
        about = Recallable("lesson", name, path="", card=card, heads=heads, signal={}, cites_code=False)
        terms = weigh(title, (), rest)
        errors = [_converted(guard) for guard in old["errors"] if guard["lesson"] == number]
        file.execute("INSERT INTO entries VALUES (?, ?, ?, 'null')", (number, _OLD_RECALL, " ".join(terms)))
        add_recallable(file, number, title, about, terms, errors)


def _converted(old: dict[str, Any]) -> dict[str, object]:
    guard = Guard.from_json(_as_written(old))
    return guard.for_lesson(guard.lesson, guard.card).to_json()


def _as_written(old: dict[str, Any]) -> dict[str, Any]:
    """A guard in the documented language. A command was a list of words, and a missing key an empty list."""
    written: dict[str, Any] = {}
    for name, values in old.items():
        if isinstance(values, dict):
            written[name] = _as_written(values)
        elif not isinstance(values, list):
            written[name] = values
        elif values:
            written[name] = [value if isinstance(value, str) else shlex.join(value) for value in values]
    return written
