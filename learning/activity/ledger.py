"""What lessons did in a project: each block, question, reminder and recall. It holds no command or prompt."""

import os
from contextlib import suppress
from typing import NamedTuple, Union

from learning.base.clock import timestamp
from learning.base.home import project_state
from learning.base.store import LockBusy, append_record, locked, read_records

EVENTS = ("blocked", "asked", "reminded", "recalled", "told", "sent back", "put right")
MAX_BYTES = 2_000_000  # about 12,000 entries; one full file is kept beside the current one
_CURRENT = "ledger.jsonl"
_OLDER = "ledger.1.jsonl"


class LedgerEntry(NamedTuple):
    time: str
    lesson: str
    event: str  # one of `EVENTS`
    conversation: str
    tool_use_id: str  # empty for a recall at a prompt


def record(
    root: Union[str, os.PathLike[str]], lesson: str, event: str, conversation: str, tool_use_id: str = ""
) -> None:
    """Add an entry. It never waits: appending needs no lock, and the next entry can set a full file aside."""
    path = project_state(root, _CURRENT)
    if _is_full(path):
        with suppress(LockBusy), locked(project_state(root, "ledger.lock"), seconds=0):
            if _is_full(path):  # another hook may have been first
                os.replace(path, project_state(root, _OLDER))
    append_record(path, LedgerEntry(timestamp(), lesson, event, conversation, tool_use_id)._asdict())


def read_ledger(root: Union[str, os.PathLike[str]]) -> list[LedgerEntry]:
    """The entries of the project with this main root, oldest first."""
    entries = []
    for name in (_OLDER, _CURRENT):
        for found in read_records(project_state(root, name)):
            if found.get("event") in EVENTS:
                values = [str(found.get(field, "")) for field in LedgerEntry._fields]
                entries.append(LedgerEntry(*values))
    return entries


def _is_full(path: str) -> bool:
    try:
        return os.path.getsize(path) > MAX_BYTES
    except FileNotFoundError:
        return False
