"""Which markers are done with.

The state file is shared with atl and capped. Our ledger, which is written in the same change, remembers for
longer, and tells our hashes from atl's, which cover every marker that has the same first line.
"""

from __future__ import annotations

import os
from collections.abc import Iterable
from typing import Any

from learning.base.clock import timestamp
from learning.base.errors import AfterwordError
from learning.base.home import project_state
from learning.base.store import MAX_JSON, parse_json, read_json
from learning.base.strings import short_path
from learning.hosts.layout import config_path, old_slug
from learning.hosts.roots import linked_worktrees
from learning.markers.marker_index import MarkerSighting

STATE_CAP = 5_000
LEDGER_CAP = 50_000
_NAME = "learning-capture-state.json"


def state_path() -> str:
    return config_path("state", _NAME)


def ledger_path(root: str | os.PathLike[str]) -> str:
    return project_state(root, "marker-ledger.json")


class MarkerState:
    """Which of a project's markers are done with. A damaged state file is set aside, and `notes` says so."""

    def __init__(self, root: str | os.PathLike[str]) -> None:
        self.notes: list[str] = []
        self._slug = old_slug(root)
        self._state = self._read_or_set_aside(state_path())
        ledger = read_json(ledger_path(root), {})
        self._saved: list[str] = ledger.get("saved", [])
        self._inherited: list[str] = ledger.get("inherited", [])
        self._ours = set(self._saved)
        self._listed = set(self._inherited)
        slugs = [old_slug(checkout) for checkout in (root, *linked_worktrees(root))]
        for state in (self._state, _later_atl_state()):
            for slug in slugs:
                self._listed.update(_hashes(state, slug))

    def is_done(self, marker: MarkerSighting) -> bool:
        if marker.hash in self._ours or marker.hash in self._listed:
            return True
        return marker.first_line_hash in self._listed and marker.first_line_hash not in self._ours

    def pending(self, sightings: Iterable[MarkerSighting]) -> list[MarkerSighting]:
        """The well-formed markers that are still to save, each once."""
        unique: dict[str, MarkerSighting] = {}
        for sighting in sightings:
            if not sighting.cause and not self.is_done(sighting):
                unique.setdefault(sighting.hash, sighting)
        return list(unique.values())

    def after(self, hashes: list[str]) -> tuple[dict[str, Any], dict[str, Any]]:
        """The ledger and the state, once these markers are done with too."""
        listed = list(dict.fromkeys([*_hashes(self._state, self._slug), *hashes]))
        ours = self._ours.union(hashes)
        fallen = [old for old in listed[:-STATE_CAP] if old not in ours]
        ledger = {
            "saved": [*self._saved, *hashes][-LEDGER_CAP:],
            "inherited": [*self._inherited, *fallen][-LEDGER_CAP:],
        }
        projects = self._state.get("projects") or {}
        progress = {"lastProcessedAt": timestamp(), "processedMarkers": listed[-STATE_CAP:]}
        entry = {**projects.get(self._slug, {}), **progress}
        return ledger, {**self._state, "projects": {**projects, self._slug: entry}}

    def _read_or_set_aside(self, path: str) -> dict[str, Any]:
        try:
            return _read(path)
        except ValueError as error:
            aside = f"{os.path.realpath(path)}.damaged-{timestamp()[:10]}-{os.urandom(2).hex()}"
            os.rename(os.path.realpath(path), aside)
            self.notes.append(
                f"The marker state file was damaged ({error}) and is set aside as {short_path(aside)}. "
                "What the journal already holds will not be saved twice."
            )
            return {}


def _read(path: str) -> dict[str, Any]:
    """A state file, checked. Raises ValueError if it is damaged."""
    if not os.path.exists(path):
        return {}
    if not (os.path.isfile(path) and os.access(path, os.R_OK)):
        raise AfterwordError(
            f"Cannot read {short_path(path)}", "Check its permissions, and that it is a file."
        )
    with open(path, "rb") as file:
        state = parse_json(file.read(MAX_JSON))
    if not isinstance(state, dict) or not isinstance(state.get("projects") or {}, dict):
        raise ValueError("it holds no map of projects")
    if not all(map(_is_entry, (state.get("projects") or {}).values())):
        raise ValueError("a project holds no list of hashes")
    return state


def _is_entry(entry: object) -> bool:
    if not isinstance(entry, dict):
        return False
    hashes = entry.get("processedMarkers") or []
    return isinstance(hashes, list) and all(isinstance(each, str) for each in hashes)


def _later_atl_state() -> dict[str, Any]:
    try:
        return _read(os.path.expanduser(os.path.join("~", ".atl", "state", _NAME)))
    except (ValueError, AfterwordError):
        return {}  # it is only read, and is not ours to move


def _hashes(state: dict[str, Any], slug: str) -> list[str]:
    return (state.get("projects") or {}).get(slug, {}).get("processedMarkers") or []
