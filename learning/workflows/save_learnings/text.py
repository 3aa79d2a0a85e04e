"""Markdown chores that wiki pages, agents, skills and rules have in common."""

from __future__ import annotations

import os
import re
from pathlib import Path
from urllib.parse import quote

from learning.base.strings import clip, one_line, split_lines
from learning.changes.workspace import Workspace
from learning.documents.reader import file_name, is_page
from learning.text.inert import inert_block, inert_line, visible
from learning.text.markdown import Block, Section, blocks, sections
from learning.text.words import plain

_LINK = re.compile(r"!?\[([^\[\]]*)\]\([^()]*\)")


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


def section_named(text: str, *titles: str) -> Section | None:
    """A second-level section. Letter case, an emoji or a remark in brackets make no difference."""
    wanted = set(map(plain, titles))
    return next(
        (s for s in sections(text) if s.level == 2 and plain(s.title.partition("(")[0]) in wanted), None
    )


def content_lines(text: str, start: int, end: int) -> tuple[int, int]:
    """The lines that blocks fill between two others, less a divider or comment that leads to what follows."""
    content = [block for block in blocks(text) if start <= block.start < end]
    while content and _is_not_content(content[-1]):
        content.pop()
    return (content[0].start, content[-1].end) if content else (start, start)


def _is_not_content(block: Block) -> bool:
    never_closes = block.kind == "fence" and not block.text.partition("\n")[2].rstrip().endswith(block.markup)
    return never_closes or block.kind == "hr" or block.text.lstrip().startswith("<!--")


def inert_document(text: str, *, skill: bool) -> str:
    """Like `inert_block`, but headings stay, below the first level. For text that the user approves."""
    text = "\n".join(["&nbsp;", "", visible(text)])  # so that an opening divider is not read as frontmatter
    lines, parts, start = split_lines(text), [], 2
    for block in blocks(text):
        if block.kind == "heading":
            heading = f"{'#' * max(2, int(block.markup[1]))} {inert_line(block.text, skill=skill)}"
            parts += [inert_block("".join(lines[start : block.start]), skill=skill), heading]
            start = block.end
    return "\n\n".join(filter(None, [*parts, inert_block("".join(lines[start:]), skill=skill)]))
