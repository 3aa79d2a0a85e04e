"""Merge the analysts' reports into one numbered list of learnings. The model then picks the decision."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Literal, Optional

from pydantic import BaseModel

from learning.base.errors import AfterwordError
from learning.base.strings import one_line
from learning.text.inert import visible
from learning.text.similarity import ALIKE, similarity
from learning.workflows.learn_plan.manifest import ANGLES, Manifest
from learning.workflows.learn_plan.reports import BadReportError, RawReport, Report, check, claimed_angle

FILE_NAME = "reconciled.json"

Decision = Literal["UPDATE_EXISTING_DOC", "NEW_DOC", "CAPTURE_LEARN", "SHOULD_BE_CODE", "STALE_DOC", "SKIP"]
WRITES_A_DOC = ("UPDATE_EXISTING_DOC", "NEW_DOC", "CAPTURE_LEARN")  # the most specific first


class AnalystClaim(BaseModel):
    """One analyst's candidate."""

    angle: str
    decision: Decision
    summary: str
    target: Optional[str]
    evidence: str


class MergedLearning(BaseModel):
    number: int
    decision: Decision
    summary: str
    target: Optional[str]
    sightings: list[AnalystClaim]

    @property
    def angles(self) -> str:
        return ", ".join(dict.fromkeys(sighting.angle for sighting in self.sightings))


class Note(BaseModel):
    angle: str
    text: str


class Reconciled(BaseModel):
    angles: list[str]  # those with a good report
    skipped: list[Note]
    learnings: list[MergedLearning]
    fyi: list[Note]


def reconcile(manifest: Manifest, answers: Iterable[RawReport]) -> Reconciled:
    """An angle's latest good report counts. An angle with none is skipped, and named."""
    reports: dict[str, Report] = {}
    faults: dict[str, str] = {}
    for answer in answers:
        try:
            report = check(answer, manifest)
            reports[report["angle"]] = report
        except BadReportError as fault:
            faults[claimed_angle(answer) or answer.name] = str(fault)
    nameless = "".join(f"; {name}: {fault}" for name, fault in faults.items() if name not in ANGLES)
    skipped = [
        Note(angle=angle, text=_plain(faults.get(angle, f"no report{nameless}")))
        for angle in ANGLES
        if angle not in reports
    ]
    if not reports:
        reasons = "; ".join(f"{note.angle}: {note.text}" for note in skipped)
        raise AfterwordError(f"No report can be used ({reasons})", "Run the analysts again, on this bundle.")
    good = [reports[angle] for angle in ANGLES if angle in reports]
    result = Reconciled(
        angles=[report["angle"] for report in good],
        skipped=skipped,
        learnings=_merged(sighting for report in good for sighting in _sightings(report)),
        fyi=[Note(angle=report["angle"], text=_plain(text)) for report in good for text in report["fyi"]],
    )
    manifest.store(FILE_NAME, result)
    return result


def describe(result: Reconciled) -> Iterator[str]:
    yield f"Reports from: {', '.join(result.angles)}"
    yield from (f"Skipped: {note.angle} ({note.text})" for note in result.skipped)
    for learning in result.learnings:
        target = f" -> {learning.target}" if learning.target else ""
        yield f"Learning {learning.number}, {learning.decision}{target}: {learning.summary}"
        for each in learning.sightings:
            differs = (each.decision, each.summary) != (learning.decision, learning.summary)
            own_words = f": {each.decision}, {each.summary}" if differs else ""
            yield f"    {each.angle} (from {each.evidence}){own_words}"
    yield from (f"FYI, {note.angle}: {note.text}" for note in result.fyi)


def _sightings(report: Report) -> Iterator[AnalystClaim]:
    for candidate in report["candidates"]:
        yield AnalystClaim(
            angle=report["angle"],
            decision=candidate["decision"],
            summary=_plain(candidate["summary"]),
            target=_plain(candidate["target"] or "") or None,
            evidence=_plain(candidate["evidence"]),
        )


def _merged(sightings: Iterable[AnalystClaim]) -> list[MergedLearning]:
    """Words cannot tell a claim from its opposite, so a merged learning keeps every analyst's wording."""
    groups: list[list[AnalystClaim]] = []
    for sighting in sightings:
        if group := next((g for g in groups if all(_same(sighting, other) for other in g)), None):
            group.append(sighting)
        else:
            groups.append([sighting])
    groups.sort(key=lambda group: (group[0].decision == "SKIP", -len({each.angle for each in group})))
    # Learnings bound for one file are listed together, since one edit will cover them.
    places: dict[object, list[list[AnalystClaim]]] = {}
    for index, group in enumerate(groups):
        lead = _lead(group)
        places.setdefault((lead.decision, lead.target or index), []).append(group)
    return [_learning(number, group) for number, group in enumerate(chain(*places.values()), 1)]


def _lead(group: list[AnalystClaim]) -> AnalystClaim:
    """The sighting that says most about where the learning goes."""

    def vagueness(sighting: AnalystClaim) -> tuple[int, bool]:
        rank = WRITES_A_DOC.index(sighting.decision) if sighting.decision in WRITES_A_DOC else 0
        return rank, not sighting.target

    return min(group, key=vagueness)


def _learning(number: int, group: list[AnalystClaim]) -> MergedLearning:
    lead = _lead(group)
    return MergedLearning(
        number=number, decision=lead.decision, summary=lead.summary, target=lead.target, sightings=group
    )


def _same(one: AnalystClaim, other: AnalystClaim) -> bool:
    if one.decision != other.decision and not {one.decision, other.decision} <= set(WRITES_A_DOC):
        return False
    if one.target and other.target and one.target != other.target:
        return False
    if one.decision == "STALE_DOC" or one.summary == other.summary:
        return True
    # An analyst who lists two things means two things.
    return one.angle != other.angle and similarity(one.summary, other.summary) >= ALIKE


def _plain(text: str) -> str:
    return one_line(visible(text))
