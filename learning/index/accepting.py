"""Accepting the lessons that came with a repository. It is a privileged plan: `apply` refuses it."""

from __future__ import annotations

import json
from dataclasses import dataclass
from pathlib import Path

from learning.base.errors import AfterwordError
from learning.base.store import read_json
from learning.base.strings import clip, count
from learning.changes.apply import Change, apply_change
from learning.changes.workspace import Workspace
from learning.consent.kinds import Nothing, PlanKind
from learning.consent.plans import Choice, Item, Plan
from learning.documents.naming import find_named
from learning.guards.replay import Taught, replay_lessons
from learning.hosts.project import Project
from learning.index.freshness import accepted_path
from learning.index.roster import RosterEntry, digest, project_roster
from learning.text.inert import as_typed, inert_line

COMMAND = "afterword trust --apply"
_VERSIONS_KEPT = 10  # of each lesson, so that switching branches does not ask again


@dataclass(frozen=True)
class LessonVersion:
    """A lesson as it was listed. Accepting it does not accept a later edit."""

    name: str
    digest: str


def propose_trust(project: Project, waiting: list[RosterEntry]) -> Plan[LessonVersion, Nothing]:
    accepted = _accepted(project)
    replays = replay_lessons([Taught(entry.guards, entry.lesson.advice) for entry in waiting], project)
    items = []
    listing = [f"This repository has {count(len(waiting), 'lesson')} that you have not accepted:"]
    for number, entry in enumerate(waiting, 1):
        lesson = entry.lesson
        detail = [f"Claude will be told: {entry.card}"]
        for result in replays[number - 1]:
            detail += [f"Guard: {result.guard.describe()}", *result.lines()]
        if entry.problem:
            detail.append(f"Its guard will not act. {entry.problem}")
        title = clip(as_typed(inert_line(lesson.title)), 120)
        data = LessonVersion(lesson.name, digest(lesson))
        items.append(Item(title, data, must_show=[entry.card, *(guard.describe() for guard in entry.guards)]))
        state = "changed since you accepted it" if lesson.name in accepted else "new"
        listing += ["", f"{number:2}. {title} ({state})", *(f"    {line}" for line in detail)]
    bare = "\n".join(listing)
    listing += ["", 'Accept which? Reply with numbers (1,3), "all" or "none".']
    label = "Accept the repository's lessons"
    return KIND.save(
        project,
        items,
        Nothing(),
        label=label,
        listing="\n".join(listing),
        bare_listing=bare,
        command=COMMAND,
        editable=False,
    )


def _stage(plan: Plan[LessonVersion, Nothing], choice: Choice[LessonVersion], files: Workspace) -> list[str]:
    roster = project_roster(plan.project)
    present = {digest(entry.lesson) for entry in (*roster.entries, *roster.waiting)}
    accepted = _accepted(plan.project)
    lines = []
    for item in (decision.item for decision in choice if decision.accepted):
        name = item.data.name
        version = item.data.digest
        if version not in present:
            raise AfterwordError(
                f'"{item.title}" has changed since it was listed', "Run `afterword trust` again."
            )
        accepted[name] = list(dict.fromkeys([*accepted.get(name, []), version]))[-_VERSIONS_KEPT:]
        lines.append(f"Accepted: {item.title}")
    if lines:
        _store(plan.project, accepted, files)
    return lines


KIND = PlanKind("trust", item=LessonVersion, shared=Nothing, stage=_stage)


def revoke(project: Project, words: str) -> Change:
    name = words
    if name not in _accepted(project):  # one that was accepted may be gone from the repository
        acting = [entry.lesson for entry in project_roster(project).entries if entry.origin == "team"]
        name = find_named(words, acting, what="lesson that you accepted").name

    def stage_revocation(files: Workspace) -> None:
        accepted = _accepted(project)
        if accepted.pop(name, None) is None:
            raise AfterwordError(f"You have accepted no lesson named {name}", "See `afterword trust`.")
        _store(project, accepted, files)

    return apply_change(f"Revoke {name}", project, stage_revocation)


def _accepted(project: Project) -> dict[str, list[str]]:
    accepted: dict[str, list[str]] = read_json(accepted_path(project.root), {})
    return accepted


def _store(project: Project, accepted: dict[str, list[str]], files: Workspace) -> None:
    files.write(Path(accepted_path(project.root)), json.dumps(accepted, indent=2, sort_keys=True) + "\n")
