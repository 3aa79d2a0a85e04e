"""The report as one HTML page, with no script and nothing to fetch.

Positions on a timeline are percentages, so the page can be any width.
"""

from __future__ import annotations

import math
import time
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from learning.base.clock import DAY
from learning.base.errors import AfterwordError
from learning.base.home import ensure_home
from learning.base.store import write_private
from learning.base.strings import count
from learning.changes.applying import apply_change
from learning.changes.workspace import Workspace
from learning.hosts.project import Project
from learning.outcomes import wording
from learning.outcomes.outcome import Counted, Outcome, Report
from learning.outcomes.tallies import ACTS

_SIGNATURE = b'<meta name="generator" content="afterword">'
_STACK = 3  # marks drawn in one column; the last stands for any more
_COLUMN = 2.2
_MARGIN = 3.0
_ORDER = ("before", "after", "estimated", "overridden", *ACTS)  # from the axis outwards
_SHAPES = {"sent back": "blocked", "put right": "recalled", "told": "reminded"}  # kinds that borrow one


def render_page(report: Report) -> str:
    templates = Environment(
        loader=PackageLoader("learning.outcomes", "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    return templates.get_template("page.html").render(
        report=report, now=time.time(), wording=wording, lay_out=lay_out, count=count
    )


def keep_page(report: Report, project: Project) -> Path:
    """Write the page in our own folder, where only its owner can read it and no commit can take it."""
    ensure_home()
    path = project.state("report.html")
    write_private(path, render_page(report).encode(errors="replace"))
    return path


def write_page(report: Report, project: Project, path: Path) -> None:
    """Write the page. It may replace an earlier report and no other file, so there is nothing to undo."""
    page = render_page(report).encode(errors="replace")

    def stage(files: Workspace) -> None:
        if (old := files.read_bytes(path)) and _SIGNATURE not in old[:500]:
            raise AfterwordError(
                f"{project.show(path)} exists, and is not a report of ours", "Choose another name."
            )
        files.write_bytes(path, page, undo="never")

    apply_change("Write the report", project, stage)


@dataclass(frozen=True)
class Dot:
    kind: str
    x: float
    row: int  # mistakes stack above the axis from 1, and what the lesson did below it from -1
    hint: str
    more: int  # how many further marks it stands for


@dataclass(frozen=True)
class Timeline:
    start: str
    end: str
    saved: float
    conversations: list[float]
    dots: list[Dot]


def lay_out(outcome: Outcome, now: float) -> Timeline:
    """Place a lesson's marks and conversations between the earliest of them and now."""
    marks = outcome.marks()
    times = [outcome.track.saved, now, *outcome.conversations, *(each.mark.time for each in marks)]
    start = min(times)
    end = max(times)

    def place(seconds: float) -> float:
        return _MARGIN + (100 - 2 * _MARGIN) * (seconds - start) / max(end - start, 1)

    # Columns are laid from the moment of saving, so that none straddles it.
    saved = place(outcome.track.saved)
    stacks: dict[tuple[int, bool], list[Counted]] = defaultdict(list)
    for counted in marks:
        column = math.floor((place(counted.mark.time) - saved) / _COLUMN)
        column = min(column, -1) if counted.kind == "before" else max(column, 0)
        stacks[column, counted.is_mistake].append(counted)
    dots = []
    for (column, _), stack in stacks.items():
        dots += _stacked(stack, x=round(saved + (column + 0.5) * _COLUMN, 2))

    label = wording.moment if end - start < 3 * DAY else wording.day
    ticks = sorted({round(place(seconds), 1) for seconds in outcome.conversations})
    return Timeline(label(start), label(end), round(saved, 2), ticks, dots)


def _stacked(stack: list[Counted], x: float) -> list[Dot]:
    """The dots of one column, on one side of the axis."""
    shown = sorted(stack, key=lambda each: _ORDER.index(each.kind))[:_STACK]
    dots = []
    for height, counted in enumerate(shown, 1):
        dot = Dot(
            kind=_SHAPES.get(counted.kind, counted.kind),
            x=x,
            row=height if counted.is_mistake else -height,
            hint=f"{wording.moment(counted.mark.time)} {counted.name} {counted.mark.example}".rstrip(),
            more=len(stack) - _STACK if height == _STACK else 0,
        )
        dots.append(dot)
    return dots
