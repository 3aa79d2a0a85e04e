"""On and off, for all projects or for one. A switch is a file, so a hook reads it with one system call."""

from __future__ import annotations

import os

from learning.base.home import ensure_home, home_path, project_state
from learning.base.store import write_private

SWITCHES = ("capture", "reminders", "recall", "guards")


def is_on(name: str, root: str | os.PathLike[str] | None = None) -> bool:
    """The project's own setting if it has one, else the one for all projects, else on."""
    own = setting(name, root)
    if own is not None:
        return own
    return setting(name, None) is not False


def setting(name: str, root: str | os.PathLike[str] | None) -> bool | None:
    """What was chosen for exactly this project (or for all, with None), if anything."""
    try:
        with open(_path(name, root), "rb") as file:
            return file.read().strip().lower() != b"off"
    except (FileNotFoundError, NotADirectoryError):
        return None


def set_switch(name: str, on: bool, root: str | os.PathLike[str] | None = None) -> None:
    ensure_home()
    write_private(_path(name, root), b"on\n" if on else b"off\n")


def _path(name: str, root: str | os.PathLike[str] | None) -> str:
    if root is None:
        return home_path("switches", name)
    return project_state(root, "switches", name)
