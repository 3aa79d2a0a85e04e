"""One person's first third of history made these lessons. What do they do in the rest of it?

The later conversations are played through the hooks' own code, event by event.
"""

from __future__ import annotations

import json
import os
import subprocess
import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from benchmarks.measure import AFTERWORD, Figure
from benchmarks.repeats import Row, rows_of, unpacked_histories
from learning.activity.ledger import read_ledger
from learning.guards.engine import SPOKEN
from learning.hooks.features import STEPS
from learning.hooks.run import run_steps
from learning.hosts.events import AssistantText, Compaction, HumanTurn, Place, ToolCall, ToolResult
from learning.hosts.hook import HookCall
from learning.hosts.transcript import Transcript

PERSON = "p2"
LESSONS = Path(__file__).with_name("week_lessons.yaml")


@dataclass(frozen=True)
class Spoken:
    """A lesson reached the agent."""

    lesson: str
    hook: str
    by_guard: bool  # or else by recall
    conversation: str
    time: str


def run(corpus: Path | None) -> Iterable[Figure]:
    if not corpus or not (labels := corpus.parent / "histories").is_dir():
        return
    with unpacked_histories(labels) as folder, tempfile.TemporaryDirectory() as scratch:
        later = later_conversations(folder)
        project = Path(scratch).resolve()
        lessons_of = save_lessons(project)
        spoken = [each for transcript in later for each in Player(project, transcript).play()]
    yield from _figures(labels, {transcript.stem for transcript in later}, lessons_of, spoken)


def _figures(
    labels: Path, conversations: set[str], lessons_of: dict[str, set[str]], spoken: list[Spoken]
) -> Iterator[Figure]:
    prompts = [row for row in rows_of(labels / "prompts.jsonl") if row["session"] in conversations]
    repeats = [
        {**repeat, "lessons": lessons_of.get(theme["id"], set())}
        for theme in rows_of(labels / "themes.jsonl")
        for repeat in theme["occurrences"][1:]
        if theme["kind"] != "routine" and repeat["session"] in conversations
    ]

    def spoke_before(time: str, repeat: Row, among: list[Spoken]) -> bool:
        earlier = (each for each in among if each.conversation == repeat["session"] and each.time < time)
        return any(each.lesson in repeat["lessons"] for each in earlier)

    def end_of_turn(repeat: Row) -> str:
        times = (row["timestamp"] for row in prompts if row["session"] == repeat["session"])
        return min((time for time in times if time > repeat["timestamp"]), default="9999")

    firings = [each for each in spoken if each.by_guard]
    extra_turns = {(each.conversation, each.time) for each in firings if each.hook == "Stop"}
    sample = f"in {len(conversations)} conversations with {len(prompts)} prompts"
    yield Figure("Later repeats", len(repeats), note=sample)
    yield Figure("Those on the subject of a saved lesson", sum(bool(each["lessons"]) for each in repeats))
    for name, among in (("guard", firings), ("guard or recall", spoken)):
        yield Figure(f"Preceded by its {name}", sum(spoke_before(x["timestamp"], x, among) for x in repeats))
    yield Figure(
        "Preceded by its guard, or followed within the turn",
        sum(spoke_before(end_of_turn(repeat), repeat, firings) for repeat in repeats),
    )
    yield Figure("Firings in 100 prompts", 100 * len(firings) / len(prompts))
    yield Figure("Extra model turns in 100 prompts", 100 * len(extra_turns) / len(prompts))
    yield Figure("Recalls in 100 prompts", 100 * (len(spoken) - len(firings)) / len(prompts))


def later_conversations(histories: Path) -> list[Path]:
    """The person's conversations after the third that made the lessons."""
    transcripts = sorted((histories / PERSON).glob("*.jsonl"), key=_start)
    return transcripts[len(transcripts) // 3 :]


def save_lessons(project: Path, command: str = AFTERWORD) -> dict[str, set[str]]:
    """Save the 13 lessons, and return the names of the lessons on each labelled theme."""
    subprocess.run(["git", "init", "-q", str(project)], check=True)

    def afterword(*arguments: str) -> Any:
        done = subprocess.run([command, *arguments, "--json"], cwd=project, capture_output=True, check=True)
        return json.loads(done.stdout)

    lessons = yaml.safe_load(LESSONS.read_bytes())
    themes = {lesson["title"]: lesson.pop("themes") for lesson in lessons}
    for lesson in lessons:
        advice = dict.fromkeys(("rationale", "what", "why", "detect"), lesson["avoid"])
        lesson.update(advice, category="lesson", confidence="high")
    (project / "draft.json").write_text(json.dumps({"candidates": lessons}))
    afterword("apply", afterword("propose", "draft.json")["plan"], "--select", "all")
    lessons_of: dict[str, set[str]] = {}
    for saved in afterword("lessons", "list")["lessons"]:
        for theme in themes[saved["title"]]:
            lessons_of.setdefault(theme, set()).add(saved["name"])
    return lessons_of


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


class Player:
    """Calls the hooks as the client would have. The recorded agent goes on, whatever they answer."""

    def __init__(self, project: Path, transcript: Path) -> None:
        self._project = project
        self._transcript = transcript
        self._spoken: list[Spoken] = []
        self._counted = len(read_ledger(project))

    def play(self) -> list[Spoken]:
        os.environ["CLAUDE_PROJECT_DIR"] = str(self._project)
        for event, place, fields in hook_events(Transcript(self._transcript), self._project):
            reply = self._hook(event, place, fields)
            if event == "Stop" and '"block"' in reply:
                self._hook(event, place, {**fields, "stop_hook_active": True})
        return self._spoken

    def _hook(self, event: str, place: Place, fields: dict[str, Any]) -> str:
        call = HookCall(event, {"session_id": self._transcript.stem, **fields})
        if failed := run_steps(call, STEPS[event]):
            raise failed[0][1]
        if reply := call.reply():
            acts = read_ledger(self._project)
            self._spoken += [
                Spoken(act.lesson, event, act.event in SPOKEN, self._transcript.stem, place.time)
                for act in acts[self._counted :]
                if act.event in (*SPOKEN, "recalled")
            ]
            self._counted = len(acts)
        return reply


def _start(transcript: Path) -> str:
    return next(event.place.time for event in Transcript(transcript))
