from __future__ import annotations

from pathlib import Path

import click

from learning.changes.applying import INDEX_LATER, after_change, apply_change
from learning.cli.output import emit, json_option
from learning.hosts.project import Project
from learning.index.compile import refresh_index
from learning.install.moving import Move


@click.command()
@click.argument("old", required=False, type=click.Path(path_type=Path))
@json_option
def command(old: Path | None, as_json: bool) -> None:
    """Bring a project's lessons over after its folder was renamed or moved.

    Run it in the new folder. Memory, guards, switches and outcomes come along, and past conversations
    count again. OLD is the earlier path, needed only if afterword does not recognise the project. If a
    project is still there, its files are copied. `afterword undo` takes it back.
    """
    project = Project.here()
    move = Move.into(project, old)
    change = apply_change(f"Bring lessons over from {move.named}", project, move.stage)
    with after_change(INDEX_LATER):
        refresh_index(project, written=change.written)
    emit(as_json, {"from": move.places, "pages": move.pages, "change": change.id}, move.summary())
