"""Name what the user has saved to an agent whose host does not load MEMORY.md."""

from __future__ import annotations

import os

from learning.base.strings import clip, count, one_line
from learning.base.switches import is_on
from learning.hosts.roots import worktree_root
from learning.index.compiled import FIRST_RECALL, RECALL, index_path

TYPE_CHECKING = False
if TYPE_CHECKING:
    from learning.hosts.hook import HookCall

MAX_CHARACTERS = 4000
_MAX_TITLE = 120
_HEADING = "afterword: the user saved these in earlier conversations. Follow each where it applies."
_REST = "And {}. Each comes to you in full when a request or a failure calls for it."


def start(call: HookCall) -> None:
    """A resumed or forked conversation still has them."""
    if call.text("source") in ("resume", "fork") or not is_on("recall", call.root):
        return
    indexes = (index_path(scope, name) for scope in (call.root, None) for name in (RECALL, FIRST_RECALL))
    if not any(map(os.path.exists, indexes)):
        return
    from learning.index.database import open_index

    index = open_index(call.root, worktree_root(call.launch))
    if titles := [title for kind in ("lesson", "memory") for _, title in index.titles([kind])]:
        call.tell_model(_listed(titles))


def _listed(titles: list[str]) -> str:
    """As many as fit, and then how many did not."""
    lines, room = [_HEADING], MAX_CHARACTERS - len(_HEADING) - len(_REST) - len("\n1,000,000 more")
    for number, title in enumerate(titles):
        line = f"- {clip(one_line(title), _MAX_TITLE)}"
        room -= len(line) + 1
        if room < 0:
            lines.append(_REST.format(count(len(titles) - number, "more", "more")))
            break
        lines.append(line)
    return "\n".join(lines)
