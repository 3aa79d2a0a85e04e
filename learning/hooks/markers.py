"""At the start of a conversation, say which learning markers are waiting to be saved."""

from __future__ import annotations

import os

from learning.base.switches import is_on
from learning.hosts.folders import config_path

TYPE_CHECKING = False
if TYPE_CHECKING:
    from learning.hosts.hook import HookCall

_SECONDS = 3.0
_PROBLEMS_AT_ONCE = 3


def session_start(call: HookCall) -> None:
    if not call.has_skills:
        return
    if call.text("source") not in ("startup", "clear") or not is_on("reminders", call.root):
        return
    from learning.markers.index import MarkerIndex

    folder = os.path.dirname(call.text("transcript_path"))
    index = MarkerIndex(call.root)
    sightings = index.survey(folder if os.path.dirname(folder) == config_path("projects") else "", _SECONDS)
    if not sightings and not index.unreadable:
        return
    from learning.base.strings import count
    from learning.markers.report import announcement, take_problems
    from learning.markers.state import MarkerState

    state = MarkerState(call.root)
    if pending := state.pending(sightings):
        call.tell_model(f"{announcement(pending)}\nRun it once the user's own request is done, not before.")
        call.tell_user(
            f"afterword: {count(len(pending), 'learning marker')} to save after your request "
            "(`afterword markers --dismiss` drops them)."
        )
    for note in (*state.notes, *take_problems(call.root, sightings, index.unreadable, _PROBLEMS_AT_ONCE)):
        call.tell_user(f"afterword: {note}")
