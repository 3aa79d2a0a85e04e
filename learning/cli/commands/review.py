from __future__ import annotations

import click

from learning.base.strings import short_path
from learning.cli.output import emit, json_option
from learning.consent.drafts import new_draft_path
from learning.consent.forms import as_text, next_step
from learning.hosts.conversations import inside_client
from learning.hosts.project import Project
from learning.workflows.aprende.reviewing import review


@click.command()
@click.option("--all", "retired_too", is_flag=True, help="Include retired lessons; a yes brings one back.")
@json_option
def command(retired_too: bool, as_json: bool) -> None:
    """List lessons to keep, retire or reword, those that need it most first. Nothing changes yet."""
    result = review(Project.here(), retired_too=retired_too)
    plan = result.plan
    paragraphs = [as_text(number, item) for number, item in enumerate(plan.items if plan else (), 1)]
    paragraphs += result.notes
    if not plan:
        paragraphs.append("There are no lessons to review. /aprende saves some.")
    else:
        paragraphs.append(next_step(plan, "Put these to the user one at a time"))
        if inside_client():
            paragraphs.append(f"Draft, for any next steps: {short_path(new_draft_path())}")
    data = {
        "plan": plan and plan.id,
        "lessons": [finding.as_json() for finding in result.findings],
        "notes": result.notes,
    }
    emit(as_json, data, "\n\n".join(paragraphs))
