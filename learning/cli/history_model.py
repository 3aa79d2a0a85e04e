"""`afterword scan --model`: ask, have the history judged, and hand the candidates on to make a plan."""

from __future__ import annotations

import click

from learning.base.errors import AfterwordError
from learning.base.preferences import load_config
from learning.base.strings import count
from learning.cli.output import emit, progress_bar
from learning.hosts.plugin_copies import plugin_files
from learning.workflows.aprende.lesson_draft import Draft
from learning.workflows.aprende.proposing import CAP, propose
from learning.workflows.history.history_cache import Cache
from learning.workflows.history.known import Known
from learning.workflows.history.model.account import Budget
from learning.workflows.history.model.found_lessons import candidates
from learning.workflows.history.model.judgement import instructions
from learning.workflows.history.model.judging import Judging
from learning.workflows.history.model.routes import choose_route
from learning.workflows.history.prompt_pages import lay_out
from learning.workflows.history.scanning import Scan


def mine(
    found: Scan, known: Known, cache: Cache, *, named: list[str] | None, limit: int, yes: bool, as_json: bool
) -> None:
    """Judge a scan and print the plan. Guards are replayed on the `named` transcripts, if any."""
    layout = lay_out(found, known)
    budget = Budget(limit)
    model = load_config().model
    references = plugin_files() / "skills" / "aprende" / "references"
    judging = Judging(model, instructions(references), layout.opening, cache)
    for sitting in layout.sittings:
        judging.add(sitting)
    if judging.waiting:
        route = choose_route(model, budget)
        _ask(judging.notice(route, budget), yes)
        with progress_bar("Judging") as progress:
            judging.run(route, budget, progress)
    answers = judging.found()
    chosen = candidates(answers, layout, known)
    language = answers[0].language if answers else "en"
    draft = Draft.model_validate({"candidates": chosen.here[:CAP], "language": language})
    proposal = propose(draft, known.project, sources=layout.sources._replace(transcripts=named))
    data = {
        "conversations": found.conversations,
        "plan": proposal.plan and proposal.plan.id,
        "candidates": chosen.as_listed([row.candidate.title for row in proposal.rows], layout.sources),
        "tokens": budget.spent,
        "unjudged": judging.unjudged(),
        "failed": [{"ref": excerpt.ref, "reason": why} for excerpt, why in judging.skipped.items()],
    }
    spent = f"Judged {count(judging.judged, 'excerpt')}. This run spent {budget.spent:,} of {limit:,} tokens."
    notes = [spent, *chosen.notes, *judging.left_out(), *chosen.left_out(CAP)]
    text = ["\n".join(notes), proposal.listing, proposal.next_step()]
    emit(as_json, data, "\n\n".join(filter(None, text)))


def _ask(notice: str, yes: bool) -> None:
    click.echo(notice, err=True)
    try:
        agreed = yes or click.confirm("Send them?", err=True)
    except click.Abort:
        click.echo(err=True)
        agreed = False
    if not agreed:
        raise AfterwordError("Nothing was sent", "Answer yes, or pass --yes to run unattended.")
