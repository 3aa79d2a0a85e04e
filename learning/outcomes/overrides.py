"""The times that the user overrode a guard, by letting a call through or by pausing it, and in what words.

The ledger knows that a guard asked, and only the transcript knows the answer and what led to it.
"""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from learning.activity.ledger import LedgerEntry
from learning.activity.pauses import Pause
from learning.base.clock import DAY
from learning.base.dates import parse_time
from learning.guards.engine import ASK_MARK, ASKED, BLOCKED, SPOKEN
from learning.guards.firings import quoted
from learning.guards.past import Past
from learning.hosts.conversations import conversation_id, recorded_id, subagents_of
from learning.hosts.events import Command, Event, HumanTurn, ToolCall, ToolResult
from learning.hosts.project import Project
from learning.hosts.tools import ToolUse
from learning.outcomes.repeats import quote
from learning.signals.scripts import action, looks, script_of

THEN = " … "  # between two turns of the user's
_TURNS_BETWEEN = 2  # more than this, and an override is no longer an answer to what the guard last did


class Override(NamedTuple):
    time: float
    conversation: str
    how: Literal["allowed", "paused"]
    words: str = ""  # of the user's that led to it, redacted
    call: str = ""  # the one that was allowed, or that the guard had last spoken on; redacted
    calls: tuple[str, ...] = ()  # the ids of the denials that it answers, and then of that call
    turns: tuple[str, ...] = ()  # the ids of the turns that `words` quotes. They are no repeats.
    answers_a_denial: bool = False  # which therefore stopped no mistake

    @property
    def denials(self) -> tuple[str, ...]:
        if not self.answers_a_denial:
            return ()
        return self.calls if self.how == "paused" else self.calls[:-1]


class _Turn(NamedTuple):
    time: float
    ref: str
    text: str


def as_recorded(act: LedgerEntry) -> LedgerEntry:
    """With the id that the transcript gives its call. Where hooks get none, ours is a fingerprint."""
    return act._replace(tool_use_id=recorded_id(act.conversation, act.tool_use_id, act.time))


class Overrides:
    """Finds overrides. It reads only the conversations in which one may have happened."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._read: dict[str, _Exchange] = {}

    def new(
        self, acts: Sequence[LedgerEntry], pauses: Sequence[Pause], known: dict[str, Override]
    ) -> Iterator[tuple[str, Override]]:
        """One lesson's overrides that are not `known`, each with an id."""
        spoken = [as_recorded(act) for act in acts if act.event in SPOKEN]
        for number, act in enumerate(spoken):
            if act.event == ASKED and act.tool_use_id not in known:
                exchange = self._exchange(act.conversation)
                if act.tool_use_id in exchange.ran:
                    yield act.tool_use_id, _allowed(act, spoken[:number], exchange)
        for pause in pauses:
            ref = f"paused {pause.time}"
            override = known.get(ref) or self._paused(pause, spoken)
            yield ref, override._replace(words=pause.why or override.words)

    def _paused(self, pause: Pause, spoken: Sequence[LedgerEntry]) -> Override:
        """A pause from a terminal is put down to what the guard last did, if that was within a day."""
        earlier = [act for act in spoken if pause.time - DAY < (parse_time(act.time) or 0) <= pause.time]
        if pause.conversation:
            earlier = [act for act in earlier if act.conversation == pause.conversation]
        override = Override(pause.time, pause.conversation, "paused")
        if not earlier:
            return _with_words(override, self._exchange(pause.conversation).turns_up_to(pause.time)[-1:])
        last = earlier[-1]
        exchange = self._exchange(last.conversation)
        cause, since = _split(exchange.turns_up_to(pause.time), exchange.turns_before(last))
        if not pause.conversation:
            since = since[:1]
        elif len(since) > _TURNS_BETWEEN:
            return _with_words(override, since[-1:])
        override = override._replace(
            conversation=last.conversation,
            call=exchange.example(last),
            calls=(last.tool_use_id,),
            answers_a_denial=last.event == BLOCKED,
        )
        return _with_words(override, cause + since)

    def _exchange(self, conversation: str) -> _Exchange:
        if conversation not in self._read:
            own = [path for path in self._project.transcripts() if conversation_id(path) == conversation]
            helpers = [Path(name) for path in own for name in subagents_of(path)]
            exchange = _Exchange()
            for _, events in Past(own + helpers):
                for event, agent in events:
                    exchange.take_in(event, is_subagent=bool(agent))
            self._read[conversation] = exchange
        return self._read[conversation]


class _Exchange:
    """What the user said in one conversation, and which calls ran."""

    def __init__(self) -> None:
        self.ran: set[str] = set()
        self._turns: list[_Turn] = []
        self._calls: dict[str, ToolCall] = {}
        self._turn_of: dict[str, int] = {}  # how many turns came before each call

    def take_in(self, event: Event, *, is_subagent: bool) -> None:
        if isinstance(event, ToolCall):
            self._calls[event.id] = event
            self._turn_of[event.id] = len(self._turns)
        elif isinstance(event, ToolResult):
            # With nobody to answer the question, the call fails too, but has no exit code.
            if event.status == "ok" or event.text.startswith("Exit code"):
                self.ran.add(event.id)
        elif isinstance(event, (HumanTurn, Command)) and not is_subagent:
            text = event.typed if isinstance(event, HumanTurn) else event.arguments
            if text and (at := parse_time(event.place.time)):
                self._turns.append(_Turn(at, event.place.uuid, text))

    def turns_up_to(self, time: float) -> list[_Turn]:
        return [turn for turn in self._turns if turn.time <= time]

    def turns_before(self, act: LedgerEntry) -> list[_Turn]:
        if act.tool_use_id in self._turn_of:
            return self._turns[: self._turn_of[act.tool_use_id]]
        return self.turns_up_to(self.time_of(act))

    def time_of(self, act: LedgerEntry) -> float:
        if act.tool_use_id in self._calls:
            return parse_time(self._calls[act.tool_use_id].place.time) or 0
        return (parse_time(act.time) or 0) + 1  # the ledger rounds down to the second

    def repeats(self, denial: LedgerEntry, act: LedgerEntry) -> bool:
        """Whether `act` is on the denied call again: the same, or a like one with nothing run between."""
        if denial.tool_use_id not in self._calls or act.tool_use_id not in self._calls:
            return False
        first = ToolUse.of(self._calls[denial.tool_use_id])
        second = ToolUse.of(self._calls[act.tool_use_id])
        if first.subject.strip() == second.subject.replace(ASK_MARK, "").strip():
            return True
        order = list(self._calls)
        between = order[order.index(denial.tool_use_id) + 1 : order.index(act.tool_use_id)]
        return self.ran.isdisjoint(between) and not _actions(first).isdisjoint(_actions(second))

    def example(self, act: LedgerEntry) -> str:
        if act.tool_use_id not in self._calls:
            return ""
        use = ToolUse.of(self._calls[act.tool_use_id])
        subject = use.subject.replace(use.cwd + os.sep, "./", 1) if use.cwd else use.subject
        return quoted(use.script.replace(ASK_MARK, "") or f"{use.tool} {subject}")


def _allowed(act: LedgerEntry, earlier: Sequence[LedgerEntry], exchange: _Exchange) -> Override:
    time = exchange.time_of(act)
    override = Override(time, act.conversation, "allowed", "", exchange.example(act), (act.tool_use_id,))
    turns = exchange.turns_before(act)
    here = [each for each in earlier if each.conversation == act.conversation]
    words = turns[-1:]
    for denial in reversed(here):  # the agent may have been denied again before it thought to ask
        cause, since = _split(turns, exchange.turns_before(denial))
        if denial.event != BLOCKED or not exchange.repeats(denial, act) or len(since) > _TURNS_BETWEEN:
            break
        override = override._replace(calls=(denial.tool_use_id, *override.calls), answers_a_denial=True)
        words = cause + since
    return _with_words(override, words)


def _actions(use: ToolUse) -> set[str]:
    return {" ".join(action(step)) for step in script_of(use.script).steps if not looks(step)}


def _split(turns: list[_Turn], first: list[_Turn]) -> tuple[list[_Turn], list[_Turn]]:
    """The last of the `first` turns, if there is one, and the turns after it."""
    return turns[: len(first)][-1:], turns[len(first) :]


def _with_words(override: Override, turns: Sequence[_Turn]) -> Override:
    words = THEN.join(quote(turn.text) for turn in turns)
    return override._replace(words=words, turns=tuple(turn.ref for turn in turns))
