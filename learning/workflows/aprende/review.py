"""/aprende --review: which lessons to look at first, and why."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from learning.base.clock import parse_day
from learning.base.strings import clip, count, one_line, short_path
from learning.changes.workspace import Workspace
from learning.consent.plans import Item, Plan, save_plan
from learning.doclint.stale import stale_references
from learning.documents.lessons import Lesson, read_shelf
from learning.documents.memory_index import INDEX, fullness
from learning.documents.written_rules import rule_has_changed
from learning.hosts.project import Project
from learning.index.lookup import shortlists
from learning.lessons.holdings import guard_lines
from learning.lessons.memory_folder import CROWDED, make_room
from learning.outcomes.occurrences import times_broken
from learning.text.inert import visible
from learning.text.similarity import ALIKE, similarity
from learning.workflows.aprende.improving import next_steps

PER_RUN = 30


@dataclass(frozen=True)
class LessonToReview:
    lesson: Lesson
    broken: int  # times that the mistake was made again
    gone: list[str]  # files that it names and that no longer exist
    twin: str  # a lesson that says much the same
    step: str  # what would make it work better
    outdated: str  # how the written rule that it enforces has changed

    def concerns(self) -> list[str]:
        found = []
        if self.broken:
            found.append(f"Still being broken: {count(self.broken, 'time')} since it was saved.")
        if self.gone:
            found.append(f"Points at what is gone: {', '.join(self.gone[:5])}")
        if self.outdated:
            found.append(f"Its rule has changed: {self.outdated}")
        if self.twin:
            found.append(f"Much like {self.twin}")
        return found


@dataclass(frozen=True)
class Review:
    plan: Plan | None
    findings: list[LessonToReview]
    notes: list[str]


def review(project: Project, *, retired_too: bool = False) -> Review:
    shelf = read_shelf(project)
    lessons = [lesson for lesson in shelf.lessons if lesson.active or retired_too]
    findings = sorted(_examine(lessons, project), key=_urgency)
    notes = [f"Not reviewed: {problem}" for problem in shelf.problems.values()]
    if retired := len(shelf.lessons) - len(lessons):
        notes.append(f"Left out: {count(retired, 'retired or superseded lesson')}; --all includes them.")
    if len(findings) > PER_RUN:
        notes.append(
            f"These are the first {PER_RUN} of {len(findings)}. Run it again afterwards for the rest."
        )
    findings = findings[:PER_RUN]
    offer = _room_offer(project, notes)
    items = [*map(_item, findings), *offer]
    plan = save_plan("review", project, items, mode="each", label="/aprende --review") if items else None
    return Review(plan, findings, notes)


def _examine(lessons: list[Lesson], project: Project) -> list[LessonToReview]:
    active = [lesson for lesson in lessons if lesson.active]
    broken = times_broken(project, active) if active else {}
    gone = defaultdict(list)
    for reference in stale_references(project.worktree, (lesson.path for lesson in active)):
        gone[reference.doc].append(reference.target)
    steps, twins = next_steps(project, active, broken), _twins(active, project)
    return [
        LessonToReview(
            x,
            broken.get(x.name, 0),
            gone[x.path],
            twins.get(x.path, ""),
            steps.get(x.path, ""),
            rule_has_changed(x, project),
        )
        for x in lessons
    ]


def _twins(lessons: list[Lesson], project: Project) -> dict[Path, str]:
    """A rule or a page that says the same is no twin: the lesson may be there to enforce it."""
    twins: dict[Path, str] = {}
    texts = [f"{lesson.title} {lesson.avoid}" for lesson in lessons]
    for lesson, said, closest in zip(lessons, texts, shortlists(project, texts)):
        for other in closest:
            is_peer = other.kind in ("lesson", "memory") and other.path != lesson.path
            if is_peer and similarity(said, f"{other.title} {other.gist}") >= ALIKE + 0.1:
                twins.setdefault(lesson.path, other.name)
    return twins


def _urgency(finding: LessonToReview) -> tuple[bool, int, bool, bool, date]:
    validated = parse_day(finding.lesson.validated) or date.min
    return (
        not finding.lesson.active,
        -finding.broken,
        not (finding.gone or finding.outdated),
        not finding.twin,
        validated,
    )


def _item(finding: LessonToReview) -> Item:
    lesson = finding.lesson
    validated = lesson.validated or "never"
    if lesson.validated and not parse_day(lesson.validated):
        validated += " (not read as a date; write it as YYYY-MM-DD)"
    detail = [
        f"confidence: {lesson.confidence or 'none'} · status: {lesson.status} · lastValidated: {validated}",
        clip(lesson.description.removeprefix(f"{lesson.title} — "), 300),
        lesson.avoid and f"How to avoid: {clip(one_line(visible(lesson.avoid)), 300)}",
        *guard_lines(lesson.guard),
        *finding.concerns(),
        finding.step and f"Next step: {finding.step}",
        short_path(lesson.path),
        "Still valid? [y/n/edit/skip]",
    ]
    title = clip(one_line(visible(lesson.title)), 200)
    data = {"path": str(lesson.path), "guard": lesson.guard}
    guard = visible(" ".join(guard_lines(lesson.guard)))
    if_edited = guard and f"this stays as it is: {guard}"
    return Item(title, data, detail=visible("\n".join(filter(None, detail))), if_edited=if_edited)


def _room_offer(project: Project, notes: list[str]) -> list[Item]:
    files = Workspace(project)
    full = fullness(files.read(project.memory / INDEX) or "")
    if full < CROWDED:
        return []
    state = f"{INDEX} is at {full:.0%} of what Claude Code loads."
    if steps := make_room(files).steps():
        return [Item(f"Make room in {INDEX}", detail=f"{state} This would {steps}.\nGo ahead? [y/n]")]
    notes.append(f"{state} It has no list lines to move, so shorten it by hand.")
    return []
