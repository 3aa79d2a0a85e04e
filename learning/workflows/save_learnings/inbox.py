"""The markers that a command works on: which transcripts to look in, and each marker's full text."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from learning.base.errors import AfterwordError
from learning.base.store import dump_json
from learning.changes.applying import apply_change
from learning.changes.transactions import Undo
from learning.changes.workspace import Workspace
from learning.hosts.conversations import inside_client, live_transcript
from learning.hosts.project import Project
from learning.markers.marker_index import MarkerIndex
from learning.markers.progress import MarkerState, ledger_path, state_path
from learning.markers.waiting import MarkerCopies, Waiting, take_problems

_PROBLEMS_AT_ONCE = 50


class Inbox:
    """The markers in these transcripts or, with None, in all of the project's."""

    def __init__(self, project: Project, transcripts: list[str] | None) -> None:
        self._root = project.root
        index = MarkerIndex(project.root)
        self.sightings = index.survey() if transcripts is None else index.look_in(transcripts)
        self._copies = MarkerCopies(project.root)
        if transcripts is None:
            self.sightings += self._copies.outlived(self.sightings)
        self._unreadable = index.unreadable
        self._named = transcripts is not None

    def waiting(self, state: MarkerState) -> list[Waiting]:
        """Those that are not done with, oldest first."""
        return sorted(self._copies.read(state.pending(self.sightings)), key=lambda waiting: waiting.time)

    def take_problems(self) -> list[str]:
        """A malformed marker is reported once. A transcript that was asked for by name is, every time."""
        if not self._named:
            return take_problems(self._root, self.sightings, self._unreadable, _PROBLEMS_AT_ONCE)
        skipped = [f"Skipped {path}, which is missing or cannot be read." for path in self._unreadable]
        return skipped + take_problems(self._root, self.sightings, (), _PROBLEMS_AT_ONCE)


def open_inbox(project: Project, listed: Sequence[str], everywhere: bool) -> Inbox:
    """The markers in the listed transcripts, in all of the project's, or else in this conversation's."""
    if listed:
        return Inbox(project, named_transcripts(project, listed))
    return Inbox(project, None if everywhere else _current_transcripts())


def named_transcripts(project: Project, listed: Iterable[str]) -> list[str]:
    """The paths in comma-separated lists. A bare name may be that of one of the project's conversations."""
    names = [name.strip() for text in listed for name in _split(text) if name.strip()]
    own = {}
    if not all(map(os.path.isfile, names)):
        own = {path.stem: str(path) for path in project.transcripts()}
    paths = []
    for name in names:
        path = name if os.path.isfile(name) else own.get(name.removesuffix(".jsonl"), name)
        paths.append(os.path.abspath(os.path.expanduser(path)))
    if not any(map(os.path.isfile, paths)):
        raise AfterwordError(
            f"There is no transcript at {', '.join(names) or 'an empty path'}",
            "`afterword markers` lists those that hold markers.",
        )
    return list(dict.fromkeys(paths))


def _current_transcripts() -> list[str] | None:
    """This conversation's transcript. Outside Claude Code there is none, and all are meant."""
    if not inside_client():
        return None
    if transcript := live_transcript():
        return [transcript]
    raise AfterwordError("This conversation has no transcript", "Add --all to look in the project's others.")


def dismiss(project: Project, inbox: Inbox) -> tuple[list[Waiting], str | None]:
    """Mark the waiting markers as done without saving them. Returns them, and the change's id."""
    dropped: list[Waiting] = []

    def stage(files: Workspace) -> None:
        state = MarkerState(project.root)
        dropped.extend(inbox.waiting(state))
        if dropped:
            mark_done(files, state, [each.marker.hash for each in dropped], "exact")

    return dropped, apply_change("dismiss markers", project, stage).id


def mark_done(files: Workspace, state: MarkerState, hashes: list[str], undo: Undo) -> None:
    """Call it last: the state file is the closing bracket of a change. `undo` is for the ledger."""
    ledger, updated = state.after(hashes)
    files.write_bytes(Path(ledger_path(files.project.root)), dump_json(ledger).encode(), undo=undo)
    files.write(Path(state_path()), json.dumps(updated, indent=2) + "\n", undo="entries")


def _split(text: str) -> list[str]:
    """A comma can also be part of a folder's name."""
    names: list[str] = []
    for piece in re.split(r"(?<=\.jsonl) *,", text):
        names += [piece] if os.path.isfile(piece.strip()) else piece.split(",")
    return names
