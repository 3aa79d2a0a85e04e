from __future__ import annotations

from dataclasses import asdict
from pathlib import Path

import click

from learning.cli.output import emit, json_option
from learning.consent.drafts import discard_draft, load_draft
from learning.hosts.conversations import inside_client
from learning.hosts.project import Project
from learning.lessons.phrases import Phrases
from learning.workflows.aprende.draft import Draft
from learning.workflows.aprende.listing import render_check
from learning.workflows.aprende.propose import Proposal, propose

_AFTER_CHECK = "This was only a check. Mend any guard that needs it, and run this without --check."


@click.command()
@click.argument("draft", type=click.Path(path_type=Path, readable=False))
@click.option(
    "--portable", is_flag=True, help="Also copy lessons and memories into the repository's .aprende/ folder."
)
@click.option("--dry-run", is_flag=True, help="Show the list and the changes, and make no plan.")
@click.option("--check", is_flag=True, help="Only try its guards on past conversations, and keep the draft.")
@json_option
def command(draft: Path, portable: bool, dry_run: bool, check: bool, as_json: bool) -> None:
    """Check a draft of learnings, and list them for you to choose from. Nothing is saved yet."""
    proposal = propose(load_draft(draft, Draft), Project.here(), portable=portable, dry_run=dry_run or check)
    if not (dry_run or check):
        discard_draft(draft)
    candidates = [
        {"number": number, **asdict(row.candidate), "overlaps": row.overlaps or None, "creates": row.creates}
        for number, row in enumerate(proposal.rows, 1)
    ]
    data = {
        "plan": proposal.plan and proposal.plan.id,
        "candidates": candidates,
        "left_out": proposal.left_out,
        "listing": proposal.listing,
    }
    if check:
        paragraphs = [render_check(proposal.rows, Phrases()), _AFTER_CHECK]
    else:
        paragraphs = [proposal.listing, proposal.diff, next_step(proposal)]
    emit(as_json, data, "\n\n".join(filter(None, paragraphs)))


def next_step(proposal: Proposal) -> str:
    if not proposal.plan:
        return "Dry run: nothing will be saved." if proposal.rows else ""
    apply = f"afterword apply {proposal.plan.id}"
    if inside_client():
        return (
            f"Plan {proposal.plan.id}. Show the list above, whole, and wait for the reply. Then run: {apply}"
        )
    return f"Plan {proposal.plan.id}. To choose, run: {apply}"
