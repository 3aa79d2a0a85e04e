"""What the user turned down, so that a scan does not offer it again."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from learning.base.home import home_path
from learning.base.store import dump_json, read_records
from learning.changes.workspace import Workspace
from learning.hosts.project import Project

KEPT = 5000


@dataclass(frozen=True)
class Declined:
    refs: frozenset[str]  # of the signals behind the candidates, from any project
    titles: list[str]


def read_declined(project: Project | None) -> Declined:
    """With a project, only the titles that were turned down there."""
    records = _records()
    return Declined(
        frozenset(ref for record in records for ref in record["refs"]),
        [record["title"] for record in records if project is None or record["root"] == str(project.root)],
    )


def stage_declined(files: Workspace, candidates: Iterable[tuple[str, list[str]]]) -> None:
    """Add each title, with its refs."""
    known = _records()
    new = ({"root": str(files.project.root), "title": title, "refs": refs} for title, refs in candidates)
    if added := [record for record in new if record not in known]:
        lines = (dump_json(record) + "\n" for record in (known + added)[-KEPT:])
        files.write(_path(), "".join(lines), undo="if-untouched")


def _records() -> list[dict[str, Any]]:
    return [record for record in read_records(_path()) if record.keys() >= {"root", "title", "refs"}]


def _path() -> Path:
    return Path(home_path("declined.jsonl"))
