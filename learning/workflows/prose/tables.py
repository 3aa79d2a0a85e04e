"""Markdown table rows whose cells can hold any text and give it back unchanged."""

from __future__ import annotations

import html
import re
from collections.abc import Sequence

# Space at a cell's edge would be trimmed, and control characters could end the line or reverse it.
_SPECIAL = re.compile(
    r"[\\|<\n]|&(?=#?\w+;)|\A\s|\s\Z|[\x00-\x1f\x7f-\xa0\u2028-\u202e\u2066-\u2069\ufeff\ud800-\udfff]"
)
_SPELLINGS = {"\\": "\\\\", "|": "\\|", "<": "&lt;", "&": "&amp;", "\n": "<br>"}
_SPELLED = re.compile(r"\\([\\|])|(<br ?/?>)|&#(\d{1,5});|&\w+;")
_CELL = re.compile(r"((?:\\.|[^\\|])*\\?)(?:\||$)")


def header(columns: Sequence[str]) -> list[str]:
    return [row(columns), "|" + "---|" * len(columns)]


def row(values: Sequence[object]) -> str:
    return "| " + " | ".join(escape(str(value)) for value in values) + " |"


def escape(text: str) -> str:
    return _SPECIAL.sub(lambda match: _SPELLINGS.get(match[0], f"&#{ord(match[0])};"), text)


def unescape(text: str) -> str:
    return _SPELLED.sub(_character, text)


def is_row(line: str) -> bool:
    return line.lstrip().startswith("|")


def is_divider(line: str) -> bool:
    return is_row(line) and "-" in line and not line.strip("|-: \t")


def cells(line: str) -> list[str]:
    inner = line.strip()[1:]
    return [unescape(match[1].strip()) for match in _CELL.finditer(inner) if match.start() < len(inner)]


def _character(match: re.Match[str]) -> str:
    """What an escape stands for."""
    escaped, line_break, code = match.groups()
    if escaped:
        return escaped
    if line_break:
        return "\n"
    if code:
        return chr(int(code))
    return html.unescape(match[0])
