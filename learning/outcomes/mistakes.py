"""Find, in the transcripts that are still there, the mistakes that lessons are about."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from learning.base.clock import parse_time
from learning.base.strings import clip, one_line
from learning.documents.lessons import Lesson
from learning.guards.replay import Replayer
from learning.hosts.project import Project
from learning.index.roster import Entry
from learning.outcomes.tallies import Mark
from learning.signals.detect import detect
from learning.signals.signals import Signal
from learning.text.inert import visible
from learning.text.similarity import ALIKE, similarity
from learning.text.words import word_set

_SOURCE = re.compile(r"^Source: *[“\"]?(.*?)[”\"]? *$", re.MULTILINE)


@dataclass
class Search:
    conversations: dict[str, float] = field(default_factory=dict)  # those that were read, and when each began
    mistakes: dict[str, dict[str, Mark]] = field(default_factory=dict)  # by lesson, then by call or record
    examples: dict[str, str] = field(default_factory=dict)  # for every call that matched, even if blocked
    complete: bool = True  # False if older transcripts were left out


def source_of(lesson: Lesson) -> str:
    """The user's words that the lesson quotes as its origin."""
    match = _SOURCE.search(lesson.body)
    return match[1] if match else ""


def method_of(entry: Entry) -> str:
    """How a mistake is recognised, to follow the word "Counts"."""
    ways = [] if entry.guard else ["your corrections in like words"]
    if matcher := entry.detector:
        # The action is left out: making a guard stricter does not change what it matches.
        described = replace(matcher, action="remind").describe()
        described = described.replace("remind when", "each time", 1)
        ways.append(described.replace("remind on", "calls that match its guard:", 1))
    return ", and ".join(ways)


def search(project: Project, entries: list[Entry], max_bytes: int | None = None) -> Search:
    matchers = {entry.lesson.name: matcher for entry in entries if (matcher := entry.detector)}
    unguarded = [entry.lesson for entry in entries if not entry.guard]
    replayer = Replayer(list(matchers.values()), project)
    corrections: list[Signal] = []
    for events in replayer.transcripts(max_bytes):
        if unguarded:
            corrections += (each for each in detect(events) if each.kind in ("correction", "rule"))
        for _ in events:  # the guards are tried as the events are read
            pass

    found = Search(
        conversations={name: began for name, began in replayer.conversations.items() if began},
        mistakes={entry.lesson.name: {} for entry in entries},
        complete=replayer.complete,
    )
    for name, result in zip(matchers, replayer.replays()):
        for hit in result.hits:
            found.examples[hit.tool_use_id] = hit.example
            if hit.outcome not in ("blocked", "unknown") and (at := parse_time(hit.time)):
                found.mistakes[name][hit.tool_use_id] = Mark(at, hit.conversation, hit.example)
    for lesson in unguarded:
        marks = found.mistakes[lesson.name]
        failed_in = {mark.conversation for mark in marks.values()}  # a correction there is the same mistake
        for signal in _about(lesson, corrections):
            if signal.place.session not in failed_in and (at := parse_time(signal.place.time)):
                marks[signal.ref] = Mark(at, signal.place.session, clip(one_line(visible(signal.text)), 100))
    return found


def _about(lesson: Lesson, corrections: list[Signal]) -> Iterator[Signal]:
    parts = [lesson.title, source_of(lesson), lesson.avoid]
    subject = word_set(lesson.title) | word_set(parts[1])
    wordings = [*parts, " ".join([*parts, lesson.what])]
    for signal in corrections:
        if subject & word_set(signal.text) and any(
            similarity(signal.text, text) >= ALIKE for text in wordings
        ):
            yield signal
