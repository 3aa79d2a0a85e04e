"""The options that choose which history `scan` and `history` cover, and how they show progress."""

from __future__ import annotations

import os
import sys
import time
from collections.abc import Callable
from datetime import date
from typing import TypeVar

import click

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
    with open_cache() as cache:
        return scan(transcripts, cache, since=since, remarks=True, progress=ProgressLine("Reading"))


class ProgressLine:
    """On stderr, once the work has lasted: one line that changes on a terminal, else a line now and then."""

    FIRST_AFTER = 1.0

    def __init__(self, label: str) -> None:
        self._label, self._due, self._drawn = label, time.monotonic() + self.FIRST_AFTER, False

    def __call__(self, done: int, total: int) -> None:
        if done >= total:
            if self._drawn:
                click.echo("\r" + " " * (len(self._label) + 6) + "\r", err=True, nl=False)
        elif time.monotonic() >= self._due:
            self._drawn = sys.stderr.isatty()
            self._due = time.monotonic() + (0.1 if self._drawn else 5)
            click.echo(
                "\r" * self._drawn + f"{self._label}: {done * 100 // total}%", err=True, nl=not self._drawn
            )


def _expand(context: click.Context, parameter: click.Parameter, paths: tuple[str, ...]) -> list[str]:
    return list(map(os.path.expanduser, paths))


def _since(context: click.Context, parameter: click.Parameter, text: str | None) -> date | None:
    try:
        return None if text is None else parse_since(text)
    except ValueError as error:
        raise click.BadParameter(str(error)) from None
