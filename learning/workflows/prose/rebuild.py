"""Claude's last version of a file, from the tool calls in the transcripts."""

from __future__ import annotations

import json
import mmap
import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from learning.base.errors import AfterwordError
from learning.hosts.events import Kind, ToolCall, ToolResult
from learning.hosts.registry import MAIN_HOST
from learning.hosts.tools import ToolUse
from learning.hosts.transcript import Transcript
from learning.hosts.views import text_after


@dataclass(frozen=True)
class Version:
    text: str
    time: str
    whole: bool  # False if Claude only edited a file that somebody else wrote


class _Use(NamedTuple):
    call: ToolUse
    result: ToolResult


def last_version(file: Path) -> Version | None:
    """None if no transcript shows Claude writing the file."""
    seen: set[str] = set()
    uses = [use for path in _transcripts_naming(file) for use in _uses(path, file, seen)]
    uses.sort(key=lambda use: use.result.place.time)
    # A Read after the last write may show the user's edits, which are no part of Claude's version.
    while uses and uses[-1].call.kind is Kind.READ:
        uses.pop()
    if not uses:
        return None
    text = None
    for use in uses:
        text = _replay(use, file, text)
    if text is None:
        raise AfterwordError(
            f"Claude edited {file.name}, but the transcripts do not hold enough to rebuild its version",
            "Write the next piece with /prose-craft, which keeps snapshots.",
        )
    is_whole = any(use.call.kind in (Kind.WRITE, Kind.SHELL) for use in uses)
    return Version(text, uses[-1].result.place.time, whole=is_whole)


def has_handled(file: Path) -> bool:
    """Whether the client has let Claude read or write the file."""
    return any(next(_uses(path, file, set()), None) for path in _transcripts_naming(file))


def _transcripts_naming(file: Path) -> Iterator[str]:
    """Any project's conversation may have written the file. A byte search spares parsing the rest."""
    names = {json.dumps(file.name, ensure_ascii=escaped)[1:-1].encode() for escaped in (True, False)}
    for path in MAIN_HOST.all_transcripts():
        try:
            with open(path, "rb") as raw, mmap.mmap(raw.fileno(), 0, access=mmap.ACCESS_READ) as data:
                if any(data.find(name) >= 0 for name in names):
                    yield path
        except (OSError, ValueError):  # unreadable or empty
            continue


def _uses(transcript: str, file: Path, seen: set[str]) -> Iterator[_Use]:
    """The calls in a transcript that read or changed the file, and went well."""
    waiting: dict[str, ToolUse] = {}
    for event in Transcript(transcript, seen=seen):
        if isinstance(event, ToolCall):
            use = ToolUse.of(event)
            if _concerns(use, file):
                waiting[event.id] = use
        elif isinstance(event, ToolResult) and event.status == "ok" and event.id in waiting:
            yield _Use(waiting.pop(event.id), event)


def _concerns(use: ToolUse, file: Path) -> bool:
    if use.kind is Kind.READ:
        return _is_file(use.path, file)
    if use.script and file.name not in use.script:
        return False
    return any(_is_file(change.path, file) for change in use.changes)


def _is_file(path: str, file: Path) -> bool:
    return os.path.basename(path) == file.name and Path(os.path.realpath(path)) == file


def _replay(use: _Use, file: Path, text: str | None) -> str | None:
    """The file after this call, or None if that cannot be known."""
    if use.call.kind is not Kind.SHELL:
        return text_after(use.call, use.result, text)
    last = [change for change in use.call.changes if _is_file(change.path, file)][-1]
    return last.new.replace("\r\n", "\n") if last.whole else None
