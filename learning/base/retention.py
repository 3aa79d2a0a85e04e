"""Our working files do not stay for ever. A change sweeps them, and so does the start of a conversation."""

from __future__ import annotations

import os
import time

from learning.base.clock import DAY
from learning.base.home import home_path

KEEP_DAYS = 30


def sweep() -> None:
    """Delete what nothing has touched for `KEEP_DAYS`. It looks at most once a day, and never fails."""
    stamp = home_path("last-sweep")
    now = time.time()
    try:
        if os.path.exists(stamp) and abs(now - os.path.getmtime(stamp)) < DAY:
            return
        os.close(os.open(stamp, os.O_CREAT | os.O_WRONLY, 0o600))
        os.utime(stamp)
        from learning.base import sweeping  # most starts have nothing to sweep

        sweeping.sweep_working_files(now - KEEP_DAYS * DAY)
        sweeping.sweep_unfinished_writes(now - DAY)
    except OSError:
        pass
