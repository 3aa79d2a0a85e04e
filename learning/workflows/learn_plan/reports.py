"""An analyst's report: where to find it, and whether it can be believed."""

from __future__ import annotations

import json
import re
import time
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from jsonschema import Draft202012Validator, ValidationError
from jsonschema.exceptions import best_match

from learning.base.clock import parse_time
from learning.base.encoding import read_text
from learning.base.errors import AfterwordError
from learning.base.store import parse_json
from learning.hosts.conversations import live_transcript
from learning.hosts.events import AssistantText, ToolCall, ToolResult
from learning.hosts.transcript import Transcript
from learning.workflows.learn_plan.conversations import subagent_id
from learning.workflows.learn_plan.manifest import ANGLES, FILE_NAME, Manifest
from learning.workflows.learn_plan.targets import existing_doc

NEEDS_TARGET = ("UPDATE_EXISTING_DOC", "STALE_DOC")
MAX_REPORT_BYTES = 1024 * 1024

_ANY_ANGLE = re.compile("|".join(ANGLES))
_OBJECT_START = re.compile(r'\{\s*"')
_PATIENCE = 2.0  # seconds; the client writes its transcript a moment after the fact

Report = dict[str, Any]


class BadReportError(Exception):
    """Why a report is left out."""


@dataclass(frozen=True)
class RawReport:
    """What an analyst said, before it is checked. The angle is "" when nothing outside the text names it."""

    angle: str
    text: str
    name: str
    fault: str = ""  # why there is no text


def answers_in_files(paths: Iterable[Path]) -> list[RawReport]:
    answers = []
    for path in paths:
        try:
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
    report: Report = _json_object(answer.text)
    try:
        error = best_match(_validator().iter_errors(report))
    except RecursionError:
        raise BadReportError("it is nested too deeply") from None
    if error:
        raise BadReportError(_explain(error))
    if answer.angle and report["angle"] != answer.angle:
        raise BadReportError(f"it reports on {report['angle']}")
    has_learning = any(candidate["decision"] != "SKIP" for candidate in report["candidates"])
    if has_learning != (report["verdict"] == "actionable"):
        raise BadReportError(f"the verdict {report['verdict']} does not follow from its candidates")
    for number, candidate in enumerate(report["candidates"], 1):
        if candidate["decision"] in NEEDS_TARGET:
            candidate["target"] = existing_doc(manifest, candidate["target"] or "")
            if not candidate["target"]:
                raise BadReportError(
                    f"candidate {number} is {candidate['decision']}, but its target is not a doc that exists"
                )
    return report


def claimed_angle(answer: RawReport) -> str:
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
    prompt = str(call.input.get("prompt"))
    is_analyst = str(call.input.get("subagent_type")).endswith("learn-analyst")
    if not is_analyst or manifest.folder.name not in prompt:
        return ""
    return _angle_in(prompt.replace(manifest.folder.name, ""))


def _final_message(transcript: Path, result: ToolResult) -> str:
    """An agent that ran in the background answers in its own transcript, not in the call's result."""
    details = result.details if isinstance(result.details, dict) else {}
    if isinstance(blocks := details.get("content"), list):
        return "\n".join(str(block.get("text", "")) for block in blocks if isinstance(block, dict))
    own = transcript.with_suffix("") / "subagents" / f"agent-{Path(subagent_id(result)).name}.jsonl"
    if not own.is_file():
        return result.text if result.status == "ok" and not subagent_id(result) else ""
    events = list(Transcript(own))
    return events[-1].text if events and isinstance(events[-1], AssistantText) else ""


def _json_object(text: str) -> Any:
    """Models often put a sentence or a fence around the object; that alone does not spoil a report."""
    start = _OBJECT_START.search(text)
    try:
        return parse_json(text[start.start() if start else 0 : text.rfind("}") + 1])
    except ValueError:
        raise BadReportError("it is not one JSON object") from None


def _explain(error: ValidationError) -> str:
    """Names the field, and does not repeat its value: that may be long, or come from any file."""
    place = error.json_path.removeprefix("$").removeprefix(".") or "the report"
    if error.validator == "required":
        return f"in {place}, {error.message}"
    if error.validator == "additionalProperties":
        return f"{place} has a field that the schema does not allow"
    return f"{place} breaks the schema's rule `{error.validator}`"


@cache
def _validator() -> Draft202012Validator:
    return Draft202012Validator(json.loads(Path(__file__).with_name("report.schema.json").read_bytes()))
