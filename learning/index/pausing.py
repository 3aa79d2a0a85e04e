"""The guards that apply in a project, and pausing those of one lesson."""

from __future__ import annotations

from dataclasses import dataclass

from learning.base.store import LONG_WAIT, write_json
from learning.documents.naming import find_named
from learning.guards.keys import ACTIONS, Action, Guard
from learning.hosts.project import Project
from learning.index.compiled import paused_lessons, paused_path
from learning.index.freshness import index_lock
from learning.index.roster import RosterEntry, global_roster, project_roster


@dataclass(frozen=True)
class ListedGuard:
    guard: Guard
    entry: RosterEntry
    is_paused: bool


def listed_guards(project: Project) -> list[ListedGuard]:
    """The project's guards, and then the global ones."""
    paused = paused_lessons(str(project.root))
    listed = []
    for entry in (*project_roster(project).entries, *global_roster().entries):
        listed += [ListedGuard(guard, entry, entry.lesson.name in paused) for guard in entry.guards]
    return listed


def strictest_action(speaking: list[ListedGuard]) -> Action | None:
    """What would happen to a call that these guards speak on."""
    actions = [listed.guard.action for listed in speaking if not listed.is_paused]
    return min(actions, key=ACTIONS.index, default=None)


def set_paused(project: Project, words: str, *, paused: bool) -> str:
    """Pause or resume the guards of the lesson that `words` name, and return its full name."""
    root = str(project.root)
    name = words
    if words not in paused_lessons(root):  # one that is paused may have lost its guard since
        guarded = {listed.entry.lesson.name: listed.entry.lesson for listed in listed_guards(project)}
        name = find_named(words, list(guarded.values()), what="lesson with a guard").name
    with index_lock(LONG_WAIT):
        names = set(paused_lessons(root)) - {name}
        if paused:
            names.add(name)
        write_json(paused_path(root), sorted(names))
    return name
