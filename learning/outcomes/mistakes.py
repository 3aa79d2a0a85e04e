"""Find each lesson's mistake in the project's transcripts, and the times that the user said the lesson."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from learning.base.dates import parse_time
from learning.documents.lesson_pages import Lesson
from learning.guards.firings import Replay
from learning.guards.keys import Guard
from learning.guards.past import Past
from learning.guards.replay import Replayer, Taught, read_in_light_of
from learning.guards.sentence import describe
from learning.hosts.events import Event, HumanTurn, ToolCall
from learning.hosts.project import Project
from learning.hosts.tools import ToolUse
from learning.index.roster import RosterEntry
from learning.outcomes.repeats import quote
from learning.outcomes.tallies import Mark
from learning.signals.command_fixes import RIVALS
from learning.signals.cues import read
from learning.signals.detect import is_own
from learning.signals.signals import MEDIUM
from learning.text.similarity import VAGUE, Rarity, Topic, cosine, length, topic, weight
from learning.text.words import split_words

BY_WORDS = "your corrections in like words"


_ALIKE = 0.35  # the cosine from which about three matches in five are real repeats
_OPENING = 600  # characters of a turn; past that it is mostly what was pasted in
_LITTLE_ELSE = 0.7  # the share of a sentence at which one word is what the sentence is about
_UNSEEN_TURNS = 200  # see `Rarity`
# The title says what the lesson is, and its source may wander. A word that is in both is the heart of it.
_IN_TITLE = 1.0
_IN_SOURCE = 0.5
_IN_BOTH = 2.0
_SENTENCE_END = re.compile(r"(?<=[.?!;])\s+|\n| - |[。！？]")


@dataclass
class Search:
    """What one pass over a project's transcripts found."""

    conversations: dict[str, float] = field(default_factory=dict)  # those that were read, and when each began
    mistakes: dict[str, dict[str, Mark]] = field(default_factory=dict)  # by lesson, then by call or record
    said: dict[str, dict[str, Mark]] = field(default_factory=dict)  # turns in words like the lesson's
    examples: dict[str, str] = field(default_factory=dict)  # for every call that matched, even if blocked
    complete: bool = True  # False if older transcripts were left out
    replays: dict[str, list[Replay]] = field(default_factory=dict)  # of each lesson's guards, if asked for


def detectors_of(entry: RosterEntry) -> list[Guard]:
    """What shows the mistake in the agent's work: its guards, or an error that the lesson quotes."""
    if not entry.guards:
        return entry.error_detectors
    # The action is evened out: a reminder speaks once a conversation, but the mistake can happen again.
    return [
        guard._replace(action="remind" if guard.is_on_a_failure else "deny")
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
    """What a guard counts, in words."""
    if guard.is_on_a_failure:
        return describe(guard).replace("remind when", "each time", 1)
    described = describe(guard._replace(action="deny"))
    if guard.at_finish or guard.needs or not described.startswith("deny "):
        return f"each time that this guard would apply: {described}"
    return f"calls that match its guard: {described.removeprefix('deny ')}"


def search(
    project: Project, entries: list[RosterEntry], max_bytes: int | None = None, *, with_replays: bool = False
) -> Search:
    """Read the transcripts once, for all of these lessons. `with_replays` tries their own guards too."""
    detectors = [(entry.lesson.name, guard) for entry in entries for guard in detectors_of(entry)]
    guards = [guard for _, guard in detectors]
    if with_replays:
        # A guard that denies is its own detector, and is tried once.
        guards += [guard for entry in entries for guard in entry.guards if guard not in guards]
    past = Past(project.transcripts(subagents=True), max_bytes)
    replayer = Replayer(guards, project, past)
    turns = turns_about_the_work(replayer.events())  # the replayer judges the events as they pass

    found = Search(
        conversations={name: began for name, began in past.began.items() if began},
        mistakes={entry.lesson.name: {} for entry in entries},
        complete=past.complete,
    )
    results = replayer.replays()
    for (name, _), result in zip(detectors, results):
        found.examples.update((hit.ref, hit.example) for hit in result.hits)
        for hit in result.firings:
            if hit.outcome not in ("blocked", "unknown") and (at := parse_time(hit.time)):
                found.mistakes[name][hit.ref] = Mark(at, hit.conversation, hit.example)
    by_words = Turns([turn.typed for turn in turns])
    for entry in entries:
        lesson = entry.lesson
        found.said[lesson.name] = _marks(turns[n] for n in by_words.saying(lesson.title, lesson.source))
        if with_replays:
            found.replays[lesson.name] = [results[guards.index(guard)] for guard in entry.guards]
    if with_replays:
        taught = [Taught(entry.guards, entry.lesson.advice, [entry.lesson.source]) for entry in entries]
        read_in_light_of(taught, [found.replays[entry.lesson.name] for entry in entries])
    return found


def _marks(turns: Iterable[HumanTurn]) -> dict[str, Mark]:
    marks = {}
    for turn in turns:
        if at := parse_time(turn.place.time):
            marks[turn.place.uuid] = Mark(at, turn.place.session, quote(turn.typed))
    return marks


def _shows_a_mistake(guard: Guard, lesson: Lesson) -> bool:
    """Whether a call that the guard matches is a mistake.

    Obeying never is: a reminder on `git commit` marks the occasion for a lesson, and not a fault.
    """
    if guard.action == "tell" or guard.is_on_a_prompt:
        return False
    if guard.only_checks:
        return False  # that its check was due does not show that it would have failed
    # These exemptions name the right way to do it. The others only leave some occasions out.
    has_a_right_way = bool(guard.unless.keys() - {"path", "prompt"})
    if guard.needs or has_a_right_way or guard.circumstances or guard.phrases:
        return True
    if guard.at_finish:
        return False
    if guard.action != "remind":
        return True
    # A reminder on `npm` in a lesson that asks for pnpm is about the wrong tool.
    programs = {command.split()[0] for command in guard.command}
    asked_for = set(split_words(lesson.title)) - programs
    return any(programs.intersection(rivals) and asked_for.intersection(rivals) for rivals in RIVALS)


def turns_about_the_work(events: Iterable[Event]) -> list[HumanTurn]:
    """The user's turns, less those just before or after a call to afterword.

    Such a turn names a lesson in order to manage it, and is no repeat.
    """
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
    return is_own(ToolUse.of(call))


class Turns:
    """A user's turns, by the words in them. A word counts for more the more seldom this user says it."""

    def __init__(self, texts: Sequence[str]) -> None:
        self._texts = [text[:_OPENING] for text in texts]
        self._sentences: list[list[Topic]] = []
        self._words: list[set[str]] = []
        self._holding: dict[str, list[int]] = defaultdict(list)
        for number, text in enumerate(self._texts):
            sentences = [Topic(topic(part)) for part in _SENTENCE_END.split(text)]
            words = {word for sentence in sentences for word in sentence.stems}
            self._sentences.append(sentences)
            self._words.append(words)
            for word in words:
                self._holding[word].append(number)
        self._rarity = Rarity(self._words, _UNSEEN_TURNS)

    def saying(self, title: str, source: str) -> list[int]:
        """The numbers of the turns that are about what this lesson says, and do not say the opposite."""
        lesson = Topic(topic(title))
        origin = Topic(topic(source)).stems
        shares = dict.fromkeys(origin, _IN_SOURCE) | dict.fromkeys(lesson.stems, _IN_TITLE)
        shares |= dict.fromkeys(origin & lesson.stems, _IN_BOTH)
        wanted = {word: share * self._rarity.of(word) for word, share in shares.items()}

        occasion = self._occasion(lesson)

        def likeness(words: Iterable[str]) -> float:
            return cosine(wanted, self._rarity.vector(words))

        found = []
        shared = Counter(number for word in wanted for number in self._holding.get(word, ()))
        for number in sorted(shared):
            # A point is made in one sentence, but counts for less in a turn that is about other things.
            best = max(self._sentences[number], key=lambda sentence: likeness(sentence.stems))
            if (likeness(best.stems) + likeness(self._words[number])) / 2 < _ALIKE or lesson.opposes(best):
                continue
            common = best.stems.intersection(wanted)
            if common <= occasion and not best.refused and read(self._texts[number]).score < MEDIUM:
                continue
            if shared[number] > 1 or self._is_more_than_a_mention(number, best.stems, common):
                found.append(number)
        return found

    def _occasion(self, lesson: Topic) -> set[str]:
        """The words of a prohibition, less its rarest.

        They name work that the user goes on asking for: "commit this" is no repeat of "Do not amend commits".
        """
        forbidden = sorted(word for word in lesson.refused if weight(word) > VAGUE)
        rarest = max(map(self._rarity.of, forbidden), default=0)
        return {word for word in forbidden if self._rarity.of(word) < rarest}

    def _is_more_than_a_mention(self, number: int, sentence: Iterable[str], word: Iterable[str]) -> bool:
        """Whether one shared word is enough: the sentence says little else, or the turn is a correction."""
        vector = self._rarity.vector
        says_little_else = length(vector(word)) >= _LITTLE_ELSE * length(vector(sentence))
        return says_little_else or read(self._texts[number]).score >= MEDIUM
