"""The one signal detector. Hooks feed it an event at a time, and commands feed it whole transcripts.

Most events are tool calls that went well, and a hook must pass those in a millisecond or two. So the
modules that judge turns and failures are imported only once there is a turn or a failure.
"""

from __future__ import annotations

from learning.hosts.events import Command, HumanTurn, Interrupt, ToolCall, ToolResult
from learning.hosts.tools import EDIT_TOOLS, SHELL_TOOLS, ToolUse
from learning.signals.calls import is_own, subject_of
from learning.signals.edits import after_edit, after_restore

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from learning.hosts.events import Event
    from learning.signals.memory import Memory
    from learning.signals.signals import Signal

_MAX_PENDING = 200
_OWN_SKILLS = ("aprende", "afterword", "learn-plan", "learn-verdicts", "save-learnings", "prose-craft")


def detect(events: Iterable[Event]) -> Iterator[Signal]:
    """The signals of one conversation, in order. A mended failure comes again as an error-fix."""
    detector = Detector()
    return (signal for event in events for signal in detector.feed(event) if signal.kind != "remark")


def is_own_skill(command: str) -> bool:
    name = command.rpartition(":")[2]
    return name == "learn" or name.startswith(_OWN_SKILLS)


def new_memory() -> Memory:
    return {
        "turns": [],
        "turn": 0,
        "stopped": False,
        "listed": False,
        "steps_due": 0,
        "edits": [],
        "streak": 0,
        "failures": [],
    }


class Detector:
    """`memory` is bounded, redacted and plain JSON, so that a hook can leave it for the next one."""

    def __init__(self, memory: Memory | None = None) -> None:
        self.memory = memory or new_memory()
        self._pending: dict[str, ToolCall] = {}
        self._refused: ToolCall | None = None

    @property
    def is_idle(self) -> bool:
        """Whether an ordinary command that succeeds would change nothing."""
        return not (self.memory["failures"] or self.memory["stopped"] or self.memory["steps_due"])

    def feed(self, event: Event) -> list[Signal]:
        if isinstance(event, ToolCall):
            if len(self._pending) >= _MAX_PENDING:
                del self._pending[next(iter(self._pending))]
            self._pending[event.id] = event
        elif isinstance(event, ToolResult):
            if call := self._pending.pop(event.id, None):
                return self._after_call(call, event)
        elif isinstance(event, HumanTurn):
            from learning.signals.turns import after_turn

            refused, self._refused = self._refused, None
            return after_turn(self.memory, event, refused)
        elif isinstance(event, Interrupt):
            self.memory["stopped"] = True
        elif isinstance(event, Command):
            self.memory["listed"] = is_own_skill(event.name)
        return []

    def _after_call(self, call: ToolCall, result: ToolResult) -> list[Signal]:
        memory, use = self.memory, ToolUse.of(call)
        subject = subject_of(use)
        if is_own(call.tool, subject):
            memory["listed"] = True
            return []
        memory["stopped"] = result.status == "rejected"
        self._refused = call if memory["stopped"] else None
        if result.status == "rejected":
            return []
        if result.status == "failed":
            from learning.signals.failures import after_failure

            return after_failure(memory, call, subject, result, list(self._pending))
        signals = []
        if memory["failures"]:
            from learning.signals.fixes import after_success

            signals += after_success(memory, call, subject, result)
        if call.tool in EDIT_TOOLS:
            signals += after_edit(memory, call, use)
        elif call.tool in SHELL_TOOLS:
            signals += after_restore(memory, call, use)
        return signals + self._follow_workflow(call) if memory["steps_due"] else signals

    def _follow_workflow(self, call: ToolCall) -> list[Signal]:
        """Steps that the user spelled out are a workflow once enough calls have carried them out."""
        self.memory["steps_due"] -= 1
        if self.memory["steps_due"]:
            return []
        from learning.signals.turns import recall_turn

        return [recall_turn(self.memory, "workflow", call.place)]
