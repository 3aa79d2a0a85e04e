"""Where a project's wiki and journal are, and the marks by which a wiki page is read."""

from __future__ import annotations

import re
from pathlib import Path

LAST_UPDATED = re.compile(
    r"^[>*_ \t]*last[ -]updated[*_]*[ \t]*:[*_]*[ \t]*(?P<date>(?:.*[^*_ \t\n])?).*", re.I | re.M
)
TRUTH_HEADINGS = ("current state", "current truth")


def wiki_folder(worktree: Path) -> Path:
    return _knowledge_home(worktree) / "wiki"


def journal_folder(worktree: Path) -> Path:
    return _knowledge_home(worktree) / "journal"


def _knowledge_home(worktree: Path) -> Path:
    """`.claude`, unless the project keeps them only in `.atl`, as later releases of atl do."""
    in_use = (
        worktree / name
        for name in (".claude", ".atl")
        if (worktree / name / "wiki").is_dir() or (worktree / name / "journal").is_dir()
    )
    return next(in_use, worktree / ".claude")
