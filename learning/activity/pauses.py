"""The times that the user has paused a lesson's guard in a project. Hooks read this.

A pause that has ended is kept, since what the agent did meanwhile is no mistake.
"""

import os
import time
from typing import NamedTuple

from learning.base.home import project_state
from learning.base.store import read_json, write_json

_KEPT = 100  # of those that have ended or that hold in one conversation


class Pause(NamedTuple):
    lesson: str
    time: float
    until: float = 0  # 0 for as long as the user does not resume it
    conversation: str = ""  # in which they asked for it, unless that was in a terminal
    is_for_conversation: bool = False  # it holds in that one alone
    why: str = ""  # as they gave it, redacted

    def covers(self, when: float, conversation: str) -> bool:
        if self.is_for_conversation and conversation != self.conversation:
            return False
        return self.time <= when and (not self.until or when < self.until)

    @property
    def is_lasting(self) -> bool:
        return not self.until and not self.is_for_conversation

    @property
    def span(self) -> str:
        """How long it holds, to follow the word "paused"."""
        if self.is_for_conversation:
            return "in this conversation"
        if self.until:
            return "until midnight"
        return "in this project"


def paused_lessons(root: str, conversation: str) -> dict[str, Pause]:
    """The pauses that hold now, by lesson. `conversation` is "" outside one."""
    now = time.time()
    return {pause.lesson: pause for pause in read_pauses(root) if pause.covers(now, conversation)}


def read_pauses(root: str) -> list[Pause]:
    """All of them, oldest first."""
    pauses = []
    for stored in read_json(_path(root), []):
        if isinstance(stored, str):  # up to 0.2.0, only the lesson's name was stored
            pauses.append(Pause(stored, min(os.path.getmtime(_path(root)), time.time())))
        elif isinstance(stored, dict) and stored.keys() == set(Pause._fields):
            pauses.append(Pause(**stored))
    return pauses


def write_pauses(root: str, pauses: list[Pause]) -> None:
    passing = [pause for pause in pauses if not pause.is_lasting]
    kept = [pause for pause in pauses if pause not in passing[:-_KEPT]]
    write_json(_path(root), [pause._asdict() for pause in kept])


def _path(root: str) -> str:
    return project_state(root, "paused-guards.json")
