"""Where learnings are kept, and the ways in which a project comes apart from them.

Every host shares one store. It is in Claude Code's folders, since that host loads it by itself.
"""

from __future__ import annotations

import os
import unicodedata

from learning.base.home import project_state
from learning.base.store import read_json, write_json
from learning.base.strings import short_path
from learning.hosts.claude.settings import client_setting
from learning.hosts.layout import (
    config_path,
    literal_slug,
    old_slug,
    project_folder,
)
from learning.hosts.moves import ACCEPTED, earlier_places
from learning.hosts.roots import composed, is_stray_worktree, main_root, worktree_root

_OTHER_MEMORIES = "memory-folders.json"


def memory_folder(root: str | os.PathLike[str], launch: str | os.PathLike[str]) -> str:
    moved = client_setting("autoMemoryDirectory", launch)
    if isinstance(moved, str) and os.path.isabs(os.path.expanduser(moved)):
        return os.path.normpath(os.path.expanduser(moved))
    return os.path.join(project_folder(root), "memory")


def memory_folders(root: str | os.PathLike[str]) -> list[str]:
    """Wherever the project's lessons may be. They hold whichever folder the client was launched in."""
    noted = read_json(project_state(root, _OTHER_MEMORIES), [])
    older = [config_path("projects", name, "memory") for name in _older_names(os.fspath(root))]
    return list(dict.fromkeys([memory_folder(root, root), *noted, *older]))


def note_memory_folder(root: str | os.PathLike[str], launch: str | os.PathLike[str]) -> None:
    """Remember a memory folder that only conversations begun in a subfolder or worktree use."""
    folder = memory_folder(root, launch)
    if folder not in memory_folders(root):
        path = project_state(root, _OTHER_MEMORIES)
        write_json(path, [*read_json(path, []), folder])


def _older_names(root: str) -> list[str]:
    """The original tools' name for the project, and the one that we once gave `café` on macOS."""
    if root.isascii():
        return [old_slug(root)]
    decomposed = unicodedata.normalize("NFD", root)
    if composed(decomposed) != root:
        return [old_slug(root)]
    return [old_slug(root), literal_slug(decomposed)]


def place_troubles(launch: str | os.PathLike[str]) -> list[str]:
    """Why the project's lessons are off here, each cause with its remedy."""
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
