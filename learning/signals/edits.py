"""Signals in a run of edits: one file changed over and over, or a change taken back at the user's word."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from learning.hosts.events import ToolCall
    from learning.hosts.tools import ToolUse
    from learning.shell.file_change import FileChange
    from learning.signals.memory import Memory, RecentEdit
    from learning.signals.signals import Signal

REPEATS = 3
_REMEMBERED = 30
_RESTORES = ("git restore ", "git checkout ")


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
