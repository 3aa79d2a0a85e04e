"""When a rule was written, since the agent cannot have broken it before."""

from __future__ import annotations

import re
from pathlib import Path

from learning.base.clock import timestamp
from learning.base.errors import AfterwordError
from learning.base.git import git


def written_at(path: Path, line: int) -> str:
    """The time of the commit that gave a line its words, or "" if git cannot say.

    A line that is not committed, or that was in the first commit, may be of any age.
    """
    try:
        blame = git(
            path.parent, "blame", "--porcelain", "-w", "-M", "-C", f"-L{line},{line}", "--", path.name
        )
    except AfterwordError:
        return ""
    time = re.search(r"^author-time (\d+)$", blame, re.MULTILINE)
    if not time or blame.startswith("0" * 40) or "\nboundary\n" in blame:
        return ""
    return timestamp(int(time[1]))
