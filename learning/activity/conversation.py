"""What afterword knows of one conversation, from one hook to the next.

Each feature keeps a part of its own, so that a hook reads only what it needs, and a fault in one feature
costs the others nothing.
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from learning.base.home import ensure_home, home_path
from learning.base.store import BRIEF_WAIT, dump_json, locked, parse_json, write_private
from learning.hosts.hook import HookCall

# Parallel calls end together and queue for one lock. No verdict waits for those hooks, so they can.
AFTER_A_CALL = 4.5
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
