"""Saved observations: advisory, and gone once they expire."""

from __future__ import annotations

import time
from pathlib import Path

from learning.base.clock import DAY, parse_time, timestamp, today
from learning.base.encoding import read_text
from learning.base.errors import AfterwordError
from learning.changes.apply import apply_change
from learning.changes.workspace import Workspace
from learning.hosts.project import Project
from learning.text.frontmatter import render_frontmatter, split_frontmatter

FOLDER = Path(".agents", "scratch", "learn")
GENERATOR = "afterword verdicts"


def save_report(project: Project, markdown: str, days: int) -> Path:
    """Write today's report, in place of an earlier one of today."""
    path, now = project.worktree / FOLDER / f"verdicts-{today()}.md", time.time()
    header = {
        "generator": GENERATOR,
        "status": "advisory",
        "created_at": timestamp(now),
        "expires_at": timestamp(now + days * DAY),
    }

    def stage(files: Workspace) -> None:
        if files.exists(path) and _expiry(path) is None:
            raise AfterwordError(f"{project.show(path)} is not a report of ours", "Rename it and try again.")
        files.write(path, f"{render_frontmatter(header)}\n{markdown}")

    apply_change("Save observations from verdicts", project, stage)
    return path


def delete_expired(project: Project) -> list[Path]:
    folder = project.worktree / FOLDER
    if not folder.resolve().is_relative_to(project.worktree.resolve()):
        return []
    reports = (path for path in sorted(folder.glob("verdicts-*.md")) if not path.is_symlink())
    expired = [path for path in reports if (expiry := _expiry(path)) is not None and expiry <= time.time()]

    def stage(files: Workspace) -> None:
        for path in expired:
            files.delete(path)

    if expired:
        apply_change("Delete expired observations", project, stage)
    return expired


def _expiry(path: Path) -> float | None:
    """When a report expires, or None if the file is not clearly one of ours."""
    try:
        fields, _ = split_frontmatter(read_text(path))
    except (AfterwordError, ValueError):
        return None
    return parse_time(str(fields.get("expires_at"))) if fields.get("generator") == GENERATOR else None
