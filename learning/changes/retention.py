"""Our working files do not stay for ever."""

from __future__ import annotations

import shutil
import time
from contextlib import suppress
from pathlib import Path

from learning.base.clock import DAY
from learning.base.home import home_path

KEEP_DAYS = 30
_FOLDERS = ("drafts", "plans", "changes", "sessions", "bundles", "cache")


def sweep() -> None:
    """Delete what nothing has touched for `KEEP_DAYS`. It looks at most once a day."""
    stamp, now = Path(home_path("last-sweep")), time.time()
    with suppress(OSError):
        if stamp.exists() and now - stamp.stat().st_mtime < DAY:
            return
        stamp.touch(mode=0o600)
        for entry in (entry for name in _FOLDERS for entry in Path(home_path(name)).glob("*")):
            if now - _last_touched(entry) < KEEP_DAYS * DAY:
                continue
            if entry.is_dir() and not entry.is_symlink():
                shutil.rmtree(entry, ignore_errors=True)
            else:
                entry.unlink()


def _last_touched(entry: Path) -> float:
    inside = entry.rglob("*") if entry.is_dir() and not entry.is_symlink() else ()
    return max(path.lstat().st_mtime for path in (entry, *inside))
