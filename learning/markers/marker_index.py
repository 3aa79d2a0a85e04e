"""Where a project's markers are, and how far each transcript was read. It holds none of their text."""

import os
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from io import BufferedReader
from typing import Any, NamedTuple, Optional, Union

from learning.base.home import ensure_home, project_state
from learning.base.store import read_json, write_json
from learning.hosts.conversations import project_folders, subagents_of, transcripts_in

_VERSION = 1
_CHECKED_BYTES = 256

MAX_LINE = 64_000_000
_CHUNK = 1 << 18
_OPENING = 48  # enough for `<!--`, white space as JSON writes it, and the word
_MANY_BANGS = 1000


class MarkerSighting(NamedTuple):
    """One marker on one line. A malformed one has a `cause`, and its `hash` only tells it from others."""

    conversation: str
    path: str  # another file than the conversation's, for a subagent's marker
    offset: int
    hash: str
    first_line_hash: str = ""
    kind: str = ""
    cause: str = ""


class _Row(NamedTuple):
    """A marker as the index stores it. A malformed one has no `first_line_hash`."""

    offset: int
    hash: str
    first_line_hash: str
    kind_or_cause: str


class _Cursor(NamedTuple):
    """How far a transcript has been read, and what was found."""

    size: int
    modified: int
    end: int
    checksum: int  # of the last bytes that were read
    rows: list[_Row]


# A conversation's own cursor is under "", and those of its subagents are under their paths.
_Cursors = dict[str, _Cursor]


class MarkerIndex:
    """Finds a project's markers, and reads of each transcript only what is new."""

    def __init__(self, root: Union[str, os.PathLike[str]]) -> None:
        self.unreadable: list[str] = []
        self._root = root
        self._path = project_state(root, "marker-index.json")
        self._folders: list[str] = []
        self._conversations: dict[str, _Cursors] = {}
        stored = read_json(self._path, {})
        if stored.get("version") == _VERSION:
            self._folders = stored["folders"]
            for path, cursors in stored["conversations"].items():
                self._conversations[path] = {name: _cursor(*fields) for name, fields in cursors.items()}

    def survey(self, own_folder: str = "", seconds: Optional[float] = None) -> list[MarkerSighting]:
        """Every marker in the project. A hurried survey goes on next time from where its `seconds` ran out.

        Folders are remembered, with `own_folder`, because git forgets a worktree that is removed.
        """
        deadline = None if seconds is None else time.monotonic() + seconds
        remembered = filter(os.path.isdir, self._folders)
        folders = sorted({*remembered, *project_folders(self._root), own_folder} - {""})
        conversations = {}
        for folder in folders:
            for path in transcripts_in(folder):
                conversations[path] = self._follow(path, deadline)
        if folders != self._folders or conversations != self._conversations:
            self._folders = folders
            self._conversations = conversations
            self._save()
        return _sightings(conversations)

    def look_in(self, paths: Iterable[str]) -> list[MarkerSighting]:
        """Every marker in these conversations, which need not be the project's."""
        return _sightings({path: self._follow(path, None) for path in paths})

    def _follow(self, path: str, deadline: Optional[float]) -> _Cursors:
        """A conversation's cursors, brought up to date if there is time."""
        old = self._conversations.get(path, {})
        if deadline is not None and time.monotonic() > deadline:
            return old
        own = self._advance(path, old.get(""))
        # A subagent's result is added to its parent, so an unchanged parent is enough for a hurried look.
        if deadline is not None and own is old.get(""):
            return old
        cursors = {"": own} if own else {}
        for agent in subagents_of(path):
            if cursor := self._advance(agent, old.get(agent)):
                cursors[agent] = cursor
        return cursors

    def _advance(self, path: str, cursor: Optional[_Cursor]) -> Optional[_Cursor]:
        with suppress(OSError):
            status = os.stat(path)
            if cursor and cursor.size == status.st_size and cursor.modified == status.st_mtime_ns:
                return cursor
            if os.path.isfile(path):
                return _read_on(path, status, cursor)
        self.unreadable.append(path)
        return None

    def _save(self) -> None:
        stored = {"version": _VERSION, "folders": self._folders, "conversations": self._conversations}
        with suppress(OSError):  # the index only saves time, so a read-only home must not hide the markers
            ensure_home()
            write_json(self._path, stored)


def _cursor(size: int, modified: int, end: int, checksum: int, rows: list[list[Any]]) -> _Cursor:
    return _Cursor(size, modified, end, checksum, [_Row(*row) for row in rows])


def _read_on(path: str, status: os.stat_result, cursor: Optional[_Cursor]) -> _Cursor:
    """Read a transcript from its cursor if it has only grown since, or else from its start."""
    with open(path, "rb") as file:
        start = 0
        rows = []
        if cursor and cursor.size < status.st_size and _checksum(file, cursor.end) == cursor.checksum:
            start = cursor.end
            rows = [row for row in cursor.rows if row.offset < start]
        lines = MarkerLines(file, start)
        for offset, line in lines:
            rows += _rows_on(line, path, offset)
        return _Cursor(status.st_size, status.st_mtime_ns, lines.end, _checksum(file, lines.end), rows)


def _rows_on(line: bytes, path: str, offset: int) -> list[_Row]:
    from learning.markers import comments  # most starts find no new line to parse

    rows = []
    for number, (found, place) in enumerate(comments.markers_on(line)):
        if isinstance(found, comments.Marker):
            rows.append(_Row(offset, found.hash, found.first_line_hash, found.kind))
        else:
            identity = comments.digest(f"{place.uuid or (path, offset)} {number}")
            rows.append(_Row(offset, identity, "", found.cause))
    return rows


def _checksum(file: BufferedReader, end: int) -> int:
    file.seek(max(0, end - _CHECKED_BYTES))
    return int.from_bytes(file.read(min(end, _CHECKED_BYTES)), "big") % 2_147_483_647


def _sightings(conversations: dict[str, _Cursors]) -> list[MarkerSighting]:
    sightings = []
    for conversation, cursors in conversations.items():
        for agent, cursor in cursors.items():
            sightings += [_sighting(conversation, agent or conversation, row) for row in cursor.rows]
    return sightings


def _sighting(conversation: str, path: str, row: _Row) -> MarkerSighting:
    if row.first_line_hash:
        return MarkerSighting(
            conversation, path, row.offset, row.hash, row.first_line_hash, row.kind_or_cause
        )
    return MarkerSighting(conversation, path, row.offset, row.hash, cause=row.kind_or_cause)


class MarkerLines:
    """The few lines from `start` on that may hold a marker, with their offsets. The others are not decoded.

    Afterwards `end` is where the last complete line ends.
    """

    def __init__(self, file: BufferedReader, start: int) -> None:
        self.file = file
        self.end = start

    def __iter__(self) -> Iterator[tuple[int, bytes]]:
        chunk = bytearray(_CHUNK)
        position = self.end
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
    """Where the first marker in the chunk opens, or -1."""
    # A search for one rare byte is several times faster than one for a word, until the byte stops being rare.
    needle = b"!"
    hits = 0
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
