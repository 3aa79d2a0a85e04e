"""The lessons that an agent has been given in a conversation, so that none repeats itself."""

from __future__ import annotations

from contextlib import ExitStack
from typing import Any

from learning.activity import ledger
from learning.activity.conversation import bookkeeping, saved_state
from learning.hosts.hook import HookCall

_MAX_AGENTS = 20


def count_act(call: HookCall, lesson: str, event: str) -> None:
    """Put what a lesson did in the project's ledger."""
    with bookkeeping(call):
        ledger.record(call.root, lesson, event, call.session, call.call_id)


class GivenLessons:
    """Those of the call's agent. Use it in a `with`. If its state cannot be opened, it remembers nothing."""

    def __init__(self, call: HookCall) -> None:
        self._call = call
        self._agent = call.agent_id  # a subagent shares the conversation, but not its context
        self._given: dict[str, dict[str, list[str]]] = {}
        self._saved = ExitStack()

    def __enter__(self) -> GivenLessons:
        with bookkeeping(self._call):
            state = self._saved.enter_context(saved_state(self._call.session, "lessons"))
            self._given = state.setdefault("given", {})
        return self

    def __exit__(self, *error: Any) -> None:
        with bookkeeping(self._call):
            self._saved.__exit__(*error)

    def in_context(self, *events: str) -> set[str]:
        """The lessons that this agent was given by one of `events`, since the last compaction."""
        given = self._given.get(self._agent, {})
        lessons: set[str] = set()
        for event in events:
            lessons.update(given.get(event, []))
        return lessons

    def compacted(self) -> None:
        self._given.pop(self._agent, None)

    def note(self, event: str, lesson: str) -> None:
        """Note that a lesson has acted, here and in the project's ledger."""
        self._given.setdefault(self._agent, {})[event] = sorted({*self.in_context(event), lesson})
        if len(self._given) > _MAX_AGENTS:
            del self._given[next(agent for agent in self._given if agent)]  # the oldest subagent
        count_act(self._call, lesson, event)
