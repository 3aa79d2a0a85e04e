"""The report in words: whole for the terminal, and in phrases for the page."""

from __future__ import annotations

import time
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from learning.base.strings import count
from learning.outcomes.outcome import Outcome, Period, Report, Saying
from learning.outcomes.overrides import Override
from learning.outcomes.tallies import GuardChange

NO_LESSONS = "This project has no lessons yet. After a correction, ask your agent for /aprende to save one."
_DEEDS = ("blocked", "sent back", "put right", "asked", "reminded", "told", "overridden")
DONE = "Since it was saved"
SEARCHED = "Mistakes that got through"
_QUOTED = 3
_SAVED = {"project": "Saved", "global": "Saved for all projects", "team": "Accepted from the repository"}


class Entry(NamedTuple):
    """One line of a lesson's story."""

    time: float
    words: str


def report_lines(report: Report) -> Iterator[str]:
    if is_about_lessons(report):
        yield headline(report)
    if to_decide := [outcome for outcome in report.outcomes if outcome.advice]:
        yield ""
        yield "For you to decide:"
        for outcome in to_decide:
            yield f"  {outcome.title} ({outcome.label}). {outcome.advice}"
    for outcome in report.outcomes:
        if not outcome.is_uneventful:
            yield ""
            yield from _lesson_lines(outcome)
    if uneventful := [outcome for outcome in report.outcomes if outcome.is_uneventful]:
        yield ""
        yield "Nothing to tell yet:"
        yield from map(_one_line, uneventful)
    for index, voice in enumerate(report.voices):
        if index or is_about_lessons(report):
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


def _one_line(outcome: Outcome) -> str:
    line = f"  {outcome.title}. {outcome.reason}"
    if recalled := outcome.total("recalled"):
        line += f" Recalled {count(recalled, 'time')}."
    return line


def _lesson_lines(outcome: Outcome) -> Iterator[str]:
    yield f"{outcome.title}: {outcome.label}"
    yield f"  {repeats(outcome)}"
    yield f"  {outcome.reason}"
    for entry in story(outcome):
        yield f"    {day(entry.time)}  {entry.words}"
    yield f"  {deeds_line(outcome)}"
    if outcome.watched:  # otherwise these are the repeats again
        before = _mistakes(outcome.total("before"), outcome.before)
        since = _mistakes(outcome.total("after"), outcome.since)
        yield f"  {SEARCHED}: {before} before it was saved; {since} since."
        yield f"  Counts {outcome.counted_by}."
    if outcome.scope != "project" or not outcome.said_before:  # otherwise the story has told it
        yield f"  {origin(outcome)}"


def deeds(outcome: Outcome) -> dict[str, int]:
    """What the lesson has really done, as the hooks recorded it. No replay enters into this."""
    return {kind: outcome.total(kind) for kind in (*_DEEDS, "recalled") if outcome.total(kind)}


def deeds_line(outcome: Outcome) -> str:
    done = " · ".join(f"{kind} {total:,}" for kind, total in deeds(outcome).items())
    return f"{DONE}: {done or 'it has not acted'}"


def overridden(override: Override) -> str:
    """What the user did, and why."""
    sentence = f"You allowed `{override.call}`"
    if override.how == "paused":
        sentence = "You paused the guard"
        if override.call:
            sentence += f" after it spoke on `{override.call}`"
    return f"{sentence}: “{override.words}”" if override.words else sentence


def repeats(outcome: Outcome) -> str:
    """The answer to "did I have to say it again?"."""
    answer = "No repeat was found since it was saved"
    if outcome.said_since:
        is_certain = not all(saying.estimated for saying in outcome.said_since)
        verb = "said" if is_certain else "may have said"
        answer = f"You {verb} it again {_times(outcome.said_since)} since it was saved"
    if outcome.said_before:
        answer += f"; you said it {_times(outcome.said_before)} before"
    return answer + "."


def story(outcome: Outcome) -> list[Entry]:
    """What happened to a lesson, oldest first. Of each kind of thing, only the latest are told."""
    track = outcome.track
    entries = []
    judged = [saying for saying in outcome.said_before if not saying.estimated]
    for saying in (judged or outcome.said_before)[-1:]:
        entries.append(Entry(saying.time, f"You said: {_quoted(saying)}"))
    entries.append(Entry(track.saved, "The lesson was saved."))
    for saying in outcome.said_since[-_QUOTED:]:
        verb = "may have said" if saying.estimated else "said"
        entries.append(Entry(saying.time, f"You {verb} it again: {_quoted(saying)}"))
    for tally, words in (
        (track.after, "The agent made the mistake again"),
        (track.blocked, "The guard blocked a call"),
        (track.sent_back, "The guard sent the agent back"),
    ):
        if marks := track.in_the_work(tally):
            latest = max(marks)
            sentence = words if len(marks) == 1 else f"{words} (the latest of {len(marks) + tally.older:,})"
            sentence += f": `{latest.example}`" if latest.example else "."
            entries.append(Entry(latest.time, sentence))
    for override in outcome.overrides[-_QUOTED:]:
        entries.append(Entry(override.time, overridden(override)))
    for change in track.guard_changes[-_QUOTED:]:
        entries.append(Entry(change.time, _changed(change)))
    return sorted(entries, key=lambda entry: entry.time)


def _changed(change: GuardChange) -> str:
    if not change.guard:
        return "Its guard was removed."
    what = "An exception was added" if change.adds_exception else "Its guard was changed"
    return f"{what}. The guard is now: {change.guard}."


def _mistakes(total: int, period: Period) -> str:
    number = f"{total:,}" if total else "none"
    return f"{number} in {count(period.conversations, 'conversation')}"


def _quoted(saying: Saying) -> str:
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


def is_about_lessons(report: Report) -> bool:
    """Someone who has only prose may have no use for lessons, and is not told that they lack them."""
    return bool(report.outcomes or not report.voices)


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
