"""Where documents are kept. Hooks look here too, to see whether any has changed."""

from __future__ import annotations

import os

from learning.hosts.layout import OWN_FOLDER, RULES_FOLDER, config_path

# How much of MEMORY.md the client loads.
LOADED_LINES = 200
LOADED_CHARACTERS = 25_000
LEARNED_FOLDER = "docs/learned"
MISNAMED = (".txt", ".markdown")  # endings that an editor gives a lesson in place of .md


def team_folder(worktree: str | os.PathLike[str]) -> str:
    return os.path.join(worktree, ".aprende", "lessons")


def global_folder() -> str:
    return config_path("aprende", "memory")


def page_folders(worktree: str | os.PathLike[str]) -> dict[str, str]:
    """The folder of each kind of learning that is kept in the repository, other than lessons."""
    home = _knowledge_home(worktree)
    return {
        "wiki": os.path.join(home, "wiki"),
        "journal": os.path.join(home, "journal"),
        "rule": os.path.join(worktree, *RULES_FOLDER.split("/")),
        "learned doc": os.path.join(worktree, *LEARNED_FOLDER.split("/")),
    }


def file_stamp(path: str) -> int:
    """A number that any edit to the file changes, or 0 if there is no file."""
    try:
        status = os.stat(path)
    except OSError:
        return 0
    return status.st_mtime_ns + 3 * status.st_ctime_ns + 5 * status.st_size + len(path)


def _knowledge_home(worktree: str | os.PathLike[str]) -> str:
    """`.claude`, unless the project keeps them only in `.atl`, as later releases of atl do."""
    for home in (os.path.join(worktree, OWN_FOLDER), os.path.join(worktree, ".atl")):
        if os.path.isdir(os.path.join(home, "wiki")) or os.path.isdir(os.path.join(home, "journal")):
            return home
    return os.path.join(worktree, OWN_FOLDER)
