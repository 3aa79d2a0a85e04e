"""Undo a change: put back every byte that it replaced, and keep what has been written around it since.

A three-way merge such as git's will not do: it calls two lines added next to each other a conflict, and
that is the usual case in an index or a list of conventions.
"""

from __future__ import annotations

import json
import os
import re
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from pathlib import Path
from typing import Any

import yaml

from learning.base.encoding import decode, encode_like
from learning.base.errors import AfterwordError
from learning.base.retention import KEEP_DAYS
from learning.base.strings import short_path
from learning.changes.transactions import (
    FileEdit,
    FileRecord,
    Record,
    all_records,
    commit,
    exclusive,
    fingerprint_now,
    remove_empty,
    undone_ids,
)
from learning.hosts.project import Project

_HEADING = re.compile(r"(#{1,6}) ")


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


def _reverse(record: Record, file: FileRecord) -> FileEdit | None:
    now = fingerprint_now(file)
    path = Path(file.path)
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
    if earlier == current:
        return None
    mode = file.mode if current is None else path.stat().st_mode & 0o7777
    return FileEdit(path, current, earlier, mode, file.undo)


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


class LinesOverlap(Exception):
    """The later edit touched the lines that the change wrote."""


def revert(before: str, after: str, now: str) -> str:
    """`now` without the change that turned `before` into `after`."""
    old = _lines(before)
    new = _lines(after)
    current = _lines(now)
    later = _LaterEdit.between(new, current)
    removed: set[int] = set()
    restored: dict[int, list[str]] = {}
    for tag, start, end, old_start, old_end in SequenceMatcher(None, new, old).get_opcodes():
        earlier = old[old_start:old_end]
        if tag == "equal" or later.already_restored(earlier):
            continue
        lost = [line for line in range(start, end) if line not in later.places and new[line].strip()]
        if lost and (earlier or later.rewritten.intersection(lost)):
            raise LinesOverlap
        places = [later.places[line] for line in range(start, end) if line in later.places]
        removed.update(places)
        restored.setdefault(places[0] if places else later.place_of_gap(start), []).extend(earlier)
    removed -= _headings_in_use(current, removed, later.added)

    result = []
    for number, line in enumerate(current):
        result += restored.get(number, [])
        if number not in removed:
            result.append(line)
    result += restored.get(len(current), [])
    ending = "\n" if result and now.endswith("\n") else ""
    return "\n".join(result) + ending


@dataclass
class _LaterEdit:
    """What became of each line since the change. Lines are known by their numbers."""

    places: dict[int, int] = field(default_factory=dict)  # where each surviving line is now
    rewritten: set[int] = field(default_factory=set)  # gone, with other text in their place
    added: dict[int, str] = field(default_factory=dict)

    @classmethod
    def between(cls, then: list[str], now: list[str]) -> _LaterEdit:
        edit = cls()
        for tag, start, end, now_start, now_end in SequenceMatcher(None, then, now).get_opcodes():
            if tag == "equal":
                edit.places.update(zip(range(start, end), range(now_start, now_end)))
            else:
                edit.added.update(
                    (line, now[line]) for line in range(now_start, now_end) if now[line].strip()
                )
            if tag == "replace":
                edit.rewritten.update(range(start, end))
        # Sorting a list moves its lines, which a diff shows as one deleted and one added.
        arrivals = {text: place for place, text in edit.added.items()}
        for line, text in enumerate(then):
            if line not in edit.places and text in arrivals:
                edit.places[line] = arrivals.pop(text)
                del edit.added[edit.places[line]]
        return edit

    def already_restored(self, lines: list[str]) -> bool:
        wanted = {line for line in lines if line.strip()}
        return bool(wanted) and wanted <= set(self.added.values())

    def place_of_gap(self, line: int) -> int:
        """Where the gap above this line is now: just below the nearest earlier line that survives."""
        for above in reversed(range(line)):
            if above in self.places:
                return self.places[above] + 1
        return 0


def _headings_in_use(lines: list[str], removed: set[int], added: dict[int, str]) -> set[int]:
    """The headings of ours, with their blank lines, that stay because something has been put under them."""
    kept = set()
    for number in removed:
        heading = _HEADING.match(lines[number])
        if heading and any(line in added for line in _section(lines, number, len(heading[1]))):
            kept.add(number)
            kept.update(n for n in (number - 1, number + 1) if n in removed and not lines[n].strip())
    return kept


def _section(lines: list[str], start: int, level: int) -> range:
    for number in range(start + 1, len(lines)):
        if (heading := _HEADING.match(lines[number])) and len(heading[1]) <= level:
            return range(start + 1, number)
    return range(start + 1, len(lines))


def _lines(text: str) -> list[str]:
    return text.removesuffix("\n").split("\n") if text else []


def revert_json(before: str, after: str, now: str) -> str:
    """`now` without the change that turned `before` into `after`. Raises ValueError.

    An empty text stands for a file that is not there.
    """
    old, new, current = (json.loads(text or "{}") for text in (before, after, now))
    reverted = _revert(old, new, current)
    return now if reverted == current else json.dumps(reverted, indent=2) + "\n"


def _revert(before: Any, after: Any, now: Any) -> Any:
    """One JSON value without the change. None stands for a key that is not there."""
    if now == after:
        return before
    if _all_are(dict, before, after, now):
        return _revert_keys(before or {}, after or {}, now or {})
    if _all_are(list, before, after, now):
        return _revert_entries(before or [], after or [], now or [])
    return now


def _all_are(kind: type, *values: Any) -> bool:
    return all(value is None or isinstance(value, kind) for value in values)


def _revert_keys(before: dict[str, Any], after: dict[str, Any], now: dict[str, Any]) -> dict[str, Any]:
    reverted = dict(now)
    for key in {**before, **after}:
        if before.get(key) == after.get(key):
            continue
        reverted[key] = _revert(before.get(key), after.get(key), now.get(key))
        if reverted[key] is None:
            del reverted[key]
    return reverted


def _revert_entries(before: list[Any], after: list[Any], now: list[Any]) -> list[Any]:
    """A list without the change. Entries that come back go in front, as our lists have the oldest first."""
    old, new, current = (set(map(json.dumps, entries)) for entries in (before, after, now))
    added = new - old
    removed = old - new - current
    restored = [entry for entry in before if json.dumps(entry) in removed]
    return restored + [entry for entry in now if json.dumps(entry) not in added]
