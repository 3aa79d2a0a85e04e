"""The lock for what only commands touch. One that a hook takes too is `store.locked`."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager

from learning.base.store import LONG_WAIT, LockBusy, make_private_folder


@contextmanager
def command_lock(path: str | os.PathLike[str]) -> Iterator[None]:
    """Hold a lock file, or raise LockBusy if another command keeps it for `LONG_WAIT` seconds."""
    import filelock  # it is slow to load, and most commands only read

    make_private_folder(os.path.dirname(path))
    lock = filelock.FileLock(path, timeout=LONG_WAIT, mode=0o600)
    try:
        lock.acquire()
    except filelock.Timeout:
        raise LockBusy(path) from None
    try:
        yield
    finally:
        lock.release()
