"""Score a model on labelled turns, asked just as `afterword scan --model` asks it.

    python -m benchmarks.score_model CORPUS/turns.jsonl --model NAME

This sends the turns to the API and costs tokens, so `scripts/bench` does not run it.
"""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import click

from benchmarks.measure import Figure
from learning.base.errors import AfterwordError
from learning.base.strings import clip_middle, one_line
from learning.signals.turns import MAX_TEXT
from learning.text.inert import visible
from learning.workflows.history.cache import open_cache
from learning.workflows.history.evidence import ending
from learning.workflows.history.model.budget import DEFAULT_BUDGET, Budget
from learning.workflows.history.model.client import Client
from learning.workflows.history.model.judge import Judging
from learning.workflows.history.model.question import Excerpt, JudgedTurn

Turn = Mapping[str, Any]


def excerpt_of(turn: Turn) -> Excerpt:
    return Excerpt(one_line(clip_middle(visible(turn["text"]), MAX_TEXT)), ending(turn["prev"]))


def score(turns: Sequence[Turn], found: Mapping[Excerpt, list[JudgedTurn]]) -> Iterator[Figure]:
    """Corrections and rules against the rest. A turn with no usable answer counts as judged "none"."""
    for sampling in sorted({turn["sampling"] for turn in turns}, reverse=True):
        pairs = [
            (turn["label"], _label(found.get(excerpt_of(turn), [])))
            for turn in turns
            if turn["sampling"] == sampling
        ]
        true, claimed = (sum(label != "none" for label in column) for column in zip(*pairs))
        hits = [pair for pair in pairs if "none" not in pair]
        note = f"{len(pairs)} turns, {true} of them corrections or rules"
        yield Figure(f"{sampling}: precision", len(hits) / max(claimed, 1), note=note)
        yield Figure(f"{sampling}: recall", len(hits) / max(true, 1))
        yield Figure(f"{sampling}: F1", 2 * len(hits) / max(true + claimed, 1))
        yield Figure(
            f"{sampling}: rule or correction told right", sum(a == b for a, b in hits) / max(len(hits), 1)
        )
    yield Figure("turns with no usable answer", sum(excerpt_of(turn) not in found for turn in turns))


def _label(findings: list[JudgedTurn]) -> str:
    labels = {finding.label for finding in findings}
    return next((label for label in ("rule", "correction") if label in labels), "none")


@click.command(help=__doc__)
@click.argument("labelled", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--model", required=True, help="Any name that the API at ANTHROPIC_BASE_URL knows.")
@click.option("--budget", default=DEFAULT_BUDGET, show_default=True, help="The most tokens to spend.")
def main(labelled: Path, model: str, budget: int) -> None:
    turns = [json.loads(line) for line in labelled.read_bytes().splitlines() if line.strip()]
    try:
        with open_cache() as cache:
            judging, client = Judging(model, cache), Client(model, Budget(budget))
            judging.add(map(excerpt_of, turns))
            click.confirm(f"Send about {judging.estimate():,} tokens to {client.host}?", abort=True)
            judging.run(client)
    except AfterwordError as error:
        raise click.ClickException(str(error)) from None
    if judging.waiting:
        raise click.ClickException("The budget ran out before the last turn. Run this again to go on.")
    for figure in (*score(turns, judging.found), Figure("tokens spent in this run", client.budget.spent)):
        click.echo(figure)


if __name__ == "__main__":
    main()
