"""Which transcripts a scan covers."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from datetime import date, timedelta

from learning.base.clock import parse_day
from learning.base.errors import AfterwordError
from learning.hosts.conversations import all_transcripts, transcripts_of
from learning.hosts.loose_json import jsonl_files
from learning.hosts.project import Project

SAMPLE = os.path.join(os.path.dirname(__file__), "sample")
_DAYS = {"d": 1, "w": 7, "m": 30, "y": 365}
_SPAN = re.compile(r"(\d{1,4}) ?(d|w|m|y|day|week|month|year)s?(?: ago)?")


def find_transcripts(project: Project, paths: Sequence[str] = (), everywhere: bool = False) -> list[str]:
    """Those under `paths`, those of every project, or else this project's. Each is given once."""
    if paths and not any(map(os.path.exists, paths)):
        raise AfterwordError(f"{paths[0]} does not exist", "Name a transcript, or a folder that holds some.")
    found = [file for path in paths for file in _named(os.path.realpath(path))]
    if everywhere:
        found += all_transcripts()
    elif not paths:
        found = _of_project(project)
    return sorted(set(found))


def parse_since(text: str) -> date:
    """A day, from a date or a span such as 30d. Raises ValueError."""
    if span := _SPAN.fullmatch(text.strip().lower()):
        days = min(int(span[1]) * _DAYS[span[2][0]], 18_000)
        return date.today() - timedelta(days)
    day = parse_day(text)
    if day is None:
        raise ValueError(f"{text!r} is neither a date such as 2026-03-31 nor a span such as 30d, 6w or 3m.")
    return min(max(day, date(1971, 1, 1)), date(2999, 1, 1))  # what every system's clock can hold


def _named(path: str) -> list[str]:
    """A project's folder stands for its history; any other folder, for the transcripts in it."""
    if not os.path.isdir(path):
        return [path]
    project = Project.at(path)
    return (str(project.worktree) == path and _of_project(project)) or jsonl_files(path)


def _of_project(project: Project) -> list[str]:
    return transcripts_of(project.root, subagents=True)
