"""What setup added to files that are not ours, so that `--remove` takes out that and nothing else."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Optional

from pydantic import BaseModel, ValidationError

from learning.base.errors import AfterwordError
from learning.base.home import home_path
from learning.base.strings import short_path
from learning.changes.workspace import Workspace
from learning.hosts.conversations import MAIN_HOST
from learning.hosts.installation import installations
from learning.hosts.settings_file import Setting, SettingsFile
from learning.install import git_exclude, json_splice


class Additions(BaseModel, extra="allow"):
    """What we added to one host's settings."""

    entries: dict[str, list[Setting]] = {}  # by offer
    containers: list[tuple[str, ...]] = []  # the objects and arrays made to hold them
    made_settings: bool = False
    hollow: Optional[str] = None  # its earlier text if that held no value, since splicing loses such spacing

    def set_entries(self, file: SettingsFile, offer: str, wanted: list[Setting], files: Workspace) -> None:
        """Add the wanted entries to the file, and take out the others that we added before."""
        original = files.read(file.path)
        if original is not None and not _holds_a_value(file.parse(original)):
            self.hollow = original
        text = original or ""
        ours = []
        for entry in self.entries.pop(offer, []):
            if entry in wanted:
                ours.append(entry)
            elif file.holds(file.parse(text), entry):  # one that the user has since changed is theirs
                text = _without(text, entry)
        for entry in wanted:
            settings = file.parse(text)
            if not file.holds(settings, entry):
                self.containers += file.missing_containers(settings, entry)
                text = _with(text, entry)
                if entry not in ours:
                    ours.append(entry)
        if ours:
            self.entries[offer] = ours
        self._write(file, self._without_empty_containers(file, text), original, files)

    def _without_empty_containers(self, file: SettingsFile, text: str) -> str:
        for keys in sorted(self.containers, key=len, reverse=True):
            if file.lookup(file.parse(text), keys) in ({}, []):
                text = json_splice.drop(text, keys)
        settings = file.parse(text)
        self.containers = [keys for keys in self.containers if file.lookup(settings, keys)]
        return text

    def _write(self, file: SettingsFile, text: str, original: str | None, files: Workspace) -> None:
        self.made_settings = (self.made_settings or original is None) and not file.path.is_symlink()
        if self.made_settings and not file.parse(text):
            files.delete(file.path)
            self.made_settings = False
        elif self.hollow is not None and file.parse(self.hollow) == file.parse(text):
            files.write(file.path, self.hollow)
        else:
            files.write(file.path, text)


class _Stored(Additions):
    """The receipt's file. The main host's additions are at its top, and each other's under its name."""

    exclude_files: list[str] = []


class Receipt:
    """All that setup has added."""

    def __init__(self, stored: _Stored) -> None:
        self._stored = stored
        self.exclude_files = stored.exclude_files
        self.by_host: dict[str, Additions] = {MAIN_HOST.name: stored}
        others = stored.model_extra or {}
        for name in installations():
            if name not in self.by_host:
                self.by_host[name] = Additions.model_validate(others.get(name, {}))

    @classmethod
    def read(cls, files: Workspace) -> Receipt:
        try:
            return cls(_Stored.model_validate_json(files.read(_path()) or "{}"))
        except ValidationError:
            raise AfterwordError(
                f"{short_path(_path())} is damaged", "Delete it and run this again."
            ) from None

    @classmethod
    def to_remove(cls, files: Workspace) -> Receipt:
        """The receipt or, if our home has been deleted, one for what setup would have added."""
        receipt = cls.read(files)
        if not files.exists(_path()):
            for name, installation in installations().items():
                receipt.by_host[name].entries = installation.usual_entries()
            if exclude_file := git_exclude.exclude_file(files.project):
                receipt.exclude_files = [str(exclude_file)]
        return receipt

    def write(self, files: Workspace) -> None:
        stored = self._stored.model_dump(mode="json")
        stored["exclude_files"] = self.exclude_files
        for name, additions in self.by_host.items():
            if name != MAIN_HOST.name:
                stored[name] = additions.model_dump(mode="json")
        files.write(_path(), json.dumps(stored, indent=2, ensure_ascii=False) + "\n", undo="if-untouched")


def _with(text: str, entry: Setting) -> str:
    if not text.strip():
        text = "{}\n"
    if entry.listed:
        return json_splice.append(text, entry.keys, entry.value)
    return json_splice.put(text, entry.keys, entry.value)


def _without(text: str, entry: Setting) -> str:
    if entry.listed:
        return json_splice.discard(text, entry.keys, entry.value)
    return json_splice.drop(text, entry.keys)


def _holds_a_value(tree: object) -> bool:
    if isinstance(tree, dict):
        return any(map(_holds_a_value, tree.values()))
    return tree != []


def _path() -> Path:
    return Path(home_path("setup.json"))
