"""/aprende --review: which lessons to look at first, and why."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from learning.base.clock import parse_day
from learning.base.strings import clip, count, one_line, short_path
from learning.changes.workspace import Workspace
from learning.consent.plans import Item, Plan
from learning.doclint.stale import stale_references
from learning.documents.lessons import Lesson, read_shelf
from learning.documents.memory_index import INDEX, fullness
from learning.documents.written_rules import rule_has_changed
from learning.guards.firings import Replay
from learning.guards.keys import ACTIONS
from learning.guards.language import parse_guards
from learning.guards.replay import Taught, replay_lessons
from learning.hosts.project import Project
from learning.index.lookup import shortlists
from learning.index.roster import RosterEntry
from learning.lessons.actions import MakeRoom, Recheck
from learning.lessons.candidate import shown_title
from learning.lessons.lesson_plans import KIND, LessonItem
from learning.lessons.memory_folder import CROWDED, make_room
from learning.lessons.saving import Run
from learning.lessons.written_guards import guard_lines, stricter
from learning.outcomes.occurrences import times_broken
from learning.outcomes.repeats import read_repeats
from learning.text.inert import visible
from learning.text.similarity import ALIKE, similarity
from learning.workflows.aprende.improving import is_news

PER_RUN = 30
_EXAMPLES = "a few examples of what you might ask when it matters, so that Claude is reminded of it then."
_OVERRULED = 3  # times that the user let a call through, with none that they refused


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

    def as_json(self) -> dict[str, object]:
        return {
            "name": self.lesson.name,
            "title": self.lesson.title,
            "path": self.lesson.path,
            "confidence": self.lesson.confidence,
            "status": self.lesson.status,
            "last_validated": self.lesson.validated or None,
            "concerns": self.concerns(),
            "next_step": self.step or None,
        }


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
    items = [*map(_item, findings), *_room_offer(project, notes)]
    if not items:
        return Review(None, findings, notes)
    plan = KIND.save(project, items, Run(), mode="each", label="/aprende --review")
    return Review(plan, findings, notes)


def _examine(lessons: list[Lesson], project: Project) -> list[LessonToReview]:
    active = [lesson for lesson in lessons if lesson.active]
    broken = times_broken(project, active) if active else {}
    gone = defaultdict(list)
    for reference in stale_references(project.worktree, (lesson.path for lesson in active)):
        gone[reference.doc].append(reference.target)
    steps = _next_steps(project, active, broken)
    twins = _twins(active, project)
    return [
        LessonToReview(
            lesson,
            broken=broken.get(lesson.name, 0),
            gone=gone[lesson.path],
            twin=twins.get(lesson.path, ""),
            step=steps.get(lesson.path, ""),
            outdated=rule_has_changed(lesson, project),
        )
        for lesson in lessons
    ]


def _next_steps(project: Project, lessons: Sequence[Lesson], broken: Mapping[str, int]) -> dict[Path, str]:
    """What would make each lesson work better: phrases, then a guard, then a stricter action.

    `broken` counts, by name, the times that each mistake was made again, the user's repeats included.
    """
    guards = [Taught(RosterEntry.of(each, "project").guards, each.advice, [each.source]) for each in lessons]
    repeats = read_repeats(project)
    steps = {}
    for lesson, replays in zip(lessons, replay_lessons(guards, project)):
        created = parse_day(lesson.created) or date.min
        times = [repeat.time for repeat in repeats.get(lesson.name, ())]
        said = [time for time in times if date.fromtimestamp(time) >= created]
        steps[lesson.path] = _next_step(
            lesson,
            is_broken=broken.get(lesson.name, 0) > len(said),
            is_repeated=any(is_news(lesson, when) for when in said),
            replays=replays,
        )
    return steps


def _next_step(lesson: Lesson, *, is_broken: bool, is_repeated: bool, replays: Sequence[Replay]) -> str:
    """The step in a sentence for the user, or "" if the lesson needs nothing."""
    for tried in replays:
        if not is_repeated and (nuisance := _nuisance(lesson, tried)):
            return f"a narrower guard. {nuisance}, and you have not had to repeat the lesson."
    if (is_broken or is_repeated) and (raised := stricter(lesson)):
        action = min((guard.action for guard in parse_guards(raised)), key=ACTIONS.index)
        return f'a stricter guard. Reply "make it {action}" for that.'
    if is_repeated and lesson.guard:
        return "a wider guard, since this one missed what you had to repeat."
    if (is_broken or is_repeated) and not lesson.guard:
        if lesson.applies_when:
            return "a guard."
        return f"a guard, or {_EXAMPLES}"
    return "" if lesson.applies_when else _EXAMPLES


def _nuisance(lesson: Lesson, tried: Replay) -> str:
    if tried.nags and not tried.asked_after:
        return f"It speaks {tried.rate:.0f} times in 100 prompts"
    created = parse_day(lesson.created)
    since = [hit for hit in tried.firings if created and hit.time[:10] > created.isoformat()]
    if tried.guard.action == "ask" and len(since) >= _OVERRULED and all(hit.went_well for hit in since):
        return f"You allowed all {len(since)} calls that it asked about"
    return ""


def _twins(lessons: list[Lesson], project: Project) -> dict[Path, str]:
    """Name a lesson or memory much like each. A rule or page is no twin: the lesson may enforce it."""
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


def _item(finding: LessonToReview) -> Item[LessonItem]:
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
    ]
    guard = visible(" ".join(guard_lines(lesson.guard)))
    if_edited = guard and f"this stays as it is: {guard}"
    return Item(
        shown_title(lesson.title),
        Recheck(lesson.path, lesson.guard),
        detail=visible("\n".join(filter(None, detail))),
        if_edited=if_edited,
        asks="valid",
    )


def _room_offer(project: Project, notes: list[str]) -> list[Item[LessonItem]]:
    files = Workspace(project)
    full = fullness(files.read(project.memory / INDEX) or "")
    if full < CROWDED:
        return []
    state = f"{INDEX} is at {full:.0%} of what Claude Code loads."
    if steps := make_room(files).steps():
        return [Item(f"Make room in {INDEX}", MakeRoom(), detail=f"{state} This would {steps}.")]
    notes.append(f"{state} It has no list lines to move, so shorten it by hand.")
    return []
