"""Find places in Markdown with a real parser, then splice the original lines: the rest stays as it is."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import lru_cache

from markdown_it import MarkdownIt
from markdown_it.token import Token

from learning.base.strings import split_lines
from learning.text.frontmatter import body_start
from learning.text.regions import Region, regions_among

_FENCE = re.compile(r" {0,3}(```|~~~)")
_PARSER = MarkdownIt("commonmark").enable("table").disable("inline")


@dataclass(frozen=True)
class Block:
    """A top-level block. Lines count from 0, and `end` is the first line after it that it does not fill."""

    kind: str  # markdown-it's name: heading, paragraph, bullet_list, fence, html_block, hr…
    start: int
    end: int
    markup: str
    text: str


@dataclass(frozen=True)
class Section:
    level: int
    title: str
    start: int  # the heading's line
    body: int  # the line after the heading
    own_end: int  # the next heading of any level
    end: int  # the next heading of this level or above
    generated: bool  # between a pair of markers, where some tool would overwrite an addition


@lru_cache(maxsize=4)  # one edit asks several questions of the same file
def parse(text: str) -> list[Token]:
    """Block tokens whose line maps fit `split_lines(text)`. Frontmatter is not taken for a heading."""
    body = body_start(text)
    return _PARSER.parse("\n" * text.count("\n", 0, body) + text[body:].replace("\r", " "))


def blocks(text: str) -> list[Block]:
    tokens, lines, found = parse(text), split_lines(text), []
    for index, token in enumerate(tokens):
        if token.level == 0 and token.map:
            start, end = token.map[0], min(token.map[1], len(lines))
            while end > start + 1 and not lines[end - 1].strip():
                end -= 1
            kind = token.type.removesuffix("_open")
            content = tokens[index + 1].content if kind == "heading" else "".join(lines[start:end])
            found.append(Block(kind, start, end, token.tag if kind == "heading" else token.markup, content))
    return found


def sections(text: str) -> list[Section]:
    headings = [block for block in blocks(text) if block.kind == "heading"]
    owned, total = regions(text), len(split_lines(text))
    found = []
    next_at_level = dict.fromkeys(range(1, 7), total)
    for heading in reversed(headings):
        level = int(heading.markup[1])
        generated = any(region.holds(heading.start) for region in owned)
        found.append(
            Section(
                level,
                heading.text,
                heading.start,
                heading.end,
                next_at_level[6],
                next_at_level[level],
                generated,
            )
        )
        next_at_level.update(dict.fromkeys(range(level, 7), heading.start))
    return found[::-1]


def regions(text: str) -> list[Region]:
    """In the order in which they start."""
    code = (token.map for token in parse(text) if token.type in ("fence", "code_block") and token.map)
    skipped = {line for span in code for line in range(*span)}
    return regions_among(pair for pair in enumerate(split_lines(text)) if pair[0] not in skipped)


def tool_owns(text: str, offset: int) -> bool:
    """Whether a change to this character would be lost when some tool next writes its block."""
    line = text.count("\n", 0, offset)
    return any(region.holds(line) and not region.may_be_the_users for region in regions(text))


def find_section(text: str, title: str) -> Section | None:
    """The first with this title in which an addition would last."""
    lasting = (section for section in sections(text) if not section.generated)
    return next((section for section in lasting if section.title.casefold() == title.casefold()), None)


def add_entry(text: str, entry: str, section: Section | None = None) -> str:
    """Add lines after a section's own content, before its subsections; or, with None, at the end of the text.

    A `- ` entry joins a list that ends there, and takes that list's bullet. It stays out of any region.
    """
    lines = split_lines(text)
    start, end = (section.start, section.own_end) if section else (0, len(lines))
    owned = regions(text)
    end = next((region.start for region in owned if start < region.start < end < region.end), end)
    content = [block for block in blocks(text) if start <= block.start < end]
    while content and _belongs_below(content[-1], dividers=section is not None):
        end = content.pop().start
    if not content:
        return _insert(lines, end, entry, gap=True)
    last = content[-1]
    at = min(last.end, end)  # a marker right under a list is parsed as part of it
    joins = last.kind == "bullet_list" and entry.startswith("- ") and not any(r.holds(at - 1) for r in owned)
    if joins:
        indent = last.text[: len(last.text) - len(last.text.lstrip(" "))]
        entry = "".join(indent + line for line in split_lines(last.markup + entry[1:]))
    return _insert(lines, at, entry, gap=not joins)


def add_at_top(text: str, entry: str) -> str:
    """Add lines before all else but the frontmatter and the title."""
    at = text.count("\n", 0, body_start(text))
    first = next(iter(blocks(text)), None)
    if first and first.markup == "h1" and not any(region.holds(first.start) for region in regions(text)):
        at = first.end
    return _insert(split_lines(text), at, entry, gap=True)


def add_section(text: str, heading: str, body: str) -> str:
    """Add a section at the end. `heading` includes its `##`."""
    return add_entry(text, f"{heading}\n\n{body}")


def replace_lines(text: str, start: int, end: int, new: str) -> str:
    lines = split_lines(text)
    before = "".join(lines[:start])
    return (
        before + ("\n" if new and before and not before.endswith("\n") else "") + new + "".join(lines[end:])
    )


def put_block(text: str, start: int, end: int, new: str) -> str:
    """Replace lines, with a blank line on either side."""
    lines = split_lines(text)
    above = "\n" if start and lines[start - 1].strip() else ""
    below = "\n" if end < len(lines) and lines[end].strip() else ""
    return replace_lines(text, start, end, f"{above}{new}\n{below}")


def text_between(text: str, start: int, end: int) -> str:
    """The text of some lines. They count from 0, and `end` is left out."""
    return "".join(split_lines(text)[start:end])


def _insert(lines: list[str], at: int, entry: str, *, gap: bool) -> str:
    before, after = "".join(lines[:at]), "".join(lines[at:])
    if before and not before.endswith("\n"):
        before += "\n"
    if gap and at and lines[at - 1].strip():
        before += "\n"
    return before + entry.rstrip("\n") + "\n" + ("\n" if after and lines[at].strip() else "") + after


def _belongs_below(block: Block, *, dividers: bool) -> bool:
    """A block that never closes would swallow an entry; a divider leads to what follows."""
    if block.kind == "fence":
        rows = block.text.rstrip().split("\n")
        return len(rows) < 2 or not re.fullmatch(rf" {{0,3}}{block.markup}{block.markup[0]}*\s*", rows[-1])
    if block.kind == "html_block" and _is_unclosed(block.text):
        return True
    return dividers and block.kind == "hr"


def _is_unclosed(html: str) -> bool:
    """A comment, `<pre>` and their like run on past blank lines until they are closed."""
    return not any(token.type == "heading_open" for token in _PARSER.parse(f"{html}\n\n# After\n"))


def has_conflict(text: str) -> bool:
    """A conflict shown inside a code fence is an example."""
    if "<<<<<<<" not in text:
        return False
    fence, opened = "", False
    for line in text.split("\n"):
        if opened:
            if line.startswith(">>>>>>>"):
                return True
        elif match := _FENCE.match(line):
            fence = "" if fence == match[1] else fence or match[1]
        else:
            opened = not fence and line.startswith("<<<<<<<")
    return False
