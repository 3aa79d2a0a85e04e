from __future__ import annotations

from pathlib import Path

import click

from learning.cli.output import emit, json_option
from learning.consent.drafts import discard_draft, load_draft
from learning.hosts.project import Project
from learning.lessons.phrases import Phrases
from learning.workflows.aprende.lesson_draft import Draft
from learning.workflows.aprende.listing import render_check
from learning.workflows.aprende.proposing import propose

_AFTER_CHECK = "This was only a check. Mend any guard that has a warning, and run this without --check."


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
    if check:
        paragraphs = [render_check(proposal.rows, Phrases()), _AFTER_CHECK]
    else:
        paragraphs = [proposal.listing, proposal.diff, proposal.next_step()]
    emit(as_json, proposal.as_json(), "\n\n".join(filter(None, paragraphs)))
