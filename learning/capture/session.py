"""What hooks know of one conversation, kept in `<home>/sessions/` from one hook to the next."""

from __future__ import annotations

import os

from learning.base.home import ensure_home, home_path
from learning.base.store import locked, read_json, write_json, write_private

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def session_name(session: str) -> str:
    """The conversation's id, made safe as a file name and as one word of a line."""
    return "".join(c if c.isascii() and c.isalnum() else "-" for c in session[:80]) or "unknown"


def session_file(session: str, ending: str) -> str:
    return home_path("sessions", f"{session_name(session)}.{ending}")


def read_state(session: str) -> dict[str, Any]:
    """`memory` is the detector's; `cursor`, how far the transcript has been read; `worth`, why to remind."""
    state: dict[str, Any] = read_json(session_file(session, "capture.json"), {})
    return state


def write_state(session: str, state: dict[str, Any]) -> None:
    write_json(session_file(session, "capture.json"), state)


def state_lock(session: str) -> locked:
    """Parallel tool calls run their hooks at the same moment."""
    ensure_home()
    return locked(session_file(session, "capture.lock"))


def mark_reviewed(session: str) -> None:
    """The user has looked at what this conversation can teach, so nothing reminds them of it."""
    if session:
        ensure_home()
        write_private(session_file(session, "reviewed"), b"")


def is_reviewed(session: str) -> bool:
    return os.path.exists(session_file(session, "reviewed"))
