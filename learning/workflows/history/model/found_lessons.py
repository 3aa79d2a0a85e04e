"""The model's lessons as the candidates of a draft. It is trusted with words, and with no count or scope."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple, TypedDict

from learning.base.errors import AfterwordError
from learning.base.strings import clip, count, one_line
from learning.evidence.numbered import Sources, conversations_in, refs_in
from learning.guards.language import parse_guards
from learning.text.inert import visible
from learning.text.similarity import CLOSE, similarity
from learning.text.yaml_text import BadYaml, load_yaml
from learning.workflows.history.history_sightings import distinct_projects
from learning.workflows.history.known import Known
from learning.workflows.history.model.judgement import FoundLesson, Judgement
from learning.workflows.history.prompt_pages import Layout
from learning.workflows.history.scan_report import shown_path

_MAX_TITLE = 100
_MAX_SENTENCE = 600
_MAX_PHRASES = 5
_MAX_CITES = 500


class _Worded(TypedDict):
    category: str
    title: str
    confidence: str
    rationale: str
    what: str
    why: str
    avoid: str
    detect: str
    applies_when: list[str]
    cites: list[int]


class DraftedLesson(_Worded, total=False):
    """A candidate as a draft for `afterword propose` spells it."""

    guard: object
    scope: str
    source_excerpt: str


class Candidates(NamedTuple):
    here: list[DraftedLesson]  # best first
    elsewhere: list[str]  # for each that only another project needs, that project
    notes: list[str]

    def as_listed(self, titles: list[str], sources: Sources) -> list[dict[str, object]]:
        """The candidates in the order of a plan's titles, each with every occurrence."""
        by_title = {candidate["title"]: candidate for candidate in self.here}
        listed = [by_title[title] for title in titles]
        return [{**one, "refs": refs_in(sources.cited(one["cites"]))} for one in listed]

    def left_out(self, room: int) -> list[str]:
        """Lines on those that a plan with this much room does not hold."""
        lines = []
        if len(self.here) > room:
            lines.append(
                f"A plan holds {room}. Answer it and run this again for {len(self.here) - room} more."
            )
        for root, number in Counter(self.elsewhere).items():
            lines.append(f"{count(number, 'candidate')} for {shown_path(root)}: run this there to choose.")
        return lines


def candidates(found: Sequence[Judgement], layout: Layout, known: Known) -> Candidates:
    items = {item["number"]: item for page in layout.items for item in page}
    result = Candidates([], [], [])

    def standing(lesson: FoundLesson) -> tuple[bool, int]:
        """What is saved already goes last, so that a second run gets past the first run's list."""
        return known.is_saved(lesson.title), -conversations_in(layout.sources.cited(lesson.cites))

    for lesson in sorted(_distinct(found), key=standing):
        cited = [items[number] for number in lesson.cites]
        projects = distinct_projects(root for item in cited for root in item["projects"])
        if known.declined_title(lesson.title, projects):
            continue
        if known.is_elsewhere(projects):
            result.elsewhere.append(projects[0])
            continue
        candidate = _candidate(lesson, result.notes)
        candidate["scope"] = "global" if len(projects) > 1 else "project"
        candidate["source_excerpt"] = clip(cited[0]["summary"], 300)
        result.here.append(candidate)
    return result


def _distinct(found: Iterable[Judgement]) -> list[FoundLesson]:
    """Each lesson once, since two sittings can find the same theme."""
    kept: list[FoundLesson] = []
    for lesson in (lesson for answer in found for lesson in answer.candidates):
        lesson.title = _line(lesson.title, _MAX_TITLE)
        twin = next((other for other in kept if similarity(lesson.title, other.title) > CLOSE), None)
        if not (lesson.cites and lesson.title):
            continue  # made up, or about prompts that the user has declined since
        if twin:
            twin.cites += lesson.cites
            twin.guard = twin.guard or lesson.guard
        else:
            kept.append(lesson)
    return kept


def _candidate(lesson: FoundLesson, notes: list[str]) -> DraftedLesson:
    def sentence(text: str) -> str:
        return _line(text, _MAX_SENTENCE) or lesson.title

    candidate: DraftedLesson = {
        "category": "lesson",
        "title": lesson.title,
        "confidence": lesson.confidence,
        "rationale": sentence(lesson.rationale),
        "what": sentence(lesson.what),
        "why": sentence(lesson.why),
        "avoid": sentence(lesson.avoid),
        "detect": sentence(lesson.detect),
        "applies_when": [_line(phrase, _MAX_TITLE) for phrase in lesson.applies_when[:_MAX_PHRASES]],
        "cites": list(dict.fromkeys(lesson.cites))[:_MAX_CITES],
    }
    if not lesson.guard.strip():
        return candidate
    try:
        guard = load_yaml(lesson.guard)
        parse_guards(guard)
    except (BadYaml, AfterwordError) as error:
        notes.append(
            f'"{lesson.title}" has no guard, since the one drafted was faulty: {_line(str(error), 200)}'
        )
        return candidate
    return {**candidate, "guard": guard}


def _line(text: str, limit: int) -> str:
    return clip(one_line(visible(text)), limit)
