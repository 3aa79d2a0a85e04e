"""What a user can do to something that is saved. Each is a record that a plan stores, and stages itself.

To add one: write its class here, name it in `Action`, and make its question in `managing.py`.
`title` is the lesson's as the user was shown it, and `change` tells the records apart in a stored plan.
"""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, Union

from learning.base.errors import AfterwordError
from learning.base.strings import short_path
from learning.changes.edits import size_warnings
from learning.changes.transactions import fingerprint
from learning.changes.workspace import Workspace
from learning.consent.plans import Choice
from learning.documents.lesson_pages import read_lessons
from learning.documents.places import global_folder
from learning.hosts.folders import memory_folders
from learning.hosts.installation import project_agents_files
from learning.hosts.project import Project
from learning.lessons.forgetting import KINDS, ForgottenPointer, bring_back, forget, says_the_same
from learning.lessons.holdings import other_learnings, read_restorable
from learning.lessons.instruction_entries import name_in_agents
from learning.lessons.memory_folder import make_room, read_lesson
from learning.lessons.phrases import language_of
from learning.lessons.revision import Revision, put_back, revise
from learning.lessons.sharing import copy_stays, quotations, share, what_becomes_of_copy
from learning.lessons.written_guards import guard_lines


@dataclass(frozen=True)
class Revise:
    """Change a lesson's words, guard or scope."""

    title: str
    revision: Revision
    change: Literal["revise"] = "revise"

    def stage(self, files: Workspace) -> list[str]:
        of_copy = []
        if self.revision.scope == "global":
            done = f'"{self.title}" now holds in every project.'
        elif self.revision.scope:
            done = f'"{self.title}" now holds in this project only.'
        else:
            done = f'Changed "{self.title}".'
            of_copy = what_becomes_of_copy(files, self.revision.path)
        page = revise(files, self.revision)
        if not files.edits():
            return _like_that_already(self.title)
        return [done, *guard_lines(self.revision.guard), short_path(page), *of_copy]


@dataclass(frozen=True)
class Retire:
    """Retire lessons, and take out the rules and memories that say the same."""

    title: str
    lessons: list[Path]
    parts: list[ForgottenPointer]
    for_team: bool = False
    change: Literal["retire"] = "retire"

    def stage(self, files: Workspace) -> list[str]:
        lines = [f'Retired "{self.title}". `afterword lessons restore` brings it back.']
        for page in self.lessons:
            revise(files, Revision(page, status="retired", for_team=self.for_team))
            lines += [short_path(page), *copy_stays(files, page)]
        for pointer in self.parts:
            part = pointer.in_force(files)
            forget(files, part)
            lines.append(files.project.show(part.place(files.project)))
        return lines if files.edits() else _like_that_already(self.title)


@dataclass(frozen=True)
class Restore:
    """Bring back what was retired or superseded."""

    title: str
    lessons: list[Path]
    parts: list[ForgottenPointer]
    change: Literal["restore"] = "restore"

    def stage(self, files: Workspace) -> list[str]:
        lines = [f'Restored "{self.title}".']
        for page in self.lessons:
            revise(files, Revision(page, status="active"))
            lines.append(short_path(page))
        for pointer in self.parts:
            part = pointer.shelved(files.project)
            bring_back(files, part)
            lines.append(files.project.show(part.place(files.project)))
        return lines if files.edits() else _like_that_already(self.title)


@dataclass(frozen=True)
class PutBack:
    """Restore the last good version of a lesson that was deleted or damaged."""

    title: str
    version: str  # the fingerprint of the one that the user was shown
    change: Literal["put back"] = "put back"

    def stage(self, files: Workspace) -> list[str]:
        project = files.project
        for kept in read_restorable(project):
            if fingerprint(kept.to_restore) != self.version:
                continue
            page = kept.path
            if str(page.parent) not in (global_folder(), *memory_folders(project.root)):
                page = project.memory / page.name  # the client keeps this project's memory elsewhere by now
            put_back(files, page, kept.to_restore, kept.title)
            guard = kept.lesson(kept.to_restore).guard
            return [f'Restored "{self.title}".', *guard_lines(guard), short_path(page)]
        raise AfterwordError(f'"{self.title}" has changed since you were asked', "Start again.")


@dataclass(frozen=True)
class Share:
    """Copy a lesson into the repository."""

    title: str
    path: Path
    replaces: str = ""  # the version of a teammate's edit that the user agreed to lose
    change: Literal["share"] = "share"

    def stage(self, files: Workspace) -> list[str]:
        copy = files.project.show(share(files, self.path, replaces=self.replaces))
        lesson = read_lesson(files, self.path)
        named = name_in_agents(files, language_of(lesson))
        if not files.edits():
            return [f'"{self.title}" is shared already, in {copy}.']
        to_commit = " and ".join([".aprende/", *named[:1]])
        lines = [
            f'Shared "{self.title}". The copy is {copy}, and follows your later changes.',
            *quotations(lesson),
            f"Commit {to_commit}. A teammate accepts the lesson with `afterword trust`.",
        ]
        if not named:
            agents = project_agents_files(files.project).shared.name
            lines.append(f"{agents} is generated, so name .aprende/index.md in its source.")
        return lines + size_warnings(files)


@dataclass(frozen=True)
class MakeRoom:
    """Shorten MEMORY.md to what the client loads."""

    change: Literal["make room"] = "make room"

    def stage(self, files: Workspace) -> list[str]:
        return [f"Made room in MEMORY.md: {make_room(files).steps() or 'nothing was left to move'}."]


Action = Union[Revise, Retire, Restore, PutBack, Share, MakeRoom]


@dataclass(frozen=True)
class Recheck:
    """The review's question about a lesson. Unlike an action, it does something on a no too."""

    path: Path
    guard: Any = None  # as the page has it, valid or not, unless the reply amended it
    narrows: bool = False  # `guard` is a narrower one, and a no keeps the lesson with the guard that it has
    change: Literal["recheck"] = "recheck"


def stage_rechecks(choice: Choice[Recheck], files: Workspace) -> list[str]:
    """Mark each lesson as checked, reword it or retire it, as the user answered."""
    retired = []
    for decision in choice:
        asked = decision.item.data
        if decision.verdict == "reject" and not asked.narrows:
            retired.append(revise(files, Revision(asked.path, status="retired")))
        elif decision.verdict != "skip":
            guard = asked.guard if decision.accepted and (decision.changes or asked.narrows) else None
            revise(files, Revision(asked.path, status="active", wording=decision.text, guard=guard))
    edited = sum(decision.verdict == "edit" for decision in choice)
    skipped = sum(decision.verdict == "skip" for decision in choice)
    validated = len(choice) - len(retired) - edited - skipped
    lines = [f"{validated} validated, {len(retired)} retired, {edited} edited, {skipped} skipped"]
    for decision in choice:
        lines += [f"{decision.item.title}. {change}" for change in decision.changes]
        if decision.accepted and decision.item.data.narrows:
            lines += guard_lines(decision.item.data.guard)
    if retired:
        lines += _still_said(retired, files.project)
    for page in retired:
        lines += copy_stays(files, page)
    return lines


def _still_said(retired: list[Path], project: Project) -> list[str]:
    """Point out the rules and memories behind retired lessons. The review asked about the lessons alone."""
    others = [other for other in other_learnings(project) if other.kind in KINDS]
    lines = []
    for lesson in read_lessons(project):
        for other in others:
            if lesson.path in retired and says_the_same(lesson, other):
                way = f"afterword lessons retire {lesson.name}"
                lines.append(f"{project.show(other.path)} still says this. To take it out: {way}")
    return lines


def _like_that_already(title: str) -> list[str]:
    return [f'"{title}" is like that already.']
