from __future__ import annotations

import os
from pathlib import Path

import click

from learning.base.store import read_json, write_json
from learning.base.strings import clip
from learning.doclint.stale import paths_named, stale_references
from learning.hosts.project import Project
from learning.recall.cards import check_stamp, findings_path
from learning.text.inert import as_typed, inert_line


@click.command(hidden=True)
@click.argument("paths", nargs=-1)
def command(paths: tuple[str, ...]) -> None:
    """A hook runs this before it recalls a learning that names code, to see whether that is still there."""
    project = Project.here()
    worktree = str(project.worktree)
    gone: dict[str, list[str]] = {path: [] for path in paths}
    for broken in stale_references(project.worktree, map(Path, paths)):
        gone[str(broken.doc)].append(clip(as_typed(inert_line(broken.target)), 60))
    stored = findings_path(str(project.root), worktree)
    known = {path: found for path, found in read_json(stored, {}).items() if os.path.exists(path)}
    for path in paths:
        known[path] = [check_stamp(worktree, path), gone[path], paths_named(project.worktree, Path(path))]
    write_json(stored, known)
