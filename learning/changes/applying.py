"""The one way to change a user's files."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from learning.base.retention import sweep
from learning.changes.transactions import commit, exclusive
from learning.changes.workspace import Workspace
from learning.hosts.project import Project

Stage = Callable[[Workspace], object]
INDEX_LATER = "Guards and recall catch up at your next prompt, once their index can be written."


@dataclass(frozen=True)
class Change:
    id: str | None  # None if everything was already as asked
    written: list[Path]
    before: dict[Path, bytes | None] = field(default_factory=dict)


def apply_change(label: str, project: Project, stage: Stage) -> Change:
    """Run `stage` on the files as they are now, under the lock, and make all of its edits or none."""
    with exclusive():
        files = Workspace(project)
        with files.locks:
            stage(files)
            edits = files.edits()
            record = commit(label, project, edits) if edits else None
        sweep()
    if not record or not record.written:
        return Change(None, [])
    return Change(record.id, record.written, {edit.path: edit.before for edit in edits})


@contextmanager
def after_change(consequence: str) -> Iterator[None]:
    """For work that follows a change. Its failure must not read as the change's, or that gets run twice."""
    try:
        yield
    except OSError as error:
        cause = error.strerror or error
        print(
            f"afterword: This was done, but a step after it failed: {cause}. {consequence}", file=sys.stderr
        )


def preview(project: Project, stage: Stage) -> Workspace:
    """What `stage` would do. See its `diff` and `edits`."""
    files = Workspace(project)
    with files.locks:
        stage(files)
    return files
