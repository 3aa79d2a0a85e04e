"""Copy in the registers, observations and snapshots of the original prose-craft plugin."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from learning.base.encoding import read_bytes, read_text
from learning.base.errors import AfterwordError
from learning.base.store import read_json
from learning.base.strings import count, short_path
from learning.changes.workspace import Workspace
from learning.hosts.layout import config_path
from learning.workflows.prose.accumulator import add_observations, name_key, read_accumulator
from learning.workflows.prose.cases import digest
from learning.workflows.prose.locations import accumulator_path, data_path, snapshot_lock
from learning.workflows.prose.registers import MAX_BYTES, markdown_in, own_path
from learning.workflows.prose.snapshots import load_manifest, manifest_path, snapshot_file

_KNOWN_PLACES = ("data/copydesk", "data/prose-craft", "plugins/cache/*/prose-craft/*")


def find_folders(given: Sequence[Path]) -> list[Path]:
    """The folders to import: those given, or the plugin's own with the newest first, so that it wins."""
    for folder in given:
        if not _holds_data(folder):
            raise _no_data(folder)
    if given:
        return list(given)
    config = Path(config_path())
    found: list[Path] = []
    for place in _KNOWN_PLACES:
        found += sorted(filter(_holds_data, config.glob(place)), key=lambda folder: -folder.stat().st_mtime)
    if not found:
        raise _no_data(config)
    return found


def _holds_data(folder: Path) -> bool:
    return (folder / "registers").is_dir() or (folder / "learning").is_dir()


def _no_data(folder: Path) -> AfterwordError:
    return AfterwordError(
        f"There is no prose-craft data in {short_path(folder)}",
        "Name a folder that holds registers/ or learning/.",
    )


class Import:
    """One run of the import. A thing is taken once, so a second run cannot bring back what was used up."""

    def __init__(self, folders: list[Path]) -> None:
        self.folders = folders
        self.counts: Counter[str] = Counter()
        self.notes: list[str] = []
        self._done: set[str] = set()

    def stage(self, files: Workspace) -> None:
        record = data_path("imported.json")
        self._done = set(map(str, read_json(record, [])))
        files.hold(snapshot_lock())
        for folder in self.folders:
            self._registers(folder, files)
            self._observations(folder / "learning" / "accumulator.md", files)
        self._snapshots(files)
        if self._done:
            files.write(record, json.dumps(sorted(self._done)) + "\n")

    def summary(self) -> list[str]:
        sources = ", ".join(map(short_path, self.folders))
        things = ", ".join(count(number, thing) for thing, number in self.counts.items() if number)
        if not things:
            return [f"Nothing new to import from {sources}."]
        return [f"Imported {things} from {sources}.", *self.notes]

    def _claim(self, *identity: str) -> bool:
        """Mark a thing as imported, and say whether this is the first time."""
        mark = digest(*identity)
        is_new = mark not in self._done
        self._done.add(mark)
        return is_new

    def _registers(self, folder: Path, files: Workspace) -> None:
        for source in markdown_in(folder / "registers"):
            name = source.stem.lower()
            text = read_text(source, MAX_BYTES)
            if "template" in name or not self._claim("register", name, text):
                continue
            path = _place_for(name, text, files)
            if files.exists(path):
                continue
            files.write(path, text)
            self.counts["register"] += 1
            if path.stem.lower() != name:
                self.notes.append(f"You already have a register {name}, so this one is {path.stem}.")

    def _observations(self, source: Path, files: Workspace) -> None:
        if not source.is_file():
            return
        theirs = read_text(source)
        ours = files.read(accumulator_path())
        observations = read_accumulator(theirs, source).observations
        new = [held for held in observations if self._claim(name_key(held.name))]
        if ours is None:
            files.write(accumulator_path(), theirs)
        else:
            known = read_accumulator(ours)
            new = [held for held in new if not known.find(held.name)]
            lines = theirs.split("\n")
            blocks = [lines[held.lines.start : held.lines.stop] for held in new]
            files.write(accumulator_path(), add_observations(ours, blocks))
        self.counts["observation"] += len(new)

    def _snapshots(self, files: Workspace) -> None:
        manifest = load_manifest()
        imported = []
        for source in self.folders:
            folder = source / "learning" / "snapshots"
            for entry in load_manifest(folder / "manifest.json").snapshots:
                present = [name for name in sorted(entry.names()) if (folder / name).is_file()]
                would_overwrite = any(files.exists(snapshot_file(name)) for name in present)
                if entry.post_review not in present or would_overwrite:
                    continue
                if self._claim("snapshot", entry.post_review):
                    imported.append(entry)
                    for name in present:
                        files.write_bytes(snapshot_file(name), read_bytes(folder / name))
        if imported:
            manifest.snapshots[:0] = sorted(imported, key=lambda entry: entry.timestamp)
            files.write(manifest_path(), manifest.text())
            self.counts["snapshot set"] += len(imported)


def _place_for(name: str, text: str, files: Workspace) -> Path:
    """Where an imported register goes: under its own name, or with a number if that holds another text."""
    path = own_path(name)
    number = 1
    while files.read(path) not in (None, text):
        number += 1
        path = own_path(f"{name}-{number}")
    return path
