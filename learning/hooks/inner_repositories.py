"""Say when a repository below the launch folder has guards. It is another project, so they do not act."""

from __future__ import annotations

import os
from contextlib import suppress

from learning.activity.conversation import is_marked, mark
from learning.base.home import project_key
from learning.base.notices import unheard
from learning.base.strings import short_path
from learning.base.switches import is_on
from learning.hosts.hook import HookCall
from learning.hosts.roots import is_within, main_root
from learning.index.compiled import has_own_guards


def at_start(call: HookCall) -> None:
    """Name those directly below, the first time that a conversation begins here."""
    below = []
    with suppress(OSError):
        below = [os.path.join(call.launch, name) for name in os.listdir(call.launch) if name[0] != "."]
    clones = [folder for folder in below if os.path.exists(os.path.join(folder, ".git"))]
    _tell(call, unheard(call.root, "inner", _guarded(call, clones)))


def after_call(call: HookCall) -> None:
    """Name each one that the agent works in, once in a conversation."""
    use = call.tool_use
    places = {call.cwd, *(step.folder for step in use.steps), *(change.path for change in use.changes)}
    _tell(call, _guarded(call, [place for place in places if place]))


def _guarded(call: HookCall, folders: list[str]) -> list[str]:
    inner = [root for root in sorted(set(map(main_root, folders))) if root != call.root]
    return [
        root
        for root in inner
        if is_within(root, call.root) and has_own_guards(root) and is_on("guards", root)
    ]


def _tell(call: HookCall, roots: list[str]) -> None:
    news = [root for root in roots if not is_marked(call.session, f"told-{project_key(root)}")]
    for root in news:
        mark(call.session, f"told-{project_key(root)}")
    if news:
        call.tell_user(
            f"afterword: the guards of {', '.join(map(short_path, news))} are off here, since this "
            "conversation began in a folder above. For them to act, start one in the repository."
        )


STEPS = {"SessionStart": at_start, "PostToolUse": after_call}
