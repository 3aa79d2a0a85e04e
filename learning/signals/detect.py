"""The one signal detector. Hooks feed it an event at a time, and commands feed it whole transcripts.

Most calls go well, and only have to be remembered. What reads a turn or a failure is slow to load, so each of
the two is imported when its first event comes.
"""

from __future__ import annotations

import re
import zlib
from collections.abc import Iterable, Iterator

from learning.hosts.events import Command, Event, HumanTurn, Interrupt, Kind, ToolCall, ToolResult
from learning.hosts.tools import ToolUse
from learning.signals.signals import MEDIUM, REPEATS, Memory, RecentEdit, Signal, subject_of

_MAX_PENDING = 200
_REMEMBERED_EDITS = 30
_OWN_SKILLS = ("aprende", "afterword", "learn-plan", "learn-verdicts", "save-learnings", "prose-craft")
# How the output of a command of ours ends when it waits for an answer, in words and with --json.
_ASKS = r'Then run: |"plan": ?"\w'
_OWN_PATHS = (".afterword/", ".afterword\\", ".aprende-signals")
_THROUGH_SH = r"sh .*/\w+-afterword'? "  # a launcher that setup wrote for a host
_MAX_COMMAND = 4000
_RESTORES = ("git restore ", "git checkout ")


def detect(events: Iterable[Event]) -> Iterator[Signal]:
    """The signals of one conversation, in order. A mended failure comes again as an error-fix."""
    return Detector().signals_in(events)


def is_own_skill(command: str) -> bool:
    name = command.rpartition(":")[2]
    return name == "learn" or name.startswith(_OWN_SKILLS)


def is_own(use: ToolUse) -> bool:
    """Whether the call runs afterword, or touches its files."""
    subject = use.subject
    if any(path in subject for path in _OWN_PATHS):
        return True
    if "afterword" not in subject:
        return False
    if use.kind is Kind.SKILL or re.match(_THROUGH_SH, use.script[:_MAX_COMMAND]):
        return True
    return any(step.program == "afterword" for step in use.steps)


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
            return self._after_turn(event)
        elif isinstance(event, Interrupt):
            self.memory.stopped = True
        elif isinstance(event, Command):
            self.memory.listed = False
        return []

    def _after_turn(self, turn: HumanTurn) -> list[Signal]:
        from learning.signals import turns

        signals = turns.after_turn(self.memory, turn, self._refused)
        self._refused = None
        return signals

    def _after_call(self, call: ToolCall, result: ToolResult) -> list[Signal]:
        memory = self.memory
        use = ToolUse.of(call)
        if is_own(use):
            memory.listed = _leaves_a_question(use.subject, result, memory.listed)
            return []
        if result.status == "rejected":
            memory.stopped = True
            self._refused = call
            return []
        memory.stopped = False
        self._refused = None
        if result.status == "failed":
            return self._troubles(call, use, result)

        is_taken_back = self._note_edit(use) if _is_edit(use) else self._restores_an_edit(use)
        signals = []
        if memory.failures or self._is_stuck(use):
            signals += self._troubles(call, use, result)
        if is_taken_back:
            signals += self._taken_back(call)
        # Steps that the user spelled out are a workflow once enough calls have carried them out.
        if memory.steps_due:
            memory.steps_due -= 1
            if not memory.steps_due:
                signals.append(memory.last_turn_as("workflow", call.place))
        return signals

    def _troubles(self, call: ToolCall, use: ToolUse, result: ToolResult) -> list[Signal]:
        """The signals of a call that failed, that follows a failure, or that edits one file yet again."""
        from learning.signals import error_fixes

        subject = subject_of(use)
        if result.status == "failed":
            return error_fixes.after_failure(self.memory, call, subject, result, list(self._pending))
        signals = error_fixes.after_success(self.memory, call, subject, result)
        if self._is_stuck(use):
            signals.append(error_fixes.repeated_edit(call, use.subject))
        return signals

    def _is_stuck(self, use: ToolUse) -> bool:
        return _is_edit(use) and self.memory.streak == REPEATS

    def _note_edit(self, use: ToolUse) -> bool:
        """Remember an edit, and say whether it takes back one of an earlier turn."""
        memory = self.memory
        earlier = memory.edits
        made = []
        # A patch changes many files. The first is the call's subject, and goes last to be found again.
        for change in reversed(use.changes[:_REMEMBERED_EDITS]):
            before = _fingerprint(change.old)
            after = _fingerprint("" if change.whole else change.new)
            made.append(RecentEdit(_fingerprint(change.path), before, after, memory.turn))
        memory.edits = [*earlier, *made][-_REMEMBERED_EDITS:]
        if earlier and earlier[-1].path == made[-1].path:
            memory.streak += 1
        else:
            memory.streak = 1
        return any(_undoes(edit, earlier) for edit in made)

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


def _is_edit(use: ToolUse) -> bool:
    return use.edits_files and bool(use.changes)


def _leaves_a_question(subject: str, result: ToolResult, was_open: bool) -> bool:
    """Whether a question of ours is open after a call of ours. `diff` is a look at the list that waits."""
    if result.status == "rejected":
        return False
    if re.search(_ASKS, result.text) or "afterword diff " in subject:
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
