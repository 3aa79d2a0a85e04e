"""What lessons did in a project: each block, question, reminder and recall. It holds no command or prompt."""

from __future__ import annotations

import os
from contextlib import suppress

from learning.base.clock import timestamp
from learning.base.home import project_state
from learning.base.store import LockBusy, append_record, locked, read_records

EVENTS = ("blocked", "asked", "reminded", "recalled", "told", "sent back", "put right")
MAX_BYTES = 2_000_000  # about 12,000 entries; one full file is kept beside the current one
_CURRENT, _OLDER = "ledger.jsonl", "ledger.1.jsonl"
_FIELDS = ("time", "lesson", "event", "conversation", "tool_use_id")


class LedgerEntry:
    """`event` is one of `EVENTS`. `tool_use_id` is empty for a recall at a prompt."""

    __slots__ = _FIELDS

    def __init__(self, time: str, lesson: str, event: str, conversation: str, tool_use_id: str) -> None:
        self.time, self.lesson, self.event = time, lesson, event
        self.conversation, self.tool_use_id = conversation, tool_use_id


def record(
    root: str | os.PathLike[str], lesson: str, event: str, conversation: str, tool_use_id: str = ""
) -> None:
    """It never waits: appending needs no lock, and a full file can be set aside by the next entry."""
    path = project_state(root, _CURRENT)
    if _is_full(path):
        with suppress(LockBusy), locked(project_state(root, "ledger.lock"), seconds=0):
            if _is_full(path):  # another hook may have been first
                os.replace(path, project_state(root, _OLDER))
    append_record(path, dict(zip(_FIELDS, (timestamp(), lesson, event, conversation, tool_use_id))))


def read_ledger(root: str | os.PathLike[str]) -> list[LedgerEntry]:
    """The entries of the project with this main root, oldest first."""
    records = (found for name in (_OLDER, _CURRENT) for found in read_records(project_state(root, name)))
    return [
        LedgerEntry(*(str(found.get(field, "")) for field in _FIELDS))
        for found in records
        if found.get("event") in EVENTS
    ]


def _is_full(path: str) -> bool:
    try:
        return os.path.getsize(path) > MAX_BYTES
    except FileNotFoundError:
        return False
