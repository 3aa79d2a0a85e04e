"""A model drafted lessons from the first third of a person's history. What do their guards do in the rest?

A draft is named after its person, as in `p2.yaml`. To score it, each candidate is given `themes`: the
labelled themes that it is about. One with none meets no slip, and still adds to the cost.
Drafts quote the history, so none is kept in this repository.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import Path

import click
import yaml

from benchmarks.labels import Row, Scorer, firings_of, first_tellings, rows_of, unpacked_histories
from benchmarks.measure import Figure, scratch_home
from benchmarks.recorded import first_third_and_rest
from learning.guards.language import parse_guards
from learning.hosts.transcript import Transcript

_EDITING_FINISH = {"at": "finish", "changed": "*", "action": "deny"}


def figures(labels: Path, drafts: Sequence[Path]) -> Iterator[Figure]:
    with unpacked_histories(labels) as folder:
        for draft in drafts:
            candidates = yaml.safe_load(draft.read_bytes())["candidates"]
            guarded = [candidate for candidate in candidates if candidate.get("guard")]
            yield from _going_forward(labels, folder / draft.stem, guarded)


def _going_forward(labels: Path, history: Path, lessons: list[Row]) -> Iterator[Figure]:
    """Conversations overlap, so only what follows the last event of the first third counts."""
    person = history.name
    first, rest = first_third_and_rest(history)
    start = max(event.place.time for path in first for event in Transcript(path))
    told = first_tellings(labels)
    guards = {lesson["title"]: parse_guards(lesson["guard"]) for lesson in lessons}
    firings = [firing for firing in firings_of(guards, rest) if firing.time > start]

    themes = {lesson["title"]: lesson.get("themes", []) for lesson in lessons}
    by_theme = []
    for firing in firings:
        by_theme += [firing._replace(theme=each) for each in themes[firing.theme] if firing.time > told[each]]

    finishes = [firing.time for firing in firings_of({"": parse_guards(_EDITING_FINISH)}, rest)]
    later_finishes = sum(time > start for time in finishes)
    slips = []
    for repeat in rows_of(labels / "repeats.jsonl"):
        if repeat["person"] == person and repeat["class"] == "slip" and repeat["time"] > start:
            slips.append(_among_the_last(later_finishes, repeat))

    prompts = rows_of(labels / "prompts.jsonl")
    later_prompts = sum(prompt["person"] == person and prompt["timestamp"] > start for prompt in prompts)
    scorer = Scorer(labels, slips, later_prompts)
    yield Figure(f"{person}: lessons with a guard", len(lessons), note=f"tried on {later_prompts} prompts")
    yield from scorer.benefit(person, by_theme)
    yield from scorer.cost(person, firings)


def _among_the_last(finishes: int, slip: Row) -> Row:
    """The slip, with its finishes numbered among the last few. Chance would be too low if spread over all."""
    earlier = max(slip["of"] - finishes, 0)
    numbers = [max(number - earlier, 0) for number in slip["finishes"]]
    return {**slip, "of": slip["of"] - earlier, "finishes": numbers}


@click.command()
@click.argument("histories", type=click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path))
@click.argument(
    "drafts", nargs=-1, required=True, type=click.Path(exists=True, resolve_path=True, path_type=Path)
)
def main(histories: Path, drafts: tuple[Path, ...]) -> None:
    """Score each draft on the rest of its person's history."""
    with scratch_home():
        for figure in figures(histories, drafts):
            click.echo(figure)


if __name__ == "__main__":
    main()
