"""Whether `afterword history` fits one sitting, and how much of what a person repeated is on its pages.

    python -m benchmarks.history_pages TRANSCRIPTS THEMES.jsonl PERSON

A line of THEMES.jsonl has `person`, `kind` and `occurrences`, each with the turn's `uuid` and a `quote`.
"""

from __future__ import annotations

import json
import re
import subprocess
from collections.abc import Iterator
from pathlib import Path

import click

from benchmarks.measure import AFTERWORD, Figure, scratch_home
from learning.workflows.history.prompt_pages import ONE_SITTING

CHARACTERS_A_TOKEN = 3.5  # on the cautious side for English with some code in it


def measure(transcripts: Path, occurrences: list[dict[str, str]]) -> Iterator[Figure]:
    def page(number: int, *flags: str) -> str:
        argv = [AFTERWORD, "history", str(transcripts), "--page", str(number), *flags]
        return subprocess.run(argv, capture_output=True, encoding="utf-8", check=True).stdout

    total = json.loads(page(1, "--json"))["pages"]
    numbers = range(1, min(total, ONE_SITTING) + 1)
    text = "".join(map(page, numbers))
    lines = {int(number): line for number, line in re.findall(r"^(\d+)\. (.*)", text, re.MULTILINE)}
    items = [item for number in numbers for item in json.loads(page(number, "--json"))["items"]]
    line_of = {ref: lines[item["number"]] for item in items for ref in item["refs"]}
    present = [one for one in occurrences if one["uuid"] in line_of]
    legible = [one for one in present if _share_shown(one["quote"], line_of[one["uuid"]]) >= 2 / 3]
    tokens = round(len(text) / CHARACTERS_A_TOKEN)
    yield Figure("Tokens, estimated", tokens, at_most=40_000, note=f"{len(numbers)} of {total} pages")
    for name, found in (("Occurrences on the pages", present), ("With two thirds of their quote", legible)):
        yield Figure(
            name, len(found) / len(occurrences), at_least=0.9, note=f"{len(found)} of {len(occurrences)}"
        )


def _share_shown(quote: str, line: str) -> float:
    wanted, shown = (re.findall(r"\w+", text.lower()) for text in (quote, line))
    return sum(word in shown for word in wanted) / (len(wanted) or 1)


@click.command()
@click.argument("transcripts", type=click.Path(exists=True, resolve_path=True, path_type=Path))
@click.argument("themes", type=click.Path(exists=True, path_type=Path))
@click.argument("person")
def main(transcripts: Path, themes: Path, person: str) -> None:
    labelled = map(json.loads, themes.read_text("utf-8").splitlines())
    lessons = [theme for theme in labelled if theme["person"] == person and theme["kind"] != "routine"]
    with scratch_home():
        for figure in measure(transcripts, [one for theme in lessons for one in theme["occurrences"]]):
            click.echo(figure)


if __name__ == "__main__":
    main()
