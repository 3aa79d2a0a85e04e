"""The options that choose which history `scan` and `history` cover."""

from __future__ import annotations

import os
from collections.abc import Callable
from datetime import date
from typing import TypeVar

import click

from learning.cli.output import progress_bar
from learning.workflows.history.history_cache import open_cache
from learning.workflows.history.scan_scope import parse_since
from learning.workflows.history.scanning import Scan, scan

Function = TypeVar("Function", bound=Callable[..., object])


def scope_options(function: Function) -> Function:
    """Adds `paths`, `everywhere` and `since`."""
    paths = click.argument(
        "paths", nargs=-1, metavar="[PATH]...", type=click.Path(readable=False), callback=_expand
    )
    everywhere = click.option("--all", "everywhere", is_flag=True, help="Cover every project.")
    since = click.option(
        "--since", metavar="WHEN", callback=_since, help="A date such as 2026-03-31, or a span: 30d, 6w, 3m."
    )
    return paths(everywhere(since(function)))


def scope_words(paths: list[str], everywhere: bool, since: date | None) -> list[str]:
    """The arguments that choose the same history again."""
    words = list(paths)
    if everywhere:
        words.append("--all")
    if since:
        words += ["--since", since.isoformat()]
    return words


def read_history(transcripts: list[str], since: date | None) -> Scan:
    with open_cache() as cache, progress_bar("Reading") as progress:
        return scan(transcripts, cache, since=since, remarks=True, progress=progress)


def _expand(context: click.Context, parameter: click.Parameter, paths: tuple[str, ...]) -> list[str]:
    return list(map(os.path.expanduser, paths))


def _since(context: click.Context, parameter: click.Parameter, text: str | None) -> date | None:
    try:
        return None if text is None else parse_since(text)
    except ValueError as error:
        raise click.BadParameter(str(error)) from None
