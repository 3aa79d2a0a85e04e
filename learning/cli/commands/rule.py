"""`afterword rule`: list the project's rules, or propose one."""

from __future__ import annotations

from pathlib import Path

import click

from learning.cli.output import emit, json_option
from learning.consent.drafts import discard_draft, load_draft
from learning.hosts.project import Project
from learning.workflows.save_learnings.draft import GuardedRule
from learning.workflows.save_learnings.question import how_to_ask, questions_for
from learning.workflows.save_learnings.rule_request import list_rules, plan_rule


@click.command()
@click.argument("draft", required=False, type=click.Path(path_type=Path))
@json_option
def command(draft: Path | None, as_json: bool) -> None:
    """List the rules in .claude/rules, or propose the one in DRAFT.

    The draft has name and rule. It may have why, apply-when, paths, and a guard that enforces it, with
    applies_when for the guard's lesson. `afterword apply` writes it.
    """
    project = Project.here()
    if draft is None:
        emit(as_json, *list_rules(project))
        return
    plan = plan_rule(project, load_draft(draft, GuardedRule))
    discard_draft(draft)
    data = {"plan": plan.id if plan else None, "questions": questions_for(plan) if plan else []}
    emit(as_json, data, how_to_ask(plan) if plan else "A rule already says this, so there is nothing to add.")
