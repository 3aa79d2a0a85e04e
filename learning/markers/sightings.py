"""Where a project's markers are, and how far each transcript was read. It holds none of their text."""

from __future__ import annotations

import os
import time
from collections.abc import Iterable, Iterator
from io import BufferedReader
from typing import Any

from learning.base.home import ensure_home, project_state
from learning.base.store import read_json, write_json
from learning.hosts.events import Place
from learning.hosts.folders import transcript_folders, transcripts_in
from learning.markers.comments import Malformed, Marker

# [line offset, hash, first-line hash, kind], or for a malformed marker [line offset, id, "", cause]
Row = list[Any]
# [size, modified, bytes read, checksum of the last of them, rows]
Cursor = list[Any]

_VERSION = 1
_CHECKED_BYTES = 256

MAX_LINE = 64_000_000
_CHUNK = 1 << 18
_OPENING = 48  # enough for `<!--`, white space as JSON writes it, and the word
_MANY_BANGS = 1000


class MarkerSighting:
    """One marker on one line. A malformed one has a `cause`, and its `hash` only tells it from others."""

    __slots__ = ("cause", "conversation", "first_line_hash", "hash", "kind", "offset", "path")

    def __init__(self, conversation: str, path: str, row: Row) -> None:
        self.conversation, self.path = conversation, path  # they differ for a subagent's marker
        self.offset: int = row[0]
        self.hash: str = row[1]
        self.first_line_hash: str = row[2]
        self.kind: str = row[3] if row[2] else ""
        self.cause: str = "" if row[2] else row[3]


class MarkerIndex:
    def __init__(self, root: str | os.PathLike[str]) -> None:
        self._root = root
        self._path = project_state(root, "marker-index.json")
        self._stored: dict[str, Any] = read_json(self._path, {})
        if self._stored.get("version") != _VERSION:
            self._stored = {"version": _VERSION, "folders": [], "conversations": {}}
        self.unreadable: list[str] = []

    def survey(self, own_folder: str = "", seconds: float | None = None) -> list[MarkerSighting]:
        """Every marker in the project. A hurried survey goes on next time from where its `seconds` ran out.

        Folders are remembered, with `own_folder`, because git forgets a worktree that is removed.
        """
        deadline = None if seconds is None else time.monotonic() + seconds
        remembered = filter(os.path.isdir, self._stored["folders"])
        folders = sorted({*remembered, *transcript_folders(self._root), own_folder} - {""})
        paths = [path for folder in folders for path in transcripts_in(folder)]
        conversations = self._follow(paths, deadline)
        stored = {"version": _VERSION, "folders": folders, "conversations": conversations}
        if stored != self._stored:
            self._stored = stored
            self._save()
        return _sightings(conversations)

    def look_in(self, paths: Iterable[str]) -> list[MarkerSighting]:
        """Every marker in these conversations, which need not be the project's."""
        return _sightings(self._follow(paths, None))

    def _follow(self, paths: Iterable[str], deadline: float | None) -> dict[str, dict[str, Cursor]]:
        """Each conversation's cursors: its own under "", and those of its subagents under their paths."""
        known, conversations = self._stored["conversations"], {}
        for path in paths:
            old = known.get(path, {})
            if deadline is not None and time.monotonic() > deadline:
                conversations[path] = old
                continue
            own = self._advance(path, old.get(""))
            # A subagent's result is added to its parent, so an unchanged parent is enough for a hurried look.
            if deadline is not None and own is old.get(""):
                conversations[path] = old
                continue
            subagents = transcripts_in(os.path.join(path.removesuffix(".jsonl"), "subagents"), subagents=True)
            cursors = {"": own, **{agent: self._advance(agent, old.get(agent)) for agent in subagents}}
            conversations[path] = {name: cursor for name, cursor in cursors.items() if cursor}
        return conversations

    def _advance(self, path: str, cursor: Cursor | None) -> Cursor | None:
        try:
            status = os.stat(path)
            if cursor and cursor[0] == status.st_size and cursor[1] == status.st_mtime_ns:
                return cursor
            if os.path.isfile(path):
                grown = cursor if cursor and cursor[0] < status.st_size else None
                return [status.st_size, status.st_mtime_ns, *_read_on(path, grown)]
        except OSError:
            pass
        self.unreadable.append(path)
        return None

    def _save(self) -> None:
        try:
            ensure_home()
            write_json(self._path, self._stored)
        except OSError:
            return  # the index only saves time, so a read-only home must not hide the markers


def markers_on(line: bytes) -> list[tuple[Marker | Malformed, Place]]:
    """The markers in the assistant's own text on one line of a transcript."""
    if b'"assistant"' not in line:
        return []
    from learning.hosts.events import AssistantText
    from learning.hosts.transcript import events_on
    from learning.markers.comments import parse_markers

    texts = (event for event in events_on(line) if isinstance(event, AssistantText))
    return [(found, event.place) for event in texts for found in parse_markers(event.text)]


def _read_on(path: str, cursor: Cursor | None) -> tuple[int, int, list[Row]]:

    with open(path, "rb") as file:

        def checksum(end: int) -> int:
            file.seek(max(0, end - _CHECKED_BYTES))
            return int.from_bytes(file.read(min(end, _CHECKED_BYTES)), "big") % 2_147_483_647

        start, rows = 0, []
        if cursor and checksum(cursor[2]) == cursor[3]:
            start, rows = cursor[2], [row for row in cursor[4] if row[0] < cursor[2]]
        lines = MarkerLines(file, start)
        for offset, line in lines:
            for number, (found, place) in enumerate(markers_on(line)):
                rows.append([offset, *_describe(found, f"{place.uuid or (path, offset)} {number}")])
        return lines.end, checksum(lines.end), rows


def _describe(found: Marker | Malformed, identity: str) -> tuple[str, str, str]:
    from learning.markers.comments import Malformed, digest

    if isinstance(found, Malformed):
        return digest(identity), "", found.cause
    return found.hash, found.first_line_hash, found.kind


def _sightings(conversations: dict[str, dict[str, Cursor]]) -> list[MarkerSighting]:
    return [
        MarkerSighting(path, name or path, row)
        for path, cursors in conversations.items()
        for name, cursor in cursors.items()
        for row in cursor[4]
    ]


class MarkerLines:
    """Yields `(offset, line)` from `start` on. Afterwards `end` is where the last complete line ends."""

    def __init__(self, file: BufferedReader, start: int) -> None:
        self.file = file
        self.end = start

    def __iter__(self) -> Iterator[tuple[int, bytes]]:
        chunk, position = bytearray(_CHUNK), self.end
        while True:
            self.file.seek(position)
            size = self.file.readinto(chunk)
            hit = _find_opening(chunk, size)
            newline = chunk.rfind(b"\n", 0, size if hit < 0 else hit)
            if newline >= 0:
                self.end = position + newline + 1
            if hit >= 0:
                self.file.seek(self.end)
                line = self.file.readline(MAX_LINE)
                if len(line) < MAX_LINE:
                    yield self.end, line
                while len(line) == MAX_LINE and not line.endswith(b"\n"):
                    line = self.file.readline(MAX_LINE)
                if not line.endswith(b"\n"):
                    return
                position = self.end = self.file.tell()
            elif size < _CHUNK:
                return
            else:
                position += size - _OPENING


def _find_opening(chunk: bytearray, size: int) -> int:
    # A search for one rare byte is several times faster than one for a word, until the byte stops being rare.
    needle, hits = b"!", 0
    at = chunk.find(needle, 1, size)
    while at >= 0:
        if chunk.startswith(b"<!--", at - 1):
            rest = chunk[at + 3 : min(at + _OPENING - 1, size)].lstrip(b" \\nrt")
            if rest[:8].lower() == b"learning":
                return at
        hits += 1
        if hits == _MANY_BANGS:
            needle = b"!--"
        at = chunk.find(needle, at + 1, size)
    return -1
