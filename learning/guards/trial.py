"""What would the guards do? `afterword guard test` plays the engine a short conversation that never was."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from learning.guards.engine import SPOKEN, Engine
from learning.guards.language import Guard
from learning.guards.triggers import Surroundings, meets
from learning.hosts.tools import ToolUse


@dataclass(frozen=True)
class Supposition:
    """After the `earlier` calls, the agent makes `call`; with no call, it finishes with `reply`."""

    root: str
    cwd: str
    earlier: Sequence[ToolUse]
    call: ToolUse | None
    error: str = ""
    reply: str = ""

    def is_trigger_of(self, guard: Guard) -> bool:
        if not self.call or guard.at_finish:
            return guard.at_finish and not self.call
        return meets(guard.armed(), self.call, Surroundings(self.root), self.error)

    def wakes(self, guard: Guard) -> bool:
        """Whether the guard would speak."""
        if guard.error:
            return self.is_trigger_of(guard)
        engine = Engine([guard.armed()], Surroundings(self.root))
        for use in self.earlier:
            engine.after(use, ok=True)
        verdicts = engine.before(self.call) if self.call else engine.finish(self.reply, self.cwd)
        return any(verdict.event in SPOKEN for verdict in verdicts)
