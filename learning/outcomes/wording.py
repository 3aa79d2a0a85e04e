"""The report in words: whole for the terminal, and in phrases for the page."""

from __future__ import annotations

import time
from collections import Counter
from collections.abc import Iterator

from learning.base.strings import count
from learning.outcomes.assessment import Outcome, Report, Saying
from learning.outcomes.tallies import SAID

NO_LESSONS = "This project has no lessons yet. After a correction, run /aprende in Claude Code to save one."
OPTIONAL_ACTS = ("sent back", "put right", "asked", "reminded", "told")  # shown only if they happened
_QUOTED = 3
_SAVED = {"project": "Saved", "global": "Saved for all projects", "team": "Accepted from the repository"}


def report_lines(report: Report) -> Iterator[str]:
    yield headline(report)
    for outcome in report.outcomes:
        acts = [f"{kind} {outcome.total(kind):,}" for kind in OPTIONAL_ACTS if outcome.total(kind)]
        numbers = [
            f"before {outcome.total('before'):,} in {count(outcome.before.conversations, 'conversation')}",
            f"after {outcome.total('after'):,} in {outcome.since.conversations:,}",
            f"blocked {outcome.total('blocked'):,}",
            *acts,
            f"recalled {outcome.total('recalled'):,}",
        ]
        yield ""
        yield f"{outcome.title}: {outcome.label}"
        yield f"  {repeats(outcome)}"
        yield from (f"    {day(saying.time)}  {quoted(saying)}" for saying in to_quote(outcome))
        yield f"  {outcome.reason} {outcome.advice}".rstrip()
        yield f"  {' · '.join(numbers)}"
        yield from _latest(outcome)
        yield f"  Counts {outcome.counted_by}."
        yield f"  {origin(outcome)}"
    for title, sayings in report.prose.items():
        yield ""
        yield f"{title}: a writing rule that you applied by hand {_times(sayings)}"
        yield from (f"    {day(saying.time)}  {saying.words}" for saying in sayings[-_QUOTED:])
    if report.notes:
        yield ""
        yield from report.notes


def repeats(outcome: Outcome) -> str:
    """The answer to "did I have to say it again?"."""
    answer = "No repeat was found since it was saved"
    if outcome.said_since:
        answer = f"You said it again {_times(outcome.said_since)} since it was saved"
    if outcome.said_before:
        answer += f"; you said it {_times(outcome.said_before)} before"
    return answer + "."


def to_quote(outcome: Outcome) -> list[Saying]:
    """The last time before the lesson, and the latest since."""
    return [*outcome.said_before[-1:], *outcome.said_since[-_QUOTED:]]


def quoted(saying: Saying) -> str:
    return f"“{saying.words}”" + (" (estimate)" if saying.estimated else "")


def _times(sayings: list[Saying]) -> str:
    times = {1: "once", 2: "twice"}.get(len(sayings), f"{len(sayings):,} times")
    estimated = sum(saying.estimated for saying in sayings)
    if not estimated:
        return times
    return f"{times} (an estimate)" if estimated == len(sayings) else f"{times} ({estimated:,} estimated)"


def _latest(outcome: Outcome) -> Iterator[str]:
    for kind, name in (("after", "mistake"), ("blocked", "block")):
        tallies = outcome.track.tallies
        if mark := max(
            (mark for ref, mark in tallies[kind].marks.items() if ref not in tallies[SAID].marks),
            default=None,
        ):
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
