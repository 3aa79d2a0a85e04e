"""Would a guard speak in a supposed conversation? The hooks' engine is asked."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from learning.guards.engine import SPOKEN, Engine
from learning.guards.keys import Guard
from learning.guards.triggers import Subject, Surroundings, is_triggered, meets
from learning.hosts.tools import ToolUse


@dataclass(frozen=True)
class Supposition:
    """After a `prompt` and the `earlier` calls, the agent makes `call`, or else finishes with `reply`.

    With `ends_at_prompt`, the prompt comes after the earlier calls, and is what is tried.
    """

    root: str
    cwd: str
    earlier: Sequence[ToolUse]
    call: ToolUse | None
    error: str = ""
    reply: str = ""
    prompt: str = ""
    ends_at_prompt: bool = False

    def is_trigger_of(self, guard: Guard) -> bool:
        if self.ends_at_prompt or guard.is_on_a_prompt:
            subject = Subject(None, None, self.cwd, self.prompt)
            is_its_moment = self.ends_at_prompt and guard.is_on_a_prompt
            return is_its_moment and is_triggered(guard, subject, Surroundings(self.root))
        if not self.call or guard.at_finish:
            return guard.at_finish and not self.call
        return meets(guard, self.call, Surroundings(self.root), self.error)

    def wakes(self, guard: Guard) -> bool:
        """Whether the guard would speak."""
        if guard.is_on_a_failure:
            return self.is_trigger_of(guard)
        engine = Engine([guard], Surroundings(self.root))
        if not self.ends_at_prompt:
            engine.prompt(self.prompt, self.cwd)
        for use in self.earlier:
            engine.after(use, ok=True)
        if self.ends_at_prompt:
            verdicts = engine.prompt(self.prompt, self.cwd)
        elif self.call:
            verdicts = engine.before(self.call)
        else:
            verdicts = engine.finish(self.reply, self.cwd)
        return any(verdict.event in SPOKEN for verdict in verdicts)
