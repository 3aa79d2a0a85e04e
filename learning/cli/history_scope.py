"""The options that choose which history `scan` and `history` cover."""

from __future__ import annotations

import os
from collections.abc import Callable
from datetime import date
from typing import TypeVar

import click

from learning.cli.output import progress_bar
from learning.hosts.conversations import live_transcript, subagents_of
from learning.hosts.project import Project
from learning.workflows.history.history_cache import open_cache
from learning.workflows.history.scan_scope import find_transcripts, parse_since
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
    return [*paths, *["--all"] * everywhere, *(["--since", since.isoformat()] if since else [])]


def past_transcripts(project: Project, paths: list[str], everywhere: bool, since: date | None) -> list[str]:
    """Those in scope that were written to since then, less the conversation that is asking."""
    live, own = live_transcript(), set()
    if live and not paths:
        own = {os.path.realpath(path) for path in [live, *subagents_of(live)]}
    found = [
        path for path in find_transcripts(project, paths, everywhere) if os.path.realpath(path) not in own
    ]
    if not since:
        return found
    return [p for p in found if not os.path.isfile(p) or date.fromtimestamp(os.path.getmtime(p)) >= since]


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
