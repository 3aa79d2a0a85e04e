"""Bring what was filed under a project's old path over to its new one, as one change."""

from __future__ import annotations

import json
import os
from dataclasses import dataclass, field
from pathlib import Path

from learning.base.errors import AfterwordError
from learning.base.home import project_state
from learning.base.store import read_json
from learning.base.strings import count, one_line, short_path, split_lines
from learning.changes.workspace import Workspace
from learning.documents.memory_index import INDEX
from learning.guards.checks import ACCEPTED_CHECKS, is_accepted
from learning.hosts.folders import memory_folders, places_with_lessons
from learning.hosts.moves import ACCEPTED, FORMER_ROOTS, former_roots, is_a_root
from learning.hosts.project import Project
from learning.hosts.roots import composed
from learning.signals.signal_file import signals_lock, signals_path
from learning.text.inert import visible

# What the user chose, and what cannot be worked out again. Indexes and caches are rebuilt.
_STATE = (
    ACCEPTED, "paused-guards.json", "switches/*", "ledger*.jsonl", "outcomes.json", "marker-ledger.json",
    "proposals.json", "issues.json", "repeats.jsonl", "forgotten/*.json", "shared-copies.json",
)  # fmt: skip


@dataclass
class Move:
    """The move from these places. A project that is still at one is a copy's original, and keeps its own."""

    places: list[str]
    pages: list[Path] = field(default_factory=list)
    renamed: dict[str, str] = field(default_factory=dict)
    checks: list[str] = field(default_factory=list)  # accepted there, and not here

    @classmethod
    def into(cls, project: Project, old: Path | None) -> Move:
        """The move from `old`, or without it from wherever the project was seen before."""
        places = [_as_filed(old)] if old else places_with_lessons(str(project.root))
        if not places:
            raise AfterwordError(
                "No lessons are known under an earlier path of this project",
                "Name the path: afterword moved /path/it/had",
            )
        if places == [str(project.root)]:
            raise AfterwordError(
                f"{short_path(project.root)} is where this project is now", "Name its old path."
            )
        return cls(places)

    @property
    def named(self) -> str:
        return " and ".join(map(short_path, self.places))

    def summary(self) -> list[str]:
        """What was brought over, once it has been staged."""
        if self.pages:
            pages = count(len(self.pages), "page")
            lines = [f"Brought {pages} of memory, and the project's settings, from {self.named}."]
        else:
            lines = [
                f"No memory is filed under {self.named}. "
                "Any settings and conversations from there now count here."
            ]
        for name, new in self.renamed.items():
            lines.append(f"  {name} was taken, so the older page is now {new}.")
        if self.checks:
            commands = ", ".join(f"`{one_line(visible(command))}`" for command in self.checks)
            lines.append(
                f"afterword runs a check only where you accepted it, so here the agent will be asked to run "
                f"{commands}. To accept again: afterword trust"
            )
        return lines

    def stage(self, files: Workspace) -> None:
        root = files.project.root
        files.hold(signals_lock(root))
        for place in self.places:
            brought = [*self._bring_memory(files, place), *_bring_state(files, place)]
            acceptances = self._note_checks(files, place)
            if not is_a_root(place):
                for path in brought + acceptances:  # whatever comes to that path next must not inherit them
                    files.delete(path)
        if gone := [place for place in self.places if not is_a_root(place)]:
            earlier = [former for place in (str(root), *gone) for former in former_roots(place)]
            files.write(
                files.project.state(FORMER_ROOTS), json.dumps(sorted({*gone, *earlier} - {str(root)}))
            )

    def _note_checks(self, files: Workspace, place: str) -> list[Path]:
        """The records of the checks that were accepted there.

        They do not come along. Any path can be named as the old one, and `make lint` means another program
        in another project.
        """
        paths = sorted(Path(project_state(place, ACCEPTED_CHECKS)).glob("*"))
        for path in paths:
            command = (files.read(path) or "").removesuffix("\n")
            if command not in self.checks and not is_accepted(files.project.root, command):
                self.checks.append(command)
        return paths

    def _bring_memory(self, files: Workspace, place: str) -> list[Path]:
        in_use = memory_folders(files.project.root)
        brought = []
        for folder in [Path(name) for name in memory_folders(place) if name not in in_use]:
            paths = sorted(path for path in folder.rglob("*") if path.is_file())
            for path in paths:
                if path != folder / INDEX:
                    self._bring_page(files, path, files.project.memory / path.relative_to(folder))
            if index := files.read(folder / INDEX):
                for old, new in self.renamed.items():
                    index = index.replace(f"({old})", f"({new})")
                target = files.project.memory / INDEX
                files.write(target, _with_lines(files.read(target) or "", index))
            brought += [path for path in paths if not path.is_symlink()]
        return brought

    def _bring_page(self, files: Workspace, source: Path, wanted: Path) -> None:
        data = files.read_bytes(source) or b""
        target = wanted
        number = 1
        while files.read_bytes(target) not in (None, data):
            number += 1
            target = wanted.with_stem(f"{wanted.stem}-{number}")
            self.renamed[wanted.name] = target.name
        files.write_bytes(target, data)
        self.pages.append(target)


def _bring_state(files: Workspace, place: str) -> list[Path]:
    folder = Path(project_state(place))
    root = files.project.root
    pairs = {
        path: files.project.state(*path.relative_to(folder).parts)
        for pattern in _STATE
        for path in folder.glob(pattern)
    }
    if Path(signals_path(place)).is_file() and signals_path(place) != signals_path(root):
        pairs[Path(signals_path(place))] = Path(signals_path(root))
    for source, target in pairs.items():
        text = files.read(source) or ""
        current = files.read(target)
        if current and source.suffix == ".json":
            text = json.dumps(_merged(read_json(source, None), read_json(target, None)))
        elif current:
            text = _with_lines(text, current) if source.suffix else current  # a log, or else a switch
        files.write_bytes(target, text.encode(), mode=0o600, undo="if-untouched")
    return list(pairs)


def _with_lines(text: str, more: str) -> str:
    """`text`, and then the lines of `more` that it lacks."""
    if not text:
        return more
    present = set(text.split("\n"))
    new = "".join(line for line in split_lines(more) if line.rstrip("\n") not in present)
    return text.removesuffix("\n") + "\n" + new if new else text


def _merged(old: object, new: object) -> object:
    """Both JSON values in one. Where they cannot both stand, the newer does."""
    if isinstance(old, dict) and isinstance(new, dict):
        return {**old, **{key: _merged(old.get(key), value) for key, value in new.items()}}
    if isinstance(old, list) and isinstance(new, list):
        return [*(item for item in old if item not in new), *new]
    return old if new is None else new


def _as_filed(old: Path) -> str:
    """The old path as it was filed. A link may have been left there, so only its parents are resolved."""
    path = Path(os.path.abspath(old.expanduser()))
    return composed(str(path.parent.resolve() / path.name))
