"""Where the plugin and its pinned libraries are, and how the command is started with them."""

from __future__ import annotations

import os
import sys
import zlib
from importlib.machinery import EXTENSION_SUFFIXES

from learning.base.home import home_path
from learning.base.store import write_private

PLUGIN = os.path.dirname(os.path.dirname(os.path.dirname(os.path.abspath(__file__))))
COMPLETE = ".complete"  # written last; its time is when the environment was last used
INSTALLING = "afterword: installing its libraries, which happens once ..."


def remembered_root() -> str:
    """The copy of the plugin that the client last ran, or "". Each update moves it."""
    try:
        with open(home_path("plugin-root"), "rb") as file:
            return os.fsdecode(file.read()).rstrip("\n")
    except (FileNotFoundError, NotADirectoryError):
        return ""


def remember_root(root: str) -> None:
    root = root.replace(os.sep, "/")  # a shell script reads it, on Windows too
    if remembered_root() != root:
        write_private(home_path("plugin-root"), os.fsencode(root) + b"\n")


def environments() -> str:
    return home_path("envs")


def environment_for(pins: str) -> str:
    """Named for the pins and for the kind of interpreter that can load their compiled parts."""
    with open(pins, "rb") as file:
        checksum = zlib.crc32(file.read() + EXTENSION_SUFFIXES[0].encode())
    return os.path.join(environments(), f"{sys.implementation.cache_tag}-{checksum:08x}")


def lacks_libraries() -> bool:
    """Whether the command would have to install them before it could run."""
    if _python_with_libraries():
        return False
    folder = environment_for(os.path.join(PLUGIN, "requirements", "command.txt"))
    return not os.path.exists(os.path.join(folder, COMPLETE))


def command_line(arguments: list[str]) -> list[str]:
    """Starts the command as bin/afterword does, with no shell. The current folder is not imported from."""
    python = _python_with_libraries() or [sys.executable, "-I", "-S"]
    return [*python, "-X", "utf8", os.path.join(PLUGIN, "scripts", "bootstrap"), *arguments]


def _python_with_libraries() -> list[str]:
    """The one that the user has named, or the one that a wheel was installed for. Empty if there is none."""
    if named := os.environ.get("AFTERWORD_PYTHON"):
        return [named]
    if not sys.flags.no_site:  # no launcher started this one, and it sees its own packages
        return [sys.executable]
    try:
        with open(os.path.join(PLUGIN, "interpreter"), "rb") as file:
            python = os.fsdecode(file.readline()).rstrip("\n")
    except FileNotFoundError:
        return []
    return [python, "-E"] if os.access(python, os.X_OK) else []
