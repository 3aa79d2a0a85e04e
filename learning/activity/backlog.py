"""How many of a project's prompts no /aprende has read, and how many reminders have gone unanswered."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import NamedTuple, Union

from learning.base.clock import DAY
from learning.base.home import ensure_home, project_state
from learning.base.store import locked, read_json, write_json

ENOUGH = 50  # unread prompts that are worth a reading
_LONGEST_WAIT = 16  # days
_KEPT = 30 * DAY  # by then the client has deleted the transcript


class Unread(NamedTuple):
    """Of one conversation."""

    prompts: int
    latest: float


class Backlog:
    """What reminders go by in one project."""

    def __init__(self) -> None:
        self.unread: dict[str, Unread] = {}
        self.ignored = 0  # reminders since the last /aprende
        self.knows_the_past = False  # the prompts from before our hooks ran here are counted, or read

    @property
    def prompts(self) -> int:
        return sum(unread.prompts for unread in self.unread.values())

    @property
    def wait(self) -> float:
        """Seconds from one reminder to the next: a day, doubled for each further one that was ignored."""
        return float(DAY * min(2 ** max(self.ignored - 1, 0), _LONGEST_WAIT))

    def add_prompt(self, session: str, now: float) -> None:
        before = self.unread.get(session, Unread(0, now))
        self.unread[session] = Unread(before.prompts + 1, now)
        self.unread = {name: unread for name, unread in self.unread.items() if now - unread.latest < _KEPT}

    def read_conversation(self, session: str) -> None:
        self.unread.pop(session, None)
        self.ignored = 0

    def read_history(self) -> None:
        self.unread.clear()
        self.ignored = 0
        self.knows_the_past = True


@contextmanager
def open_backlog(root: Union[str, os.PathLike[str]]) -> Iterator[Backlog]:
    """A project's backlog, to change under a lock. A damaged one starts afresh."""
    ensure_home()
    path = project_state(root, "backlog.json")
    with locked(path + ".lock"):
        backlog = Backlog()
        with suppress(AttributeError, KeyError, TypeError, ValueError):
            stored = read_json(path, {})
            for session, (prompts, latest) in stored["unread"].items():
                backlog.unread[session] = Unread(int(prompts), float(latest))
            backlog.ignored = int(stored["ignored"])
            backlog.knows_the_past = bool(stored["knows_the_past"])
        yield backlog
        write_json(path, vars(backlog))
