from __future__ import annotations

from pathlib import Path

import click

from learning.cli.output import emit, json_option
from learning.consent.drafts import discard_draft, load_draft
from learning.consent.forms import next_step
from learning.consent.plans import load_plan
from learning.workflows.learn_plan.decision import decide
from learning.workflows.learn_plan.doc_edits import DecisionDraft


@click.command()
@click.argument("draft", type=click.Path(path_type=Path))
@json_option
def command(draft: Path, as_json: bool) -> None:
    """Turn the decision of a /learn-plan run into a plan for you to choose from.

    It writes nothing in the project: `afterword apply` does that, after your reply.
    """
    decided = decide(load_draft(draft, DecisionDraft))
    discard_draft(draft)
    lines = [decided.listing]
    if decided.plan:
        lines += [
            "",
            next_step(load_plan(decided.plan), "Show the user all of the above, and wait for the reply"),
        ]
    emit(as_json, decided.model_dump(exclude={"listing"}), lines)
