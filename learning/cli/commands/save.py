"""`afterword save`: learnings go to the journal, the wiki, agents and skills."""

from __future__ import annotations

import re
from pathlib import Path

import click

from learning.base.strings import short_path
from learning.changes.apply import INDEX_LATER, after_change, apply_change, preview
from learning.cli.output import emit, json_option
from learning.consent.drafts import discard_draft, load_draft, new_draft_path
from learning.hosts.project import Project
from learning.index.compile import refresh_index
from learning.workflows.save_learnings import team
from learning.workflows.save_learnings.draft import AGENT_NAME, SaveDraft
from learning.workflows.save_learnings.inbox import Inbox, current_transcripts, named_transcripts
from learning.workflows.save_learnings.question import how_to_ask, make_plan, questions_for
from learning.workflows.save_learnings.routing import MAIN_AGENT
from learning.workflows.save_learnings.staging import Saved, stage_save
from learning.workflows.save_learnings.summary import briefing, docs_to_update, summary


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
    saved = Saved()
    drafted = load_draft(draft, SaveDraft) if draft else SaveDraft()
    inbox = Inbox(project, _chosen(project, transcripts, everywhere)) if from_markers else None
    if dry_run:
        preview(project, lambda files: stage_save(files, inbox, drafted, agent, saved))
        lines = [*briefing(project, saved), *saved.notes, f"Draft: {short_path(new_draft_path())}"]
        emit(as_json, {"change": None, "written": [], "summary": lines}, lines)
        return
    change = apply_change(
        "save learnings", project, lambda files: stage_save(files, inbox, drafted, agent, saved)
    )
    plan = None
    shared = []
    problems = list(saved.notes)
    with after_change("The next save asks what is left to ask, and shares what is left to share."):
        if saved.to_ask:
            plan = make_plan(project, saved.to_ask, agent)
        if draft:
            discard_draft(draft)
        if inbox:
            problems += inbox.take_problems()
        shared = team.share()
    with after_change(INDEX_LATER):
        refresh_index(project, change.written)
    lines = [*summary(project, saved), *shared, *problems]
    if change.id:
        lines.append(f"To take this back: afterword undo {change.id}")
    data = {
        "change": change.id,
        "written": change.written,
        "summary": lines,
        "docs_to_update": docs_to_update(saved),
        "problems": problems,
        "plan": plan.id if plan else None,
        "questions": questions_for(plan) if plan else [],
    }
    if plan:
        lines = [*lines, "", *how_to_ask(plan)]
    emit(as_json, data, lines)


def _chosen(project: Project, transcripts: tuple[str, ...], everywhere: bool) -> list[str] | None:
    if transcripts:
        return named_transcripts(project, transcripts)
    return None if everywhere else current_transcripts()
