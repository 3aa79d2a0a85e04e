"""Notice when a file of an index is no longer what was compiled.

A power cut can leave a file with its size and its date, and zeros in place of some or all of its content.
So each has a checksum beside it, which is absent only while the file is being written.
"""

from __future__ import annotations

import os
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from learning.base.store import write_private

_CHUNK = 1 << 20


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


def _noted(path: str) -> bytes | None:
    try:
        with open(path + ".crc", "rb") as file:
            return file.read()
    except (FileNotFoundError, NotADirectoryError):
        return None


def _checksum(path: str) -> bytes:
    """A missing file counts as an empty one."""
    number = 0
    with suppress(FileNotFoundError, NotADirectoryError), open(path, "rb") as file:
        while chunk := file.read(_CHUNK):
            number = zlib.crc32(chunk, number)
    return b"%08x\n" % number


def _remove(path: str) -> None:
    with suppress(FileNotFoundError):
        os.unlink(path)
