"""Ways in which a project comes apart from its lessons, each with its cause and remedy."""

from __future__ import annotations

import os

from learning.base.home import project_state
from learning.base.strings import short_path
from learning.hosts.folders import memory_folders
from learning.hosts.moves import ACCEPTED, earlier_places
from learning.hosts.roots import is_stray_worktree, main_root, worktree_root


def place_troubles(launch: str | os.PathLike[str]) -> list[str]:
    troubles = [
        f"This project was at {short_path(place)}, and its lessons and guards are still filed under that "
        "path, so they are off. To bring them over, run: afterword moved"
        for place in places_with_lessons(main_root(launch))
    ]
    if is_stray_worktree(worktree_root(launch)):
        troubles.append(
            "This worktree or its repository was moved, so the project's lessons and guards are off here. "
            f"In the main checkout, run: git worktree repair {short_path(worktree_root(launch))}"
        )
    return troubles


def places_with_lessons(root: str) -> list[str]:
    """The project's earlier paths under which something that should act here was left behind."""
    return [place for place in earlier_places(root) if _has_lessons(place, memory_folders(root))]


def _has_lessons(place: str, in_use: list[str]) -> bool:
    left = [folder for folder in memory_folders(place) if folder not in in_use and os.path.isdir(folder)]
    return any(map(os.listdir, left)) or os.path.exists(project_state(place, ACCEPTED))
