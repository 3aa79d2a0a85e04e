"""The compiled indexes, as hooks read them: one for each project, and one for the global lessons.

The index of guards is a JSON list of them in the documented language, which every later version reads too.

A power cut can leave a file with its size and its date, and zeros in place of some or all of its content.
So each has a checksum beside it, which is absent only while the file is being written.
"""

from __future__ import annotations

import os
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property, lru_cache

from learning.base.home import home_path, project_key, project_state
from learning.base.store import parse_json, write_private
from learning.guards.keys import Guard

VERSION = 6  # raise it when what is compiled changes, and the next prompt compiles it again
GUARDS = "guards.json"
RECALL = "recall.sqlite"
SOURCES = "sources.json"
CHECKSUM = ".crc"  # after the name of the file that it is for
MIGRATED = "migrated"  # beside the global index, once `index_migration` has seen to all of them
_CHUNK = 1 << 20


def index_path(root: str | None, name: str) -> str:
    """A file of the project's index or, with no root, of the global one."""
    return home_path("index", name) if root is None else project_state(root, "index", name)


def pages_index(root: str, worktree: str) -> str:
    """The index of a checkout's pages. Each checkout has its own."""
    return index_path(root, f"pages-{project_key(worktree)}.sqlite")


def awaits_migration() -> bool:
    return not os.path.exists(index_path(None, MIGRATED)) and os.path.isdir(home_path("index"))


def compiled_guards(root: str) -> list[Guard]:
    """The guards of the project, and then the global ones. Those on errors are in recall's index."""
    return _read(index_path(root, GUARDS)).guards + _read(index_path(None, GUARDS)).guards


def has_own_guards(root: str) -> bool:
    return bool(_read(index_path(root, GUARDS)).guards)


def is_intact(path: str) -> bool:
    """Whether its last compilation ran to the end, and nothing has happened to it since."""
    file = _read(path)
    return file.noted == file.checksum


def is_damaged(path: str) -> bool:
    """Whether it was changed or deleted behind our back. One that is half compiled is not damaged."""
    file = _read(path)
    return file.noted is not None and file.noted != file.checksum


@contextmanager
def rewriting(path: str) -> Iterator[None]:
    """Change, make or delete the file within this. If it is damaged, it is deleted first."""
    if is_damaged(path):
        _remove(path)
    _remove(path + CHECKSUM)
    try:
        yield
    finally:
        _read_version.cache_clear()  # a file's dates may be too coarse to show so quick a change
    write_private(path + CHECKSUM, _checksum(_chunks(path)))


class _IndexFile:
    """One file of an index as it now is. Its content is read when it is first asked for, and only then."""

    def __init__(self, path: str) -> None:
        self._path = path
        self.noted: bytes | None = None  # the checksum beside it
        with suppress(FileNotFoundError, NotADirectoryError), open(path + CHECKSUM, "rb") as file:
            self.noted = file.read()

    @cached_property
    def checksum(self) -> bytes:
        holds_guards = os.path.basename(self._path) == GUARDS  # the others can be too large to keep
        return _checksum([self._data] if holds_guards else _chunks(self._path))

    @cached_property
    def guards(self) -> list[Guard]:
        try:
            stored = parse_json(self._data)
        except ValueError:
            return []  # it is missing or damaged, and `is_damaged` tells which
        return [Guard.from_json(guard) for guard in stored] if isinstance(stored, list) else []

    @cached_property
    def _data(self) -> bytes:
        return b"".join(_chunks(self._path))


def _read(path: str) -> _IndexFile:
    """The file. Several steps of one event ask for it, and between two of them it may be compiled anew."""
    return _read_version(path, _version(path), _version(path + CHECKSUM))


@lru_cache(maxsize=16)
def _read_version(path: str, *versions: tuple[int, ...]) -> _IndexFile:
    return _IndexFile(path)


def _version(path: str) -> tuple[int, ...]:
    """Numbers that any change to the file changes, or none if it is missing."""
    try:
        status = os.stat(path)
    except (FileNotFoundError, NotADirectoryError):
        return ()
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def _chunks(path: str) -> Iterator[bytes]:
    """The file's content. A missing file counts as an empty one."""
    with suppress(FileNotFoundError, NotADirectoryError), open(path, "rb") as file:
        while chunk := file.read(_CHUNK):
            yield chunk


def _checksum(chunks: Iterable[bytes]) -> bytes:
    number = 0
    for chunk in chunks:
        number = zlib.crc32(chunk, number)
    return b"%08x\n" % number


def _remove(path: str) -> None:
    with suppress(FileNotFoundError):
        os.unlink(path)
