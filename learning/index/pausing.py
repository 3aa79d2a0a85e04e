"""The guards that apply in a project, and pausing those of one lesson."""

from __future__ import annotations

import time
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from typing import Literal

from learning.activity.pauses import Pause, paused_lessons, read_pauses, write_pauses
from learning.base.errors import AfterwordError
from learning.base.store import LONG_WAIT
from learning.base.strings import clip, one_line
from learning.documents.naming import find_named
from learning.guards.keys import ACTIONS, Action, Guard
from learning.hosts.conversations import session_id
from learning.hosts.project import Project
from learning.index.freshness import index_lock
from learning.index.roster import RosterEntry, global_roster, project_roster
from learning.text.inert import visible

Span = Literal["conversation", "today", "until resumed"]


@dataclass(frozen=True)
class ListedGuard:
    guard: Guard
    entry: RosterEntry
    is_paused: bool


def listed_guards(project: Project) -> list[ListedGuard]:
    """The project's guards, and then the global ones."""
    paused = paused_lessons(str(project.root), session_id())
    listed = []
    for entry in (*project_roster(project).entries, *global_roster().entries):
        listed += [ListedGuard(guard, entry, entry.lesson.name in paused) for guard in entry.guards]
    return listed


def strictest_action(speaking: list[ListedGuard]) -> Action | None:
    """What would happen to a call that these guards speak on."""
    actions = [listed.guard.action for listed in speaking if not listed.is_paused]
    return min(actions, key=ACTIONS.index, default=None)


def pause(project: Project, words: str, span: Span, why: str = "") -> Pause:
    """Pause the guards of the lesson that `words` name. This takes the place of any pause that holds here."""
    if span == "conversation" and not session_id():
        raise AfterwordError("This is not run in a conversation", "Ask the agent to run it, or use --today.")
    tomorrow = date.today() + timedelta(days=1)
    new = Pause(
        lesson=_guarded_lesson(project, words),
        time=time.time(),
        until=datetime(tomorrow.year, tomorrow.month, tomorrow.day).timestamp() if span == "today" else 0,
        conversation=session_id(),
        is_for_conversation=span == "conversation",
        why=clip(one_line(visible(why)), 160),
    )
    root = str(project.root)
    with index_lock(LONG_WAIT):
        pauses = read_pauses(root)
        held = paused_lessons(root, new.conversation).get(new.lesson)
        if held and held.span == new.span:  # asking twice is one pause
            pauses[pauses.index(held)] = held._replace(why=new.why or held.why)
        else:
            pauses = [_ended(each, new.time) if each == held else each for each in pauses]
            pauses.append(new)
        write_pauses(root, pauses)
    return new


def resume(project: Project, words: str) -> str:
    """End every pause of the lesson that `words` name, and return its full name."""
    root = str(project.root)
    name = words
    if words not in paused_lessons(root, session_id()):  # one that is paused may have lost its guard since
        name = _guarded_lesson(project, words)
    with index_lock(LONG_WAIT):
        now = time.time()
        write_pauses(root, [_ended(each, now) if each.lesson == name else each for each in read_pauses(root)])
    return name


def _ended(earlier: Pause, now: float) -> Pause:
    return earlier._replace(until=min(earlier.until or now, now))


def _guarded_lesson(project: Project, words: str) -> str:
    guarded = {listed.entry.lesson.name: listed.entry.lesson for listed in listed_guards(project)}
    return find_named(words, list(guarded.values()), what="lesson with a guard").name
