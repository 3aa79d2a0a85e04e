"""Our own small files: JSON, append-only logs and locks."""

from __future__ import annotations

import errno
import json
import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

if sys.platform == "win32":
    import msvcrt
else:
    import fcntl

MAX_JSON = 64 * 1024 * 1024
_DECODER = json.JSONDecoder(strict=False)
_BINARY = getattr(os, "O_BINARY", 0)

# Seconds to wait for a lock. A hook may meet several, and after ten seconds the client goes on without it.
BRIEF_WAIT = 1.5
LONG_WAIT = 120.0  # for a lock that one command holds through all of its work
_RETRY = 0.005

T = TypeVar("T")


def parse_json_at(text: str, start: int) -> tuple[Any, int]:
    """The JSON value that begins at `start`, and where it ends. Raises ValueError."""
    try:
        return _DECODER.raw_decode(text, start)
    except (RecursionError, ValueError):
        raise ValueError("not valid JSON") from None


def parse_json(data: str | bytes) -> Any:
    """`json.loads`, which reads bytes with or without a byte-order mark. Raises only ValueError.

    A string may hold raw tabs and line breaks, as in a model's answer or a file that a person typed.
    """
    try:
        return json.loads(data, strict=False)
    except RecursionError:
        raise ValueError("the JSON is nested too deeply") from None


def dump_json(value: object) -> str:
    """Like `json.dumps`: one line of ASCII. Paths become strings."""
    return json.dumps(value, separators=(",", ":"), default=os.fspath)


def read_json(path: str | os.PathLike[str], default: Any) -> Any:
    """A cache or index, or `default` if the file is missing, damaged, huge or not of its type."""
    try:
        with open(path, "rb") as file:
            if os.fstat(file.fileno()).st_size > MAX_JSON:
                return default
            value = parse_json(file.read())
    except (FileNotFoundError, NotADirectoryError, ValueError):
        return default
    if default is not None and not isinstance(value, type(default)):
        return default
    return value


def write_json(path: str | os.PathLike[str], value: object) -> None:
    write_private(path, dump_json(value).encode() + b"\n")


def write_private(path: str | os.PathLike[str], data: bytes) -> None:
    """Replace a file of ours in one step, readable by its owner alone."""
    beside = f"{os.fspath(path)}.{os.urandom(4).hex()}.tmp"
    try:
        with open(_open(beside, os.O_WRONLY | os.O_EXCL), "wb") as file:
            file.write(data)
        when_free(lambda: os.replace(beside, path))
    finally:
        if os.path.exists(beside):
            os.unlink(beside)


def when_free(use_file: Callable[[], T]) -> T:
    """Use a file, trying for a moment more on Windows.

    There, one that a virus scanner, an indexer or an editor has open cannot be replaced, or even read.
    """
    deadline = time.monotonic() + BRIEF_WAIT
    while True:
        try:
            return use_file()
        except PermissionError:
            if sys.platform != "win32" or time.monotonic() > deadline:
                raise
        time.sleep(_RETRY)


def append_record(path: str | os.PathLike[str], record: object) -> None:
    """Add a line to a log. It is one write in append mode, so parallel hooks do not mix their lines."""
    line = dump_json(record).encode() + b"\n"
    descriptor = _open(path, os.O_RDWR | os.O_APPEND)
    try:
        os.lseek(descriptor, max(os.fstat(descriptor).st_size - 1, 0), os.SEEK_SET)
        if os.read(descriptor, 1) not in (b"", b"\n"):
            line = b"\n" + line  # the last line was cut short, and must not take this one with it
        os.write(descriptor, line)
    finally:
        os.close(descriptor)


def read_records(path: str | os.PathLike[str]) -> list[dict[str, Any]]:
    """The records of a log, without any line that a crash cut short."""
    try:
        with open(path, "rb") as file:
            lines = file.readlines()
    except (FileNotFoundError, NotADirectoryError):
        return []
    records = []
    for line in lines:
        try:
            record = json.loads(line)
        except (RecursionError, ValueError):
            continue
        if isinstance(record, dict):
            records.append(record)
    return records


class LockBusy(TimeoutError):
    """Another process has held a lock for longer than this one can wait."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        super().__init__(errno.ETIMEDOUT, "Another process holds this lock", os.fspath(path))


@contextmanager
def locked(path: str | os.PathLike[str], seconds: float = BRIEF_WAIT) -> Iterator[None]:
    """Hold a lock file, or raise LockBusy after `seconds`. The system releases it if the process dies.

    This is for a lock that a hook or the first install takes, which have only the standard library. Its
    locking calls have no time limit, hence the loop. Any other lock is a `command_lock`.
    """
    deadline = time.monotonic() + seconds
    descriptor = _open(path, os.O_RDWR)
    try:
        while not _take_lock(descriptor):
            if time.monotonic() >= deadline:
                raise LockBusy(path)
            time.sleep(_RETRY)
        yield
    finally:
        os.close(descriptor)


def _take_lock(descriptor: int) -> bool:
    try:
        if sys.platform == "win32":
            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
        else:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except (BlockingIOError, PermissionError):
        return False
    return True


def make_private_folder(path: str | os.PathLike[str]) -> None:
    """Make a folder with mode 0700. Unlike `os.makedirs`, this gives the missing parents that mode too."""
    if os.path.isdir(path):
        return
    parent = os.path.dirname(path)
    if parent and parent != os.fspath(path):
        make_private_folder(parent)
    os.makedirs(path, mode=0o700, exist_ok=True)


def _open(path: str | os.PathLike[str], flags: int) -> int:
    flags |= os.O_CREAT | _BINARY
    try:
        return os.open(path, flags, 0o600)
    except FileNotFoundError:
        make_private_folder(os.path.dirname(path))
        return os.open(path, flags, 0o600)
