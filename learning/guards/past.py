"""Read a project's past conversations in order, as far as a limit on their size allows."""

from __future__ import annotations

import heapq
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from learning.base.dates import parse_time
from learning.hosts.conversations import conversation_id
from learning.hosts.events import Event
from learning.hosts.fast_transcript import FastTranscript

MAX_BYTES = 400 * 1024 * 1024  # of transcripts, newest first, so that a proposal never keeps the user waiting

Events = Iterator[tuple[Event, str]]  # each with the subagent that it belongs to, or ""


class Past:
    """Past conversations, oldest first, with subagents' events in their place and a fork's copies once."""

    def __init__(self, transcripts: Sequence[Path], max_bytes: int | None = None) -> None:
        self.began: dict[str, float | None] = {}  # for each conversation that has been read
        self._seen: set[str] = set()
        self._starts: dict[Path, int] = {}
        files = {path: path.stat() for path in transcripts if path.is_file()}
        room = max_bytes or MAX_BYTES
        for path in sorted(files, key=lambda path: files[path].st_mtime, reverse=True):
            if room > 0:
                self._starts[path] = max(files[path].st_size - room, 0)
            room -= files[path].st_size
        self.complete = room >= 0  # False if some transcripts were left out

    def __iter__(self) -> Iterator[tuple[str, Events]]:
        """Each conversation, named by the session that its transcripts begin with."""
        conversations = defaultdict(list)
        for path in reversed(self._starts):
            if first := next(self._read(path, set()), None):
                conversations[first.place.session].append(self._timed(path, first.place.time))
        for name, streams in conversations.items():
            merged = heapq.merge(*streams, key=lambda item: item[0])
            yield name, ((event, agent) for _, event, agent in merged if event)

    def _timed(self, path: Path, start: str) -> Iterator[tuple[str, Event | None, str]]:
        yield start, None, ""  # so that of hundreds of subagents, only those at work have a file open
        dated = set()
        for event in self._read(path, self._seen):
            place = event.place
            if place.session not in dated:
                began = self.began.setdefault(place.session, None)
                if at := parse_time(place.time):
                    self.began[place.session] = min(at, began or at)
                    dated.add(place.session)
            yield place.time, event, path.stem if place.subagent else ""

    def _read(self, path: Path, seen: set[str]) -> Iterator[Event]:
        try:
            for event in FastTranscript(path, self._starts[path], seen):
                event.place.session = event.place.session or conversation_id(path)
                yield event
        except OSError:  # it expired just now, or is not ours to read
            self.complete = False
