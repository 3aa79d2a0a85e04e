"""The one way to change a user's files."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from learning.changes.journal import commit, exclusive
from learning.changes.retention import sweep
from learning.changes.workspace import Workspace
from learning.host.project import Project

Stage = Callable[[Workspace], object]


@dataclass(frozen=True)
class Change:
    id: str | None  # None if everything was already as asked
    written: list[Path]


def apply_change(label: str, project: Project, stage: Stage) -> Change:
    """Run `stage` on the files as they are now, under the lock, and make all of its edits or none."""
    with exclusive():
        files = Workspace(project)
        with files.locks:
            stage(files)
            edits = files.edits()
            record = commit(label, project, edits) if edits else None
        sweep()
    return Change(record.id, record.written) if record and record.written else Change(None, [])


def preview(project: Project, stage: Stage) -> Workspace:
    """What `stage` would do. See its `diff` and `edits`."""
    files = Workspace(project)
    with files.locks:
        stage(files)
    return files
