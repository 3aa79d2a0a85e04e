"""Where hooks keep what they know of one conversation."""

from __future__ import annotations

from learning.base.home import home_path


def session_name(session: str) -> str:
    """The conversation's id, made safe as a file name and as one word of a line."""
    return "".join(c if c.isascii() and c.isalnum() else "-" for c in session[:80]) or "unknown"


def session_file(session: str, ending: str) -> str:
    return home_path("sessions", f"{session_name(session)}.{ending}")
