"""Keep a copy of the learning markers that are waiting to be saved, and say which those are."""

from __future__ import annotations

import os

from learning.base.clock import timestamp
from learning.base.strings import count
from learning.base.switches import is_on
from learning.hosts.hook import HookCall
from learning.markers.comments import Marker, parse_markers
from learning.markers.marker_index import MarkerSighting
from learning.markers.progress import MarkerState
from learning.markers.waiting import MarkerCopies, Waiting, announcement, take_problems

_PROBLEMS_AT_ONCE = 3


def announce(call: HookCall, sightings: list[MarkerSighting], unreadable: list[str]) -> None:
    """Say which markers wait, and which transcripts could not be read."""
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
    for note in (*state.notes, *take_problems(call.root, sightings, unreadable, _PROBLEMS_AT_ONCE)):
        call.tell_user(f"afterword: {note}")


def copy_from_reply(call: HookCall) -> None:
    """Copy the reply's markers: this may be the project's last conversation before its transcript expires."""
    if not os.path.exists(call.transcript) or not is_on("capture", call.root):
        return
    for found in parse_markers(call.last_reply):
        if isinstance(found, Marker):
            MarkerCopies(call.root).keep(Waiting(found, call.transcript, timestamp(), ""))
