"""Where documents are kept. Hooks look here too, to see whether any has changed."""

from __future__ import annotations

import os

from learning.hosts.folders import config_path

LOADED_LINES, LOADED_CHARACTERS = 200, 25_000  # of MEMORY.md
MISNAMED = (".txt", ".markdown")  # endings that an editor gives a lesson in place of .md


def team_folder(worktree: str | os.PathLike[str]) -> str:
    return os.path.join(worktree, ".aprende", "lessons")


def global_folder() -> str:
    return config_path("aprende", "memory")
