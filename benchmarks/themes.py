"""Score `afterword scan` on labelled histories, person by person.

    python -m benchmarks.themes TRANSCRIPTS SCORER [--items] [--model NAME]

TRANSCRIPTS has a folder for each person. SCORER is the script that comes with their labels.
With --model it scores that model's candidates instead, which needs ANTHROPIC_API_KEY and costs tokens.
"""

from __future__ import annotations

import json
import os
import subprocess
import sys
from collections import Counter
from pathlib import Path

import click

from benchmarks.measure import AFTERWORD, scratch_home


@click.command(help=__doc__)
@click.argument(
    "transcripts", type=click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path)
)
@click.argument("scorer", type=click.Path(exists=True, dir_okay=False, resolve_path=True, path_type=Path))
@click.option("--items", is_flag=True, help="Give the verdict on each item.")
@click.option("--model", help="Send each history to this model.")
def main(transcripts: Path, scorer: Path, items: bool, model: str | None) -> None:
    account = {name: value for name, value in os.environ.items() if name.startswith("ANTHROPIC_")}
    if model and "ANTHROPIC_API_KEY" not in account:
        raise click.UsageError("--model needs ANTHROPIC_API_KEY.")
    clean: Counter[int] = Counter()
    top10: Counter[str] = Counter()
    harmful = 0
    with scratch_home() as home:
        if model:
            os.environ.update(account)
            _output(AFTERWORD, "config", "model", model)
        for person in sorted(path for path in transcripts.iterdir() if path.is_dir()):
            scanned = home / "scan.json"
            scanned.write_bytes(_judged(person) if model else _output(AFTERWORD, "scan", "--json", person))
            score = json.loads(_output(sys.executable, scorer, scanned, "--person", person.name, "--json"))
            clean.update(dict(enumerate(score["shares"]["themes_clean_top20"])))
            top10.update(score["top10"])
            harmful += score["top20"].get("harmful", 0)
            click.echo(
                f"{person.name}: {score['shares']['themes_clean_top20'][0]} clean; top 10: {score['top10']}"
            )
            for item in score["items"] if items else ():
                click.echo(f"    {item['verdict']:<11}{item['summary']}")
    click.echo(f"Clean themes: {clean[0]} of {clean[1]}. Harmful fixes: {harmful}.")
    click.echo(f"Themes in the top tens: {top10['theme']} of {sum(top10.values())}.")


def _judged(person: Path) -> bytes:
    """A model's candidates, in the shape of a scan's items."""
    candidates = json.loads(_output(AFTERWORD, "scan", "--model", "--yes", "--json", person))["candidates"]
    items = [{"summary": one["source_excerpt"], "refs": one["refs"]} for one in candidates]
    return json.dumps({"recurring": items}).encode()


def _output(*command: str | Path) -> bytes:
    return subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout


if __name__ == "__main__":
    main()
