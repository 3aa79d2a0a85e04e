"""Run each area's `run(corpus)` as a scratch user, and print its figures."""

from __future__ import annotations

import importlib
import pkgutil
import sys
from pathlib import Path

import click

from benchmarks.measure import scratch_home


def areas() -> list[str]:
    folder = Path(__file__).parent
    names = [module.name for module in pkgutil.iter_modules([str(folder)]) if not module.ispkg]
    return [name for name in names if "\ndef run(corpus" in (folder / f"{name}.py").read_text("utf-8")]


@click.command()
@click.argument("chosen", nargs=-1, type=click.Choice(areas()))
@click.option(
    "--corpus",
    type=click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path),
    help="Labelled data for the accuracy figures, which are left out without it.",
)
def main(chosen: tuple[str, ...], corpus: Path | None) -> None:
    """Print each figure beside its target. Exits 1 if one is missed."""
    missed = 0
    for area in chosen or areas():
        click.echo(area)
        with scratch_home():
            for figure in importlib.import_module(f"benchmarks.{area}").run(corpus):
                click.echo(f"  {figure}")
                missed += not figure.met
    sys.exit(1 if missed else 0)


if __name__ == "__main__":
    main(prog_name="scripts/bench")
