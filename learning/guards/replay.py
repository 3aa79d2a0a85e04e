"""What would these guards have hit in the project's past conversations?"""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path

import orjson

from learning.base.clock import parse_time
from learning.base.strings import clip, count, one_line
from learning.guards.language import Guard
from learning.guards.messages import DENIAL
from learning.guards.triggers import Surroundings, meets
from learning.hosts.events import Event, HumanTurn, ToolCall, ToolResult
from learning.hosts.project import Project
from learning.hosts.tools import ToolUse
from learning.hosts.transcript import Transcript
from learning.index.compiled import searchable
from learning.signals.cues import read
from learning.signals.signals import MEDIUM
from learning.text.inert import visible

MAX_BYTES = 400 * 1024 * 1024  # of transcripts, newest first, so that a proposal never keeps the user waiting
_EXAMPLES = 3
_RECENT_CALLS = 5
_MAX_UNANSWERED = 1000
_OUTCOMES = {
    "ok": "went well",
    "failed": "failed",
    "rejected": "you refused it",
    "corrected": "you corrected it",
    "blocked": "a guard blocked it",
    "unknown": "never finished",
}


@dataclass
class Hit:
    time: str
    conversation: str
    tool_use_id: str
    example: str  # redacted, on one line
    outcome: str  # ok, failed, rejected, corrected (it ran, then the user objected), blocked or unknown

    @property
    def went_well(self) -> bool:
        return self.outcome == "ok"


@dataclass
class Replay:
    guard: Guard
    hits: list[Hit] = field(default_factory=list)  # oldest first
    conversations: int = 0  # how many were read
    complete: bool = True  # False if older conversations were left out

    def lines(self) -> list[str]:
        """A summary, some examples and any warning, for the user to read before consenting."""
        past = count(self.conversations, "past conversation" if self.complete else "recent conversation")
        if not self.conversations:
            return ["Replay: there is no past conversation to try it on."]
        if not self.hits:
            return [f"Replay: no hit in {past}.", "Warning: it hits nothing. Check that it fits the mistake."]
        where = len({hit.conversation for hit in self.hits})
        lines = [f"Replay: it would have hit {count(len(self.hits), 'call')}, in {where} of {past}."]
        lines += [f"  {hit.time[:10]}  {hit.example}  ({_OUTCOMES[hit.outcome]})" for hit in self._examples()]
        if fine := sum(hit.went_well for hit in self.hits):
            lines.append(f"Warning: it hits {count(fine, 'call')} that went well. It may be too broad.")
        return lines

    def _examples(self) -> list[Hit]:
        """The newest of each outcome come first, so that a call that went well is never hidden."""
        newest = {(hit.example, hit.outcome): hit for hit in self.hits}.values()
        seen: Counter[str] = Counter()
        ranked: list[tuple[int, bool, int, Hit]] = []
        for hit in sorted(newest, key=lambda hit: hit.time, reverse=True):
            seen[hit.outcome] += 1
            ranked.append((seen[hit.outcome], not hit.went_well, len(ranked), hit))
        return [hit for *_, hit in sorted(ranked)[:_EXAMPLES]]


def replay(guards: list[Guard], project: Project) -> list[Replay]:
    """One `Replay` for each guard, from one pass."""
    if not guards:
        return []
    replayer = Replayer(guards, project)
    for _ in chain.from_iterable(replayer.transcripts()):
        pass
    return replayer.replays()


class Replayer:
    """Tries guards on the project's transcripts as a caller reads them. What a fork copied counts once."""

    def __init__(self, guards: list[Guard], project: Project) -> None:
        self.conversations: dict[str, float | None] = {}  # those that were read, and when each began
        self.complete = True  # False if some transcripts were left out
        self._watched = [(Replay(guard), guard.armed(), guard.cues()) for guard in guards]
        self._project, self._paths = project, Surroundings(str(project.root))
        self._seen: set[str] = set()
        self._since_turn: list[tuple[Guard, Hit, int]] = []  # each with the number of its call
        self._calls = 0

    def transcripts(self, max_bytes: int | None = None) -> Iterator[Iterator[Event]]:
        """The events of each of the newest transcripts that fit in `max_bytes`, oldest first."""
        files = {path: path.stat() for path in self._project.transcripts(subagents=True) if path.is_file()}
        starts, room = [], max_bytes or MAX_BYTES
        for path in sorted(files, key=lambda path: files[path].st_mtime, reverse=True):
            if room > 0:
                starts.append((path, max(files[path].st_size - room, 0)))
            room -= files[path].st_size
        self.complete = room >= 0
        return (self._read(path, start) for path, start in reversed(starts))

    def replays(self) -> list[Replay]:
        """What each guard hit in all that was read."""
        for result, *_ in self._watched:
            result.hits.sort(key=lambda hit: hit.time)
            result.conversations, result.complete = len(self.conversations), self.complete
        return [result for result, *_ in self._watched]

    def _read(self, path: Path, start: int) -> Iterator[Event]:
        unanswered: dict[str, ToolCall] = {}
        dated = set()
        self._since_turn = []
        try:
            for event in Transcript(path, start, self._seen, loads=orjson.loads):
                session = event.place.session = event.place.session or path.stem
                if session not in dated:
                    began = self.conversations.setdefault(session, None)
                    if at := parse_time(event.place.time):
                        self.conversations[session] = min(at, began or at)
                        dated.add(session)
                if isinstance(event, ToolCall) and len(unanswered) < _MAX_UNANSWERED:
                    unanswered[event.id] = event
                elif isinstance(event, ToolResult) and event.id in unanswered:
                    self._try(unanswered.pop(event.id), event)
                elif isinstance(event, HumanTurn):
                    self._judge(event)
                yield event
        except OSError:  # it expired just now, or is not ours to read
            self.complete = False
        for call in unanswered.values():
            self._try(call, None)

    def _try(self, call: ToolCall, result: ToolResult | None) -> None:
        self._calls += 1
        call.place.cwd = call.place.cwd or str(self._project.root)
        use, outcome = ToolUse.of(call, result), _outcome(result)
        error = result.text if result and outcome == "failed" else ""
        text = searchable(use)
        for found, matchers, cues in self._watched:
            if not (error if found.guard.error else _has_cues(text, cues)):
                continue
            if meets(matchers, use, self._paths, error):
                example = self._example(use, found.guard)
                found.hits.append(Hit(call.place.time, call.place.session, call.id, example, outcome))
                self._since_turn.append((found.guard, found.hits[-1], self._calls))

    def _judge(self, turn: HumanTurn) -> None:
        """A call that ran without error did not go well if the user's next words object to it."""
        hits, self._since_turn = self._since_turn, []
        if not hits or (reading := read(turn.text)).score < MEDIUM or reading.kind == "explanation":
            return
        for guard, hit, number in hits:
            named = any(words and words[0] in turn.text for words in guard.cues())
            if hit.went_well and (named or self._calls - number < _RECENT_CALLS):
                hit.outcome = "corrected"

    def _example(self, use: ToolUse, guard: Guard) -> str:
        if not use.script:
            shown = self._project.show(Path(use.subject)) if os.path.isabs(use.subject) else use.subject
            return clip(one_line(visible(f"{use.tool} {shown}")), 100)
        text = one_line(visible(use.script))
        at = min((text.find(cues[0]) for cues in guard.cues() if cues and cues[0] in text), default=0)
        return clip(text if at < 60 else "…" + text[at - 20 :], 100)


def _has_cues(text: str, alternatives: list[list[str]]) -> bool:
    return bool(text) and any(all(cue in text for cue in cues) for cues in alternatives)


def _outcome(result: ToolResult | None) -> str:
    if result is None:
        return "unknown"
    return "blocked" if result.status != "ok" and DENIAL in result.text[:200] else result.status
