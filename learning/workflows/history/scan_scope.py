"""Which transcripts a scan covers."""

from __future__ import annotations

import os
import re
import shlex
from collections.abc import Sequence
from datetime import date, timedelta

from learning.base.dates import parse_day
from learning.base.errors import AfterwordError
from learning.base.strings import short_path
from learning.hosts.access import Access
from learning.hosts.conversations import (
    all_transcripts,
    host_titles,
    inside_client,
    live_transcript,
    subagents_of,
    transcripts_of,
)
from learning.hosts.loose_json import jsonl_files
from learning.hosts.project import Project

_DAYS = {"d": 1, "w": 7, "m": 30, "y": 365}
_SPAN = re.compile(r"(\d{1,4}) ?(d|w|m|y|day|week|month|year)s?(?: ago)?")


def find_transcripts(project: Project, paths: Sequence[str] = (), everywhere: bool = False) -> list[str]:
    """The transcripts under `paths`, of every project, or else of this one. Each is given once."""
    if paths and not any(map(os.path.exists, paths)):
        raise AfterwordError(f"{paths[0]} does not exist", "Name a transcript, or a folder that holds some.")
    found = []
    for path in paths:
        found += _named(os.path.realpath(path), Access(project.launch))
    if everywhere:
        found += all_transcripts()
    elif not paths:
        found = _of_project(project)
    return sorted(set(found))


def past_transcripts(project: Project, paths: list[str], everywhere: bool, since: date | None) -> list[str]:
    """The transcripts in scope that were written to since then, less the conversation that is asking."""
    own = set()
    if not paths and (live := live_transcript()):
        own = {os.path.realpath(path) for path in [live, *subagents_of(live)]}
    found = []
    for path in find_transcripts(project, paths, everywhere):
        is_older = since and os.path.isfile(path) and date.fromtimestamp(os.path.getmtime(path)) < since
        if not is_older and os.path.realpath(path) not in own:
            found.append(path)
    return found


def no_history(project: Project, everywhere: bool) -> str:
    if everywhere:
        return "There is no history on this machine"
    return f"There is no history for {short_path(project.root)}"


def nothing_to_scan(project: Project, paths: Sequence[str], everywhere: bool) -> AfterwordError:
    """The error for a scope that holds no transcript."""
    if paths:
        return AfterwordError(
            f"No transcript was found in {shlex.join(paths)}", "Name a folder that holds .jsonl files."
        )
    remedy = f"Run this in a project where you use {host_titles('or')}."
    return AfterwordError(no_history(project, everywhere), remedy)


def parse_since(text: str) -> date:
    """A day, from a date or a span such as 30d. Raises ValueError."""
    if span := _SPAN.fullmatch(text.strip().lower()):
        days = min(int(span[1]) * _DAYS[span[2][0]], 18_000)
        return date.today() - timedelta(days)
    day = parse_day(text)
    if day is None:
        raise ValueError(f"{text!r} is neither a date such as 2026-03-31 nor a span such as 30d, 6w or 3m.")
    return min(max(day, date(1971, 1, 1)), date(2999, 1, 1))  # what every system's clock can hold


def _named(path: str, access: Access) -> list[str]:
    """The transcripts that a path stands for: a project's history, or else the files there.

    The model chooses the path, so in a conversation it cannot be one that the model may not read.
    """
    files = [path]
    if os.path.isdir(path):
        project = Project.at(path)
        if str(project.worktree) == path and (history := _of_project(project)):
            return history
        files = jsonl_files(path)
    if inside_client():
        for file in files:
            access.require(file)
    return files


def _of_project(project: Project) -> list[str]:
    return transcripts_of(project.root, subagents=True)
