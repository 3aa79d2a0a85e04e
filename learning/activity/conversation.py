"""What afterword knows of one conversation, from one hook to the next.

Each feature keeps a part of its own, so that a hook reads only what it needs, and a fault in one feature
costs the others nothing.
"""

from __future__ import annotations

import os

from learning.base.home import ensure_home, home_path
from learning.base.store import dump_json, locked, parse_json, write_private

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from learning.hosts.hook import HookCall

_MAX_AGENTS = 20


def session_name(session: str) -> str:
    """The conversation's id, made safe as a file name and as one word of a line."""
    return "".join(c if c.isascii() and c.isalnum() else "-" for c in session[:80]) or "unknown"


def session_file(session: str, ending: str) -> str:
    return home_path("sessions", f"{session_name(session)}.{ending}")


def mark(session: str, name: str) -> None:
    """Note that something has happened in the conversation, such as "reviewed"."""
    if session:
        ensure_home()
        write_private(session_file(session, name), b"")


def is_marked(session: str, name: str) -> bool:
    return os.path.exists(session_file(session, name))


class saved_state:
    """One part of the state, to change under a lock: parallel tool calls run their hooks at once.

    After a kill or a fault it starts afresh, and then holds `damaged`.
    """

    def __init__(self, session: str, part: str) -> None:
        self._path = session_file(session, f"{part}.json")
        self._lock = locked(session_file(session, f"{part}.lock"), one_version=True)

    def __enter__(self) -> dict[str, Any]:
        ensure_home()
        self._lock.__enter__()
        self._file = open(os.open(self._path, os.O_RDWR | os.O_CREAT, 0o600), "r+b", buffering=0)
        self._stored = self._file.read()
        try:
            self._state: dict[str, Any] = dict(parse_json(self._stored or b"{}"))
        except (ValueError, TypeError):
            self._state = {"damaged": True}
        return self._state

    def __exit__(self, error: object, *_: object) -> None:
        data = dump_json({"damaged": True} if error else self._state).encode()
        try:
            with self._file as file:
                if data != self._stored:  # written in place, which is much faster than a rename
                    file.seek(0)
                    file.write(data)
                    if len(data) < len(self._stored):
                        file.truncate()
        finally:
            self._lock.__exit__()


class Conversation:
    """The lessons that the agent has been given, so that none repeats itself. Use it in a `with`."""

    def __init__(self, call: HookCall) -> None:
        self._call = call
        self._agent = call.text("agent_id")  # a subagent shares the conversation, but not its context
        self._saved = saved_state(call.session, "lessons")

    def __enter__(self) -> Conversation:
        self._given: dict[str, dict[str, list[str]]] = self._saved.__enter__().setdefault("given", {})
        return self

    def __exit__(self, *error: object) -> None:
        self._saved.__exit__(*error)

    def in_context(self, *events: str) -> set[str]:
        """The lessons that this agent was given by one of `events`, since the last compaction."""
        return {lesson for event in events for lesson in self._given.get(self._agent, {}).get(event, [])}

    def compacted(self) -> None:
        self._given.pop(self._agent, None)

    def note(self, event: str, lesson: str) -> None:
        """A lesson has acted. That also goes in the project's ledger."""
        from learning.activity import ledger

        self._given.setdefault(self._agent, {})[event] = sorted({*self.in_context(event), lesson})
        if len(self._given) > _MAX_AGENTS:
            del self._given[next(agent for agent in self._given if agent)]  # the oldest subagent
        ledger.record(self._call.root, lesson, event, self._call.session, self._call.text("tool_use_id"))
