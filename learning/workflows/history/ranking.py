"""Evidence grouped into the things that a user could act on, best first."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from enum import IntEnum
from typing import NamedTuple

from learning.text.grouping import linked
from learning.workflows.history.history_sightings import Sighting, conversations_among, distinct_projects
from learning.workflows.history.themes import states_a_lesson, themes_in
from learning.workflows.history.transcript_evidence import Evidence

_PLACES = 5


class _Tier(IntEnum):
    """Of what was seen once, what the user stated outright leads, and a doubtful fix trails."""

    SLIP = 0
    MINOR_FIX = 1
    CUED = 2
    FIX = 3
    STATED = 4
    RECURRING = 5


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
    misstep: bool  # this and the next are as in `Evidence`
    is_ordinary: bool
    recurs: bool  # in several conversations, and not by chance
    is_stated: bool  # whether its words alone make a lesson
    strength: float = 0  # of what was said: see `Theme`
    is_habit: bool = False

    @property
    def is_slip(self) -> bool:
        """A slip with a tool, or a check that went from red to green: it teaches nothing."""
        return self.kind == "error-fix" and self.confidence == "low"

    @property
    def routine(self) -> bool:
        """A failure that a scan only counts. A model may still find a lesson in one that is no slip."""
        return self.is_slip or self.is_ordinary

    @property
    def is_minor(self) -> bool:
        """A fix that was seen once, and was of a wrong path or of something that may not last."""
        return bool(self.fix) and not self.recurs and (self.misstep or self.confidence != "high")

    @property
    def stands_alone(self) -> bool:
        """Whether one sighting is enough to show a lesson."""
        if self.fix:
            return not self.is_minor
        return self.is_stated

    @property
    def scope(self) -> str:
        return "global" if len(self.projects) > 1 else "project"


def rank(sightings: Sequence[Sighting]) -> list[HistoryItem]:
    """The items, best first. A turn with no cue, or a failure with no fix, is one only if it came back."""
    best_first = sorted(sightings, key=lambda s: (s.evidence.score, s.evidence.time), reverse=True)
    fixes = linked((s, s.evidence.keys) for s in best_first if s.evidence.kind == "error-fix")
    items = list(_said(best_first))
    items += map(_item, [*fixes, *_unmended(best_first, fixes)])
    return sorted(items, key=_standing, reverse=True)


def _said(best_first: list[Sighting]) -> Iterator[HistoryItem]:
    # A turn can come twice, when later calls show what it was. Its best reading stands for it.
    turns: dict[str, Sighting] = {}
    for sighting in best_first:
        if sighting.evidence.is_turn:
            turns.setdefault(sighting.evidence.identity, sighting)
    for theme in themes_in(turns.values()):
        yield _item(theme.said)._replace(strength=theme.strength, is_habit=theme.is_habit)
        for sighting in theme.said:
            del turns[sighting.evidence.identity]
    cued = (s for s in turns.values() if s.evidence.kind != "remark")
    for group in linked((s, [s.evidence.text]) for s in cued):
        yield _item(group)._replace(recurs=False)  # "no" comes back too


def _unmended(sightings: list[Sighting], fixes: list[list[Sighting]]) -> Iterator[list[Sighting]]:
    """The same failure in several conversations, unless it is ordinary work or one fix mended most of it."""
    fix_of = {s.evidence.ref: group for group in fixes for s in group}
    failures = [s for s in sightings if s.evidence.kind == "failure" and s.evidence.keys]
    for group in linked((s, s.evidence.keys) for s in failures):
        mended = [fix_of[s.evidence.ref] for s in group if s.evidence.ref in fix_of]
        went_green = sum(fix[0].evidence.confidence == "low" for fix in mended)
        lasting = [fix for fix in mended if fix[0].evidence.confidence != "low"]
        conversations = conversations_among(group)
        came_back = conversations > (2 if group[0].evidence.misstep else 1)
        is_told = any(conversations_among(fix) > conversations / 2 for fix in lasting)
        if came_back and not is_told and went_green < len(group) / 3:
            yield group


def _standing(item: HistoryItem) -> tuple[object, ...]:
    """A key to rank by: the item's tier, and then its place among the others there."""
    if item.is_slip:
        return (_Tier.SLIP, item.conversations, item.last_seen)
    if item.recurs:
        return (_Tier.RECURRING, item.strength or item.conversations * _worth_of_a_call(item), item.last_seen)
    if item.fix:
        return (_Tier.MINOR_FIX if item.is_minor else _Tier.FIX, item.score, item.last_seen)
    return (_Tier.STATED if item.is_stated else _Tier.CUED, item.kind == "rule", item.score, item.last_seen)


def _worth_of_a_call(item: HistoryItem) -> float:
    """Beside 1 for the same words said again: a failure costs the agent a call, and the user nothing."""
    return 0.25 if item.misstep else 0.5


def _item(group: list[Sighting]) -> HistoryItem:
    best = group[0].evidence
    latest_first = sorted(group, key=lambda sighting: sighting.evidence.time, reverse=True)
    transcripts: dict[int, str] = {}
    for sighting in latest_first:
        transcripts.setdefault(sighting.conversation, sighting.transcript)
    wordings = []
    if not best.failed:
        wordings = list(dict.fromkeys(sighting.evidence.text for sighting in group))[1:3]
    return HistoryItem(
        kind=best.kind,
        score=best.score,
        confidence=best.confidence,
        conversations=len(transcripts),
        refs=[sighting.evidence.ref for sighting in latest_first],
        last_seen=latest_first[0].evidence.time,
        projects=distinct_projects(sighting.project for sighting in group),
        transcripts=list(transcripts.values())[:_PLACES],
        text=_story(best) if best.fix else best.text,
        before=best.before,
        failed=best.failed,
        error=best.error,
        fix=best.fix,
        wordings=wordings,
        misstep=best.misstep,
        is_ordinary=best.is_ordinary,
        recurs=len(transcripts) > 1,
        is_stated=best.is_turn and states_a_lesson(group[0]),
    )


def _story(fixed: Evidence) -> str:
    outcome = fixed.fix if fixed.fix.startswith("worked ") else f"{fixed.fix} worked"
    return f"{fixed.failed} failed: {fixed.error} → {outcome}"
