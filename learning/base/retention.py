"""Our working files do not stay for ever. A change sweeps them, and so does the start of a conversation."""

from __future__ import annotations

import os
import time
from collections.abc import Iterator
from contextlib import suppress

from learning.base.clock import DAY
from learning.base.home import home_path

KEEP_DAYS = 30

_WORKING = ("drafts", "plans", "changes", "sessions", "bundles", "cache", "unwatched")
_LASTING = ("switches", "projects", "prose")


def sweep() -> None:
    """Delete what nothing has touched for `KEEP_DAYS`. It looks at most once a day, and never fails."""
    stamp = home_path("last-sweep")
    now = time.time()
    with suppress(OSError):
        if os.path.exists(stamp) and abs(now - os.path.getmtime(stamp)) < DAY:
            return
        os.close(os.open(stamp, os.O_CREAT | os.O_WRONLY, 0o600))
        os.utime(stamp)
        _sweep_working_files(now - KEEP_DAYS * DAY)
        _sweep_unfinished_writes(now - DAY)


def _sweep_working_files(before: float) -> None:
    import shutil  # it is slow to load, and most starts do not sweep

    # An interrupted change still needs its record, to be rolled back.
    is_pending = os.path.exists(home_path("pending-change"))
    for name in _WORKING:
        if is_pending and name == "changes":
            continue
        for entry in _children(home_path(name)):
            if any(os.lstat(path).st_mtime >= before for path in _tree(entry)):
                continue
            if _is_folder(entry):
                shutil.rmtree(entry)
            else:
                os.unlink(entry)


def _sweep_unfinished_writes(before: float) -> None:
    """Delete what `write_private` leaves when it is killed."""
    paths = _children(home_path())
    for name in _LASTING:
        paths += _tree(home_path(name))
    for path in paths:
        if path.endswith(".tmp") and os.lstat(path).st_mtime < before:
            os.unlink(path)


def _tree(path: str) -> Iterator[str]:
    """The path and all below it. Links are not followed."""
    yield path
    for child in _children(path):
        yield from _tree(child)


def _children(path: str) -> list[str]:
    if not _is_folder(path):
        return []
    return [os.path.join(path, name) for name in os.listdir(path)]


def _is_folder(path: str) -> bool:
    return os.path.isdir(path) and not os.path.islink(path)
