"""How commands print."""

from __future__ import annotations

import json
import os
import shutil
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

import click

from learning.text.wrapping import wrapped

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON for scripts.")


def emit(as_json: bool, data: object, text: str | Iterable[str]) -> None:
    """Print `data` for scripts, or `text` for people."""
    if as_json:
        click.echo(json.dumps(data, ensure_ascii=False, default=os.fspath))
        return
    if not isinstance(text, str):
        text = "\n".join(text)
    if text:
        click.echo(text)


def fitted(lines: Iterable[str]) -> str:
    """Sentences for a person to read, wrapped if they go to a terminal."""
    text = "\n".join(lines)
    return wrapped(text, shutil.get_terminal_size().columns) if sys.stdout.isatty() else text


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[int, int], None]]:
    """A function to call with the work done and its total. Only a terminal shows the bar, on stderr."""
    if not sys.stderr.isatty():
        yield lambda done, total: None
        return
    with click.progressbar(length=100, label=label, file=sys.stderr) as bar:
        yield lambda done, total: bar.update(100 * done // max(total, 1) - bar.pos)
