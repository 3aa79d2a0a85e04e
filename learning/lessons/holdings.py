"""Every lesson that applies in a project, with whose it is and where it holds."""

from __future__ import annotations

from dataclasses import dataclass, replace
from pathlib import Path

from learning.base.errors import AfterwordError
from learning.documents.learned import Learned
from learning.documents.lessons import Lesson, read_shelf
from learning.documents.naming import Named, NoneFits, find_named
from learning.documents.places import global_folder, team_folder
from learning.guards.language import parse_guards
from learning.hosts.project import Project
from learning.index.compiled import paused_lessons
from learning.index.last_good import Kept, kept_path, read_kept
from learning.index.lookup import all_learned
from learning.index.roster import project_roster
from learning.text.inert import visible
from learning.text.words import plain

AFFECTS_ALL = "It is global, so this affects every project."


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


def read_holdings(project: Project) -> tuple[list[Holding], list[str]]:
    """The lessons, the user's own first, and why any others cannot be read."""
    shelf, roster = read_shelf(project), project_roster(project)
    theirs = [Holding(entry.lesson, "team", "active") for entry in roster.entries if entry.origin == "team"]
    theirs += [Holding(entry.lesson, "team", "not accepted") for entry in roster.waiting]
    their_paths = {holding.path for holding in theirs}
    copies = {path.name for path in Path(team_folder(project.worktree)).glob("*") if path not in their_paths}
    own = [
        Holding(
            lesson, scope_of(lesson), "active" if lesson.active else lesson.status, lesson.path.name in copies
        )
        for lesson in shelf.lessons
        if lesson.path not in their_paths
    ]
    paused = paused_lessons(str(project.root))
    holdings = [
        replace(each, is_paused=each.name in paused)
        if each.status == "active" and each.lesson.guard
        else each
        for each in own + theirs
    ]
    return holdings, list(map(str, shelf.problems.values()))


def read_restorable(project: Project) -> list[Kept]:
    """The last good version of each lesson that was deleted or damaged, as of the last compilation."""
    kept = (each for root in (str(project.root), None) for each in read_kept(kept_path(root)))
    return [each for each in kept if each.to_restore]


def find_holding(words: str, project: Project) -> Holding:
    holdings, _ = read_holdings(project)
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
    others = (each for each in all_learned(project) if each.kind != "lesson" and each.gist)
    return [
        replace(each, title=each.gist.rstrip(".")) if each.title == each.name else each for each in others
    ]


def own_lesson(holding: Holding) -> Lesson:
    if holding.scope == "team":
        raise AfterwordError(
            f"{holding.name} came with the repository, so it is not yours alone to change",
            f"`afterword trust --revoke {holding.name}` stops it for you. Its file is everyone's.",
        )
    return holding.lesson


def scope_of(lesson: Lesson) -> str:
    return "global" if lesson.path.parent == Path(global_folder()) else "project"


def guard_lines(guard: object) -> list[str]:
    """A guard as it is written, in words; or what is wrong with it."""
    try:
        return [f"Guard: {each.describe()}" for each in parse_guards(guard)] if guard else []
    except AfterwordError as problem:
        return [str(problem)]
