"""Score `afterword scan` on labelled histories, person by person.

    python -m benchmarks.themes TRANSCRIPTS SCORER [--items]

TRANSCRIPTS has a folder for each person. SCORER is the script that comes with their labels.
"""

from __future__ import annotations

import json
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
def main(transcripts: Path, scorer: Path, items: bool) -> None:
    clean: Counter[int] = Counter()
    top10: Counter[str] = Counter()
    harmful = 0
    with scratch_home() as home:
        for person in sorted(path for path in transcripts.iterdir() if path.is_dir()):
            scanned = home / "scan.json"
            scanned.write_bytes(_output(AFTERWORD, "scan", "--json", person))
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


def _output(*command: str | Path) -> bytes:
    return subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout


if __name__ == "__main__":
    main()
