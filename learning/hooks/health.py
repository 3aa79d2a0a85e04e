"""At the start of a conversation: note where the plugin and the project are, and welcome a new user."""

from __future__ import annotations

import os

from learning.base.home import ensure_home, home_path
from learning.base.notices import unheard
from learning.base.store import write_private
from learning.hosts.folders import note_memory_folder
from learning.hosts.moves import note_place
from learning.hosts.troubles import place_troubles

TYPE_CHECKING = False
if TYPE_CHECKING:
    from learning.hosts.hook import HookCall

WELCOME = (
    "afterword is installed. Run /afterword-setup once, so that its skills work without permission prompts."
)


def session_start(call: HookCall) -> None:
    ensure_home()
    if root := os.environ.get("CLAUDE_PLUGIN_ROOT"):
        remember_root(root)
    if claim_welcome():
        call.tell_user(WELCOME)
    note_place(call.root)
    note_memory_folder(call.root, call.launch)
    for trouble in unheard(call.root, "place", place_troubles(call.launch)):
        call.tell_user(f"afterword: {trouble}")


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
