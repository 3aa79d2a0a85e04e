"""Put back every byte that a change replaced, and keep what has been written around it since."""

from __future__ import annotations

import json
import os
from pathlib import Path

import yaml

from learning.base.encoding import decode, encode_like
from learning.base.errors import AfterwordError
from learning.base.retention import KEEP_DAYS
from learning.base.strings import short_path
from learning.changes.journal import commit, exclusive, remove_empty
from learning.changes.records import FileRecord, Record, all_records, fingerprint_now, undone_ids
from learning.changes.revert import LinesOverlap, revert
from learning.changes.revert_json import revert_json
from learning.changes.workspace import Edit
from learning.hosts.project import Project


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
    in_place = now != "replaced" and os.path.realpath(path) == file.path
    untouched = in_place and now == file.after
    if file.undo == "never" or now == file.before or (file.undo == "if-untouched" and not untouched):
        return None
    if not in_place:
        if file.undo == "entries":
            return None
        raise _refusal(record, file)
    current = None if now is None else path.read_bytes()
    earlier = None if file.before is None else record.copy_of(file).read_bytes()
    if not untouched and file.undo == "entries":
        earlier = _keeping_later_entries(path, earlier, record.result_of(file), current)
    elif not untouched:
        if file.template:
            earlier = (record.folder / file.template).read_bytes()
        try:
            earlier = _keeping_later_edits(path, earlier, record.result_of(file), current)
        except (AfterwordError, LinesOverlap, ValueError, yaml.YAMLError):
            raise _refusal(record, file) from None
    mode = file.mode if current is None else path.stat().st_mode & 0o7777
    return Edit(path, current, earlier, mode, file.undo) if earlier != current else None


def _keeping_later_entries(
    path: Path, before: bytes | None, after: bytes | None, current: bytes | None
) -> bytes | None:
    try:
        text = revert_json(*(decode(data or b"", path) for data in (before, after, current)))
    except (AfterwordError, ValueError):
        return current  # whoever reads it next reports the damage
    return encode_like(text, current or b"", path) if text else None


def _keeping_later_edits(
    path: Path, before: bytes | None, after: bytes | None, current: bytes | None
) -> bytes | None:
    if after is None:
        raise LinesOverlap
    old, new, now = (decode(data or b"", path) for data in (before, after, current))
    text = revert(old, new, now)
    if before is None and not text.strip():
        return None
    # What is added to a page that the change created is part of that page, and means nothing without it.
    if "\n<<<<<<< " in f"\n{now}" or (before is None and new.startswith("---")):
        raise LinesOverlap
    if current is None and not text:
        return None
    # Lines that are each right can still leave a comma or an indent wrong.
    if path.suffix == ".json":
        json.loads(text)
    elif path.suffix == ".yaml":
        yaml.safe_load(text)
    return encode_like(text, current or after, path)


def _refusal(record: Record, file: FileRecord) -> AfterwordError:
    if file.before is None:
        earlier = "It did not exist before."
    else:
        earlier = f"Its earlier text is in {short_path(record.copy_of(file))}."
    return AfterwordError(
        f"{short_path(file.path)} has changed since change {record.id}, and undoing would discard that edit, "
        "so nothing was undone",
        f"Undo the later change or edit first, or change the file by hand. {earlier}",
    )
