"""Tell the launcher which tool calls no guard looks at, so that it starts no Python for them.

The launcher knows only the folder in which the conversation began, and the kind of call that hooks.json gives
it. It cannot tell that folder's project, so a hook leaves it a note: the kinds, the folder and its project,
each on a line. Compiling guards deletes every note, and without one the launcher skips nothing.
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from contextlib import suppress

from learning.base.home import home_path
from learning.base.store import write_private
from learning.hosts.hook import HookCall
from learning.index.compiled import GUARDS, awaits_migration, compiled_guards, index_path, is_damaged
from learning.index.freshness import index_lock

_BEFORE = ("shell", "edit", "read", "search", "other")
_AFTER = ("read", "search", "other")  # capture looks at the rest


def note_unwatched(call: HookCall) -> None:
    """Write the note for this conversation's folder. At a prompt, one that is still there stands."""
    if not call.launch.isprintable():
        return  # a line break would make it the note of another folder
    name = re.split(r"[/\\]", call.launch)[-1]
    path = home_path("unwatched", f"{name}.calls")
    place = os.fsencode(f"\n{call.launch}\n{call.root}\n")
    with suppress(OSError), open(path, "rb") as note:
        if call.event == "UserPromptSubmit" and note.read().endswith(place):
            return
    # Under the lock, a note cannot be written from guards that are being replaced.
    with suppress(OSError), index_lock(seconds=0):  # a missing note costs only time
        write_private(path, " ".join(_unwatched_kinds(call.root)).encode() + place)


def _unwatched_kinds(root: str) -> Iterator[str]:
    """The kinds of call that no guard could act on or remember. A damaged or old index may hold any guard."""
    if awaits_migration() or any(is_damaged(index_path(scope, GUARDS)) for scope in (root, None)):
        return
    guards = compiled_guards(root)
    for kind in _BEFORE:
        if not any(guard.looks_at(kind, is_after=False) for guard in guards):
            yield f"before-{kind}"
    for kind in _AFTER:
        if not any(guard.looks_at(kind, is_after=True) for guard in guards):
            yield f"after-{kind}"
