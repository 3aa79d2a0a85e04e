"""The one transcript reader. It streams, and a damaged line costs only itself."""

from __future__ import annotations

import os

from learning.base.store import parse_json_at
from learning.host.records import events_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from learning.host.events import Event

MAX_LINE = 32 * 1024 * 1024
_RECORD_START = '{"parentUuid"'


class Transcript:
    """Iterate over it for the events after byte `start`; the counts are right once that has ended.

    A record is given once. Share `seen` between transcripts to leave out what a fork copied.
    """

    def __init__(self, path: str | os.PathLike[str], start: int = 0, seen: set[str] | None = None) -> None:
        self.path = path
        self.offset = start  # where to go on later: a last line that is still being written is not passed
        self.records = 0
        self.skipped_lines = 0
        self._seen = set() if seen is None else seen

    def __iter__(self) -> Iterator[Event]:
        with open(self.path, "rb") as file:
            file.seek(self.offset)
            while line := file.readline(MAX_LINE):
                records, whole = records_in(line)
                while len(line) == MAX_LINE and not line.endswith(b"\n"):
                    line = file.readline(MAX_LINE)
                self.records += len(records)
                self.skipped_lines += not whole
                if whole or line.endswith(b"\n"):
                    self.offset = file.tell()
                for record in records:
                    yield from self._new_events(record)

    def _new_events(self, record: dict[str, Any]) -> list[Event]:
        events = events_of(record)
        uuid = events[0].place.uuid if events else ""
        if uuid in self._seen:
            return []
        if uuid:
            self._seen.add(uuid)
        return events


def records_in(line: bytes) -> tuple[list[dict[str, Any]], bool]:
    """The records on a line, and whether that was all of it. Parallel writers can glue and cut lines."""
    text = line.decode("utf-8", "replace").strip("\ufeff \t\r\n\0")
    records, position, whole = [], 0, True
    while 0 <= position < len(text):
        try:
            record, position = parse_json_at(text, position)
        except ValueError:
            record, position = None, text.find(_RECORD_START, position + 1)
        if isinstance(record, dict):
            records.append(record)
        else:
            whole = False
    return records, whole
