"""Evidence grouped into the things that a user could act on, best first."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

from learning.text.grouping import CUED, UNCUED, alike, linked
from learning.text.similarity import RARE, unsigned, weight
from learning.workflows.history.conversations import Sighting, distinct_projects
from learning.workflows.history.evidence import SPOKEN, Evidence
from learning.workflows.history.troubles import troubles

PLACES = 5
_FAINT_CUE = 0.25
_LONGEST_STATEMENT = 300  # characters; in a longer turn, the cue is often part of a request or a paste


class HistoryItem(NamedTuple):
    """One thing that was said or mended, however often. The texts are those of its clearest sighting."""

    kind: str
    score: float
    confidence: str
    conversations: int
    refs: list[str]
    last_seen: str
    projects: list[str]
    transcripts: list[str]  # the latest few
    text: str
    before: str
    failed: str
    error: str
    fix: str
    wordings: list[str]  # a few other ways in which it was said
    has_topic: bool
    misstep: bool
    troubles: int = 0  # for a turn with no cue: how many conversations report trouble with its subject
    subject: str = ""

    @property
    def routine(self) -> bool:
        """A slip with a tool, or a check that went from red to green: it teaches nothing."""
        return self.kind == "error-fix" and self.confidence == "low"

    @property
    def recurs(self) -> bool:
        """In several conversations, and about something: "yes" comes back too."""
        return self.conversations > 1 and self.has_topic

    @property
    def is_minor(self) -> bool:
        """A fix that was seen once, and was of a wrong path or of something that may not last."""
        return bool(self.fix) and not self.recurs and (self.misstep or self.confidence != "high")

    @property
    def scope(self) -> str:
        return "global" if len(self.projects) > 1 else "project"


def rank(sightings: Sequence[Sighting], *, remarks: bool) -> list[HistoryItem]:
    """Best first. Without `remarks`, a turn with no cue is an item only if it came back."""
    best_first = sorted(sightings, key=lambda s: (s.evidence.score, s.evidence.time), reverse=True)
    fixes = linked((s, s.evidence.keys) for s in best_first if s.evidence.kind == "error-fix")
    # A turn can come twice, when later calls show what it was. Its best reading stands for it.
    turns: dict[str, Sighting] = {}
    for sighting in best_first:
        if sighting.evidence.kind in SPOKEN or sighting.evidence.kind == "remark":
            turns.setdefault(sighting.evidence.ref or sighting.evidence.text, sighting)
    spoken, left = alike(
        ((s, s.evidence.keys) for s in turns.values() if s.evidence.kind != "remark"),
        ((s, s.evidence.keys, _bar(s.evidence)) for s in turns.values() if s.evidence.kind == "remark"),
    )
    items = list(map(_item, [*fixes, *spoken, *_uncued(left, remarks)]))
    if remarks:
        items = _with_troubles(items, troubles(left))
    return sorted(items, key=_standing, reverse=True)


def _with_troubles(items: list[HistoryItem], by_ref: dict[str, tuple[int, str]]) -> list[HistoryItem]:
    marks = (by_ref.get(item.refs[0], (0, "")) for item in items)
    return [item._replace(troubles=number, subject=subject) for item, (number, subject) in zip(items, marks)]


def _bar(remark: Evidence) -> float:
    """How like a correction a turn must be to count as that again. A mere mention of its subject does not."""
    if remark.score >= _FAINT_CUE:
        return CUED
    return UNCUED if len(remark.keys) > 1 else math.inf


def _uncued(turns: list[Sighting], keep_all: bool) -> list[list[Sighting]]:
    """With no cue word, in any language, a turn still shows itself by coming back in other conversations."""
    telling = [
        s for s in turns if len(s.evidence.keys) > 1 and RARE in map(weight, map(unsigned, s.evidence.keys))
    ]
    groups, _ = alike(((s, s.evidence.keys) for s in telling), at_least=UNCUED)
    recurring = [group for group in groups if len({s.conversation for s in group}) > 1]
    if not keep_all:
        return recurring
    taken = {id(sighting) for group in recurring for sighting in group}
    others = (
        (s._replace(evidence=s.evidence._replace(keys=[])), [s.evidence.text])
        for s in turns
        if id(s) not in taken
    )
    return recurring + linked(others)


def _standing(item: HistoryItem) -> tuple[object, ...]:
    """Of what was seen once, what the user stated outright leads, and what cost the agent a call trails."""
    if item.routine:
        return (0, item.conversations, item.last_seen)
    if item.recurs:
        return (7 if item.kind == "remark" else 8, item.conversations, item.last_seen)
    if item.troubles:
        return (5, item.troubles, item.subject, item.last_seen)
    if item.kind == "remark":
        return (1, item.score, item.last_seen)
    if item.fix:
        return (2 if item.is_minor else 4, item.score, item.last_seen)
    stated = "?" not in item.text and len(item.text) <= _LONGEST_STATEMENT
    outright = item.kind == "rule" or (stated and item.confidence == "high")
    return (6 if outright else 3, item.kind == "rule", stated, item.score, item.last_seen)


def _item(group: list[Sighting]) -> HistoryItem:
    best = group[0].evidence
    latest_first = sorted(group, key=lambda sighting: sighting.evidence.time, reverse=True)
    transcripts: dict[int, str] = {}
    for sighting in latest_first:
        transcripts.setdefault(sighting.conversation, sighting.transcript)
    wordings = [] if best.fix else list(dict.fromkeys(sighting.evidence.text for sighting in group))[1:3]
    return HistoryItem(
        kind=best.kind,
        score=best.score,
        confidence=best.confidence,
        conversations=len(transcripts),
        refs=[sighting.evidence.ref for sighting in latest_first],
        last_seen=latest_first[0].evidence.time,
        projects=distinct_projects(sighting.project for sighting in group),
        transcripts=list(transcripts.values())[:PLACES],
        text=_story(best) if best.fix else best.text,
        before=best.before,
        failed=best.failed,
        error=best.error,
        fix=best.fix,
        wordings=wordings,
        has_topic=bool(best.keys),
        misstep=best.misstep,
    )


def _story(fixed: Evidence) -> str:
    outcome = fixed.fix if fixed.fix.startswith("worked ") else f"{fixed.fix} worked"
    return f"{fixed.failed} failed: {fixed.error} → {outcome}"
