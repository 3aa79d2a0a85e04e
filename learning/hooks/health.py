"""At the start of a conversation: note where the plugin and the project are, and welcome a new user."""

from __future__ import annotations

import os

from learning.base.home import ensure_home
from learning.base.libraries import remember_root
from learning.base.notices import claim_welcome, unheard
from learning.hosts.folders import note_memory_folder, place_troubles
from learning.hosts.moves import note_place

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
