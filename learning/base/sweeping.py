"""Delete old files from our home. `retention` says when, and which are old."""

from __future__ import annotations

import os
import shutil
from collections.abc import Iterator

from learning.base.home import home_path

_WORKING = ("drafts", "plans", "changes", "sessions", "bundles", "cache", "unwatched")
_LASTING = ("switches", "projects", "prose")


def sweep_working_files(before: float) -> None:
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


def sweep_unfinished_writes(before: float) -> None:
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
