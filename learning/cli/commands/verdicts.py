from __future__ import annotations

from pathlib import Path

import click

from learning.cli.output import emit, json_option
from learning.consent.drafts import discard_draft, load_draft, new_draft_path
from learning.hosts.conversations import inside_client
from learning.hosts.project import Project
from learning.workflows.verdicts.advisory import build_report, keep_report
from learning.workflows.verdicts.claims import ChecksDraft
from learning.workflows.verdicts.remarks import Remarks, read_remarks
from learning.workflows.verdicts.review_text import remarks_page
from learning.workflows.verdicts.verdict_json import reviews_json

_RECORDS = 20
_PULLS = 50


@click.command()
@click.argument("folder", metavar="[DIR]", required=False, type=click.Path(path_type=Path))
@click.option(
    "--last",
    type=click.IntRange(min=1),
    metavar="N",
    help=f"How many to sample. Default: {_RECORDS} records, or {_PULLS} pull requests.",
)
@click.option("--reviews", is_flag=True, help="Read the reviews of recent pull requests, through `gh`.")
@click.option("--remote", metavar="NAME", help="Whose pull requests. Default: upstream, or else origin.")
@click.option("--bots", is_flag=True, help="Take in what bots wrote in the reviews.")
@click.option(
    "--page", type=click.IntRange(min=1), metavar="N", help="A later page of the reviews just read."
)
@click.option(
    "--checks",
    "draft",
    type=click.Path(path_type=Path),
    metavar="DRAFT",
    help="Verify and add proposed checks, and what reviewers ask for.",
)
@click.option("--write", is_flag=True, help="Also save the report under .agents/scratch/learn/.")
@click.option(
    "--days", type=click.IntRange(1, 365), default=7, show_default=True, help="How long a saved report lives."
)
@json_option
def command(
    folder: Path | None,
    last: int | None,
    reviews: bool,
    remote: str | None,
    bots: bool,
    page: int | None,
    draft: Path | None,
    write: bool,
    days: int,
    as_json: bool,
) -> None:
    """Find what recurs in review verdicts, or in the reviews of pull requests.

    DIR is a checkout or a folder of verdict.v2 records; by default, this project's .agents/ao/verdicts.
    The result is advisory: no verdict is changed and no rule is made.
    """
    project = Project.here()
    folder = folder and folder.expanduser()
    proposed = load_draft(draft, ChecksDraft) if draft else ChecksDraft()
    remarks = None
    if reviews or remote or bots or page or proposed.asks:
        if write and not draft:
            raise click.UsageError("There is a report on reviews to --write only with --checks.")
        checkout = Project.at(folder).worktree if folder else project.worktree
        remarks = read_remarks(checkout, remote, last or _PULLS, with_bots=bots, afresh=not (draft or page))
        if not draft:
            _show_remarks(remarks, page or 1, as_json)
            return

    report = build_report(project, folder, last or _RECORDS, proposed, remarks)
    written, notes = keep_report(project, report, days if write else None)
    if draft and report.resolves:
        discard_draft(draft)
    if not draft and report.analysis and report.analysis.sample and inside_client():
        notes.append(f"Draft for proposed checks: {new_draft_path()}")
    data = {**report.as_json(), "written": written} if as_json else None
    emit(as_json, data, [report.markdown().rstrip(), *(f"\n{note}" for note in notes)])


def _show_remarks(remarks: Remarks, page: int, as_json: bool) -> None:
    if as_json:
        emit(as_json, {"advisory": True, "reviews": reviews_json(remarks, [])}, "")
        return
    paragraphs, is_last = remarks_page(remarks, page)
    if is_last and remarks.kept and inside_client():
        paragraphs.append(f"Draft for proposed checks: {new_draft_path()}")
    click.echo("\n\n".join(paragraphs))
