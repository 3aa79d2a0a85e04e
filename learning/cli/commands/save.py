"""`afterword save`: learnings go to the journal, the wiki, agents and skills."""

from __future__ import annotations

import re
from pathlib import Path

import click

from learning.cli.output import emit, json_option
from learning.consent.drafts import load_draft
from learning.hosts.project import Project
from learning.workflows.save_learnings.draft import AGENT_NAME, SaveDraft
from learning.workflows.save_learnings.inbox import open_inbox
from learning.workflows.save_learnings.routing import MAIN_AGENT
from learning.workflows.save_learnings.save_run import rehearse, save


@click.command()
@click.argument("agent", default=MAIN_AGENT)
@click.option(
    "--from-markers",
    is_flag=True,
    help="Save this conversation's markers or, in a terminal, all of the project's.",
)
@click.option("--transcripts", multiple=True, metavar="A,B", help="Take the markers from these transcripts.")
@click.option("--all", "everywhere", is_flag=True, help="Take them from all of the project's transcripts.")
@click.option(
    "--draft", type=click.Path(path_type=Path), help="A YAML file that adds learnings, or says where they go."
)
@click.option("--dry-run", is_flag=True, help="Show what would go where, and save nothing.")
@json_option
def command(
    agent: str,
    from_markers: bool,
    transcripts: tuple[str, ...],
    everywhere: bool,
    draft: Path | None,
    dry_run: bool,
    as_json: bool,
) -> None:
    """Save learnings to the journal, the wiki, and agents' and skills' own pages.

    AGENT is whose journal they go in. Without --from-markers, only the draft is saved, and markers stay as
    they are. New skills, rules and agents, and changes to them, become a plan for `afterword apply`.
    """
    from_markers = from_markers or everywhere or bool(transcripts)
    if not (from_markers or draft or dry_run):
        raise click.UsageError("Give --from-markers, --draft, or both.")
    if transcripts and everywhere:
        raise click.UsageError("Give --transcripts or --all, not both.")
    if not re.fullmatch(AGENT_NAME, agent):
        raise click.UsageError("AGENT is a name such as api-agent. Transcripts are separated by commas.")
    project = Project.here()
    drafted = load_draft(draft, SaveDraft) if draft else SaveDraft()
    inbox = open_inbox(project, transcripts, everywhere) if from_markers else None
    if dry_run:
        emit(as_json, *rehearse(project, inbox, drafted, agent))
    else:
        emit(as_json, *save(project, inbox, drafted, agent, draft))
