"""No hook fires when the user refuses a call or presses Escape, so those are read from the transcript."""

from __future__ import annotations

import os

from learning.hosts.events import AssistantText, Event, HumanTurn, Interrupt, ToolCall, ToolResult
from learning.hosts.hook import HookCall

MAX_CATCH_UP = 4_000_000


def refusals_since(call: HookCall, cursor: int) -> tuple[list[Event], int]:
    """The refusals after byte `cursor`, and the new cursor. Lines are parsed only if there may be one."""
    try:
        with open(call.transcript, "rb") as file:
            size = os.fstat(file.fileno()).st_size
            start = max(cursor if cursor <= size else 0, size - MAX_CATCH_UP)
            file.seek(start)
            data = file.read(size - start)
    except (FileNotFoundError, NotADirectoryError):  # it is written only after the first prompt, if at all
        return [], cursor
    found = [at for sign in call.refusal_signs if (at := data.find(sign)) >= 0]
    if not found:
        return [], start + data.rfind(b"\n") + 1
    return _read(call.transcript, start + data.rfind(b"\n", 0, min(found)) + 1)


def _read(path: str, start: int) -> tuple[list[Event], int]:
    from learning.hosts.transcript import Transcript  # most turns have no refusal

    transcript = Transcript(path, start)
    events: list[Event] = []
    stop: Interrupt | None = None  # a stop counts only while nothing has followed it
    for event in transcript:
        if isinstance(event, Interrupt) or (isinstance(event, ToolResult) and event.status == "rejected"):
            stop = Interrupt(event.place)
        elif isinstance(event, HumanTurn) and event.via == "rejection":
            events.append(event)
            stop = None
        elif isinstance(event, (AssistantText, ToolCall)):
            stop = None
    if stop:
        events.append(stop)
    return events, transcript.offset
