"""What afterword knows of one conversation, from one hook to the next.

Each feature keeps a part of its own, so that a hook reads only what it needs, and a fault in one feature
costs the others nothing.
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from learning.activity import ledger
from learning.base.home import ensure_home, home_path
from learning.base.store import BRIEF_WAIT, dump_json, locked, parse_json, write_private
from learning.hosts.hook import HookCall

# Parallel calls end together and queue for one lock. No verdict waits for those hooks, so they can.
AFTER_A_CALL = 4.5
_MAX_AGENTS = 20
NO_DIGEST = "no-digest"  # the mark of a skill that is being loaded for something other than this conversation


def session_name(session: str) -> str:
    """The conversation's id, made safe as a file name and as one word of a line."""
    return re.sub("[^A-Za-z0-9]", "-", session[:80]) or "unknown"


def session_file(session: str, ending: str) -> str:
    return home_path("sessions", f"{session_name(session)}.{ending}")


def mark(session: str, name: str) -> None:
    """Note that something has happened in the conversation, such as "reviewed"."""
    if session:
        ensure_home()
        write_private(session_file(session, name), b"")


def unmark(session: str, name: str) -> None:
    if is_marked(session, name):
        os.remove(session_file(session, name))


def is_marked(session: str, name: str) -> bool:
    return os.path.exists(session_file(session, name))


@contextmanager
def saved_state(session: str, part: str, seconds: float = BRIEF_WAIT) -> Iterator[dict[str, Any]]:
    """One part of the state, to change under a lock: parallel tool calls run their hooks at once.

    After a kill or a fault it starts afresh, and then holds `damaged`.
    """
    ensure_home()
    path = session_file(session, f"{part}.json")
    lock = locked(session_file(session, f"{part}.lock"), seconds)
    with lock, open(os.open(path, os.O_RDWR | os.O_CREAT, 0o600), "r+b") as file:
        stored = file.read()
        state = _parsed(stored)
        outcome: dict[str, Any] = {"damaged": True}
        try:
            yield state
            outcome = state
        finally:
            # In place, which on a full disk still works for a file that has its block.
            if (data := dump_json(outcome).encode()) != stored:
                file.seek(0)
                file.write(data)
                file.truncate()


def _parsed(stored: bytes) -> dict[str, Any]:
    try:
        return dict(parse_json(stored or b"{}"))
    except (ValueError, TypeError):
        return {"damaged": True}


@contextmanager
def bookkeeping(call: HookCall) -> Iterator[None]:
    """Log a failure to keep a record, and go on, so that the lesson still acts."""
    try:
        yield
    except OSError as error:
        call.faults.append(("bookkeeping", error))


def count_act(call: HookCall, lesson: str, event: str) -> None:
    """Put what a lesson did in the project's ledger."""
    with bookkeeping(call):
        ledger.record(call.root, lesson, event, call.session, call.call_id)


class Conversation:
    """The lessons that the agent has been given, so that none repeats itself. Use it in a `with`.

    If its state cannot be opened, it remembers nothing.
    """

    def __init__(self, call: HookCall) -> None:
        self._call = call
        self._agent = call.agent_id  # a subagent shares the conversation, but not its context
        self._given: dict[str, dict[str, list[str]]] = {}
        self._saved = ExitStack()

    def __enter__(self) -> Conversation:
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
