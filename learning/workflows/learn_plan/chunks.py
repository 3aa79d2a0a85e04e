"""A conversation as text for an analyst: shortened, redacted, escaped, and fenced as untrusted."""

from __future__ import annotations

import html
import re
from collections.abc import Iterable, Iterator

from learning.base.store import dump_json
from learning.base.strings import clip_middle
from learning.evidence.paging import paginate
from learning.hosts.events import (
    AssistantText,
    CarriedPlan,
    Command,
    Compaction,
    Event,
    HumanTurn,
    Interrupt,
    ToolCall,
    ToolResult,
)
from learning.text.inert import visible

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
    return "<compacted/>\n" if isinstance(event, Compaction) else ""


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
    """Strings are not quoted as JSON, whose escapes would hide a secret's shape from the redactor."""
    return "\n".join(_shortened(f"{key}: {value}", _MAX_ARGUMENT) for key, value in _leaves("", call.input))


def _leaves(key: str, value: object, depth: int = 0) -> Iterator[tuple[str, str]]:
    if isinstance(value, dict) and depth < 10:
        for name, inner in value.items():
            yield from _leaves(name, inner, depth + 1)
    elif isinstance(value, list) and depth < 10:
        for inner in value:
            yield from _leaves(key, inner, depth + 1)
    else:
        yield key, value if isinstance(value, str) else dump_json(value)


def _output(result: ToolResult) -> str:
    """Its first lines, and the error lines after them."""
    lines = visible(result.text).strip().split("\n")
    first = _FIRST_LINES[result.status]
    errors = [line for line in lines[first:] if _ERROR_LINE.search(line)][-_ERROR_LINES:]
    left_out = len(lines[first:]) - len(errors)
    kept = [*lines[:first], *([f"[… {left_out} lines …]"] if left_out else []), *errors]
    return "\n".join(clip_middle(line, _MAX_OUTPUT_LINE) for line in kept)
