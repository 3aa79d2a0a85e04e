"""The agent's versions of a file, and the requests that led to them, from the transcripts."""

from __future__ import annotations

import json
import mmap
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from learning.base.errors import AfterwordError
from learning.hosts.conversations import all_transcripts
from learning.hosts.events import Command, HumanTurn, Kind, ToolCall, ToolResult
from learning.hosts.fast_transcript import FastTranscript
from learning.hosts.tools import ToolUse
from learning.hosts.views import text_after
from learning.workflows.prose.diff.prose_edits import UNRELATED, share_kept

_GATE_COMMAND = re.compile(r"\bafterword prose (review|snapshot)\b")


class Round(NamedTuple):
    """The piece before some changes, and after them."""

    before: str
    after: str
    request: str = ""  # the writer's words, if the agent made the changes for them


@dataclass
class Version:
    """A piece as the agent last left it, and how it came to be so."""

    text: str
    time: str
    started: str  # the time of the first draft
    whole: bool  # False if the agent only edited a file that somebody else wrote
    by_hand: list[Round] = field(default_factory=list)  # what changed between two of the agent's changes
    requested: list[Round] = field(default_factory=list)


@dataclass
class _Turn:
    """What the writer said. Each turn has its own, which the calls in it share."""

    words: str


@dataclass
class _Use:
    call: ToolUse
    result: ToolResult
    path: str  # the file, as the call names it
    turn: _Turn | None  # None if it follows from no request: a subagent's work, or a fix of the review gate

    @property
    def writes_whole(self) -> bool:
        return any(change.whole for change in self.call.changes if change.path == self.path)


def last_version(file: Path) -> Version | None:
    """None if no transcript shows the agent writing the file."""
    seen: set[str] = set()
    uses = [use for path in _transcripts_naming(file) for use in _uses(path, file, seen)]
    uses.sort(key=lambda use: use.result.place.time)
    version = None
    text = None
    last = None  # the last call that wrote it: a later Read may show the user's edits
    drafting = None  # the turn of the first draft, all of whose changes belong to that draft
    for use in uses:
        before = use.result.original.replace("\r\n", "\n") or text
        text = text_after(use.call, use.result, use.path, text)
        if use.call.kind is Kind.READ:
            continue
        if text is None:
            version = None
        elif version is None or before is None or _starts_afresh(use, before, text):
            time = use.result.place.time
            version = Version(text, time, started=time, whole=use.writes_whole)
            drafting = use.turn
        else:
            _advance(version, use, before, text, is_requested=use.turn is not drafting)
        last = use
    if last and not version:
        raise AfterwordError(
            f"The agent edited {file.name}, but the transcripts do not hold enough to rebuild its version",
            "Write the next piece with /prose-craft, which keeps snapshots.",
        )
    return version


def _starts_afresh(use: _Use, before: str, after: str) -> bool:
    """Whether the call put another piece in the file: `draft.md` holds one after another."""
    return use.writes_whole and share_kept(before, after) < UNRELATED


def _advance(version: Version, use: _Use, before: str, after: str, *, is_requested: bool) -> None:
    """Take in a later change of the agent's. The calls that answer one request make one round."""
    if before.split() != version.text.split():
        version.by_hand.append(Round(version.text, before))
    if is_requested and use.turn and use.turn.words:
        request = use.turn.words
        if version.requested and version.requested[-1][1:] == (before, request):
            before = version.requested.pop().before
        version.requested.append(Round(before, after, request))
    version.text = after
    version.time = use.result.place.time
    version.whole = version.whole or use.writes_whole


def has_handled(file: Path) -> bool:
    """Whether the client has let the agent read or write the file."""
    return any(_uses(path, file, set()) for path in _transcripts_naming(file))


def _transcripts_naming(file: Path) -> Iterator[str]:
    """Any project's conversation may have written the file. A byte search spares parsing the rest."""
    names = {json.dumps(file.name, ensure_ascii=escaped)[1:-1].encode() for escaped in (True, False)}
    for path in all_transcripts():
        try:
            with open(path, "rb") as raw, mmap.mmap(raw.fileno(), 0, access=mmap.ACCESS_READ) as data:
                if any(data.find(name) >= 0 for name in names):
                    yield path
        except (OSError, ValueError):  # unreadable or empty
            continue


def _uses(transcript: str, file: Path, seen: set[str]) -> list[_Use]:
    """The calls in a transcript that read or changed the file, and went well."""
    uses: list[_Use] = []
    waiting: dict[str, ToolUse] = {}
    turn = None
    unreviewed = 0  # the first use since the writer spoke, or the review began
    for event in FastTranscript(transcript, seen=seen):
        if isinstance(event, (HumanTurn, Command)):
            words = event.text if isinstance(event, HumanTurn) else f"/{event.name} {event.arguments}"
            turn = _Turn(words)
            unreviewed = len(uses)
        elif isinstance(event, ToolCall):
            use = ToolUse.of(event)
            if _name_in(use, file):
                waiting[event.id] = use
            elif gate := _GATE_COMMAND.search(use.script):
                if gate[1] == "snapshot":  # what led up to it carried out the reviewers' findings
                    for fix in uses[unreviewed:]:
                        fix.turn = None
                unreviewed = len(uses)
        elif isinstance(event, ToolResult) and event.status == "ok" and event.id in waiting:
            use = waiting.pop(event.id)
            uses.append(_Use(use, event, _name_in(use, file), turn))
    return uses


def _name_in(use: ToolUse, file: Path) -> str:
    """The path by which the call reads or changes the file, or "" if it does neither."""
    if use.script and file.name not in use.script:
        return ""
    paths = [use.path] if use.kind is Kind.READ else [change.path for change in use.changes]
    for path in reversed(paths):
        if os.path.basename(path) == file.name and Path(os.path.realpath(path)) == file:
            return path
    return ""
