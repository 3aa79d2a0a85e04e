"""What setup added to files that are not ours, so that `--remove` takes out that and nothing else."""

from __future__ import annotations

from pathlib import Path
from typing import Optional

from pydantic import BaseModel, ValidationError

from learning.base.errors import AfterwordError
from learning.base.home import home_path
from learning.base.strings import short_path
from learning.changes.workspace import Workspace
from learning.install import client_settings, codex, git_exclude, offers
from learning.install.client_settings import Setting


class Additions(BaseModel, extra="allow"):
    """What we added to one JSON file."""

    entries: dict[str, list[Setting]] = {}  # by offer
    containers: list[tuple[str, ...]] = []  # the objects and arrays made to hold them
    made_settings: bool = False
    hollow: Optional[str] = None  # its earlier text if that held no value, since splicing loses such spacing

    def set_entries(self, path: Path, offer: str, wanted: list[Setting], files: Workspace) -> None:
        """Add the wanted entries to the file, and take out the others that we added before."""
        original = files.read(path)
        text, ours = original or "", self.entries.pop(offer, [])
        if original is not None and not _holds_a_value(client_settings.parse(original)):
            self.hollow = original
        for entry in ours:
            if entry not in wanted:
                text = client_settings.remove(text, entry)
        ours = [entry for entry in ours if entry in wanted]
        for entry in wanted:
            settings = client_settings.parse(text)
            if not client_settings.holds(settings, entry):
                self.containers += client_settings.missing_containers(settings, entry)
                text = client_settings.add(text, entry)
                ours += [] if entry in ours else [entry]
        if ours:
            self.entries[offer] = ours
        self._write_settings(path, self._without_empty_containers(text), original, files)

    def _without_empty_containers(self, text: str) -> str:
        for keys in sorted(self.containers, key=len, reverse=True):
            text = client_settings.drop_if_empty(text, keys)
        settings = client_settings.parse(text)
        self.containers = [keys for keys in self.containers if client_settings.lookup(settings, keys)]
        return text

    def _write_settings(self, path: Path, text: str, original: str | None, files: Workspace) -> None:
        self.made_settings = (self.made_settings or original is None) and not path.is_symlink()
        if self.made_settings and not client_settings.parse(text):
            files.delete(path)
            self.made_settings = False
        elif self.hollow is not None and client_settings.parse(self.hollow) == client_settings.parse(text):
            files.write(path, self.hollow)
        else:
            files.write(path, text)


class Receipt(Additions):
    """Its own additions are those to Claude Code's settings."""

    codex: Additions = Additions()
    exclude_files: list[str] = []

    @classmethod
    def read(cls, files: Workspace) -> Receipt:
        try:
            return cls.model_validate_json(files.read(_path()) or "{}")
        except ValidationError:
            raise AfterwordError(
                f"{short_path(_path())} is damaged", "Delete it and run this again."
            ) from None

    @classmethod
    def to_remove(cls, files: Workspace) -> Receipt:
        """If our home has been deleted, go by what setup would have added."""
        if files.exists(_path()):
            return cls.read(files)
        exclude_file = git_exclude.exclude_file(files.project)
        return cls(
            entries={offer.name: offer.entries for offer in (offers.permissions(), offers.sandbox())},
            codex=Additions(entries={"codex": codex.entries()}),
            exclude_files=[str(exclude_file)] if exclude_file else [],
        )

    def write(self, files: Workspace) -> None:
        files.write(_path(), self.model_dump_json(indent=2) + "\n", undo="if-untouched")


def _holds_a_value(tree: object) -> bool:
    if isinstance(tree, dict):
        return any(map(_holds_a_value, tree.values()))
    return tree != []


def _path() -> Path:
    return Path(home_path("setup.json"))
