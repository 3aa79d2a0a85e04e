"""A real person as the hooks meet them: their lessons, and their conversations event by event."""

from __future__ import annotations

import json
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml

from benchmarks.measure import AFTERWORD
from learning.hosts.events import AssistantText, Compaction, HumanTurn, Place, ToolCall, ToolResult
from learning.hosts.transcript import Transcript

PERSON = "p2"
LESSONS = Path(__file__).with_name("thirteen_lessons.yaml")


def first_third_and_rest(folder: Path) -> tuple[list[Path], list[Path]]:
    """One person's conversations, in the order in which they began."""
    transcripts = sorted(folder.glob("*.jsonl"), key=lambda path: next(iter(Transcript(path))).place.time)
    third = len(transcripts) // 3
    return transcripts[:third], transcripts[third:]


def save_lessons(project: Path, command: str = AFTERWORD) -> None:
    subprocess.run(["git", "init", "-q", str(project)], check=True)

    def afterword(*arguments: str) -> Any:
        done = subprocess.run([command, *arguments, "--json"], cwd=project, capture_output=True, check=True)
        return json.loads(done.stdout)

    lessons = yaml.safe_load(LESSONS.read_bytes())
    for lesson in lessons:
        advice = dict.fromkeys(("rationale", "what", "why", "detect"), lesson["avoid"])
        lesson.update(advice, category="lesson", confidence="high")
    (project / "draft.json").write_text(json.dumps({"candidates": lessons}))
    afterword("apply", afterword("propose", "draft.json")["plan"], "--select", "all")


def hook_events(transcript: Transcript, project: Path) -> Iterator[tuple[str, Place, dict[str, Any]]]:
    """Each hook event of a recorded conversation, and its fields, as if it took place in `project`."""
    folder = ""  # the project's, on that person's machine
    for event, place, fields in _recorded_events(transcript):
        folder = folder or place.cwd
        if place.branch:
            (project / ".git" / "HEAD").write_text(f"ref: refs/heads/{place.branch}\n")
        payload = json.dumps({"cwd": place.cwd, **fields})
        yield event, place, json.loads(payload.replace(folder or "\0", str(project)))


def _recorded_events(transcript: Transcript) -> Iterator[tuple[str, Place, dict[str, Any]]]:
    calls: dict[str, dict[str, Any]] = {}
    last: AssistantText | None = None
    for event in transcript:
        if isinstance(event, HumanTurn) and event.via in ("prompt", "queued"):
            if last and event.via == "prompt":
                yield "Stop", last.place, {"last_assistant_message": last.text}
            yield "UserPromptSubmit", event.place, {"prompt": event.text}
        elif isinstance(event, ToolCall):
            calls[event.id] = {"tool_name": event.tool, "tool_input": event.input, "tool_use_id": event.id}
            yield "PreToolUse", event.place, calls[event.id]
        elif isinstance(event, ToolResult) and event.status == "ok":
            response = {"stdout": event.text}
            yield "PostToolUse", event.place, {**calls.get(event.id, {}), "tool_response": response}
        elif isinstance(event, ToolResult) and event.status == "failed":
            yield "PostToolUseFailure", event.place, {**calls.get(event.id, {}), "error": event.text}
        elif isinstance(event, Compaction):
            yield "SessionStart", event.place, {"source": "compact"}
        last = event if isinstance(event, AssistantText) else None
    if last:
        yield "Stop", last.place, {"last_assistant_message": last.text}
