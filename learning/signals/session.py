"""What capture keeps of one conversation from one hook to the next."""

from __future__ import annotations

import os

from learning.base.home import ensure_home
from learning.base.sessions import session_file
from learning.base.store import dump_json, locked, parse_json, write_private

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class saved_state:
    """The conversation's state, to change under a lock: parallel tool calls run their hooks at once.

    `memory` is the detector's, `cursor` is how far the transcript has been read, `worth` is why to remind.
    """

    def __init__(self, session: str) -> None:
        self._path = session_file(session, "capture.json")
        self._lock = locked(session_file(session, "capture.lock"))

    def __enter__(self) -> dict[str, Any]:
        ensure_home()
        self._lock.__enter__()
        self._file = open(os.open(self._path, os.O_RDWR | os.O_CREAT, 0o600), "r+b", buffering=0)
        self._stored = self._file.read()
        try:
            self._state: dict[str, Any] = dict(parse_json(self._stored))
        except (ValueError, TypeError):
            self._state = {}
        return self._state

    def __exit__(self, error: object, *_: object) -> None:
        # Written in place, which is much faster than a rename. After a kill or a fault, the next hook
        # starts afresh: the signals so far are in their own file.
        data = b"" if error else dump_json(self._state).encode()
        with self._file as file:
            if data != self._stored:
                file.seek(0)
                file.write(data)
                file.truncate()
        self._lock.__exit__()


def mark_reviewed(session: str) -> None:
    """The user has looked at what this conversation can teach, so nothing reminds them of it."""
    if session:
        ensure_home()
        write_private(session_file(session, "reviewed"), b"")


def is_reviewed(session: str) -> bool:
    return os.path.exists(session_file(session, "reviewed"))
