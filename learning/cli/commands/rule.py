"""`afterword rule`: list the project's rules, or propose one."""

from __future__ import annotations

from pathlib import Path

import click

from learning.base.strings import short_path
from learning.changes.edits import project_rules
from learning.changes.workspace import Workspace
from learning.cli.output import emit, json_option
from learning.consent.drafts import discard_draft, load_draft, new_draft_path
from learning.hosts.access import Access
from learning.hosts.conversations import inside_client
from learning.hosts.layout import RULES_FOLDER
from learning.hosts.project import Project
from learning.text.inert import visible
from learning.workflows.save_learnings.draft import GuardedRule
from learning.workflows.save_learnings.question import how_to_ask, questions_for
from learning.workflows.save_learnings.rule_request import plan_rule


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
        _list(project, as_json)
        return
    plan = plan_rule(project, load_draft(draft, GuardedRule))
    discard_draft(draft)
    data = {"plan": plan.id if plan else None, "questions": questions_for(plan) if plan else []}
    emit(as_json, data, how_to_ask(plan) if plan else "A rule already says this, so there is nothing to add.")


def _list(project: Project, as_json: bool) -> None:
    rules = project_rules(Workspace(project))
    pages = sorted(set((project.worktree / RULES_FOLDER).rglob("*.md")) - {rule.path for rule in rules})
    if inside_client():
        access = Access(project.launch)
        rules = [rule for rule in rules if access.allows(rule.path)]
    lines = [visible(f"{rule.name}: {rule.wording} ({project.show(rule.path)})") for rule in rules]
    lines += [visible(f"Rules in free form: {project.show(page)}") for page in pages]
    lines = lines or ["This project has no rules yet."]
    if inside_client():
        lines.append(f"Draft: {short_path(new_draft_path())}")
    records = [
        {"name": visible(rule.name), "rule": visible(rule.wording), "path": rule.path} for rule in rules
    ]
    emit(as_json, {"rules": records, "other_files": pages}, lines)
