"""The report in words: whole for the terminal, and in phrases for the page."""

from __future__ import annotations

import time
from collections import Counter
from collections.abc import Iterator

from learning.base.strings import count
from learning.outcomes.report import Outcome, Report

NO_LESSONS = "This project has no lessons yet. After a correction, run /aprende in Claude Code to save one."
_SAVED = {"project": "Saved", "global": "Saved for all projects", "team": "Accepted from the repository"}


def report_lines(report: Report) -> Iterator[str]:
    yield headline(report)
    for outcome in report.outcomes:
        acts = [f"{kind} {outcome.total(kind):,}" for kind in ("asked", "reminded") if outcome.total(kind)]
        numbers = [
            f"before {outcome.total('before'):,} in {count(outcome.before.conversations, 'conversation')}",
            f"after {outcome.total('after'):,} in {outcome.since.conversations:,}",
            f"blocked {outcome.total('blocked'):,}",
            *acts,
            f"recalled {outcome.total('recalled'):,}",
        ]
        yield ""
        yield f"{outcome.title}: {outcome.label}"
        yield f"  {outcome.reason} {outcome.advice}".rstrip()
        yield f"  {' · '.join(numbers)}"
        yield from _latest(outcome)
        yield f"  Counts {outcome.counted_by}."
        yield f"  {origin(outcome)}"
    if report.notes:
        yield ""
        yield from report.notes


def _latest(outcome: Outcome) -> Iterator[str]:
    for kind, name in (("after", "mistake"), ("blocked", "block")):
        if mark := max(outcome.track.tallies[kind].marks.values(), default=None):
            yield f"  Latest {name}: {day(mark.time)}  {mark.example}".rstrip()


def headline(report: Report) -> str:
    if not report.outcomes:
        return NO_LESSONS
    labels = Counter(outcome.label for outcome in report.outcomes)
    tally = ", ".join(
        count(number, label, label.replace("its guard", "their guards")) for label, number in labels.items()
    )
    return f"{count(len(report.outcomes), 'lesson')} in {report.project}: {tally}."


def origin(outcome: Outcome) -> str:
    when = f"{'about' if outcome.track.estimated else 'on'} {day(outcome.track.saved)}"
    where = f" in conversation {outcome.conversation[:8]}" if outcome.conversation else ""
    words = f", from “{outcome.source}”" if outcome.source else ""
    return f"{_SAVED[outcome.scope]} {when} as {outcome.name}{where}{words}."


def day(seconds: float) -> str:
    return time.strftime("%Y-%m-%d", time.localtime(seconds))
