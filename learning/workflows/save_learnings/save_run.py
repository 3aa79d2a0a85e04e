"""One run of `afterword save`: the change, and then the question, the team's commit and the index."""

from __future__ import annotations

from pathlib import Path

from learning.base.printout import Printout
from learning.base.strings import short_path
from learning.changes.applying import INDEX_LATER, after_change, apply_change, preview
from learning.consent.drafts import discard_draft, new_draft_path
from learning.hosts.project import Project
from learning.index.compile import refresh_index
from learning.workflows.save_learnings import team
from learning.workflows.save_learnings.draft import SaveDraft
from learning.workflows.save_learnings.inbox import Inbox
from learning.workflows.save_learnings.question import how_to_ask, make_plan, questions_for
from learning.workflows.save_learnings.staging import Saved, stage_save
from learning.workflows.save_learnings.summary import briefing, docs_to_update, summary


def rehearse(project: Project, inbox: Inbox | None, drafted: SaveDraft, agent: str) -> Printout:
    """What a save would put where, and all else that a draft has to take into account."""
    saved = Saved()
    preview(project, lambda files: stage_save(files, inbox, drafted, agent, saved))
    lines = [*briefing(project, saved), *saved.notes, f"Draft: {short_path(new_draft_path())}"]
    return Printout({"change": None, "written": [], "summary": lines}, lines)


def save(
    project: Project, inbox: Inbox | None, drafted: SaveDraft, agent: str, draft: Path | None
) -> Printout:
    """Save the markers and what was drafted, and discard the `draft` file."""
    saved = Saved()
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
    return Printout(data, lines)
