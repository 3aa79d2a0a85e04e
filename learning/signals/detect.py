"""The one signal detector. Hooks feed it an event at a time, and commands feed it whole transcripts.

Most events are tool calls that went well, and a hook must pass those in a millisecond or two. So the
modules that judge turns and failures are imported only once there is a turn or a failure.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from learning.hosts.events import Command, Event, HumanTurn, Interrupt, ToolCall, ToolResult
from learning.hosts.tools import EDIT_TOOLS, SHELL_TOOLS, ToolUse
from learning.shell.file_change import FileChange
from learning.signals.scripts import is_own, subject_of
from learning.signals.signals import REPEATS, Memory, RecentEdit, Signal

_MAX_PENDING = 200
_OWN_SKILLS = ("aprende", "afterword", "learn-plan", "learn-verdicts", "save-learnings", "prose-craft")

_REMEMBERED = 30
_RESTORES = ("git restore ", "git checkout ")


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
            from learning.signals.failed_calls import after_failure

            return after_failure(memory, call, subject, result, list(self._pending))
        signals = []
        if memory["failures"]:
            from learning.signals.failed_calls import after_success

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


def after_quiet_edit(memory: Memory, use: ToolUse) -> Memory | None:
    """The memory after an edit that gives no signal. For any other, None: it is left to `after_edit`."""
    later = memory.copy()
    if use.changes and (_remember(later, use) or later["streak"] == REPEATS):
        return None
    return later


def after_edit(memory: Memory, call: ToolCall, use: ToolUse) -> list[Signal]:
    if not use.changes:
        return []
    signals = _taken_back(memory, call) if _remember(memory, use) else []
    if memory["streak"] == REPEATS:
        from learning.secrets.redact import redact
        from learning.signals.signals import MEDIUM, Attempt, Signal

        path = redact(use.subject)
        signal = Signal(
            "repeated-attempt", MEDIUM, call.id, f"{path} edited {REPEATS} times in a row", call.place
        )
        signal.call = Attempt(call.id, call.tool, path)
        signals.append(signal)
    return signals


def after_restore(memory: Memory, call: ToolCall, use: ToolUse) -> list[Signal]:
    """Notice git putting back a file that the model edited before the user's last turn."""
    if not use.script.startswith(_RESTORES):
        return []
    steps = [step for step in use.steps[:1] if "--staged" not in step.words]
    named = {_fingerprint(path) for step in steps for path in step.named}
    undone = any(edit["path"] in named and edit["turn"] == memory["turn"] - 1 for edit in memory["edits"])
    return _taken_back(memory, call) if undone else []


def _remember(memory: Memory, use: ToolUse) -> bool:
    """Note an edit. Says whether it takes back one from an earlier turn."""
    earlier = memory["edits"]
    # A patch changes many files. The first is the call's subject, and goes last to be found again.
    made = [_edit(change, memory["turn"]) for change in reversed(use.changes[:_REMEMBERED])]
    memory["streak"] = memory["streak"] + 1 if earlier and earlier[-1]["path"] == made[-1]["path"] else 1
    memory["edits"] = [*earlier, *made][-_REMEMBERED:]
    return any(_undoes(edit, other) for edit in made for other in earlier if other["path"] == edit["path"])


def _edit(change: FileChange, turn: int) -> RecentEdit:
    return {
        "path": _fingerprint(change.path),
        "before": _fingerprint(change.old),
        "after": _fingerprint("" if change.whole else change.new),
        "turn": turn,
    }


def _undoes(edit: RecentEdit, earlier: RecentEdit) -> bool:
    """Within one turn, the model is only tidying up after itself."""
    if earlier["turn"] == edit["turn"] or edit["before"] == edit["after"]:
        return False
    return (earlier["before"], earlier["after"]) == (edit["after"], edit["before"])


def _taken_back(memory: Memory, call: ToolCall) -> list[Signal]:
    """Whatever its words or language, the turn that led to an undone edit was a correction."""
    from learning.signals.signals import MEDIUM
    from learning.signals.turns import recall_turn

    if not memory["turns"] or memory["turns"][-1]["score"] >= MEDIUM:
        return []
    memory["turns"][-1]["score"] = MEDIUM
    return [recall_turn(memory, "correction", call.place)]


def _fingerprint(text: str) -> int:
    """Enough to tell two texts apart. Unlike a string's, a number's hash is the same in every process."""
    return hash(int.from_bytes(text.encode("utf-8", "replace"), "big"))
