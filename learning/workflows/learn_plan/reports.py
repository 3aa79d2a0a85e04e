"""The analysts' reports: find them, check them, and merge them into one numbered list of learnings."""

from __future__ import annotations

import json
import re
import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache, partial
from itertools import chain
from pathlib import Path
from typing import Any, Literal, Optional

from jsonschema import Draft202012Validator, ValidationError
from jsonschema.exceptions import best_match
from pydantic import BaseModel

from learning.base.dates import parse_time
from learning.base.encoding import read_text
from learning.base.errors import AfterwordError
from learning.base.store import parse_json
from learning.base.strings import one_line
from learning.evidence.citations import BadCitation, check_citations
from learning.hosts.access import Access
from learning.hosts.conversations import live_transcript, subagents_of
from learning.hosts.events import AssistantText, ToolCall, ToolResult
from learning.hosts.project import Project
from learning.hosts.tools import ToolUse
from learning.hosts.transcript import Transcript
from learning.text.inert import visible
from learning.text.similarity import ALIKE, similarity
from learning.workflows.learn_plan.manifest import ANGLES, FILE_NAME, Manifest, existing_doc

NEEDS_TARGET = ("UPDATE_EXISTING_DOC", "STALE_DOC")
MAX_REPORT_BYTES = 1024 * 1024

_ANY_ANGLE = re.compile("|".join(ANGLES))
_OBJECT_START = re.compile(r'\{\s*"')
_PATIENCE = 2.0  # seconds; the client writes its transcript a moment after the fact


RECONCILED_FILE = "reconciled.json"

Decision = Literal["UPDATE_EXISTING_DOC", "NEW_DOC", "CAPTURE_LEARN", "SHOULD_BE_CODE", "STALE_DOC", "SKIP"]
WRITES_A_DOC = ("UPDATE_EXISTING_DOC", "NEW_DOC", "CAPTURE_LEARN")  # the most specific first


class BadReportError(Exception):
    """Why a report is left out."""


@dataclass(frozen=True)
class RawReport:
    """What an analyst said, before it is checked. The angle is "" when nothing outside the text names it."""

    angle: str
    text: str
    name: str
    fault: str = ""  # why there is no text


class ReportedCandidate(BaseModel):
    decision: Decision
    summary: str
    target: Optional[str]
    evidence: str


class Report(BaseModel):
    """A report that fits report.schema.json, which is what analysts are told and are held to."""

    angle: str
    verdict: str
    candidates: list[ReportedCandidate]
    fyi: list[str]


class AnalystClaim(ReportedCandidate):
    """A candidate, and whose it is."""

    angle: str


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
    angle: str  # or several, with commas, if they said the same
    text: str


class Reconciled(BaseModel):
    angles: list[str]  # those with a good report
    skipped: list[Note]
    learnings: list[MergedLearning]
    fyi: list[Note]


def answers_in_files(paths: Iterable[Path]) -> list[RawReport]:
    """The reports in these files. One that cannot be read, or that the model may not read, has a fault."""
    access = Access(Project.here().launch)
    answers = []
    for path in paths:
        try:
            access.require(path)
            answers.append(RawReport(_angle_in(path.name), read_text(path, MAX_REPORT_BYTES), path.name))
        except AfterwordError as error:
            answers.append(RawReport(_angle_in(path.name), "", path.name, error.cause))
    return answers


def answers_in_conversation(manifest: Manifest) -> list[RawReport]:
    """The final messages of the analysts that this conversation started on this bundle, oldest first.

    Reading them here, and not from a copy that the model makes, keeps a report as its analyst wrote it.
    """
    transcript = live_transcript()
    if transcript is None:
        raise AfterwordError("There is no conversation to read the reports from", "Pass them as files.")
    deadline = time.monotonic() + _PATIENCE
    while True:
        answers = _answers(Path(transcript), manifest)
        if (answers and all(answer.text for answer in answers)) or time.monotonic() > deadline:
            return answers
        time.sleep(0.2)


def check(answer: RawReport, manifest: Manifest) -> Report:
    """The report, with each target doc under the name that the inventory gives it."""
    if not answer.text.strip():
        raise BadReportError(answer.fault or "the analyst failed, or has not finished")
    fields = _json_object(answer.text)
    try:
        error = best_match(_validator().iter_errors(fields))
    except RecursionError:
        raise BadReportError("it is nested too deeply") from None
    if error:
        raise BadReportError(_explain(error))
    report = Report.model_validate(fields)
    if answer.angle and report.angle != answer.angle:
        raise BadReportError(f"it reports on {report.angle}")
    has_learning = any(candidate.decision != "SKIP" for candidate in report.candidates)
    if has_learning != (report.verdict == "actionable"):
        raise BadReportError(f"the verdict {report.verdict} does not follow from its candidates")
    citing = [each for each in enumerate(report.candidates, 1) if each[1].decision in NEEDS_TARGET]
    checked = check_citations(citing, partial(_docs_cited, manifest))
    if checked.refused:
        raise BadReportError("; ".join(reason for _, reason in checked.refused))
    for (_, candidate), doc in checked.resolved:
        candidate.target = doc
    return report


def _docs_cited(manifest: Manifest, numbered: tuple[int, ReportedCandidate]) -> list[str]:
    number, candidate = numbered
    if doc := existing_doc(manifest, candidate.target or ""):
        return [doc]
    raise BadCitation(f"candidate {number} is {candidate.decision}, but its target is not a doc that exists")


def _claimed_angle(answer: RawReport) -> str:
    """Whose report a bad one was meant to be, or ""."""
    stated = re.search(r"""angle['"]?\s*:\s*['"]?([\w-]+)""", answer.text)
    return answer.angle or _angle_in(stated[1] if stated else "")


def _angle_in(text: str) -> str:
    match = _ANY_ANGLE.search(text)
    return match[0] if match else ""


def _answers(transcript: Path, manifest: Manifest) -> list[RawReport]:
    built = (manifest.folder / FILE_NAME).stat().st_mtime
    answers: dict[str, RawReport] = {}
    for event in Transcript(transcript):
        if isinstance(event, ToolCall) and (angle := _assigned_angle(event, manifest)):
            if (parse_time(event.place.time) or built) >= built - 1:
                answers[event.id] = RawReport(angle, "", angle)
        elif isinstance(event, ToolResult) and (asked := answers.get(event.id)):
            answers[event.id] = RawReport(asked.angle, _final_message(transcript, event), asked.name)
    return list(answers.values())


def _assigned_angle(call: ToolCall, manifest: Manifest) -> str:
    """The angle of the analyst that a call starts on this bundle, or ""."""
    use = ToolUse.of(call)
    if not use.agent.endswith("learn-analyst") or manifest.folder.name not in use.task:
        return ""
    return _angle_in(use.task.replace(manifest.folder.name, ""))


def _final_message(transcript: Path, result: ToolResult) -> str:
    """What an analyst answered. One that ran in the background does so in its own transcript."""
    if result.agent_reply is not None:
        return result.agent_reply
    if not result.agent_id:
        return result.text if result.status == "ok" else ""
    for path in map(Path, subagents_of(transcript)):
        if path.stem.endswith(f"-{result.agent_id}"):
            events = list(Transcript(path))
            if events and isinstance(events[-1], AssistantText):
                return events[-1].text
    return ""


def _json_object(text: str) -> Any:
    """The object in a text. Models often put a sentence or a fence around it, which spoils nothing."""
    start = _OBJECT_START.search(text)
    try:
        return parse_json(text[start.start() if start else 0 : text.rfind("}") + 1])
    except ValueError:
        raise BadReportError("it is not one JSON object") from None


def _explain(error: ValidationError) -> str:
    """Name the field at fault, and not its value: that may be long, or come from any file."""
    place = error.json_path.removeprefix("$").removeprefix(".") or "the report"
    if error.validator == "required":
        return f"in {place}, {error.message}"
    if error.validator == "additionalProperties":
        return f"{place} has a field that the schema does not allow"
    return f"{place} breaks the schema's rule `{error.validator}`"


@cache
def _validator() -> Draft202012Validator:
    return Draft202012Validator(json.loads(Path(__file__).with_name("report.schema.json").read_bytes()))


def reconcile(manifest: Manifest, answers: Iterable[RawReport]) -> Reconciled:
    """Merge each angle's latest good report, and store the result. An angle with none is named as skipped."""
    reports: dict[str, Report] = {}
    faults: dict[str, str] = {}
    for answer in answers:
        try:
            report = check(answer, manifest)
            reports[report.angle] = report
        except BadReportError as fault:
            faults[_claimed_angle(answer) or answer.name] = str(fault)
    nameless = "".join(f"; {name}: {fault}" for name, fault in faults.items() if name not in ANGLES)
    skipped = [
        Note(angle=angle, text=_plain(faults.get(angle, f"no report{nameless}")))
        for angle in ANGLES
        if angle not in reports
    ]
    if not reports:
        reasons = "; ".join(f"{note.angle}: {note.text}" for note in skipped)
        raise AfterwordError(f"No report can be used ({reasons})", "Run the analysts again, on this bundle.")
    result = Reconciled(angles=[], skipped=skipped, learnings=[], fyi=[])
    claims: list[AnalystClaim] = []
    for angle in ANGLES:
        if angle in reports:
            result.angles.append(angle)
            for text in reports[angle].fyi:
                _add_note(result.fyi, Note(angle=angle, text=_plain(text)))
            claims += _sightings(reports[angle])
    result.learnings = _merged(claims)
    manifest.store(RECONCILED_FILE, result)
    return result


def _add_note(notes: list[Note], new: Note) -> None:
    """Add a note, unless one has the same words: each analyst meets the same gap in the evidence.

    Likeness is not enough, since notes on two different gaps differ in one word.
    """
    for note in notes:
        if note.text == new.text or similarity(note.text, new.text) == 1:
            note.angle = ", ".join(dict.fromkeys([*note.angle.split(", "), new.angle]))
            return
    notes.append(new)


def describe(result: Reconciled) -> Iterator[str]:
    yield f"Reports from: {', '.join(result.angles)}"
    yield from (f"Skipped: {note.angle} ({note.text})" for note in result.skipped)
    for learning in result.learnings:
        target = f" -> {learning.target}" if learning.target else ""
        yield f"Learning {learning.number}, {learning.decision}{target}: {learning.summary}"
        for each in learning.sightings:
            line = f"    {each.angle} (from {each.evidence})"
            if (each.decision, each.summary) != (learning.decision, learning.summary):
                line += f": {each.decision}, {each.summary}"
            yield line
    yield from (f"FYI, {note.angle}: {note.text}" for note in result.fyi)


def _sightings(report: Report) -> Iterator[AnalystClaim]:
    for candidate in report.candidates:
        yield AnalystClaim(
            angle=report.angle,
            decision=candidate.decision,
            summary=_plain(candidate.summary),
            target=_plain(candidate.target or "") or None,
            evidence=_plain(candidate.evidence),
        )


def _merged(sightings: Iterable[AnalystClaim]) -> list[MergedLearning]:
    """Merge like claims. Words can take a claim for its opposite, so every analyst's wording is kept."""
    groups: list[list[AnalystClaim]] = []
    for sighting in sightings:
        for group in groups:
            if all(_same(sighting, other) for other in group):
                group.append(sighting)
                break
        else:
            groups.append([sighting])
    groups.sort(key=lambda group: (group[0].decision == "SKIP", -len({each.angle for each in group})))
    # Learnings bound for one file are listed together, since one edit will cover them.
    places: dict[object, list[list[AnalystClaim]]] = {}
    for index, group in enumerate(groups):
        lead = _lead(group)
        places.setdefault((lead.decision, lead.target or index), []).append(group)
    learnings = []
    for number, group in enumerate(chain(*places.values()), 1):
        said = _lead(group).model_dump(include={"decision", "summary", "target"})
        learnings.append(MergedLearning(number=number, sightings=group, **said))
    return learnings


def _lead(group: list[AnalystClaim]) -> AnalystClaim:
    """The sighting that says most about where the learning goes."""

    def vagueness(sighting: AnalystClaim) -> tuple[int, bool]:
        rank = WRITES_A_DOC.index(sighting.decision) if sighting.decision in WRITES_A_DOC else 0
        return rank, not sighting.target

    return min(group, key=vagueness)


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
