"""The markers that wait to be saved: their text, and what the hook and the commands say about them.

The client deletes a transcript after a month, so a redacted copy of each is kept until it is done with.
"""

import os
import re
import time
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple, Optional, Union

from learning.base.clock import DAY
from learning.base.home import ensure_home, project_state
from learning.base.retention import KEEP_DAYS
from learning.base.store import locked, read_json, write_json
from learning.base.strings import count, short_path
from learning.markers.comments import Marker, markers_on
from learning.markers.marker_index import MAX_LINE, MarkerSighting
from learning.markers.progress import MarkerState
from learning.secrets.redact import redact

_LONGEST_LIST = 2_000  # characters of paths: the context cap is shared with other hook steps
_REMEMBERED = 5_000


class Waiting(NamedTuple):
    """A marker, and where it was written."""

    marker: Marker
    transcript: str
    time: str
    subagent: str  # the name of the agent that wrote it, or ""


class MarkerCopies:
    """A project's copies, each in a file that is named by its marker's hash."""

    def __init__(self, root: Union[str, os.PathLike[str]]) -> None:
        self._folder = project_state(root, "markers")

    def keep(self, waiting: Waiting) -> None:
        marker = waiting.marker
        copy = {
            **waiting._asdict(),
            "marker": marker._replace(body=redact(marker.body), original_hash=marker.hash)._asdict(),
            "first_line_hash": marker.first_line_hash,
        }
        with suppress(OSError):  # the transcript still has it, and a read-only home must not hide that
            ensure_home()
            write_json(self._path(marker.hash), copy)

    def refresh(self, state: MarkerState, sightings: list[MarkerSighting]) -> None:
        """Copy what waits. A copy that is done with stays for as long as its save can be undone."""
        pending = state.pending(sightings)
        stored = set(self._hashes())
        for waiting in self.read(each for each in pending if each.hash not in stored):
            self.keep(waiting)
        needed = {each.hash for each in pending}
        with suppress(OSError):
            for path in map(self._path, stored & needed):
                os.utime(path)
            for path in map(self._path, stored - needed):
                if os.path.getmtime(path) < time.time() - KEEP_DAYS * DAY:
                    os.unlink(path)

    def outlived(self, sightings: list[MarkerSighting]) -> list[MarkerSighting]:
        """The markers that no transcript holds any more, as sightings in their copies."""
        seen = {sighting.hash for sighting in sightings}
        found = []
        for name in self._hashes():
            if name in seen or not (copy := _load(self._path(name))):
                continue
            waiting, first_line_hash = copy
            if not os.path.exists(waiting.transcript):
                kind = waiting.marker.kind
                found.append(
                    MarkerSighting(waiting.transcript, self._path(name), 0, name, first_line_hash, kind)
                )
        return found

    def read(self, sightings: Iterable[MarkerSighting]) -> Iterator[Waiting]:
        """Each marker in full, from its transcript or else from its copy."""
        lines: dict[tuple[str, str, int], set[str]] = defaultdict(set)
        for sighting in sightings:
            if sighting.path != self._path(sighting.hash):
                lines[sighting.conversation, sighting.path, sighting.offset].add(sighting.hash)
            elif copy := _load(sighting.path):
                yield copy[0]
        for (conversation, path, offset), hashes in lines.items():
            yield from _read_line(conversation, path, offset, hashes)

    def _hashes(self) -> list[str]:
        names = os.listdir(self._folder) if os.path.isdir(self._folder) else []
        return sorted(name.removesuffix(".json") for name in names if name.endswith(".json"))

    def _path(self, marker_hash: str) -> str:
        return os.path.join(self._folder, f"{marker_hash}.json")


def _load(path: str) -> Optional[tuple[Waiting, str]]:
    """A copy and its marker's first-line hash, or None if the file is damaged."""
    copy = read_json(path, {})
    try:
        waiting = Waiting(Marker(**copy["marker"]), copy["transcript"], copy["time"], copy["subagent"])
        return waiting, copy["first_line_hash"]
    except (KeyError, TypeError):
        return None


def _read_line(conversation: str, path: str, offset: int, hashes: set[str]) -> Iterator[Waiting]:
    try:
        with open(path, "rb") as file:
            file.seek(offset)
            line = file.readline(MAX_LINE)
    except OSError:
        return  # it went away since the survey, and is not marked as done
    agent = _agent_of(path) if path != conversation else ""
    for found, place in markers_on(line):
        if isinstance(found, Marker) and found.hash in hashes:
            hashes.remove(found.hash)
            yield Waiting(found, conversation, place.time, agent)


def _agent_of(path: str) -> str:
    name = read_json(path.removesuffix(".jsonl") + ".meta.json", {}).get("agentType")
    return name if isinstance(name, str) else ""


def announcement(pending: list[MarkerSighting]) -> str:
    """The counts by kind, and the command that saves these markers."""
    paths = list(dict.fromkeys(marker.conversation for marker in pending))
    kinds = Counter(marker.kind for marker in pending)
    by_kind = ", ".join(f"{kinds[kind]} {kind}" for kind in sorted(kinds))
    return (
        f"🧠 learning-capture: {count(len(pending), 'unprocessed marker')} "
        f"across {count(len(paths), 'transcript')}\n"
        f"  by kind: {by_kind}\n\n"
        f"→ Run: /save-learnings --from-markers {_selection(paths)}"
    )


def _selection(paths: list[str]) -> str:
    """The options that name these transcripts, or `--all` if one is gone or a command could not hold them."""
    listed = ",".join(paths)
    is_unwieldy = len(listed) > _LONGEST_LIST or not listed.isprintable() or re.search("['\"$`]", listed)
    if is_unwieldy or not all(map(os.path.exists, paths)):
        return "--all"
    if re.fullmatch(r"[\w/.,-]*", listed):
        return f"--transcripts {listed}"
    return f"--transcripts '{listed}'"


def take_problems(
    root: Union[str, os.PathLike[str]],
    sightings: Iterable[MarkerSighting],
    unreadable: Iterable[str],
    limit: int,
) -> list[str]:
    """A line for each malformed marker or unreadable transcript that has not been reported yet."""
    malformed = {sighting.hash: sighting for sighting in sightings if sighting.cause}
    problems = [*malformed, *unreadable]
    path = project_state(root, "marker-problems.json")
    if not problems or set(read_json(path, [])).issuperset(problems):
        return []
    ensure_home()
    with locked(path + ".lock"):
        told = read_json(path, [])
        known = set(told)
        current = set(problems)
        new = [problem for problem in problems if problem not in known][:limit]
        others = [problem for problem in told if problem not in current][-_REMEMBERED:]
        write_json(path, [*others, *(known & current), *new])
    lines = []
    for problem in new:
        if marker := malformed.get(problem):
            lines.append(f"Skipped a malformed marker at {_place(marker)}: {marker.cause}.")
        else:
            lines.append(f"Skipped {short_path(problem)}, which cannot be read.")
    return lines


def _place(marker: MarkerSighting) -> str:
    """The file and line of a marker."""
    line = 1
    left = marker.offset
    try:
        with open(marker.path, "rb") as file:
            while chunk := file.read(min(left, 1 << 20)):
                line += chunk.count(b"\n")
                left -= len(chunk)
    except OSError:
        return short_path(marker.path)
    return f"{short_path(marker.path)}:{line}"
