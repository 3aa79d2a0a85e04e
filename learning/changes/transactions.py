"""Make a set of edits all at once, or not at all, and keep a record with each file as it was and became.

It holds even if the process dies or the disk fills. The order is: name the change in `pending`; record the
old bytes; write each new file beside its target; rename them all; remove `pending`. Whoever finds `pending`
under the lock rolls that change back.
"""

from __future__ import annotations

import hashlib
import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, fields
from datetime import datetime, timezone
from functools import partial
from pathlib import Path
from typing import Literal

from learning.base.clock import timestamp
from learning.base.command_lock import command_lock
from learning.base.encoding import MAX_BYTES
from learning.base.errors import AfterwordError
from learning.base.home import ensure_home, home_path
from learning.base.store import dump_json, make_private_folder, read_json, when_free
from learning.base.strings import short_path
from learning.hosts.project import Project
from learning.secrets.redact import redact

# "exact": undo restores the file, or refuses. The others are for bookkeeping, which never blocks an undo.
# "entries" is for JSON that later changes add to: undo takes back only the entries of its own change.
Undo = Literal["exact", "entries", "if-untouched", "never"]


@dataclass
class FileEdit:
    """One file's bytes, before and after a change."""

    path: Path  # with links resolved, so that a link stays a link
    before: bytes | None
    after: bytes | None
    mode: int | None  # None for a new file of the user's, which takes their umask
    undo: Undo = "exact"
    template: bytes | None = None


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
    """The records of every project's changes, newest first."""
    names = sorted((path.parent.name for path in changes_folder().glob("*/record.json")), reverse=True)
    return [record for record in map(read_record, names) if record]


def undone_ids(newest_first: list[Record]) -> set[str]:
    """The ids of the changes that stand undone. An undo that was itself undone no longer counts."""
    undone: set[str] = set()
    for record in newest_first:
        if record.undoes and record.id not in undone:
            undone.add(record.undoes)
    return undone


@contextmanager
def exclusive() -> Iterator[None]:
    """Hold the lock under which files change. A change that died half-way is rolled back first."""
    ensure_home()
    with command_lock(home_path("change.lock")):
        if note := _roll_back_pending():
            print(f"afterword: {note}", file=sys.stderr)
        yield


def recover() -> None:
    """Roll back a change that died half-way, if there is one."""
    if _pending().exists():
        with exclusive():
            pass


def commit(label: str, project: Project, edits: list[FileEdit], undoes: str = "") -> Record:
    """Write all of the edits, or none. Call it under `exclusive`."""
    record = _describe(label, project, edits, undoes)
    try:
        _write_durably(_pending(), record.id.encode(), 0o600)
        _store(record, edits)
        _carry_out(record, edits)
    except BaseException:
        _roll_back_pending()
        shutil.rmtree(record.folder, ignore_errors=True)
        raise
    _pending().unlink()
    if not record.written and not undoes:
        shutil.rmtree(record.folder, ignore_errors=True)
    return record


def remove_empty(folders: list[str]) -> None:
    for folder in reversed(folders):
        with suppress(OSError):
            os.rmdir(folder)


def _describe(label: str, project: Project, edits: list[FileEdit], undoes: str) -> Record:
    files = []
    missing: set[str] = set()
    for edit in edits:
        before = fingerprint(edit.before)
        after = fingerprint(edit.after)
        files.append(
            FileRecord(str(edit.path), before, after, edit.mode, edit.undo, fingerprint(edit.template))
        )
        if edit.after is not None:
            missing.update(str(folder) for folder in edit.path.parents if not folder.exists())
    return Record(
        id=datetime.now(timezone.utc).strftime("%Y%m%d-%H%M%S-%f"),
        time=timestamp(),
        label=redact(label),
        root=str(project.root),
        worktree=str(project.worktree),
        files=files,
        new_folders=sorted(missing),
        undoes=undoes,
    )


def _store(record: Record, edits: list[FileEdit]) -> None:
    make_private_folder(record.folder)
    for file, edit in zip(record.files, edits):
        if edit.before is not None:
            _write_durably(record.copy_of(file), edit.before, 0o600)
        if edit.template is not None:
            _write_durably(record.folder / str(file.template), edit.template, 0o600)
        if edit.after is not None and edit.undo == "exact":
            _write_durably(record.folder / str(file.after), edit.after, 0o600)
    _write_durably(record.folder / "record.json", record.to_bytes(), 0o600)


def _carry_out(record: Record, edits: list[FileEdit]) -> None:
    home = os.path.realpath(home_path())
    for folder in map(Path, record.new_folders):
        folder.mkdir(mode=0o700 if folder.is_relative_to(home) else 0o777, exist_ok=True)
    for edit in edits:
        if edit.after is not None:
            _write_beside(edit.path, edit.after, edit.mode)
    for file, edit in zip(record.files, edits):
        when_free(partial(_put_in_place, file, edit))


def _put_in_place(file: FileRecord, edit: FileEdit) -> None:
    # Our lock does not bind an editor, or the client.
    if fingerprint_now(file) != file.before:
        raise AfterwordError(
            f"{short_path(file.path)} changed just now, so nothing was written", "Try again."
        )
    if edit.after is None:
        edit.path.unlink()
    else:
        os.replace(_beside(edit.path), edit.path)


def _roll_back_pending() -> str:
    """Restore the files of the change that `pending` names. Returns a note for the user, or ""."""
    if not _pending().exists():
        return ""
    record = read_record(_pending().read_text(errors="replace").strip())
    if not record:
        _pending().unlink()
        return ""
    kept = []
    for file in reversed(record.files):
        if not when_free(partial(_restore, record, file)):
            kept.append(short_path(file.path))
    remove_empty(record.new_folders)
    note = f'"{record.label}" was interrupted, so it has been rolled back. Run it again.'
    if kept:
        note += f" Edited since, and left alone: {', '.join(kept)}."
    else:
        shutil.rmtree(record.folder, ignore_errors=True)
    _pending().unlink()
    return note


def _restore(record: Record, file: FileRecord) -> bool:
    """Put a file back as it was, unless someone has edited it since."""
    path = Path(file.path)
    if os.path.lexists(_beside(path)):
        _beside(path).unlink()
    now = fingerprint_now(file)
    if now != file.after:
        return now == file.before
    if file.before is None:
        path.unlink()
    else:
        _write_beside(path, record.copy_of(file).read_bytes(), file.mode)
        os.replace(_beside(path), path)
    return True


def _write_beside(path: Path, data: bytes, mode: int | None) -> None:
    try:
        _write_durably(_beside(path), data, mode)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    if path.exists() and sys.platform != "win32":
        with suppress(OSError):  # only root may, and only root would otherwise take the file over
            os.chown(_beside(path), path.stat().st_uid, path.stat().st_gid)


def _write_durably(path: Path, data: bytes, mode: int | None) -> None:
    path.unlink(missing_ok=True)  # with "x" below, a link left at this name is never followed
    with open(
        path, "xb", opener=lambda name, flags: os.open(name, flags, 0o666 if mode is None else 0o600)
    ) as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())
    if mode is not None:
        path.chmod(mode)


def _beside(path: Path) -> Path:
    return path.with_name(f".{path.name[:200]}.afterword-new")


def _pending() -> Path:
    return Path(home_path("pending-change"))
