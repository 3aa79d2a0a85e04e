"""The folder of an evidence bundle, and the conversations rendered into it.

For an analyst, a conversation is shortened, redacted, escaped, and fenced as untrusted.
"""

from __future__ import annotations

import html
import re
import shutil
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from learning.base.store import dump_json, write_private
from learning.base.strings import clip_middle, short_path, slugify
from learning.evidence.paging import paginate
from learning.hosts.access import Access
from learning.hosts.conversations import unique_name
from learning.hosts.events import (
    AssistantText,
    CarriedPlan,
    Command,
    Compaction,
    Event,
    HumanTurn,
    Interrupt,
    Kind,
    ToolCall,
    ToolResult,
)
from learning.hosts.tools import ToolUse
from learning.hosts.transcript import Transcript
from learning.text.inert import visible
from learning.workflows.learn_plan.manifest import FILE_NAME, RenderedSession, Role
from learning.workflows.learn_plan.plan_choice import Stretch
from learning.workflows.learn_plan.searches import SearchFilter
from learning.workflows.learn_plan.ties import own_work

MAX_CHUNK = 200_000  # characters, fence included
_MAX_MESSAGE = 6_000
_MAX_ARGUMENT = 1_000
_MAX_LINE = 1_500  # with its tags, under the 2,000 at which the client's Read tool cuts a line
_MAX_OUTPUT_LINE = 300
_FIRST_LINES = {"ok": 8, "failed": 30, "rejected": 1}
_ERROR_LINES = 15
_ERROR_LINE = re.compile(r"error|fail|exception|traceback|fatal|panic|denied|not found", re.IGNORECASE)
_LONG_LINE = re.compile(f"(.{{{_MAX_LINE // 5}}})(?=.)")  # escaping makes a character five, at most
_TAG = "untrusted_session_evidence"


class Bundle:
    """A bundle's folder. The manifest is written last and removed first, so one that has it is whole."""

    def __init__(self, folder: Path, access: Access) -> None:
        self.folder = folder
        self._access = access
        self._withheld: set[str] = set()  # the ids of calls whose results may not be shown
        self._searches = SearchFilter(access)
        self._running: dict[str, ToolUse] = {}  # the commands and searches that have no result yet
        self._taken_from: dict[str, Path] = {}  # by a record's uuid, since a fork repeats its parent's
        self._subagents: set[str] = set()  # those started in the stretch being rendered

    def clear(self) -> None:
        (self.folder / FILE_NAME).unlink(missing_ok=True)
        with suppress(FileNotFoundError):
            shutil.rmtree(self.folder)

    def write(self, name: str, text: str) -> str:
        write_private(self.folder / name, (text.rstrip("\n") + "\n").encode(errors="replace"))
        return str(self.folder / name)

    def render(self, stretch: Stretch) -> list[RenderedSession]:
        """The stretch, then each subagent that it started."""
        self._subagents = set()
        sessions = [self._render(stretch.role, stretch.conversation.path, stretch.start, stretch.end)]
        for path in stretch.conversation.subagents:
            if any(path.stem.endswith(f"-{agent}") for agent in self._subagents):
                sessions.append(self._render(stretch.role, path, 0, None))
        return [session for session in sessions if session.chunk_paths]

    def _render(self, role: Role, path: Path, start: int, end: int | None) -> RenderedSession:
        transcript = Transcript(path)
        kept = set()

        def entries() -> Iterator[str]:
            for position, event in own_work(transcript):
                uuid = event.place.uuid or f"{path}:{transcript.records}"
                in_range = start <= position and (end is None or position < end)
                if in_range and self._taken_from.setdefault(uuid, path) == path:
                    kept.add(uuid)
                    if isinstance(event, ToolResult):
                        self._subagents.add(event.agent_id)
                    yield self._entry(event)

        name = unique_name(path)
        paths = [
            self.write(f"chunks/{role}-{slugify(name)}-{number}.md", text)
            for number, text in enumerate(chunks(entries(), role, name), 1)
        ]
        return RenderedSession(
            role=role,
            source=name,
            entries_read=transcript.records,
            entries_kept=len(kept),
            malformed_lines=transcript.skipped_lines,
            chunk_paths=paths,
        )

    def _entry(self, event: Event) -> str:
        """An event's entry, without the text of a file that is kept from the model today."""
        if isinstance(event, ToolResult) and event.id in self._withheld:
            return _element("tool_result", "[… left out …]", status=event.status)
        if isinstance(event, ToolResult) and (use := self._running.pop(event.id, None)):
            shown = self._searches.allowed(use, event.text)
            return entry(ToolResult(event.place, event.id, shown, event.status))
        if isinstance(event, ToolCall):
            use = ToolUse.of(event)
            if use.kind in (Kind.SHELL, Kind.SEARCH):
                self._running[event.id] = use
            for path in (*use.reads, *(change.path for change in use.changes)):
                if obstacle := self._access.obstacle(path):
                    if path in use.reads or use.edits_files:  # an edit's result repeats the lines around it
                        self._withheld.add(event.id)
                    note = visible(f"[… left out: {short_path(path)} {obstacle} …]")
                    return _element("tool_call", note, name=event.tool)
        return entry(event)


def entry(event: Event) -> str:
    """One event as an element that nothing inside it can close."""
    if isinstance(event, HumanTurn):
        return _element("user", _shortened(event.text, _MAX_MESSAGE), via=event.via)
    if isinstance(event, AssistantText):
        return _element("assistant", _shortened(event.text, _MAX_MESSAGE))
    if isinstance(event, CarriedPlan):
        return _element("approved_plan", _shortened(event.text, _MAX_MESSAGE))
    if isinstance(event, ToolCall):
        return _element("tool_call", clip_middle(_arguments(event), _MAX_MESSAGE), name=event.tool)
    if isinstance(event, ToolResult):
        return _element("tool_result", _output(event), status=event.status)
    if isinstance(event, Command):
        return _element("command", _shortened(event.arguments, _MAX_ARGUMENT), name=event.name)
    if isinstance(event, Interrupt):
        return "<interrupted/>\n"
    if isinstance(event, Compaction):
        return "<compacted/>\n"
    return ""


def chunks(entries: Iterable[str], role: str, source: str) -> Iterator[str]:
    """Whole entries, in as few fenced parts as will hold them."""
    room = MAX_CHUNK - len(_fenced([], role, source, 10**9))
    for part, held in enumerate(paginate(entries, len, room), 1):
        if held:
            yield _fenced(held, role, source, part)


def _fenced(entries: list[str], role: str, source: str, part: int) -> str:
    return f"<{_TAG}{_attributes(role=role, source=source, part=str(part))}>\n{''.join(entries)}</{_TAG}>\n"


def _element(tag: str, text: str, **attributes: str) -> str:
    lines = (_escaped(line) for line in text.strip().split("\n"))
    return f"<{tag}{_attributes(**attributes)}>" + "\n".join(lines) + f"</{tag}>\n"


def _escaped(line: str) -> str:
    escaped = html.escape(line, quote=False)
    if len(escaped) <= _MAX_LINE:
        return escaped
    return html.escape(_LONG_LINE.sub("\\1\n", line), quote=False)


def _attributes(**values: str) -> str:
    cleaned = {key: " ".join(visible(value).split())[:64] for key, value in values.items()}
    return "".join(f' {key}="{html.escape(value)}"' for key, value in cleaned.items())


def _shortened(text: str, limit: int) -> str:
    return clip_middle(visible(text), limit)


def _arguments(call: ToolCall) -> str:
    """A call's arguments, a line each. JSON's escapes would hide a secret's shape from the redactor."""
    return "\n".join(_shortened(f"{key}: {value}", _MAX_ARGUMENT) for key, value in _leaves("", call.input))


def _leaves(key: str, value: object, depth: int = 0) -> Iterator[tuple[str, str]]:
    if isinstance(value, dict) and depth < 10:
        for name, inner in value.items():
            yield from _leaves(name, inner, depth + 1)
    elif isinstance(value, list) and depth < 10:
        for inner in value:
            yield from _leaves(key, inner, depth + 1)
    elif isinstance(value, str):
        yield key, value
    else:
        yield key, dump_json(value)


def _output(result: ToolResult) -> str:
    """A result's first lines, and the error lines after them."""
    lines = visible(result.text).strip().split("\n")
    first = _FIRST_LINES[result.status]
    errors = [line for line in lines[first:] if _ERROR_LINE.search(line)][-_ERROR_LINES:]
    kept = lines[:first]
    if left_out := len(lines[first:]) - len(errors):
        kept.append(f"[… {left_out} lines …]")
    kept += errors
    return "\n".join(clip_middle(line, _MAX_OUTPUT_LINE) for line in kept)
