"""/aprende --review: which lessons to look at first, and why."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from learning.base.dates import parse_day
from learning.base.strings import clip, count, one_line, short_path
from learning.changes.workspace import Workspace
from learning.consent.plans import Item, Plan
from learning.doclint.stale import stale_references
from learning.documents.lesson_pages import Lesson, read_shelf
from learning.documents.memory_index import INDEX, fullness
from learning.documents.written_rules import rule_has_changed
from learning.guards.firings import total_lines
from learning.guards.keys import ACTIONS
from learning.guards.language import parse_guards
from learning.hosts.project import Project
from learning.index.lookup import shortlists
from learning.lessons.actions import MakeRoom, Recheck
from learning.lessons.candidate import shown_title
from learning.lessons.lesson_plans import KIND, LessonItem
from learning.lessons.memory_folder import CROWDED, make_room
from learning.lessons.narrowing import Narrowing
from learning.lessons.saving import Run
from learning.lessons.written_guards import guard_lines, stricter
from learning.outcomes.assessment import build_report
from learning.outcomes.outcome import Outcome
from learning.text.inert import visible
from learning.text.similarity import ALIKE, similarity
from learning.workflows.aprende.improving import is_news
from learning.workflows.aprende.noise import Noise, find_noise

PER_RUN = 30
_EXAMPLES = "a few examples of what you might ask when it matters, so that the agent is reminded then."


@dataclass(frozen=True)
class LessonToReview:
    lesson: Lesson
    broken: int  # times that the mistake was made again
    gone: list[str]  # files that it names and that no longer exist
    twin: str  # a lesson that says much the same
    step: str  # what would make it work better
    outdated: str  # how the written rule that it enforces has changed
    noise: Noise | None  # if its guard is in the user's way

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
            "firings": self.noise and self.noise.firings,
            "narrower": self.noise and self.noise.offer and self.noise.offer.as_json(),
        }


@dataclass(frozen=True)
class Review:
    plan: Plan | None
    findings: list[LessonToReview]
    notes: list[str]


def review(project: Project, *, retired_too: bool = False) -> Review:
    shelf = read_shelf(project)
    lessons = [lesson for lesson in shelf.lessons if lesson.active or retired_too]
    findings, notes = _examine(lessons, project)
    findings.sort(key=_urgency)
    notes += [f"Not reviewed: {problem}" for problem in shelf.problems.values()]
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


def _examine(lessons: list[Lesson], project: Project) -> tuple[list[LessonToReview], list[str]]:
    """What there is to say of each lesson, and of their guards together."""
    active = [lesson for lesson in lessons if lesson.active]
    outcomes = {outcome.path: outcome for outcome in build_report(project, with_replays=True).outcomes}
    counted = [(lesson, outcomes[lesson.path]) for lesson in active if lesson.path in outcomes]
    noise = find_noise(project, counted)
    gone = defaultdict(list)
    for reference in stale_references(project.worktree, (lesson.path for lesson in active)):
        gone[reference.doc].append(reference.target)
    twins = _twins(active, project)
    findings = []
    for lesson in lessons:
        outcome = outcomes.get(lesson.path)
        finding = LessonToReview(
            lesson,
            broken=outcome.times_broken if outcome else 0,
            gone=gone[lesson.path],
            twin=twins.get(lesson.path, ""),
            step=_next_step(lesson, outcome, noise.get(lesson.path)) if outcome else "",
            outdated=rule_has_changed(lesson, project),
            noise=noise.get(lesson.path),
        )
        findings.append(finding)
    return findings, total_lines([result for _, outcome in counted for result in outcome.replays])


def _next_step(lesson: Lesson, outcome: Outcome, noise: Noise | None) -> str:
    """What would make the lesson work better, in a sentence for the user, or "" if it needs nothing.

    A wider guard is never the step: one that is widened to fit the last slip seldom meets the next.
    """
    said = [saying for saying in outcome.said_since if not saying.estimated]
    is_repeated = any(is_news(lesson, saying.time) for saying in said)
    is_failing = is_repeated or outcome.times_broken > len(said)
    if noise and noise.case.overrides:
        return "an exception, for the case in which you overrode its guard."
    if noise and (noise.offer or not is_repeated):
        return f"a narrower guard. It speaks {noise.rate:.0f} times in 100 prompts."
    if is_failing and (raised := stricter(lesson)):
        action = min((guard.action for guard in parse_guards(raised)), key=ACTIONS.index)
        return f'a stricter guard. Reply "make it {action}" for that.'
    if is_failing and not lesson.guard:
        return "a guard." if lesson.applies_when else f"a guard, or {_EXAMPLES}"
    return "" if lesson.applies_when else _EXAMPLES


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


def _urgency(finding: LessonToReview) -> tuple[bool, bool, int, int, bool, bool, date]:
    validated = parse_day(finding.lesson.validated) or date.min
    return (
        not finding.lesson.active,
        not finding.noise,
        -finding.noise.firings if finding.noise else 0,
        -finding.broken,
        not (finding.gone or finding.outdated),
        not finding.twin,
        validated,
    )


def _item(finding: LessonToReview) -> Item[LessonItem]:
    lesson = finding.lesson
    if finding.noise and finding.noise.offer:
        return _offer(finding, finding.noise, finding.noise.offer)
    validated = lesson.validated or "never"
    if lesson.validated and not parse_day(lesson.validated):
        validated += " (not read as a date; write it as YYYY-MM-DD)"
    detail = [
        f"confidence: {lesson.confidence or 'none'} · status: {lesson.status} · lastValidated: {validated}",
        clip(lesson.description.removeprefix(f"{lesson.title} — "), 300),
        lesson.avoid and f"How to avoid: {clip(one_line(visible(lesson.avoid)), 300)}",
        *guard_lines(lesson.guard),
        *(finding.noise.lines() if finding.noise else ()),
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


def _offer(finding: LessonToReview, noise: Noise, offer: Narrowing) -> Item[LessonItem]:
    lesson = finding.lesson
    narrower = [visible(line.replace("Guard:", "Narrower:", 1)) for line in guard_lines(offer.guard)]
    detail = [*guard_lines(lesson.guard), *noise.lines(), *finding.concerns(), *narrower, *offer.lines()]
    detail.append("A no keeps the lesson and its guard as they are.")
    return Item(
        f'Narrow the guard of "{shown_title(lesson.title)}"',
        Recheck(lesson.path, offer.guard, narrows=True),
        must_show=narrower,
        detail=visible("\n".join(detail)),
    )


def _room_offer(project: Project, notes: list[str]) -> list[Item[LessonItem]]:
    files = Workspace(project)
    full = fullness(files.read(project.memory / INDEX) or "")
    if full < CROWDED:
        return []
    state = f"{INDEX} is at {full:.0%} of the part that is loaded."
    if steps := make_room(files).steps():
        return [Item(f"Make room in {INDEX}", MakeRoom(), detail=f"{state} This would {steps}.")]
    notes.append(f"{state} It has no list lines to move, so shorten it by hand.")
    return []
