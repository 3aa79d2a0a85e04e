"""`afterword scan --model`: ask, have the history judged, and hand the candidates on to make a plan."""

from __future__ import annotations

from collections import Counter

import click

from learning.base.errors import AfterwordError
from learning.base.preferences import load_config
from learning.base.strings import clip, count
from learning.cli.output import emit, progress_bar
from learning.evidence.numbered import Sources
from learning.hosts.plugin_copies import plugin_files
from learning.workflows.aprende.lesson_draft import Draft
from learning.workflows.aprende.proposing import CAP, propose
from learning.workflows.history.history_cache import Cache
from learning.workflows.history.known import Known
from learning.workflows.history.model.account import Budget, claude_to_use
from learning.workflows.history.model.found_lessons import Candidates, candidates
from learning.workflows.history.model.judgement import Route, instructions
from learning.workflows.history.model.judging import Judging
from learning.workflows.history.model.routes import Api, ClaudeCommand
from learning.workflows.history.prompt_pages import lay_out
from learning.workflows.history.scan_report import shown_path
from learning.workflows.history.scanning import Scan


def mine(
    found: Scan, known: Known, cache: Cache, *, named: list[str] | None, limit: int, yes: bool, as_json: bool
) -> None:
    """Guards are replayed on the `named` transcripts, or else on the project's own."""
    layout, budget, model = lay_out(found, known), Budget(limit), load_config().model
    references = plugin_files() / "skills" / "aprende" / "references"
    judging = Judging(model, instructions(references), layout.opening, cache)
    for sitting in layout.sittings:
        judging.add(sitting)
    if judging.waiting:
        route = _route(model, budget)
        _ask(judging, route, budget, yes)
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
        "candidates": _as_listed(chosen, [row.candidate.title for row in proposal.rows], layout.sources),
        "tokens": budget.spent,
        "unjudged": judging.unjudged(),
        "failed": [{"ref": excerpt.ref, "reason": why} for excerpt, why in judging.skipped.items()],
    }
    text = ["\n".join(_notes(judging, budget, chosen)), proposal.listing, proposal.next_step()]
    emit(as_json, data, "\n\n".join(filter(None, text)))


def _as_listed(chosen: Candidates, titles: list[str], sources: Sources) -> list[dict[str, object]]:
    """In the order of the plan's numbers, each with every occurrence."""
    by_title = {candidate["title"]: candidate for candidate in chosen.here}
    return [
        {**one, "refs": [mention.ref for cited in sources.cited(one["cites"]) for mention in cited.mentions]}
        for one in map(by_title.__getitem__, titles)
    ]


def _route(model: str, budget: Budget) -> Route:
    if program := claude_to_use():
        return ClaudeCommand(program, model, budget)
    return Api(model, budget)


def _ask(judging: Judging, route: Route, budget: Budget, yes: bool) -> None:
    excerpts = count(judging.unjudged(), "redacted excerpt")
    done = f" ({judging.judged:,} more were judged before)" if judging.judged else ""
    click.echo(
        f"This sends {excerpts} to {route.destination}{done}.\n"
        "They are your prompts and the calls that kept failing, as `afterword history` shows them.\n"
        f"Estimate: {judging.estimate():,} tokens. It starts no request that could pass {budget.limit:,}.",
        err=True,
    )
    try:
        agreed = yes or click.confirm("Send them?", err=True)
    except click.Abort:
        click.echo(err=True)
        agreed = False
    if not agreed:
        raise AfterwordError("Nothing was sent", "Answer yes, or pass --yes to run unattended.")


def _notes(judging: Judging, budget: Budget, chosen: Candidates) -> list[str]:
    judged = count(judging.judged, "excerpt")
    notes = [f"Judged {judged}. This run spent {budget.spent:,} of {budget.limit:,} tokens.", *chosen.notes]
    for excerpt, why in judging.skipped.items():
        notes.append(f'Skipped {excerpt.ref} ("{clip(excerpt.line.partition(" ")[2], 60)}"): {why}.')
    if judging.waiting:
        notes.append(f"The budget left {judging.unjudged():,} unjudged. Run this again, or raise --budget.")
    if (more := len(chosen.here) - CAP) > 0:
        notes.append(f"A plan holds {CAP}. Answer it and run this again for {more} more.")
    for root, number in Counter(chosen.elsewhere).items():
        notes.append(f"{count(number, 'candidate')} for {shown_path(root)}: run this there to choose.")
    return notes
