"""The report in words: whole for the terminal, and in phrases for the page."""

from __future__ import annotations

import time
from collections import Counter
from collections.abc import Iterator

from learning.base.strings import count
from learning.outcomes.assessment import Outcome, Report, Saying

NO_LESSONS = "This project has no lessons yet. After a correction, run /aprende in Claude Code to save one."
OPTIONAL_ACTS = ("sent back", "put right", "asked", "reminded", "told")  # shown only if they happened
_QUOTED = 3
_SAVED = {"project": "Saved", "global": "Saved for all projects", "team": "Accepted from the repository"}


def report_lines(report: Report) -> Iterator[str]:
    yield headline(report)
    for outcome in report.outcomes:
        yield ""
        yield from _lesson_lines(outcome)
    for voice in report.voices:
        yield ""
        yield from voice.lines()
    for title, sayings in report.other_prose.items():
        yield ""
        yield f"{title}: a writing rule that you applied by hand {_times(sayings)}"
        for saying in sayings[-_QUOTED:]:
            yield f"    {day(saying.time)}  {saying.words}"
    if report.notes:
        yield ""
        yield from report.notes


def _lesson_lines(outcome: Outcome) -> Iterator[str]:
    yield f"{outcome.title}: {outcome.label}"
    yield f"  {repeats(outcome)}"
    for saying in to_quote(outcome):
        yield f"    {day(saying.time)}  {quoted(saying)}"
    yield f"  {outcome.reason} {outcome.advice}".rstrip()
    yield f"  {' · '.join(_figures(outcome))}"
    track = outcome.track
    for name, tally in (("mistake", track.after), ("block", track.blocked)):
        if marks := track.in_the_work(tally):
            latest = max(marks)
            yield f"  Latest {name}: {day(latest.time)}  {latest.example}".rstrip()
    yield f"  Counts {outcome.counted_by}."
    yield f"  {origin(outcome)}"


def _figures(outcome: Outcome) -> Iterator[str]:
    track = outcome.track
    yield f"before {track.before.total:,} in {count(outcome.before.conversations, 'conversation')}"
    yield f"after {track.after.total:,} in {outcome.since.conversations:,}"
    for kind in ("blocked", *OPTIONAL_ACTS, "recalled"):
        if outcome.total(kind) or kind not in OPTIONAL_ACTS:
            yield f"{kind} {outcome.total(kind):,}"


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
    if saying.estimated:
        return f"“{saying.words}” (estimate)"
    return f"“{saying.words}”"


def _times(sayings: list[Saying]) -> str:
    """How often, and how much of that is an estimate."""
    times = {1: "once", 2: "twice"}.get(len(sayings), f"{len(sayings):,} times")
    estimated = sum(saying.estimated for saying in sayings)
    if not estimated:
        return times
    if estimated == len(sayings):
        return f"{times} (an estimate)"
    return f"{times} ({estimated:,} estimated)"


def headline(report: Report) -> str:
    if not report.outcomes:
        return NO_LESSONS
    labels = Counter(outcome.label for outcome in report.outcomes)
    tally = ", ".join(
        count(number, label, label.replace("its guard", "their guards")) for label, number in labels.items()
    )
    return f"{count(len(report.outcomes), 'lesson')} in {report.project}: {tally}."


def origin(outcome: Outcome) -> str:
    """When the lesson was saved, and from what."""
    when = "about" if outcome.track.estimated else "on"
    sentence = f"{_SAVED[outcome.scope]} {when} {day(outcome.track.saved)} as {outcome.name}"
    if outcome.conversation:
        sentence += f" in conversation {outcome.conversation[:8]}"
    if outcome.source:
        sentence += f", from “{outcome.source}”"
    return sentence + "."


def day(seconds: float) -> str:
    return time.strftime("%Y-%m-%d", time.localtime(seconds))


def moment(seconds: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(seconds))
