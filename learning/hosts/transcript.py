"""The one transcript reader. It streams, and a damaged line costs only itself."""

from __future__ import annotations

import os

from learning.base.store import parse_json, parse_json_at
from learning.hosts.claude.queue import PromptQueue
from learning.hosts.claude.records import events_of, leave_out_picks
from learning.hosts.events import Place

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator, Sequence
    from typing import Any, BinaryIO

    from learning.hosts.codex.rollouts import Rollout
    from learning.hosts.events import Event, HumanTurn

MAX_LINE = 32 * 1024 * 1024
_BUFFER = 128 * 1024
_REMEMBERED = 200_000  # records, after which a transcript's own `seen` starts again, to bound its memory
# Most of the bytes that recent clients write are in these. A record with an event has a uuid; they have none.
_BOOKKEEPING = (
    b'{"type":"api-request',
    b'{"type":"file-history-',
    b'{"type":"cost-state"',
    b'{"type":"last-prompt"',
)
_RECORD_START = '{"parentUuid"'


class Transcript:
    """Iterate over it for the events after byte `start`; the counts are right once that has ended.

    It reads Claude Code's transcripts and Codex's rollouts. A record is given once. Share `seen` between
    transcripts to leave out what a fork copied. `loads` may pass over lines that its caller has no use for.
    """

    def __init__(
        self,
        path: str | os.PathLike[str],
        start: int = 0,
        seen: set[str] | None = None,
        *,
        loads: Callable[[bytes], Any] = parse_json,
        longest_line: int = 0,
    ) -> None:
        self.path = path
        self.offset = start  # where to go on later: a last line that is still being written is not passed
        self.records = 0
        self.skipped_lines = 0
        self._seen = set() if seen is None else seen
        self._owns_seen = seen is None
        self._loads = loads
        self._queue: PromptQueue | None = None
        self._longest = longest_line or MAX_LINE

    def __iter__(self) -> Iterator[Event]:
        seen = self._seen
        for events in self._events():
            if not events or (uuid := events[0].place.uuid) in seen:
                continue
            if self._owns_seen and len(seen) == _REMEMBERED:
                seen.clear()
            if uuid:
                seen.add(uuid)
            yield from events

    def undelivered(self) -> list[HumanTurn]:
        """What the user typed in mid-turn and the agent has not been given, once iterating has ended."""
        return self._queue.undelivered() if self._queue else []

    def _events(self) -> Iterator[Sequence[Event]]:
        """Those of each record."""
        rollout, place = None, Place()
        asked: dict[str, object] = {}
        for record in self._records():
            if "payload" in record and "uuid" not in record:
                rollout = rollout or _new_rollout()
                yield rollout.events_of(record)
            elif record.get("type") == "queue-operation":
                self._queue = self._queue or PromptQueue()
                self._queue.note(record, place)
            elif events := events_of(record):
                place = events[0].place
                leave_out_picks(events, asked)
                if self._queue:
                    for turn in self._queue.before(events):
                        yield [turn]
                    if self._queue.was_given(events[0]):
                        continue
                yield events
        if self._queue:
            yield from ([turn] for turn in self._queue.delivered())

    def _records(self) -> Iterator[dict[str, Any]]:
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
                    record = self._loads(line)
                except ValueError:
                    record = None
                if isinstance(record, dict):
                    self.records += 1
                    self.offset += size
                    if record:  # `loads` may pass over a record, and give an empty one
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


def jsonl_files(folder: str) -> list[str]:
    """Those below a folder, and then the folders that cannot be listed, for the caller to name."""
    closed: list[OSError] = []
    found = []
    for parent, _, names in os.walk(folder, onerror=closed.append):
        found += [os.path.join(parent, name) for name in names if name.lower().endswith(".jsonl")]
    return sorted(found) + [str(error.filename) for error in closed]


def events_on(line: bytes) -> list[Event]:
    """The events on one line of a Claude Code transcript."""
    return [event for record in records_in(line)[0] for event in events_of(record)]


def _new_rollout() -> Rollout:
    from learning.hosts.codex.rollouts import Rollout  # hooks never meet one

    return Rollout()


def _skip_line(file: BinaryIO) -> int:
    size = 0
    while piece := file.readline(_BUFFER):
        size += len(piece)
        if piece.endswith(b"\n"):
            break
    return size


def records_in(line: bytes) -> tuple[list[dict[str, Any]], bool]:
    """The records on a line, and whether that was all of it. Parallel writers can glue and cut lines."""
    text = line.decode("utf-8", "replace").strip("\ufeff \t\r\n\0")
    records, position, whole = [], 0, True
    while 0 <= position < len(text):
        if text[position] in " \r":  # as between the records of a file with CR line ends
            position += 1
            continue
        try:
            record, position = parse_json_at(text, position)
        except ValueError:
            record, position = None, text.find(_RECORD_START, position + 1)
        if isinstance(record, dict):
            records.append(record)
        else:
            whole = False
    return records, whole
