from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

import click

from learning.base.errors import AfterwordError
from learning.base.git import GitError
from learning.base.strings import short_path
from learning.cli.output import emit, json_option
from learning.hosts.conversations import inside_client
from learning.hosts.project import Project
from learning.secrets.redact import redact
from learning.workflows.learn_plan.gathering import gather
from learning.workflows.learn_plan.manifest import ANGLES, Manifest


@click.command()
@click.argument("work", required=False)
@click.option("--base", metavar="REF", help="Where the work started.")
@click.option("--plan", metavar="FILE", type=click.Path(path_type=Path), help="The plan, if it is a file.")
@click.option("--session", "sessions", metavar="ID", multiple=True, help="Add a conversation, by its id.")
@json_option
def command(
    work: str | None, base: str | None, plan: Path | None, sessions: tuple[str, ...], as_json: bool
) -> None:
    """Gather the plan, diff, conversations and docs of a piece of work, for /learn-plan.

    WORK is a branch, a range such as v1..v2, a merge or a squash. Without it, this takes the current
    branch; on the main branch, the last commit if that is a merge or a squash.
    """
    try:
        manifest = gather(Project.here(), work, base, plan and plan.expanduser(), sessions)
    except AfterwordError as error:
        kind = "git" if isinstance(error, GitError) else "input"
        emit(as_json, {"success": False, "error_type": kind, "message": redact(str(error))}, "")
        raise
    emit(as_json, manifest.model_dump(), _lines(manifest))


def _lines(manifest: Manifest) -> Iterator[str]:
    yield f"Evidence for: {manifest.title}"
    for source in manifest.sources:
        yield f"  {source.category:<24}{source.status:<11}{source.detail}"
    if manifest.skip_reason:
        yield manifest.skip_reason
    elif inside_client():
        yield f"Bundle: {manifest.folder.name}\nOne task for each analyst:"
        yield from (f"  {manifest.task(angle)}" for angle in ANGLES)
    else:
        yield f"Bundle: {short_path(manifest.folder)}"
