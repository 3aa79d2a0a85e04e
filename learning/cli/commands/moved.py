from __future__ import annotations

import os
from pathlib import Path

import click

from learning.base.errors import AfterwordError
from learning.base.strings import count, short_path
from learning.changes.apply import INDEX_LATER, after_change, apply_change
from learning.cli.output import emit, json_option
from learning.hosts.folders import places_with_lessons
from learning.hosts.project import Project
from learning.hosts.roots import composed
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
    places = [_as_filed(old)] if old else places_with_lessons(str(project.root))
    if not places:
        raise AfterwordError(
            "No lessons are known under an earlier path of this project",
            "Name the path: afterword moved /path/it/had",
        )
    if places == [str(project.root)]:
        raise AfterwordError(f"{short_path(project.root)} is where this project is now", "Name its old path.")
    move, named = Move(places), " and ".join(map(short_path, places))
    change = apply_change(f"Bring lessons over from {named}", project, move.stage)
    with after_change(INDEX_LATER):
        refresh_index(project, written=change.written)
    lines = [f"Brought {count(len(move.pages), 'page')} of memory, and the project's settings, from {named}."]
    lines += [f"  {name} was taken, so the older page is now {new}." for name, new in move.renamed.items()]
    if not move.pages:
        lines = [
            f"No memory is filed under {named}. Any settings and conversations from there now count here."
        ]
    emit(as_json, {"from": places, "pages": move.pages, "change": change.id}, lines)


def _as_filed(old: Path) -> str:
    """A link may have been left at the old path, so only the folders above it are resolved."""
    path = Path(os.path.abspath(old.expanduser()))
    return composed(str(path.parent.resolve() / path.name))
