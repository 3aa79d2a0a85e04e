"""The model's lessons as the candidates of a draft. It is trusted with words, and with no count or scope."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from learning.base.errors import AfterwordError
from learning.base.strings import clip, one_line
from learning.guards.language import parse_guards
from learning.text.inert import visible
from learning.text.similarity import CLOSE, similarity
from learning.text.yaml_text import BadYaml, load_yaml
from learning.workflows.history.known import Known
from learning.workflows.history.model.judgement import FoundLesson, Judgement
from learning.workflows.history.prompt_pages import Layout
from learning.workflows.history.sightings import distinct_projects

_PARTS = ("rationale", "what", "why", "avoid", "detect")
_MAX_TITLE, _MAX_SENTENCE, _MAX_PHRASES, _MAX_CITES = 100, 600, 5, 500


class Candidates(NamedTuple):
    here: list[dict[str, Any]]  # best first
    elsewhere: list[str]  # for each that only another project needs, that project
    notes: list[str]


def candidates(found: Sequence[Judgement], layout: Layout, known: Known) -> Candidates:
    items = {item["number"]: item for page in layout.items for item in page}
    result = Candidates([], [], [])

    def standing(lesson: FoundLesson) -> tuple[bool, int]:
        """What is saved already goes last, so that a second run gets past the first run's list."""
        mentions = [mention for cited in layout.sources.cited(lesson.cites) for mention in cited.mentions]
        return known.is_saved(lesson.title), -len({mention.conversation for mention in mentions})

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
    """Two sittings can find the same theme."""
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


def _candidate(lesson: FoundLesson, notes: list[str]) -> dict[str, Any]:
    candidate = {
        "category": "lesson",
        "title": lesson.title,
        "confidence": lesson.confidence,
        **{part: _line(getattr(lesson, part), _MAX_SENTENCE) or lesson.title for part in _PARTS},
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
