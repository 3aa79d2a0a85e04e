"""Where a project's wiki and journal are, and the marks by which a wiki page is read."""

from __future__ import annotations

import re
from pathlib import Path

from learning.documents.places import page_folders

LAST_UPDATED = re.compile(
    r"^[>*_ \t]*last[ -]updated[*_]*[ \t]*:[*_]*[ \t]*(?P<date>(?:.*[^*_ \t\n])?).*", re.I | re.M
)
TRUTH_HEADINGS = ("current state", "current truth")


def wiki_folder(worktree: Path) -> Path:
    return Path(page_folders(worktree)["wiki"])


def journal_folder(worktree: Path) -> Path:
    return Path(page_folders(worktree)["journal"])
