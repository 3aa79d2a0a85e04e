"""What the first hook and `setup` both record: where the plugin is, and that the user was welcomed."""

from __future__ import annotations

import os

from learning.base.home import home_path
from learning.base.store import write_private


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


def claim_welcome() -> bool:
    """True for the first caller only, even of several at once."""
    try:
        os.close(os.open(home_path("welcomed"), os.O_CREAT | os.O_EXCL, 0o600))
    except FileExistsError:
        return False
    return True
