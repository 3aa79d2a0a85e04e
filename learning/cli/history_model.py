"""`afterword scan --model`: ask, have the history judged, and hand the candidates on to make a plan."""

from __future__ import annotations

from collections import Counter

import click

from learning.base.config import load_config
from learning.base.errors import AfterwordError
from learning.base.strings import clip, count
from learning.cli.commands.propose import next_step
from learning.cli.history_scope import ProgressLine
from learning.cli.output import emit
from learning.hosts.project import Project
from learning.workflows.aprende.draft import Draft
from learning.workflows.aprende.propose import CAP, propose
from learning.workflows.history.cache import Cache
from learning.workflows.history.known import Known
from learning.workflows.history.model.budget import Budget
from learning.workflows.history.model.candidates import candidates, excerpt_of
from learning.workflows.history.model.client import Client
from learning.workflows.history.model.judge import Judging
from learning.workflows.history.pages import to_judge
from learning.workflows.history.report import shown_path
from learning.workflows.history.scan import Scan


def mine(
    found: Scan, known: Known, project: Project, cache: Cache, *, budget: int, yes: bool, as_json: bool
) -> None:
    items, allowance = to_judge(found, known), Budget(budget)
    judging = Judging(load_config().model, cache)
    judging.add(map(excerpt_of, items))
    if judging.waiting:
        client = Client(judging.model, allowance)
        _ask(judging, client, yes)
        judging.run(client, ProgressLine("Judging"))
    chosen = candidates(items, judging.found, known)
    proposal = propose(Draft.model_validate({"candidates": chosen.here[:CAP]}), project)

    skipped = [(item, why) for item in items if (why := judging.skipped.get(excerpt_of(item)))]
    judged = count(len(judging.found), "excerpt")
    notes = [f"Judged {judged}. This run spent {allowance.spent:,} of {budget:,} tokens."]
    notes += [f'Skipped {item.refs[0]} ("{clip(item.text, 60)}"): {why}.' for item, why in skipped]
    if judging.waiting:
        notes.append(f"The budget left {len(judging.waiting):,} unjudged. Run this again, or raise --budget.")
    if (more := len(chosen.here) - CAP) > 0:
        notes.append(f"A plan holds {CAP}. Answer it and run this again for {more} more, at no cost.")
    notes += [
        f"{count(number, 'candidate')} for {shown_path(root)}: run this there to choose."
        for root, number in Counter(chosen.elsewhere).items()
    ]
    data = {
        "conversations": found.conversations,
        "plan": proposal.plan and proposal.plan.id,
        "candidates": chosen.here[:CAP],
        "tokens": allowance.spent,
        "unjudged": len(judging.waiting),
        "failed": [{"ref": item.refs[0], "reason": why} for item, why in skipped],
    }
    emit(as_json, data, "\n\n".join(filter(None, ["\n".join(notes), proposal.listing, next_step(proposal)])))


def _ask(judging: Judging, client: Client, yes: bool) -> None:
    excerpts = count(len(judging.waiting), "redacted excerpt")
    done = f" ({len(judging.found):,} more were judged before)" if judging.found else ""
    click.echo(
        f"This sends {excerpts} to {client.model} at {client.host}{done}.\n"
        f"Estimate: {judging.estimate():,} tokens. It stops before it passes {client.budget.limit:,}.",
        err=True,
    )
    try:
        agreed = yes or click.confirm("Send them?", err=True)
    except click.Abort:
        click.echo(err=True)
        agreed = False
    if not agreed:
        raise AfterwordError("Nothing was sent", "Answer yes, or pass --yes to run unattended.")
