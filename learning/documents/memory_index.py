"""MEMORY.md: one line for each memory, and the only part of memory that the client loads."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from urllib.parse import unquote

from learning.base.strings import split_lines
from learning.documents.places import LOADED_CHARACTERS, LOADED_LINES, global_folder
from learning.hosts.layout import config_path

INDEX = "MEMORY.md"

_ENTRY = re.compile(r"\s*[-*+]\s+\[((?:\\.|[^]\\]){0,500})\]\(<?([^)>]{1,1000})>?\)[\s—–:-]*(.*)")
_LONG_LIST = re.compile(r"(?<=\n)(?:- \[.*\n){20,}(?=- \[)")


@dataclass(frozen=True)
class IndexLine:
    line: int
    title: str
    target: str
    hook: str

    @property
    def name(self) -> str:
        return self.target.replace("\\", "/").rpartition("/")[2].rsplit(".", 1)[0]


def index_of(folder: Path) -> Path:
    """The index of a memory folder. The global one is a rule: the client has no memory for all projects."""
    if folder == Path(global_folder()):
        return Path(config_path("rules", "aprende.md"))
    return folder / INDEX


@lru_cache(maxsize=4)
def entries(index: str) -> list[IndexLine]:
    found = []
    for number, line in enumerate(split_lines(index)):
        if match := _ENTRY.match(line):
            title = re.sub(r"\\([][])", r"\1", match[1])
            found.append(IndexLine(number, title, unquote(match[2]), match[3].strip()))
    return found


def entry_line(title: str, target: str, hook: str) -> str:
    """A line of the index. `title` and `hook` are already inert."""
    label = re.sub(r"(?<!\\)[][]", r"\\\g<0>", title)
    if title.endswith("\\"):
        label += " "  # or it would escape the closing bracket
    line = f"- [{label}]({target.replace(' ', '%20')})"
    return f"{line} — {hook}" if hook else line


def edit_around_lists(index: str, edit: Callable[[str], str]) -> str:
    """Run `edit` with each long run of entries folded into a line. Parsing thousands takes seconds."""
    runs: list[str] = []

    def fold(run: re.Match[str]) -> str:
        runs.append(run[0])
        return f"- \0{len(runs) - 1}\n"  # a text file holds no NUL

    return re.sub(r"- \0(\d+)\n", lambda mark: runs[int(mark[1])], edit(_LONG_LIST.sub(fold, index)))


def without_entry(index: str, name: str) -> str:
    gone = {entry.line for entry in entries(index) if entry.name == name}
    lines = split_lines(index)
    rest = "".join(line for number, line in enumerate(lines) if number not in gone)
    if len(lines) - 1 in gone and rest.endswith("\n\n"):
        return rest.removesuffix("\n")
    return rest


def fullness(index: str) -> float:
    """The share of what the client loads that this index takes. Above 1, its end is not loaded."""
    text = index.strip()
    return max(len(split_lines(text)) / LOADED_LINES, len(text.encode("utf-16-le")) / 2 / LOADED_CHARACTERS)
