"""Which transcripts a scan covers."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from datetime import date, timedelta

from learning.base.clock import parse_day
from learning.base.errors import AfterwordError
from learning.hosts.claude.paths import config_path, transcripts_in
from learning.hosts.codex.rollouts import rollout_folders
from learning.hosts.project import Project
from learning.hosts.roots import is_within, main_root
from learning.hosts.transcript import Transcript

SAMPLE = os.path.join(os.path.dirname(__file__), "sample")
_DAYS = {"d": 1, "w": 7, "m": 30, "y": 365}
_SPAN = re.compile(r"(\d{1,4}) ?(d|w|m|y|day|week|month|year)s?(?: ago)?")


def find_transcripts(project: Project, paths: Sequence[str] = (), everywhere: bool = False) -> list[str]:
    """Those under `paths`, those of every project, or else this project's. Each is given once."""
    if paths and not any(map(os.path.exists, paths)):
        raise AfterwordError(f"{paths[0]} does not exist", "Name a transcript, or a folder that holds some.")
    found = [file for path in paths for file in _named(os.path.realpath(path))]
    if everywhere:
        found += [*_all_of_claude_code(), *_rollouts()]
    elif not paths:
        found = _of_project(project)
    return sorted(set(found))


def parse_since(text: str) -> date:
    """A day, from a date or a span such as 30d. Raises ValueError."""
    span = _SPAN.fullmatch(text.strip().lower())
    day = date.today() - timedelta(min(int(span[1]) * _DAYS[span[2][0]], 18_000)) if span else parse_day(text)
    if day is None:
        raise ValueError(f"{text!r} is neither a date such as 2026-03-31 nor a span such as 30d, 6w or 3m.")
    return min(max(day, date(1971, 1, 1)), date(2999, 1, 1))  # what every system's clock can hold


def _named(path: str) -> list[str]:
    """A project's folder stands for its history; any other folder, for the transcripts in it."""
    if not os.path.isdir(path):
        return [path]
    project = Project.at(path)
    return (str(project.worktree) == path and _of_project(project)) or list(_walk(path))


def _of_project(project: Project) -> list[str]:
    own = [str(path) for path in project.transcripts(subagents=True)]
    return own + [path for path in _rollouts() if _began_in(path, str(project.root))]


def _all_of_claude_code() -> Iterator[str]:
    projects = config_path("projects")
    for name in os.listdir(projects) if os.path.isdir(projects) else ():
        folder = os.path.join(projects, name)
        yield from transcripts_in(folder, subagents=True) if os.access(folder, os.R_OK) else [folder]


def _rollouts() -> list[str]:
    return [path for folder in rollout_folders() if os.path.isdir(folder) for path in _walk(folder)]


def _began_in(rollout: str, root: str) -> bool:
    """Codex files its rollouts by date, so only the rollout says whose it is."""
    try:
        cwd = next((event.place.cwd for event in Transcript(rollout)), "") if os.path.isfile(rollout) else ""
    except OSError:
        return True  # it may be, so the scan should name it
    if not os.path.isabs(cwd) or "\0" in cwd:
        return False
    owner = main_root(cwd)
    return owner == root or (is_within(owner, root) and not os.path.exists(os.path.join(owner, ".git")))


def _walk(folder: str) -> Iterator[str]:
    """The JSONL files below a folder, and the folders that cannot be listed, for the scan to name."""
    closed: list[OSError] = []
    for parent, _, names in os.walk(folder, onerror=closed.append):
        yield from (os.path.join(parent, name) for name in names if name.lower().endswith(".jsonl"))
    yield from (str(error.filename) for error in closed)
