"""What a conversation shows of a file's text. Line numbers are in the records, so a part is known for one."""

from __future__ import annotations

import re
from dataclasses import dataclass

from learning.hosts.events import ToolResult

_NUMBERED = re.compile(r"^ *(\d+)[\t→](.*)$", re.MULTILINE)
_CONTEXT = 3  # lines that the client keeps on each side of an edit


@dataclass(frozen=True)
class Excerpt:
    """Lines that follow one another in a file."""

    text: str
    at_start: bool = False
    at_end: bool = False

    @property
    def is_whole(self) -> bool:
        return self.at_start and self.at_end

    @classmethod
    def whole(cls, text: str) -> Excerpt:
        return cls(text.replace("\r\n", "\n"), at_start=True, at_end=True)


def numbered(text: str) -> list[Excerpt]:
    """The excerpts in a numbered listing. The last line of each may have been cut, and is left out."""
    runs: list[list[tuple[int, str]]] = []
    for number, line in _NUMBERED.findall(text):
        if not runs or runs[-1][-1][0] + 1 != int(number):
            runs.append([])
        runs[-1].append((int(number), line))
    return [Excerpt("\n".join(line for _, line in run[:-1]), at_start=run[0][0] == 1) for run in runs]


def read_in(result: ToolResult) -> list[Excerpt]:
    read = _details(result).get("file")
    if not isinstance(read, dict) or not isinstance(read.get("content"), str):
        return numbered(result.text)
    if read.get("startLine") == 1 and read.get("numLines") == read.get("totalLines"):
        return [Excerpt.whole(read["content"])]
    return [Excerpt(read["content"], at_start=read.get("startLine") == 1)]


def before_edit(result: ToolResult) -> list[Excerpt]:
    """The client keeps a copy of the file with an edit, unless the file is large."""
    original = _details(result).get("originalFile")
    return [Excerpt.whole(original)] if isinstance(original, str) and original else []


def after_edit(result: ToolResult) -> list[Excerpt]:
    """The changed lines, with those around them."""
    hunks, excerpts = _details(result).get("structuredPatch"), []
    for hunk in hunks if isinstance(hunks, list) else []:
        if isinstance(hunk, dict) and isinstance(hunk.get("lines"), list):
            lines = [line for line in map(str, hunk["lines"]) if line[:1] in (" ", "+")]
            at_end = any(line[0] == "+" for line in lines[-_CONTEXT:])
            excerpts.append(Excerpt("\n".join(line[1:] for line in lines), hunk.get("newStart") == 1, at_end))
    return excerpts


def _details(result: ToolResult) -> dict[str, object]:
    return result.details if isinstance(result.details, dict) else {}
