"""Count a project's outcomes in time: transcripts expire, and with them whatever no report has counted."""

from __future__ import annotations

import os
import time

from learning.base.home import home_path
from learning.base.store import locked, read_json, write_json
from learning.base.switches import is_on
from learning.hosts.hook import HookCall
from learning.index.compiled import index_path
from learning.index.freshness import COUNT_EVERY, run_command, take_turn_to_count

_SECONDS_TO_WAIT = 4


def session_start(call: HookCall) -> None:
    """The user is waiting, so one project is counted at most: this one, or else one that they have left."""
    is_due = is_on("capture", call.root) and take_turn_to_count(call.root)
    if os.path.exists(index_path(call.root, "last-count")):
        _note_visit(call.root)
    root = call.root if is_due else _take_left_project()
    if os.path.isdir(root) and is_on("capture", root):
        run_command(["guard", "count", root], root, _SECONDS_TO_WAIT)


def _visits_path() -> str:
    """When each project last had a conversation, for those that have not had a last count since."""
    return home_path("cache", "visits.json")


def _note_visit(root: str) -> None:
    with locked(_visits_path() + ".lock"):
        write_json(_visits_path(), {**read_json(_visits_path(), {}), root: time.time()})


def _take_left_project() -> str:
    """The project that has gone longest without a conversation, if that is over a week, or ""."""
    if not os.path.exists(_visits_path()):
        return ""
    with locked(_visits_path() + ".lock"):
        visits: dict[str, float] = read_json(_visits_path(), {})
        root = min(visits, key=lambda place: visits[place], default="")
        if not root or time.time() - visits.pop(root) < COUNT_EVERY:
            return ""
        write_json(_visits_path(), visits)
    return root
