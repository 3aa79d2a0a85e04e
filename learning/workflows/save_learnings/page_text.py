"""Markdown chores that wiki pages, agents, skills and rules have in common."""

from __future__ import annotations

import os
import re
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from learning.base.strings import clip, one_line
from learning.changes.workspace import Workspace
from learning.documents.reader import file_name, is_page
from learning.text.inert import inert_line, visible
from learning.text.markdown import (
    Block,
    add_entry,
    add_section,
    blocks,
    section_named,
)

_LINK = re.compile(r"!?\[([^\[\]]*)\]\([^()]*\)")


class Lines(NamedTuple):
    """The lines of a page from `start` up to `end`, counted from 0."""

    start: int
    end: int


def pages_in(files: Workspace, folder: Path) -> list[Path]:
    return [path for path in files.glob(folder, "*.[mM][dD]") if is_page(path)]


def page_paths(files: Workspace, folder: Path, topics: list[str]) -> list[Path]:
    """Each topic's page: the one that is there, in any letter case, or else a new one."""
    existing = {path.name.lower(): path for path in pages_in(files, folder)}
    return [existing.get(f"{topic}.md") or folder / file_name(topic) for topic in topics]


def title_of(topic: str) -> str:
    return " ".join(word[:1].upper() + word[1:] for word in topic.split("-"))


def gist(text: str, limit: int, *, skill: bool = False) -> str:
    """One harmless line. Links are dropped, since they would not lead anywhere from another file."""
    return inert_line(clip(_LINK.sub(r"\1", one_line(visible(text))), limit), skill=skill)


def link_to(target: Path, origin: Path) -> str:
    return quote(Path(os.path.relpath(target, origin.parent)).as_posix())


def add_under(text: str, title: str, lines: str) -> str:
    """Add lines to a second-level section, which is made if it is missing."""
    if section := section_named(text, title):
        return add_entry(text, lines, section)
    return add_section(text, f"## {title}", lines)


def content_lines(text: str, start: int, end: int) -> Lines:
    """The lines that blocks fill between two others, less a divider or comment that leads to what follows."""
    content = [block for block in blocks(text) if start <= block.start < end]
    while content and _is_not_content(content[-1]):
        content.pop()
    if not content:
        return Lines(start, start)
    return Lines(content[0].start, content[-1].end)


def _is_not_content(block: Block) -> bool:
    never_closes = block.kind == "fence" and not block.text.partition("\n")[2].rstrip().endswith(block.markup)
    return never_closes or block.kind == "hr" or block.text.lstrip().startswith("<!--")
