"""The compiled indexes, as hooks read them: one for each project, and one for the global lessons.

The index of guards is a JSON list of them in the documented language, which every later version reads too.

A power cut can leave a file with its size and its date, and zeros in place of some or all of its content.
So each has a checksum beside it, which is absent only while the file is being written.
"""

from __future__ import annotations

import os
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from learning.base.home import home_path, project_key, project_state
from learning.base.store import parse_json, read_json, write_private
from learning.guards.keys import Guard

VERSION = 6  # raise it when what is compiled changes, and the next prompt compiles it again
GUARDS = "guards.json"
RECALL = "recall.sqlite"
SOURCES = "sources.json"
# What 0.2.0 and 0.1.0 compiled. See `_left_by_an_earlier_release`.
EARLIER_GUARDS = ("guards.2.index", "guards.index")
FIRST_RECALL = "recall.json"
_CHUNK = 1 << 20


def index_path(root: str | None, name: str) -> str:
    """A file of the project's index or, with no root, of the global one."""
    return home_path("index", name) if root is None else project_state(root, "index", name)


def pages_index(root: str, worktree: str) -> str:
    """The index of a checkout's pages. Each checkout has its own."""
    return index_path(root, f"pages-{project_key(worktree)}.sqlite")


def compiled_guards(root: str) -> list[Guard]:
    """The guards of the project, and then the global ones. Those on errors are in recall's index."""
    guards = []
    for scope in (root, None):
        stored = read_json(index_path(scope, GUARDS), []) or _left_by_an_earlier_release(scope)
        guards += [Guard.from_json(guard) for guard in stored]
    return guards


def has_own_guards(root: str) -> bool:
    return bool(read_json(index_path(root, GUARDS), []))


def watches(root: str, is_after: bool, kind: str) -> bool:
    """Whether any guard could act on or remember a call of this kind: shell, edit, read or other."""
    if any(is_damaged(index_path(scope, GUARDS)) for scope in (root, None)):
        return True
    return any(guard.looks_at(kind, is_after=is_after) for guard in compiled_guards(root))


def is_intact(path: str) -> bool:
    """Whether its last compilation ran to the end, and nothing has happened to it since."""
    return _noted(path) == _checksum(path)


def is_damaged(path: str) -> bool:
    """Whether it was changed or deleted behind our back. One that is half compiled is not damaged."""
    noted = _noted(path)
    return noted is not None and noted != _checksum(path)


@contextmanager
def rewriting(path: str) -> Iterator[None]:
    """Change, make or delete the file within this. If it is damaged, it is deleted first."""
    if is_damaged(path):
        _remove(path)
    _remove(path + ".crc")
    yield
    write_private(path + ".crc", _checksum(path))


def _left_by_an_earlier_release(root: str | None) -> list[Any]:
    """The guards in an index from before `GUARDS`, where each is the JSON at the end of a line.

    They are all that a hook has after an update, until the command's new libraries are installed.
    """
    for name in EARLIER_GUARDS:
        with suppress(FileNotFoundError, NotADirectoryError), open(index_path(root, name), "rb") as file:
            ends = dict.fromkeys(line.rpartition(b"\t")[2] for line in file)
            return [parse_json(end) for end in ends if end.startswith(b"{")]
    return []


def _noted(path: str) -> bytes | None:
    try:
        with open(path + ".crc", "rb") as file:
            return file.read()
    except (FileNotFoundError, NotADirectoryError):
        return None


def _checksum(path: str) -> bytes:
    """The file's checksum. A missing file counts as an empty one."""
    number = 0
    with suppress(FileNotFoundError, NotADirectoryError), open(path, "rb") as file:
        while chunk := file.read(_CHUNK):
            number = zlib.crc32(chunk, number)
    return b"%08x\n" % number


def _remove(path: str) -> None:
    with suppress(FileNotFoundError):
        os.unlink(path)
