"""The record of a change: what it touched, with a copy of each file as it was and as it became."""

from __future__ import annotations

import hashlib
from dataclasses import asdict, dataclass, fields
from pathlib import Path
from typing import TYPE_CHECKING

from learning.base.encoding import MAX_BYTES
from learning.base.home import home_path
from learning.base.store import dump_json, read_json

if TYPE_CHECKING:  # every command loads this module, and most need no Markdown parser
    from learning.changes.workspace import Undo


@dataclass(frozen=True)
class FileRecord:
    path: str
    before: str | None  # fingerprints; None where there is no file
    after: str | None
    mode: int | None
    undo: Undo
    template: str | None = None  # what a new file was copied from


@dataclass(frozen=True)
class Record:
    id: str  # begins with the time, so that records sort by it
    time: str
    label: str
    root: str
    worktree: str
    files: list[FileRecord]
    new_folders: list[str]
    undoes: str = ""

    @property
    def folder(self) -> Path:
        return changes_folder() / self.id

    @property
    def written(self) -> list[Path]:
        """The files that the user cares about, without our bookkeeping."""
        return [Path(file.path) for file in self.files if file.undo == "exact"]

    def copy_of(self, file: FileRecord) -> Path:
        """Where the file's earlier bytes are kept."""
        return self.folder / str(file.before)

    def result_of(self, file: FileRecord) -> bytes | None:
        """The bytes that the change wrote. Records of earlier versions lack them, but a later one may not."""
        if file.after and (copy := next(changes_folder().glob(f"*/{file.after}"), None)):
            return copy.read_bytes()
        return None

    def to_bytes(self) -> bytes:
        return dump_json(asdict(self)).encode()


def changes_folder() -> Path:
    return Path(home_path("changes"))


def fingerprint(data: bytes | None) -> str | None:
    return None if data is None else hashlib.sha256(data).hexdigest()


def fingerprint_now(file: FileRecord) -> str | None:
    path = Path(file.path)
    if path.is_symlink() or (path.exists() and (not path.is_file() or path.stat().st_size > MAX_BYTES)):
        return "replaced"
    return fingerprint(path.read_bytes() if path.exists() else None)


def read_record(change_id: str) -> Record | None:
    stored = read_json(changes_folder() / Path(change_id).name / "record.json", {})
    try:
        known = {field.name: stored[field.name] for field in fields(Record)}
        return Record(**{**known, "files": [FileRecord(**file) for file in stored["files"]]})
    except (KeyError, TypeError):
        return None


def all_records() -> list[Record]:
    """Newest first."""
    names = sorted((path.parent.name for path in changes_folder().glob("*/record.json")), reverse=True)
    return [record for record in map(read_record, names) if record]


def undone_ids(newest_first: list[Record]) -> set[str]:
    """An undo that was itself undone no longer counts."""
    undone: set[str] = set()
    for record in newest_first:
        if record.undoes and record.id not in undone:
            undone.add(record.undoes)
    return undone
