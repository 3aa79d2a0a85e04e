"""The one signal detector. Hooks feed it an event at a time, and commands feed it whole transcripts."""

from __future__ import annotations

import re
import zlib
from collections.abc import Iterable, Iterator

from learning.hosts.events import Command, Event, HumanTurn, Interrupt, Kind, ToolCall, ToolResult
from learning.hosts.tools import ToolUse
from learning.secrets.redact import redact
from learning.signals.error_fixes import after_failure, after_success
from learning.signals.scripts import is_own, subject_of
from learning.signals.signals import MEDIUM, REPEATS, Attempt, Memory, RecentEdit, Signal
from learning.signals.turns import after_turn

_MAX_PENDING = 200
_REMEMBERED_EDITS = 30
_OWN_SKILLS = ("aprende", "afterword", "learn-plan", "learn-verdicts", "save-learnings", "prose-craft")
# How the output of a command of ours ends when it waits for an answer, in words and with --json.
_ASKS = re.compile(r'Then run: |"plan": ?"\w')
_RESTORES = ("git restore ", "git checkout ")


def detect(events: Iterable[Event]) -> Iterator[Signal]:
    """The signals of one conversation, in order. A mended failure comes again as an error-fix."""
    return Detector().signals_in(events)


def is_own_skill(command: str) -> bool:
    name = command.rpartition(":")[2]
    return name == "learn" or name.startswith(_OWN_SKILLS)


class Detector:
    """Follows one conversation, from its start or from where `memory` left off."""

    def __init__(self, memory: Memory | None = None) -> None:
        self.memory = memory or Memory()
        self._pending: dict[str, ToolCall] = {}
        self._refused: ToolCall | None = None

    def signals_in(self, events: Iterable[Event]) -> Iterator[Signal]:
        """Take in these events, and yield their signals but for mere remarks."""
        for event in events:
            for signal in self.feed(event):
                if signal.kind != "remark":
                    yield signal

    def feed(self, event: Event) -> list[Signal]:
        """Take in the next event, and return the signals that it completes."""
        if isinstance(event, ToolCall):
            if len(self._pending) >= _MAX_PENDING:
                del self._pending[next(iter(self._pending))]
            self._pending[event.id] = event
        elif isinstance(event, ToolResult):
            if call := self._pending.pop(event.id, None):
                return self._after_call(call, event)
        elif isinstance(event, HumanTurn):
            signals = after_turn(self.memory, event, self._refused)
            self._refused = None
            return signals
        elif isinstance(event, Interrupt):
            self.memory.stopped = True
        elif isinstance(event, Command):
            self.memory.listed = False
        return []

    def _after_call(self, call: ToolCall, result: ToolResult) -> list[Signal]:
        memory = self.memory
        use = ToolUse.of(call)
        subject = subject_of(use)
        if is_own(call.tool, subject):
            memory.listed = _leaves_a_question(subject, result, memory.listed)
            return []
        if result.status == "rejected":
            memory.stopped = True
            self._refused = call
            return []
        memory.stopped = False
        self._refused = None
        if result.status == "failed":
            return after_failure(memory, call, subject, result, list(self._pending))

        signals = after_success(memory, call, subject, result)
        if use.edits_files and use.changes:
            signals += self._after_edit(call, use)
        elif use.kind is Kind.SHELL and self._restores_an_edit(use):
            signals += self._taken_back(call)
        # Steps that the user spelled out are a workflow once enough calls have carried them out.
        if memory.steps_due:
            memory.steps_due -= 1
            if not memory.steps_due:
                signals.append(memory.last_turn_as("workflow", call.place))
        return signals

    def _after_edit(self, call: ToolCall, use: ToolUse) -> list[Signal]:
        """Notice one file being changed over and over, or a change being taken back at the user's word."""
        memory = self.memory
        earlier = memory.edits
        made = []
        # A patch changes many files. The first is the call's subject, and goes last to be found again.
        for change in reversed(use.changes[:_REMEMBERED_EDITS]):
            after = "" if change.whole else change.new
            made.append(
                RecentEdit(
                    _fingerprint(change.path), _fingerprint(change.old), _fingerprint(after), memory.turn
                )
            )
        memory.edits = [*earlier, *made][-_REMEMBERED_EDITS:]
        if earlier and earlier[-1].path == made[-1].path:
            memory.streak += 1
        else:
            memory.streak = 1

        signals = []
        if any(_undoes(edit, earlier) for edit in made):
            signals += self._taken_back(call)
        if memory.streak == REPEATS:
            path = redact(use.subject)
            text = f"{path} edited {REPEATS} times in a row"
            attempt = Attempt(call.id, call.tool, path)
            signals.append(Signal("repeated-attempt", MEDIUM, call.id, text, call.place, call=attempt))
        return signals

    def _restores_an_edit(self, use: ToolUse) -> bool:
        """Whether git puts back a file that the model edited before the user's last turn."""
        if not use.script.startswith(_RESTORES) or not use.steps or "--staged" in use.steps[0].words:
            return False
        named = {_fingerprint(path) for path in use.steps[0].named}
        return any(edit.path in named and edit.turn == self.memory.turn - 1 for edit in self.memory.edits)

    def _taken_back(self, call: ToolCall) -> list[Signal]:
        """Count the turn that led to an undone edit as a correction, whatever its words or language."""
        turns = self.memory.turns
        if not turns or turns[-1].score >= MEDIUM:
            return []
        turns[-1] = turns[-1]._replace(score=MEDIUM)
        return [self.memory.last_turn_as("correction", call.place)]


def _leaves_a_question(subject: str, result: ToolResult, was_open: bool) -> bool:
    """Whether a question of ours is open after a call of ours. `diff` is a look at the list that waits."""
    if result.status == "rejected":
        return False
    if _ASKS.search(result.text) or "afterword diff " in subject:
        return True
    return was_open and "apply " not in subject


def _undoes(edit: RecentEdit, earlier: list[RecentEdit]) -> bool:
    """Whether it reverses an edit of an earlier turn. Within one turn, the model is only tidying up."""
    if edit.before == edit.after:
        return False
    for other in earlier:
        is_reverse = other.before == edit.after and other.after == edit.before
        if is_reverse and other.path == edit.path and other.turn != edit.turn:
            return True
    return False


def _fingerprint(text: str) -> int:
    """A number that tells two texts apart, and is the same in every process."""
    return zlib.crc32(text.encode("utf-8", "replace"))
