from __future__ import annotations

from pathlib import Path

import click

from learning.analyst.decision import Draft, decide
from learning.changes.drafts import discard_draft, load_draft
from learning.cli.output import emit, json_option


@click.command()
@click.argument("draft", type=click.Path(path_type=Path))
@json_option
def command(draft: Path, as_json: bool) -> None:
    """Turn the decision of a /learn-plan run into a plan for you to choose from.

    It writes nothing in the project: `afterword apply` does that, after your reply.
    """
    decided = decide(load_draft(draft, Draft))
    discard_draft(draft)
    ending = "There is nothing to write."
    if decided.plan:
        ending = f'Capture this? Reply "yes", "no" or with numbers.\nThen: afterword apply {decided.plan}'
    emit(as_json, decided.model_dump(exclude={"listing"}), f"{decided.listing}\n\n{ending}")
