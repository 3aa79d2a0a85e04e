"""Copy in the registers, observations and snapshots of the original prose-craft plugin."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from learning.base.encoding import read_bytes, read_text
from learning.base.errors import AfterwordError
from learning.base.store import read_json
from learning.base.strings import count, short_path
from learning.changes.workspace import Workspace
from learning.hosts.folders import config_path
from learning.workflows.prose.accumulator import add_observations, name_key, read_accumulator
from learning.workflows.prose.cases import digest
from learning.workflows.prose.locations import accumulator_path, data_path, snapshot_lock
from learning.workflows.prose.registers import MAX_BYTES, markdown_in, own_path
from learning.workflows.prose.snapshots import load_manifest, manifest_path, snapshot_file

_KNOWN_PLACES = ("data/copydesk", "data/prose-craft", "plugins/cache/*/prose-craft/*")


def find_folders(given: tuple[Path, ...]) -> list[Path]:
    """The folders to import, the newest first, so that its version of a thing wins."""
    config = Path(config_path())
    folders = list(given) or [
        folder
        for place in _KNOWN_PLACES
        for folder in sorted(config.glob(place), key=lambda folder: -folder.stat().st_mtime)
    ]
    found = [
        folder for folder in folders if (folder / "registers").is_dir() or (folder / "learning").is_dir()
    ]
    if not found or (given and found != folders):
        where = next(folder for folder in folders if folder not in found) if given else config
        raise AfterwordError(
            f"There is no prose-craft data in {short_path(where)}",
            "Name a folder that holds registers/ or learning/.",
        )
    return found


class Import:
    """Each thing is imported once, so a second run cannot bring back what has since been learned from."""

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
        headline = (
            f"Imported {things} from {sources}." if things else f"Nothing new to import from {sources}."
        )
        return [headline, *self.notes]

    def _is_new(self, *identity: str) -> bool:
        mark = digest(*identity)
        new = mark not in self._done
        self._done.add(mark)
        return new

    def _registers(self, folder: Path, files: Workspace) -> None:
        for source in markdown_in(folder / "registers"):
            name, text = source.stem.lower(), read_text(source, MAX_BYTES)
            if "template" in name or not self._is_new("register", name, text):
                continue
            path = next(path for path in _places_for(name) if files.read(path) in (None, text))
            if not files.exists(path):
                files.write(path, text)
                self.counts["register"] += 1
                if path.stem.lower() != name:
                    self.notes.append(f"You already have a register {name}, so this one is {path.stem}.")

    def _observations(self, source: Path, files: Workspace) -> None:
        if not source.is_file():
            return
        theirs, ours = read_text(source), files.read(accumulator_path())
        new = [o for o in read_accumulator(theirs, source).observations if self._is_new(name_key(o.name))]
        if ours is None:
            files.write(accumulator_path(), theirs)
        else:
            known, lines = read_accumulator(ours), theirs.split("\n")
            new = [observation for observation in new if not known.find(observation.name)]
            blocks = [lines[observation.lines.start : observation.lines.stop] for observation in new]
            files.write(accumulator_path(), add_observations(ours, blocks))
        self.counts["observation"] += len(new)

    def _snapshots(self, files: Workspace) -> None:
        manifest, imported = load_manifest(), []
        for folder in (folder / "learning" / "snapshots" for folder in self.folders):
            for entry in load_manifest(folder / "manifest.json").snapshots:
                present = [name for name in sorted(entry.names()) if (folder / name).is_file()]
                if entry.post_review not in present or any(files.exists(snapshot_file(n)) for n in present):
                    continue
                if self._is_new("snapshot", entry.post_review):
                    imported.append(entry)
                    for name in present:
                        files.write_bytes(snapshot_file(name), read_bytes(folder / name))
        if imported:
            manifest.snapshots[:0] = sorted(imported, key=lambda entry: entry.timestamp)
            files.write(manifest_path(), manifest.text())
            self.counts["snapshot set"] += len(imported)


def _places_for(name: str) -> Iterator[Path]:
    yield own_path(name)
    for number in range(2, 1000):
        yield own_path(f"{name}-{number}")
