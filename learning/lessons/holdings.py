"""Every lesson that applies in a project, with whose it is and where it holds."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from learning.activity.pauses import paused_lessons
from learning.base.errors import AfterwordError
from learning.base.printout import Printout
from learning.base.strings import one_line, short_path
from learning.base.switches import is_on
from learning.documents.learned import Learned
from learning.documents.lesson_pages import Lesson, read_lessons, read_shelf
from learning.documents.naming import Named, NoneFits, find_named
from learning.documents.places import global_folder, team_folder
from learning.hosts.conversations import inside_client, session_id
from learning.hosts.project import Project
from learning.index.compile import refresh_if_stale
from learning.index.last_good import Kept, kept_path, read_kept
from learning.index.lookup import all_learned
from learning.index.roster import project_roster
from learning.lessons.candidate import Scope
from learning.lessons.forgetting import Forgotten, read_forgotten
from learning.lessons.written_guards import guard_lines
from learning.text.inert import as_typed, visible
from learning.text.words import plain


@dataclass(frozen=True)
class Holding:
    lesson: Lesson
    scope: str  # project, global, or team for one that came with the repository
    status: str
    is_shared: bool = False  # the repository has a copy
    is_paused: bool = False  # its guard is, in this project

    @property
    def name(self) -> str:
        return self.lesson.name

    @property
    def title(self) -> str:
        return self.lesson.title

    @property
    def path(self) -> Path:
        return self.lesson.path

    def summary(self) -> list[str]:
        """Its title, what is unusual about it, and its guard."""
        marks = [mark for mark in (self.status, self.scope) if mark not in ("active", "project")]
        if self.is_shared:
            marks.append("shared")
        if self.is_paused:
            marks.append("paused")
        heading = f"{one_line(self.title)}  ({', '.join([self.name, *marks])})"
        if self.status != "active":
            return [heading]
        guards = guard_lines(self.lesson.guard)
        if self.lesson.stray_guard:
            guards.append(self.lesson.stray_guard)
        if guards and self.is_paused:
            guards.append(f"To resume it here: afterword guard on {self.name}")
        return [heading, *(f"    {line}" for line in guards)]

    def in_full(self) -> Printout:
        """Its summary, its file, the phrases that bring it back, and its text."""
        phrases = self.lesson.applies_when
        lines = [*self.summary(), f"    {short_path(self.path)}"]
        if phrases:
            lines.append(f"    Comes back on: {'; '.join(phrases)}")
        data = {**self.as_json(), "applies_when": phrases, "body": self._body()}
        return Printout(data, [*map(visible, lines), "", as_typed(self._body())])

    def _body(self) -> str:
        """Its text. What a repository says reaches the model only once the user has accepted it."""
        if self.status == "not accepted" and inside_client():
            return "`afterword trust` shows it, for the user to accept."
        return visible(self.lesson.body)

    def as_json(self) -> dict[str, object]:
        return {
            "name": self.name,
            "title": visible(self.title),
            "status": self.status,
            "scope": self.scope,
            "guard": self.lesson.guard,
            "shared": self.is_shared,
            "paused": self.is_paused,
            "path": self.path,
        }


def read_holdings(project: Project) -> list[Holding]:
    """The lessons, the user's own first."""
    roster = project_roster(project)
    theirs = [Holding(entry.lesson, "team", "active") for entry in roster.entries if entry.origin == "team"]
    theirs += [Holding(entry.lesson, "team", "not accepted") for entry in roster.waiting]
    their_paths = {holding.path for holding in theirs}
    copies = {path.name for path in Path(team_folder(project.worktree)).glob("*") if path not in their_paths}
    own = []
    for lesson in read_lessons(project):
        if lesson.path not in their_paths:
            status = "active" if lesson.active else lesson.status
            own.append(Holding(lesson, scope_of(lesson), status, is_shared=lesson.path.name in copies))
    paused = paused_lessons(str(project.root), session_id())
    holdings = []
    for holding in own + theirs:
        can_act = holding.status == "active" and bool(holding.lesson.guard)
        holdings.append(replace(holding, is_paused=can_act and holding.name in paused))
    return holdings


@dataclass(frozen=True)
class Overview:
    """What `afterword lessons list` shows."""

    holdings: list[Holding]  # the retired ones last
    forgotten: list[Forgotten]
    problems: list[str]  # why some lessons cannot be read
    lost: list[Kept]
    guards_are_on: bool

    @classmethod
    def of(cls, project: Project) -> Overview:
        with suppress(OSError):  # a sandbox may let us only read
            refresh_if_stale(project)
        return cls(
            sorted(read_holdings(project), key=lambda holding: not holding.lesson.active),
            read_forgotten(project),
            list(map(str, read_shelf(project).problems.values())),
            [kept for kept in read_restorable(project) if kept.lost_at],
            is_on("guards", project.root),
        )

    def lines(self) -> list[str]:
        lines = []
        for holding in self.holdings:
            lines += holding.summary()
        lines += [f"{one_line(gone.title)}  ({gone.name}, retired {gone.kind})" for gone in self.forgotten]
        lines += [f"Not read: {problem}" for problem in self.problems]
        for kept in self.lost:
            lines.append(
                f'"{one_line(kept.title)}" was deleted or lost a part. '
                f"To have it back: afterword lessons restore {kept.name}"
            )
        if not self.guards_are_on and any(holding.lesson.guard for holding in self.holdings):
            lines.append("All guards are off here. `afterword guard on` turns them on.")
        return list(map(visible, lines)) or ["There are no lessons yet. /aprende saves some."]

    def as_json(self) -> dict[str, object]:
        return {
            "lessons": [holding.as_json() for holding in self.holdings],
            "lost": [kept.name for kept in self.lost],
            "problems": self.problems,
        }


def read_restorable(project: Project) -> list[Kept]:
    """The last good version of each lesson that was deleted or damaged, as of the last compilation."""
    kept = (each for root in (str(project.root), None) for each in read_kept(kept_path(root)))
    return [each for each in kept if each.to_restore]


def find_holding(words: str, project: Project) -> Holding:
    """The lesson that the words stand for. An active one of the user's own is preferred."""
    holdings = read_holdings(project)
    preferred = [each for each in holdings if each.lesson.active and each.scope != "team"]
    try:
        return find_named(words, preferred, holdings)
    except NoneFits:
        for path, problem in read_shelf(project).problems.items():
            if words.strip() and plain(words) in plain(path.stem):
                raise problem from None
        groups: list[list[Named]] = [[*other_learnings(project)], [*holdings]]
        other = find_named(words, *groups)
    raise AfterwordError(
        f'"{visible(other.title)}" is not a lesson', f"Read or edit it in {project.show(other.path)}."
    )


def other_learnings(project: Project) -> list[Learned]:
    """Rules, memories and pages. One whose only title is its name goes by what it says."""
    others = []
    for learned in all_learned(project):
        if learned.kind == "lesson" or not learned.gist:
            continue
        if learned.title == learned.name:
            learned = replace(learned, title=learned.gist.rstrip("."))
        others.append(learned)
    return others


def find_learning(words: str, project: Project) -> Lesson | Learned:
    """The lesson, rule, memory or page that the words stand for. An active lesson is preferred."""
    holdings = [holding for holding in read_holdings(project) if holding.lesson.active]
    others = other_learnings(project)
    pages = [other for other in others if other.kind != "bug fix"]  # the journal repeats what they say
    own = [holding for holding in holdings if holding.scope != "team"]
    groups: list[Sequence[Holding | Learned]] = [own, holdings, pages, others]
    found = find_named(words, *groups, what="learning")
    return own_lesson(found) if isinstance(found, Holding) else found


def lesson_named(words: str, project: Project) -> Lesson:
    """The user's own lesson that the words stand for. An active one is preferred."""
    lessons = read_lessons(project)
    return find_named(words, [lesson for lesson in lessons if lesson.active], lessons)


def own_lesson(holding: Holding) -> Lesson:
    if holding.scope == "team":
        raise AfterwordError(
            f"{holding.name} came with the repository, so it is not yours alone to change",
            f"`afterword trust --revoke {holding.name}` stops it for you. Its file is everyone's.",
        )
    return holding.lesson


def scope_of(lesson: Lesson) -> Scope:
    return "global" if lesson.path.parent == Path(global_folder()) else "project"


def folder_of(scope: str, project: Project) -> Path:
    return Path(global_folder()) if scope == "global" else project.memory
