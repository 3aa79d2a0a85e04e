"""The model's findings as the candidates of a draft. Its titles let code group what shared no words."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from learning.base.strings import clip, one_line
from learning.text.grouping import UNCUED, alike
from learning.text.inert import visible
from learning.text.similarity import topic
from learning.workflows.history.conversations import distinct_projects
from learning.workflows.history.items import HistoryItem
from learning.workflows.history.known import Known
from learning.workflows.history.model.question import Excerpt, JudgedTurn, MinedLesson

_CONFIDENCE = ("low", "medium", "high")
_LESSON_PARTS = ("what", "why", "avoid", "detect")
_MAX_TITLE, _MAX_SENTENCE, _MAX_REFS = 100, 600, 20


class Candidates(NamedTuple):
    here: list[dict[str, Any]]  # best first
    elsewhere: list[str]  # for each that only another project needs, that project


class _Learned(NamedTuple):
    item: HistoryItem
    quote: str
    learning: MinedLesson


def excerpt_of(item: HistoryItem) -> Excerpt:
    return Excerpt(item.text, item.before, item.conversations)


def candidates(
    items: Sequence[HistoryItem], found: Mapping[Excerpt, list[JudgedTurn]], known: Known
) -> Candidates:
    learned = [
        _Learned(item, finding.quote, finding.learning)
        for item in items
        for finding in found.get(excerpt_of(item), ())
        if finding.learning and visible(finding.learning.title).strip()
    ]
    groups, _ = alike(((one, topic(one.learning.title)) for one in learned), at_least=UNCUED)
    result = Candidates([], [])
    for group in sorted(groups, key=lambda group: _standing(group, known), reverse=True):
        projects = distinct_projects(root for one in group for root in one.item.projects)
        if known.declined_title(group[0].learning.title, projects):
            continue
        if known.is_elsewhere(projects):
            result.elsewhere.append(projects[0])
        else:
            result.here.append(_candidate(group, everywhere=len(projects) > 1))
    return result


def _standing(group: list[_Learned], known: Known) -> tuple[object, ...]:
    """What is saved already goes last, so that a second run gets past the first run's list."""
    transcripts = {path for one in group for path in one.item.transcripts}
    return (
        not known.lesson_on(group[0].learning.title),
        max(len(transcripts), *(one.item.conversations for one in group)),
        max(_CONFIDENCE.index(one.learning.confidence) for one in group),
        max(one.item.last_seen for one in group),
    )


def _candidate(group: list[_Learned], *, everywhere: bool) -> dict[str, Any]:
    _, quote, learning = group[0]
    parts = {part: clip(getattr(learning, part).strip(), _MAX_SENTENCE) for part in _LESSON_PARTS}
    title = clip(one_line(learning.title), _MAX_TITLE)
    candidate = {
        "category": learning.category,
        "title": title,
        "rationale": clip(one_line(visible(learning.rationale)), _MAX_SENTENCE) or title,
        "confidence": learning.confidence,
        "source_excerpt": quote,
        "scope": "global" if everywhere else "project",
        "refs": list(dict.fromkeys(one.item.refs[0] for one in group))[:_MAX_REFS],
    }
    if learning.category == "lesson" and all(parts.values()):
        return {**candidate, **parts}
    if learning.category == "project-doc":
        return candidate
    return {**candidate, "category": "memory", "type": "feedback"}
