"""Put back every byte that a change replaced."""

from __future__ import annotations

import os
from pathlib import Path

from learning.base.errors import AfterwordError
from learning.base.retention import KEEP_DAYS
from learning.base.text import short_path
from learning.changes.journal import commit, exclusive, remove_empty
from learning.changes.records import FileRecord, Record, all_records, fingerprint_now, undone_ids
from learning.changes.workspace import Edit
from learning.host.project import Project


def undo(project: Project, change_id: str | None) -> tuple[Record, Record | None]:
    """Undo a change, by default the project's latest. Returns it, and the undo if there was one to make."""
    with exclusive():
        records = all_records()
        undone = undone_ids(records)
        record = _named(records, change_id) if change_id else _latest(records, undone, project)
        if record.id in undone:
            return record, None
        edits = [edit for file in reversed(record.files) if (edit := _reverse(record, file))]
        owner = Project(Path(record.root), Path(record.worktree))
        reversal = commit(f"Undo: {record.label}", owner, edits, undoes=record.id)
        remove_empty(record.new_folders)
    return record, reversal


def _named(records: list[Record], change_id: str) -> Record:
    for record in records:
        if record.id == change_id:
            return record
    raise AfterwordError(
        f"There is no change {change_id}", f"`afterword log --all` lists those of the last {KEEP_DAYS} days."
    )


def _latest(records: list[Record], undone: set[str], project: Project) -> Record:
    for record in records:
        if record.root == str(project.root) and not record.undoes and record.id not in undone:
            return record
    raise AfterwordError(
        "There is nothing to undo in this project", "`afterword log --all` lists all changes."
    )


def _reverse(record: Record, file: FileRecord) -> Edit | None:
    now, path = fingerprint_now(file), Path(file.path)
    untouched = now == file.after and os.path.realpath(path) == file.path
    if file.undo == "never" or now == file.before or (file.undo == "if-untouched" and not untouched):
        return None
    if not untouched:
        earlier = (
            "It did not exist before."
            if file.before is None
            else f"Its earlier text is in {short_path(record.copy_of(file))}."
        )
        raise AfterwordError(
            f"{short_path(path)} has changed since change {record.id}, so nothing was undone",
            f"Undo the later change or edit first, or change the file by hand. {earlier}",
        )
    current = None if file.after is None else path.read_bytes()
    earlier_bytes = None if file.before is None else record.copy_of(file).read_bytes()
    mode = file.mode if current is None else path.stat().st_mode & 0o7777
    return Edit(path, current, earlier_bytes, mode, file.undo)
