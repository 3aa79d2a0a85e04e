"""`afterword scan --model`: ask, have the history judged, and hand the draft to /aprende for a plan."""

from __future__ import annotations

import click

from learning.base.errors import AfterwordError
from learning.cli.output import emit, progress_bar
from learning.workflows.aprende.lesson_draft import Draft
from learning.workflows.aprende.proposing import CAP, propose
from learning.workflows.history.history_cache import Cache
from learning.workflows.history.known import Known
from learning.workflows.history.model.account import Budget
from learning.workflows.history.model.mining import Mining
from learning.workflows.history.scanning import Scan


def mine(
    found: Scan, known: Known, cache: Cache, *, named: list[str] | None, limit: int, yes: bool, as_json: bool
) -> None:
    """Judge a scan and print the plan. Guards are replayed on the `named` transcripts, if any."""
    mining = Mining(found, known, cache, Budget(limit), room=CAP)
    if notice := mining.notice():
        _ask(notice, yes)
        with progress_bar("Judging") as progress:
            mining.run(progress)
    draft = Draft.model_validate(mining.draft())
    proposal = propose(draft, known.project, sources=mining.sources._replace(transcripts=named))
    plan = proposal.plan.id if proposal.plan else None
    titles = [row.candidate.title for row in proposal.rows]
    text = ["\n".join(mining.notes()), proposal.listing, proposal.next_step()]
    emit(as_json, mining.as_json(plan, titles), "\n\n".join(filter(None, text)))


def _ask(notice: str, yes: bool) -> None:
    click.echo(notice, err=True)
    try:
        agreed = yes or click.confirm("Send them?", err=True)
    except click.Abort:
        click.echo(err=True)
        agreed = False
    if not agreed:
        raise AfterwordError("Nothing was sent", "Answer yes, or pass --yes to run unattended.")
