from __future__ import annotations

from contextlib import suppress
from pathlib import Path

import click

from learning.base.errors import AfterwordError
from learning.base.strings import count
from learning.cli.output import emit, json_option
from learning.consent.drafts import discard_draft, load_draft, new_draft_path
from learning.hosts.conversations import inside_client
from learning.hosts.project import Project
from learning.workflows.verdicts.as_json import to_json
from learning.workflows.verdicts.as_markdown import to_markdown
from learning.workflows.verdicts.checks import ChecksDraft, verify
from learning.workflows.verdicts.observations import analyse
from learning.workflows.verdicts.scratch import delete_expired, save_report
from learning.workflows.verdicts.store import find_folder, read_records


@click.command()
@click.argument("folder", metavar="[DIR]", required=False, type=click.Path(path_type=Path))
@click.option(
    "--last",
    type=click.IntRange(min=1),
    default=20,
    show_default=True,
    metavar="N",
    help="Records to sample.",
)
@click.option(
    "--checks",
    "draft",
    type=click.Path(path_type=Path),
    metavar="DRAFT",
    help="Verify and add proposed checks.",
)
@click.option("--write", is_flag=True, help="Also save the report under .agents/scratch/learn/.")
@click.option(
    "--days", type=click.IntRange(1, 365), default=7, show_default=True, help="How long a saved report lives."
)
@json_option
def command(
    folder: Path | None, last: int, draft: Path | None, write: bool, days: int, as_json: bool
) -> None:
    """Find what recurs in review verdicts.

    DIR is a checkout or a folder of verdict.v2 records; by default, this project's .agents/ao/verdicts.
    The result is advisory: no verdict is changed and no rule is made.
    """
    project = Project.here()
    analysis = analyse(read_records(find_folder(project, folder and folder.expanduser())), last)
    checks = verify(load_draft(draft, ChecksDraft), analysis) if draft else []
    markdown = to_markdown(analysis, checks)

    notes = []
    with suppress(AfterwordError, OSError):  # tidying must not cost the user the report
        if expired := delete_expired(project):
            notes.append(f"Deleted {count(len(expired), 'expired report')}.")
    written = save_report(project, markdown, days) if write else None
    if written:
        notes.append(f"Saved {project.show(written)}, which expires in {count(days, 'day')}.")
    if draft and not any(check.unresolved for check in checks):
        discard_draft(draft)
    if not draft and analysis.sample and inside_client():
        with suppress(OSError):
            notes.append(f"Draft for proposed checks: {new_draft_path()}")
    data = {**to_json(analysis, checks), "written": written} if as_json else None
    emit(as_json, data, [markdown.rstrip(), *(f"\n{note}" for note in notes)])
