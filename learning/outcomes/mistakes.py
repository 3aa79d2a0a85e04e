"""Find each lesson's mistake in the project's transcripts, and the times that the user said the lesson."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from learning.base.clock import parse_time
from learning.documents.lessons import Lesson
from learning.guards.language import Guard
from learning.guards.replay import Past, Replayer
from learning.hosts.events import Event, HumanTurn, ToolCall
from learning.hosts.project import Project
from learning.hosts.tools import ToolUse
from learning.index.roster import RosterEntry
from learning.outcomes.estimate import Turns
from learning.outcomes.repeats import quote
from learning.outcomes.tallies import Mark
from learning.signals.command_fixes import RIVALS
from learning.signals.scripts import is_own, subject_of
from learning.text.words import split_words

BY_WORDS = "your corrections in like words"
_SOURCE = re.compile(r"^Source: *[“\"]?(.*?)[”\"]? *$", re.MULTILINE)


@dataclass
class Search:
    conversations: dict[str, float] = field(default_factory=dict)  # those that were read, and when each began
    mistakes: dict[str, dict[str, Mark]] = field(default_factory=dict)  # by lesson, then by call or record
    said: dict[str, dict[str, Mark]] = field(default_factory=dict)  # turns in words like the lesson's
    examples: dict[str, str] = field(default_factory=dict)  # for every call that matched, even if blocked
    complete: bool = True  # False if older transcripts were left out


def source_of(lesson: Lesson) -> str:
    """The user's words that the lesson quotes as its origin."""
    match = _SOURCE.search(lesson.body)
    return match[1] if match else ""


def detectors_of(entry: RosterEntry) -> list[Guard]:
    """What shows the mistake in the agent's work: its guards, or an error that the lesson quotes."""
    if not entry.guards:
        return entry.error_detectors
    # The action is evened out: a reminder speaks once a conversation, but the mistake can happen again.
    return [
        replace(guard, action="remind" if guard.error else "deny")
        for guard in entry.guards
        if _shows_a_mistake(guard, entry.lesson)
    ]


def counts_words(entry: RosterEntry) -> bool:
    """Whether the user's repeats have to stand in for the mistake."""
    return not (entry.guards and detectors_of(entry))


def method_of(entry: RosterEntry) -> str:
    """How a mistake is recognised, to follow the word "Counts"."""
    ways = [BY_WORDS] if counts_words(entry) else []
    return ", and ".join([*ways, *map(method_by, detectors_of(entry))])


def method_by(guard: Guard) -> str:
    if guard.error:
        return guard.describe().replace("remind when", "each time", 1)
    described = replace(guard, action="deny").describe()
    if guard.at_finish or guard.needs or not described.startswith("deny "):
        return f"each time that this guard would apply: {described}"
    return f"calls that match its guard: {described.removeprefix('deny ')}"


def search(project: Project, entries: list[RosterEntry], max_bytes: int | None = None) -> Search:
    detectors = [(entry.lesson.name, guard) for entry in entries for guard in detectors_of(entry)]
    past = Past(project.transcripts(subagents=True), max_bytes)
    replayer = Replayer([guard for _, guard in detectors], project, past)
    turns = turns_about_the_work(replayer.events())

    found = Search(
        conversations={name: began for name, began in past.began.items() if began},
        mistakes={entry.lesson.name: {} for entry in entries},
        complete=past.complete,
    )
    for (name, _), result in zip(detectors, replayer.replays()):
        found.examples.update((hit.ref, hit.example) for hit in result.hits)
        for hit in result.firings:
            if hit.outcome not in ("blocked", "unknown") and (at := parse_time(hit.time)):
                found.mistakes[name][hit.ref] = Mark(at, hit.conversation, hit.example)
    by_words = Turns([turn.typed for turn in turns])
    for lesson in (entry.lesson for entry in entries):
        said = found.said[lesson.name] = {}
        for turn in (turns[number] for number in by_words.saying(lesson.title, source_of(lesson))):
            if at := parse_time(turn.place.time):
                said[turn.place.uuid] = Mark(at, turn.place.session, quote(turn.typed))
    return found


def _shows_a_mistake(guard: Guard, lesson: Lesson) -> bool:
    """Obeying is never a mistake. A reminder on `git commit` marks the occasion for a lesson, not a fault."""
    if guard.action == "tell":
        return False
    if guard.needs or guard.unless or guard.branch or guard.reply or guard.error:
        return True
    if guard.at_finish:
        return False
    if guard.action != "remind":
        return True
    # A reminder on `npm` in a lesson that asks for pnpm is about the wrong tool.
    programs, named = {command.split()[0] for command in guard.command}, set(split_words(lesson.title))
    return any(programs.intersection(rivals) and named.intersection(rivals) - programs for rivals in RIVALS)


def turns_about_the_work(events: Iterable[Event]) -> list[HumanTurn]:
    """A turn just before or after a call to afterword names a lesson in order to manage it: no repeat."""
    turns: list[HumanTurn] = []
    last: Event | None = None
    for event in events:
        if last and last.place.session != event.place.session:
            last = None
        if isinstance(event, HumanTurn):
            if not (isinstance(last, ToolCall) and _is_ours(last)):
                turns.append(event)
            last = event
        elif isinstance(event, ToolCall):
            if turns and turns[-1] is last and _is_ours(event):
                turns.pop()
            last = event
    return turns


def _is_ours(call: ToolCall) -> bool:
    return is_own(call.tool, subject_of(ToolUse.of(call)))
