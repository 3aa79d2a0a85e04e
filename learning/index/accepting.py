"""Accepting the lessons that came with a repository, and the checks that afterword may run.

The plan of `afterword trust` is a privileged one: `apply` refuses it.
"""

from __future__ import annotations

import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from learning.base.errors import AfterwordError
from learning.base.store import read_json
from learning.base.strings import clip, count
from learning.changes.applying import Change, apply_change
from learning.changes.workspace import Workspace
from learning.consent.kinds import Nothing, PlanKind
from learning.consent.plans import Choice, Item, Plan
from learning.documents.naming import find_named
from learning.guards.checks import acceptance_path, checks_of, is_accepted, notices, was_told
from learning.guards.replay import Taught, replay_lessons
from learning.guards.sentence import describe
from learning.hosts.project import Project
from learning.index.freshness import accepted_path
from learning.index.roster import Roster, RosterEntry, digest, global_roster, project_roster
from learning.text.inert import as_typed, inert_line

COMMAND = "afterword trust --apply"
_VERSIONS_KEPT = 10  # of each lesson, so that switching branches does not ask again


@dataclass(frozen=True)
class LessonVersion:
    """A lesson as it was listed. Accepting it does not accept a later edit."""

    name: str
    digest: str  # "" if it acts already, and only its checks are waiting
    checks: list[str] = field(default_factory=list)


def accept_checks(files: Workspace, commands: Iterable[str], shown: str) -> list[str]:
    """Let afterword run those of the commands whose notice the user saw before their yes."""
    lines = []
    for command in commands:
        path = Path(acceptance_path(files.project.root, command))
        if was_told(command, shown):
            files.write(path, command + "\n")
        if files.exists(path):
            lines.append(f"afterword will run `{command}` itself in this project.")
        else:
            lines.append(
                f"The agent will be asked to run `{command}`. To have afterword run it: afterword trust"
            )
    return lines


def propose_trust(project: Project, roster: Roster) -> Plan[LessonVersion, Nothing] | None:
    """The list of what is waiting, or None if nothing is."""
    waiting = [*roster.waiting, *_with_waiting_checks(project, roster)]
    if not waiting:
        return None
    accepted = _accepted(project)
    replays = replay_lessons([Taught(entry.guards, entry.lesson.advice) for entry in waiting], project)
    items = []
    listing = [f"This repository has {count(len(waiting), 'lesson')} that you have not accepted:"]
    for number, entry in enumerate(waiting, 1):
        lesson = entry.lesson
        detail = [f"The agent will be told: {entry.card}"]
        for result in replays[number - 1]:
            detail += [f"Guard: {describe(result.guard)}", *result.lines()]
        detail += notices(entry.guards)
        if entry.problem:
            detail.append(f"Its guard will not act. {entry.problem}")
        title = clip(as_typed(inert_line(lesson.title)), 120)
        is_acting = entry not in roster.waiting
        data = LessonVersion(lesson.name, "" if is_acting else digest(lesson), checks_of(entry.guards))
        items.append(Item(title, data, must_show=[entry.card, *map(describe, entry.guards)]))
        state = "changed since you accepted it" if lesson.name in accepted else "new"
        if is_acting:
            state = "it acts already, and only its check is waiting"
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


def _with_waiting_checks(project: Project, roster: Roster) -> list[RosterEntry]:
    waiting = []
    for entry in (*roster.entries, *global_roster().entries):
        if not all(is_accepted(project.root, command) for command in checks_of(entry.guards)):
            waiting.append(entry)
    return waiting


def _stage(plan: Plan[LessonVersion, Nothing], choice: Choice[LessonVersion], files: Workspace) -> list[str]:
    roster = project_roster(plan.project)
    present = {digest(entry.lesson) for entry in (*roster.entries, *roster.waiting)}
    accepted = _accepted(plan.project)
    lines = []
    for decision in (decision for decision in choice if decision.accepted):
        item = decision.item
        name = item.data.name
        version = item.data.digest
        if version and version not in present:
            raise AfterwordError(
                f'"{item.title}" has changed since it was listed', "Run `afterword trust` again."
            )
        if version:
            accepted[name] = list(dict.fromkeys([*accepted.get(name, []), version]))[-_VERSIONS_KEPT:]
            _store(plan.project, accepted, files)
            lines.append(f"Accepted: {item.title}")
        lines += accept_checks(files, item.data.checks, decision.shown)
    return lines


KIND = PlanKind("trust", item=LessonVersion, shared=Nothing, stage=_stage)


def revoke(project: Project, words: str) -> Change:
    """Take back the acceptance of a lesson of the repository's, and of any lesson's checks."""
    entries = [*project_roster(project).entries, *global_roster().entries]
    name = words
    if name not in _accepted(project):  # one that was accepted may be gone from the repository
        acting = [entry.lesson for entry in entries if entry.origin == "team" or checks_of(entry.guards)]
        name = find_named(words, acting, what="lesson that you accepted").name

    def stage_revocation(files: Workspace) -> None:
        accepted = _accepted(project)
        if accepted.pop(name, None) is not None:
            _store(project, accepted, files)
        for entry in entries:
            if entry.lesson.name == name:
                for command in checks_of(entry.guards):
                    files.delete(Path(acceptance_path(project.root, command)))
        if not files.edits():
            raise AfterwordError(f"You have accepted no lesson named {name}", "See `afterword trust`.")

    return apply_change(f"Revoke {name}", project, stage_revocation)


def _accepted(project: Project) -> dict[str, list[str]]:
    accepted: dict[str, list[str]] = read_json(accepted_path(project.root), {})
    return accepted


def _store(project: Project, accepted: dict[str, list[str]], files: Workspace) -> None:
    files.write(Path(accepted_path(project.root)), json.dumps(accepted, indent=2, sort_keys=True) + "\n")
