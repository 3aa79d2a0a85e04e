"""Keep a copy of the learning markers that are waiting to be saved, and say which those are."""

from __future__ import annotations

import os

from learning.base.clock import timestamp
from learning.base.home import project_state
from learning.base.strings import count
from learning.base.switches import is_on
from learning.hosts.conversations import project_folder_of
from learning.hosts.hook import HookCall
from learning.markers.comments import Marker, parse_markers
from learning.markers.marker_index import MarkerIndex
from learning.markers.progress import MarkerState
from learning.markers.waiting import MarkerCopies, Waiting, announcement, take_problems

_SECONDS = 3.0
_PROBLEMS_AT_ONCE = 3


def session_start(call: HookCall) -> None:
    """Say which markers wait, and which could not be read."""
    if not is_on("reminders", call.root):
        return
    index = MarkerIndex(call.root)
    sightings = index.survey(project_folder_of(call.transcript), _SECONDS)
    if not (sightings or index.unreadable or os.path.isdir(project_state(call.root, "markers"))):
        return
    state = MarkerState(call.root)
    copies = MarkerCopies(call.root)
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
    """Copy the reply's markers: this may be the project's last conversation before its transcript expires."""
    if not os.path.exists(call.transcript) or not is_on("capture", call.root):
        return
    for found in parse_markers(call.last_reply):
        if isinstance(found, Marker):
            MarkerCopies(call.root).keep(Waiting(found, call.transcript, timestamp(), ""))


STEPS = {"SessionStart": session_start, "Stop": stop}
