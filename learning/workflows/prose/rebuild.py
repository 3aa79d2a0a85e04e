"""Claude's last version of a file, from the tool calls in the transcripts."""

from __future__ import annotations

import json
import mmap
import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from learning.base.errors import AfterwordError
from learning.hosts.events import ToolCall, ToolResult
from learning.hosts.folders import config_path, transcripts_in
from learning.hosts.tools import ToolUse
from learning.hosts.transcript import Transcript


@dataclass(frozen=True)
class Version:
    text: str
    time: str
    whole: bool  # False if Claude only edited a file that somebody else wrote


def last_version(file: Path) -> Version | None:
    """None if no transcript shows Claude writing the file."""
    seen: set[str] = set()
    uses = [use for path in _transcripts_naming(file) for use in _uses(path, file, seen)]
    uses.sort(key=lambda use: use[1].place.time)
    # A Read after the last write may show the user's edits, which are no part of Claude's version.
    while uses and uses[-1][0].tool == "Read":
        uses.pop()
    if not uses:
        return None
    text = None
    for call, result in uses:
        text = _replay(call, result, text)
    if text is None:
        raise AfterwordError(
            f"Claude edited {file.name}, but the transcripts do not hold enough to rebuild its version",
            "Write the next piece with /prose-craft, which keeps snapshots.",
        )
    return Version(text, uses[-1][1].place.time, whole=any(call.tool == "Write" for call, _ in uses))


def has_handled(file: Path) -> bool:
    """Whether the client has let Claude read or write the file."""
    return any(next(_uses(path, file, set()), None) for path in _transcripts_naming(file))


def _transcripts_naming(file: Path) -> Iterator[str]:
    """Any project's conversation may have written the file. A byte search spares parsing the rest."""
    names = {json.dumps(file.name, ensure_ascii=escaped)[1:-1].encode() for escaped in (True, False)}
    for folder in sorted(Path(config_path("projects")).glob("*")):
        for path in transcripts_in(folder, subagents=True):
            try:
                with open(path, "rb") as raw, mmap.mmap(raw.fileno(), 0, access=mmap.ACCESS_READ) as data:
                    if any(data.find(name) >= 0 for name in names):
                        yield path
            except (OSError, ValueError):  # unreadable or empty
                continue


def _uses(transcript: str, file: Path, seen: set[str]) -> Iterator[tuple[ToolCall, ToolResult]]:
    calls = {}
    for event in Transcript(transcript, seen=seen):
        if isinstance(event, ToolCall):
            if call := _as_file_call(event, file):
                calls[event.id] = call
        elif isinstance(event, ToolResult) and event.status == "ok" and event.id in calls:
            yield calls.pop(event.id), event


def _as_file_call(call: ToolCall, file: Path) -> ToolCall | None:
    """The call, if it concerns the file. A command comes back as a Write, with its content if that shows."""
    use = ToolUse.of(call)
    if call.tool == "Read":
        return call if _is_file(use.reads[0], file) else None
    if use.script and file.name not in use.script:
        return None
    changes = [change for change in use.changes if _is_file(change.path, file)]
    if not changes:
        return None
    if use.script:
        content = changes[-1].new if changes[-1].whole else None
        return ToolCall(call.place, call.id, "Write", {"content": content})
    return call


def _is_file(path: str, file: Path) -> bool:
    return os.path.basename(path) == file.name and Path(os.path.realpath(path)) == file


def _replay(call: ToolCall, result: ToolResult, text: str | None) -> str | None:
    """The file after this call, or None if that cannot be known."""
    if call.tool == "Write":
        return _text(call.input.get("content"))
    details = result.details if isinstance(result.details, dict) else {}
    if call.tool == "Read":
        return _whole_read(details.get("file")) or text
    # The client's copy of the file is the better start: it has what happened between two calls.
    text = _text(details.get("originalFile") or details.get("originalFileContents")) or text
    edits = call.input.get("edits")
    for edit in edits if isinstance(edits, list) else [call.input]:
        text = _edited(text, edit if isinstance(edit, dict) else {}, details)
    return text


def _whole_read(read: object) -> str | None:
    """The client keeps no copy with an edit to a large file, but it does with the Read before it."""
    if (
        isinstance(read, dict)
        and read.get("startLine") == 1
        and read.get("numLines") == read.get("totalLines")
    ):
        return _text(read.get("content"))
    return None


def _edited(text: str | None, edit: dict[str, Any], details: dict[str, Any]) -> str | None:
    old, new = _text(edit.get("old_string")), _text(edit.get("new_string"))
    if old == "":
        return new
    if text is not None and old is not None and old not in text:
        old = _text(details.get("oldString"))  # the client matches curly quotes to straight ones
    if text is None or old is None or new is None or old not in text:
        return None
    return text.replace(old, new, -1 if edit.get("replace_all") else 1)


def _text(value: object) -> str | None:
    return value.replace("\r\n", "\n") if isinstance(value, str) else None
