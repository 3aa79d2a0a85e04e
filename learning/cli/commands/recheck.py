from __future__ import annotations

from pathlib import Path

import click

from learning.base.strings import clip
from learning.doclint.stale import paths_named, stale_references
from learning.hosts.project import Project
from learning.recall.cards import Recheck, check_stamp, store_rechecks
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
    rechecks = {
        path: Recheck(check_stamp(worktree, path), gone[path], paths_named(project.worktree, Path(path)))
        for path in paths
    }
    store_rechecks(str(project.root), worktree, rechecks)
