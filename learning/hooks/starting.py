"""The start of a conversation: note where things are, say what needs the user, and do the chores."""

from __future__ import annotations

import os
import time

from learning.activity.given import GivenLessons
from learning.base.home import ensure_home, home_path, project_state
from learning.base.libraries import remember_root
from learning.base.notices import claim_welcome, unheard
from learning.base.retention import sweep
from learning.base.store import locked, read_json, write_json
from learning.base.strings import count
from learning.base.switches import is_on
from learning.hosts.conversations import project_folder_of
from learning.hosts.folders import memory_folder, note_memory_folder, place_troubles
from learning.hosts.hook import HookCall
from learning.hosts.moves import note_place
from learning.index.compiled import index_path
from learning.index.freshness import (
    COUNT_EVERY,
    read_manifest,
    run_command,
    take_turn_to_count,
    unloaded_memory,
)
from learning.markers.marker_index import MarkerIndex

WELCOME = (
    "afterword is installed. Run /afterword-setup once, so that its skills work without permission prompts."
)
_SECONDS_TO_COUNT = 4
_SECONDS_TO_SURVEY = 3


def arrive(call: HookCall) -> None:
    """Note where the plugin and the project are, and welcome a new user."""
    ensure_home()
    if call.plugin_root:
        remember_root(call.plugin_root)
    if call.loads_memory and claim_welcome():  # the rules that it offers are for the same host
        call.tell_user(WELCOME)
    note_place(call.root)
    note_memory_folder(call.root, call.launch)
    for trouble in unheard(call.root, "place", place_troubles(call.launch)):
        call.tell_user(f"afterword: {trouble}")


def look_for_markers(call: HookCall) -> None:
    """Read what is new in the project's transcripts. Most projects have never had a marker."""
    index = MarkerIndex(call.root)
    sightings = index.survey(project_folder_of(call.transcript), _SECONDS_TO_SURVEY)
    if sightings or index.unreadable or os.path.isdir(project_state(call.root, "markers")):
        from learning.hooks import waiting_markers

        waiting_markers.announce(call, sightings, index.unreadable)


def keep_up(call: HookCall) -> None:
    """Do what is due once the lessons have been compiled."""
    if call.source == "compact":
        with GivenLessons(call) as given:
            given.compacted()
    if is_on("guards", call.root) or is_on("recall", call.root):
        _mention_waiting(call)
        _mention_unloaded(call)
    sweep()
    _count_outcomes(call)


def _mention_unloaded(call: HookCall) -> None:
    """Say once that auto memory has pushed a lesson's line past the part of MEMORY.md that is loaded."""
    lessons = read_manifest(call.root).lessons
    if not (lessons and call.loads_memory):
        return
    unloaded = unloaded_memory(memory_folder(call.root, call.launch))
    if cut_off := unheard(call.root, "unloaded", [name for name in lessons if name in unloaded]):
        call.tell_user(
            f"afterword: MEMORY.md is longer than {call.host_title} loads, which leaves out "
            f"{count(len(cut_off), 'lesson')}. Run `afterword review` to make room."
        )


def _mention_waiting(call: HookCall) -> None:
    """Say once that the repository has lessons to accept. None of their text is shown: it is a stranger's."""
    waiting = read_manifest(call.root).waiting
    mentioned = index_path(call.root, "mentioned.json")
    if set(waiting) - set(read_json(mentioned, [])):
        write_json(mentioned, waiting)
        call.tell_user(
            f"afterword: this repository has {count(len(waiting), 'new or changed lesson')} that you have "
            "not accepted. Nothing takes effect until you do: run `afterword trust`, or ask the agent to."
        )


def _count_outcomes(call: HookCall) -> None:
    """Count a project's outcomes before its transcripts expire, and with them whatever no report has counted.

    The user is waiting, so one project is counted at most: this one, or else one that they have left.
    """
    is_due = is_on("capture", call.root) and take_turn_to_count(call.root)
    if os.path.exists(index_path(call.root, "last-count")):
        _note_visit(call.root)
    root = call.root if is_due else _take_left_project()
    if os.path.isdir(root) and is_on("capture", root):
        run_command(["guard", "count", root], root, _SECONDS_TO_COUNT)


def _visits_path() -> str:
    """The record of when each project last had a conversation, until its last count."""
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
