"""Keep a copy of the learning markers that are waiting to be saved, and say which those are."""

from __future__ import annotations

import os

from learning.base.home import project_state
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
    from learning.markers.sightings import MarkerIndex

    folder = os.path.dirname(call.text("transcript_path"))
    index = MarkerIndex(call.root)
    sightings = index.survey(folder if os.path.dirname(folder) == config_path("projects") else "", _SECONDS)
    if not (sightings or index.unreadable or os.path.isdir(project_state(call.root, "markers"))):
        return
    from learning.base.strings import count
    from learning.markers.progress import MarkerState
    from learning.markers.waiting import MarkerCopies, announcement, take_problems

    state, copies = MarkerState(call.root), MarkerCopies(call.root)
    sightings += copies.outlived(sightings)
    if is_on("capture", call.root):
        copies.refresh(state, sightings)
    if pending := state.pending(sightings):
        call.tell_model(f"{announcement(pending)}\nRun it once the user's own request is done, not before.")
        call.tell_user(
            f"afterword: {count(len(pending), 'learning marker')} to save after your request "
            "(`afterword markers --dismiss` drops them)."
        )
    for note in (*state.notes, *take_problems(call.root, sightings, index.unreadable, _PROBLEMS_AT_ONCE)):
        call.tell_user(f"afterword: {note}")


def stop(call: HookCall) -> None:
    """This may be the last conversation in the project before its transcript expires."""
    reply, transcript = call.text("last_assistant_message"), call.text("transcript_path")
    if "<!--" not in reply or not (
        call.has_skills and os.path.exists(transcript) and is_on("capture", call.root)
    ):
        return
    from learning.base.clock import timestamp
    from learning.markers.comments import Marker, parse_markers
    from learning.markers.waiting import MarkerCopies, Waiting

    for found in parse_markers(reply):
        if isinstance(found, Marker):
            MarkerCopies(call.root).keep(Waiting(found, transcript, timestamp(), ""))
