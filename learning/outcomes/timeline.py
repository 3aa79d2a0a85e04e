"""Where a lesson's marks go on its timeline. Positions are percentages, so the page can be any width."""

from __future__ import annotations

import math
import time
from collections import defaultdict
from dataclasses import dataclass

from learning.base.clock import DAY
from learning.outcomes.assessment import Outcome
from learning.outcomes.tallies import ACTS, Mark

STACK = 3  # marks drawn in one column; the last stands for any more
_COLUMN, _MARGIN = 2.2, 3.0
NAMES = {"before": "mistake", "after": "mistake", **{act: act for act in ACTS}}
_SHAPES = {"sent back": "blocked", "put right": "recalled", "told": "reminded"}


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
    marks, saved = outcome.marks(), outcome.track.saved
    times = [saved, now, *outcome.conversations, *(mark.time for _, mark in marks)]
    start, end = min(times), max(times)

    def place(seconds: float) -> float:
        return _MARGIN + (100 - 2 * _MARGIN) * (seconds - start) / max(end - start, 1)

    # Columns are laid from the moment of saving, so that none straddles it.
    columns: dict[tuple[int, int], list[tuple[str, Mark]]] = defaultdict(list)
    for kind, mark in marks:
        column = math.floor((place(mark.time) - place(saved)) / _COLUMN)
        column = min(column, -1) if kind == "before" else max(column, 0)
        columns[column, 1 if NAMES[kind] == "mistake" else -1].append((kind, mark))
    dots = []
    for (column, side), stacked in columns.items():
        x = round(place(saved) + (column + 0.5) * _COLUMN, 2)
        stacked.sort(key=lambda each: list(NAMES).index(each[0]))
        for row, (kind, mark) in enumerate(stacked[:STACK], 1):
            hint = f"{moment(mark.time)} {NAMES[kind]} {mark.example}".rstrip()
            dots.append(
                Dot(_SHAPES.get(kind, kind), x, side * row, hint, len(stacked) - STACK if row == STACK else 0)
            )

    form = "%Y-%m-%d %H:%M" if end - start < 3 * DAY else "%Y-%m-%d"
    first, last = (time.strftime(form, time.localtime(seconds)) for seconds in (start, end))
    ticks = sorted({round(place(seconds), 1) for seconds in outcome.conversations})
    return Timeline(first, last, round(place(saved), 2), ticks, dots)


def moment(seconds: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(seconds))
