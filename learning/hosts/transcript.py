"""The one transcript reader. It streams, and a damaged line costs only itself."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator, Sequence
from typing import BinaryIO

from learning.base.store import parse_json_at
from learning.hosts.conversations import HOSTS, MAIN_HOST
from learning.hosts.events import Event, HumanTurn
from learning.hosts.loose_json import Json
from learning.hosts.protocol import Host, RecordReader

MAX_LINE = 32 * 1024 * 1024
_BUFFER = 128 * 1024
_REMEMBERED = 200_000  # records, after which a transcript's own `seen` starts again, to bound its memory
_HEAD = 64 * 1024
_BOOKKEEPING = tuple(start for host in HOSTS for start in host.bookkeeping)


class Transcript:
    """Iterate over it for the events after byte `start`; the counts are right once that has ended.

    It reads the transcripts of every host. A record is given once. Share `seen` between transcripts to leave
    out what a fork copied.
    """

    def __init__(
        self,
        path: str | os.PathLike[str],
        start: int = 0,
        seen: set[str] | None = None,
        *,
        longest_line: int = 0,
    ) -> None:
        self.path = path
        self.offset = start  # where to go on later: a last line that is still being written is not passed
        self.records = 0
        self.skipped_lines = 0
        self._seen = set() if seen is None else seen
        self._owns_seen = seen is None
        self._readers: dict[Host, RecordReader] = {}
        self._longest = longest_line or MAX_LINE

    def __iter__(self) -> Iterator[Event]:
        host = MAIN_HOST
        for record in self._records():
            if not host.recorded(record):
                host = _writer_of(record)
            if host not in self._readers:
                self._readers[host] = host.reader()
            if events := self._readers[host].read(record):
                yield from self._unseen(events)
        for reader in self._readers.values():
            yield from self._unseen(reader.finish())

    def undelivered(self) -> list[HumanTurn]:
        """What the user typed in mid-turn and the agent has not been given, once iterating has ended."""
        return [turn for reader in self._readers.values() for turn in reader.undelivered()]

    def parse(self, line: bytes) -> object:
        """The value on a line that is in good order. Raises ValueError or RecursionError for any other."""
        return json.loads(line)

    def _unseen(self, events: Sequence[Event]) -> list[Event]:
        """Those of the events whose record has not come before."""
        seen = self._seen
        unseen = [event for event in events if event.place.uuid not in seen]
        if self._owns_seen and len(seen) >= _REMEMBERED:
            seen.clear()
        for event in unseen:
            if event.place.uuid:
                seen.add(event.place.uuid)
        return unseen

    def _records(self) -> Iterator[Json]:
        with open(self.path, "rb", _BUFFER) as file:
            file.seek(self.offset)
            while line := file.readline(self._longest):
                size = len(line)
                if size == self._longest and not line.endswith(b"\n"):
                    self.skipped_lines += 1
                    self.offset += size + _skip_line(file)
                    continue
                if line.startswith(_BOOKKEEPING) and line.endswith(b"}\n") and b'"uuid"' not in line:
                    self.records += 1
                    self.offset += size
                    continue
                try:
                    record = self.parse(line)
                except (ValueError, RecursionError):  # `records_in` is more forgiving
                    record = None
                if isinstance(record, dict):
                    self.records += 1
                    self.offset += size
                    yield record
                    continue
                records, whole = records_in(line)
                self.records += len(records)
                self.skipped_lines += not whole
                if not (whole or line.endswith(b"\n")):
                    yield from records
                    return
                self.offset += size
                yield from records


def events_on(line: bytes) -> list[Event]:
    """The events on one line of a transcript, as far as they can be told without the lines before it."""
    found: list[Event] = []
    records, _ = records_in(line)
    for record in records:
        found += _writer_of(record).reader().read(record)
    return found


def why_foreign(path: str) -> str:
    """Why a file without events is no transcript, or "" if it is one that is empty or all bookkeeping."""
    with open(path, "rb") as file:
        head = file.read(_HEAD).strip()
    if head.startswith((b"\xff\xfe", b"\xfe\xff")):
        return "it is in UTF-16, and transcripts are in UTF-8"
    if not head:
        return ""
    for host in HOSTS:
        if head.startswith(b'{"') and any(key in head for key in host.record_keys):
            return ""
    return "it is not a " + " or a ".join(host.transcript_title for host in reversed(HOSTS))


def _writer_of(record: Json) -> Host:
    for host in HOSTS:
        if host.recorded(record):
            return host
    return MAIN_HOST


def _next_record(text: str, start: int) -> int:
    """Where the next record begins in a damaged line, or -1."""
    found = [text.find(host.record_start, start) for host in HOSTS if host.record_start]
    return min((position for position in found if position >= 0), default=-1)


def _skip_line(file: BinaryIO) -> int:
    size = 0
    while piece := file.readline(_BUFFER):
        size += len(piece)
        if piece.endswith(b"\n"):
            break
    return size


def records_in(line: bytes) -> tuple[list[Json], bool]:
    """The records on a line, and whether that was all of it. Parallel writers can glue and cut lines."""
    text = line.decode("utf-8-sig", "replace").strip(" \t\r\n\0")
    records = []
    position = 0
    whole = True
    while 0 <= position < len(text):
        if text[position] in " \r":  # as between the records of a file with CR line ends
            position += 1
            continue
        try:
            record, position = parse_json_at(text, position)
        except ValueError:
            record = None
            position = _next_record(text, position + 1)
        if isinstance(record, dict):
            records.append(record)
        else:
            whole = False
    return records, whole
