from __future__ import annotations

from pathlib import Path

import click

from learning.changes.applying import INDEX_LATER, after_change
from learning.changes.reverting import undo
from learning.cli.output import emit, json_option
from learning.hosts.project import Project
from learning.index.compile import refresh_index
from learning.workflows.save_learnings import team


@click.command()
@click.argument("change", required=False)
@json_option
def command(change: str | None, as_json: bool) -> None:
    """Take back a change, to the byte. By default, this project's latest.

    A change can be undone for 30 days. Later edits to other lines of its files are kept. If its own lines
    have been edited since, nothing is undone. A save that was committed in a team repository is taken back
    there with a new commit.
    """
    uncommitted = team.uncommitted()
    record, reversal = undo(Project.here(), change)
    project = Project(Path(record.root), Path(record.worktree))
    written = reversal.written if reversal else []
    with after_change(INDEX_LATER):
        refresh_index(project, written=written)
    lines = [f"Undid {record.id}: {record.label}" if reversal else f"Change {record.id} was already undone."]
    lines += [f"  {'restored' if path.exists() else 'removed '} {project.show(path)}" for path in written]
    with after_change("The next save shares what is left to share."):
        lines += team.share_undo(path for path in written if path not in uncommitted)
    emit(as_json, {"undone": record.id, "change": reversal and reversal.id, "written": written}, lines)
