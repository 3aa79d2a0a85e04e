"""The lessons that may act: the user's own, and those of the repository's that they have accepted."""

from __future__ import annotations

import hashlib
import json
import os
from dataclasses import dataclass, field, replace
from pathlib import Path

from learning.base.errors import AfterwordError
from learning.base.store import read_json
from learning.base.strings import clip, one_line, short_path
from learning.documents.lesson_pages import Lesson, for_others, read_folder
from learning.documents.memory_index import index_of
from learning.documents.places import file_stamp, global_folder, team_folder
from learning.documents.reader import is_page
from learning.guards.keys import ACTIONS, Guard, on_errors
from learning.guards.language import parse_guards
from learning.hosts.folders import memory_folders
from learning.hosts.layout import config_path
from learning.hosts.project import Project
from learning.hosts.roots import is_within, linked_worktrees
from learning.index import freshness
from learning.index.scoring import quoted_errors
from learning.secrets.redact import redact
from learning.text.inert import as_typed, inert_line, visible

_MAX_CARD = 1000


@dataclass(frozen=True)
class RosterEntry:
    lesson: Lesson
    origin: str  # project, team or global
    guards: list[Guard]
    problem: str  # why its guard cannot be used, if it has a malformed one

    @classmethod
    def of(cls, lesson: Lesson, origin: str) -> RosterEntry:
        if lesson.guard is None:
            return cls(lesson, origin, [], lesson.stray_guard)
        try:
            return cls(lesson, origin, parse_guards(lesson.guard), "")
        except AfterwordError as error:
            return cls(lesson, origin, [], str(error))

    @property
    def guard(self) -> Guard | None:
        """The strictest of its guards."""
        return min(self.guards, key=lambda guard: ACTIONS.index(guard.action), default=None)

    @property
    def error_detectors(self) -> list[Guard]:
        """What recognises the mistake in a failure's output."""
        if own := [guard for guard in self.guards if guard.is_on_a_failure]:
            return own
        return on_errors(quoted_errors(redact(self.lesson.detect)))

    @property
    def card(self) -> str:
        """What the model is told. The remedy comes early, since a card may be cut short."""
        lesson = self.lesson
        parts = [f"{lesson.title.rstrip('.')} ({lesson.path.name})."]
        if lesson.avoid:
            parts.append(lesson.avoid)
            if lesson.why and not lesson.advice_changed:
                parts.append(f"Why: {lesson.why}")
        else:
            parts += [lesson.description.removeprefix(lesson.title).lstrip(" —"), lesson.body]
        return clip(as_typed(inert_line(" ".join(parts))), _MAX_CARD)


@dataclass
class Roster:
    entries: list[RosterEntry] = field(default_factory=list)  # active, and trusted
    waiting: list[RosterEntry] = field(default_factory=list)  # the repository's, not accepted as they now are
    ended: list[Lesson] = field(default_factory=list)  # the user's own that are no longer active
    memories: list[Path] = field(default_factory=list)  # the other pages in the user's own folders
    unreadable: dict[Path, str] = field(default_factory=dict)  # why each is off, and what to do
    stamps: dict[str, int] = field(default_factory=dict)  # taken before reading, so no edit is missed
    listings: dict[str, int] = field(default_factory=dict)  # the stamp of each folder's MEMORY.md

    def read_own(self, folder: str, origin: str) -> list[Lesson]:
        listing = str(index_of(Path(folder)))
        self.listings[listing] = file_stamp(listing)
        lessons = self.read(folder)
        self.entries += [RosterEntry.of(lesson, origin) for lesson in lessons if lesson.active]
        self.ended += [lesson for lesson in lessons if not lesson.active]
        taken = {path.name for path in self.unreadable} | {lesson.path.name for lesson in lessons}
        names = sorted(set(os.listdir(folder)) - taken) if os.path.isdir(folder) else []
        self.memories += filter(is_page, (Path(folder, name) for name in names))
        return lessons

    def read(self, folder: str) -> list[Lesson]:
        shelf = read_folder(Path(folder))
        self.unreadable.update({path: one_line(visible(str(why))) for path, why in shelf.problems.items()})
        for lesson in shelf.lessons:
            if not lesson.has_known_status:
                self.unreadable[lesson.path] = (
                    f"{short_path(lesson.path)} has the unknown status `{clip(visible(lesson.status), 40)}`. "
                    "In its place, write `status: active` to turn it on, or `status: retired` to keep it off."
                )
        return shelf.lessons


def project_roster(project: Project) -> Roster:
    own, shared = folders(project)
    accepted_path = freshness.accepted_path(project.root)
    roster = Roster(stamps=freshness.stamps([*own, *shared, accepted_path]))
    mine = [lesson for folder in own for lesson in roster.read_own(folder, "project")]
    accepted = read_json(accepted_path, {})
    # A mirror of the user's own lesson needs no accepting. Its title may differ: theirs is in MEMORY.md.
    theirs = [lesson for folder in shared for lesson in roster.read(folder)]
    names = {lesson.name for lesson in theirs}
    if theirs:
        mine += read_folder(Path(global_folder())).lessons
    known = {untitled_digest(lesson) for lesson in mine if lesson.name in names}
    for lesson in theirs:
        version = digest(lesson)
        if lesson.active and known.isdisjoint((version, untitled_digest(lesson))):
            known.add(version)
            entry = RosterEntry.of(lesson, "team")
            if version in accepted.get(lesson.name, ()):
                roster.entries.append(entry)
            else:
                roster.waiting.append(entry)
    return roster


def global_roster() -> Roster:
    roster = Roster(stamps=freshness.stamps([global_folder()]))
    roster.read_own(global_folder(), "global")
    return roster


def folders(project: Project) -> tuple[list[str], list[str]]:
    """The user's own folders of lessons, and those that came with the repository.

    A repository's settings can move memory into the checkout. What lies there is not the user's own.
    """
    checkouts = list(
        dict.fromkeys([str(project.worktree), str(project.root), *linked_worktrees(project.root)])
    )
    own: list[str] = []
    shared = [team_folder(checkout) for checkout in checkouts]
    for folder in memory_folders(project.root):
        inside = any(is_within(os.path.realpath(folder), checkout) for checkout in checkouts)
        if inside and not is_within(folder, config_path("projects")):
            shared.append(folder)
        else:
            own.append(folder)
    return own, shared


def digest(lesson: Lesson) -> str:
    """Names all that a lesson says and does, but not its dates or line ends."""
    substance = [lesson.name, *lesson.spelled, lesson.body.split(), lesson.guard, *lesson.applies_when]
    return hashlib.sha256(json.dumps(substance, sort_keys=True).encode()).hexdigest()


def untitled_digest(lesson: Lesson) -> str:
    """The same for a lesson and for its copy in the repository."""
    return digest(replace(lesson, spelled=("", lesson.spelled[1]), body=for_others(lesson.body)))
