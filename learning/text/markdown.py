"""Find places in Markdown with a real parser, then splice the original lines: the rest stays as it is."""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

from markdown_it import MarkdownIt
from markdown_it.common.html_blocks import block_names
from markdown_it.token import Token

from learning.base.strings import split_lines
from learning.text.frontmatter import body_start
from learning.text.words import plain

_FENCE = re.compile(r" {0,3}(```|~~~)")
_PARSER = MarkdownIt("commonmark").enable("table").disable("inline")

# The markers of a region: a comment, a banner, or a tag.
_COMMENT = re.compile(r"\s*(?:<!--|\{/\*|\[(?://|comment)\]: (?:#|<>) )(?P<label>.*?)(?:-->|$)")
_BANNER = re.compile(r"\s*(?:#+|//)?\s*(?P<label>(?:[=-]{3} |[=-]{4}|>>>|<<<|(?:BEGIN|START|END)\b).*)")
_OPENING_TAG = re.compile(r"\s*<(?P<name>[A-Za-z][\w:.-]*)(?:\s[^<>]*)?>")
_CLOSING_TAG = re.compile(r"</(?P<name>[A-Za-z][\w:.-]*)>\s*$")
_OPENS = {"start", "starts", "begin", "begins", ">>>"}
_CLOSES = {"end", "ends", "stop", "<<<"}
_LONGEST_MARKER = 300
_MOST_OPEN = 200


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


@dataclass(frozen=True)
class Region:
    """The lines from one marker to its partner, both included, which some tool writes anew at each sync."""

    start: int
    end: int
    may_be_the_users: bool = False  # people wrap their own prompts in tags such as <rules>

    def holds(self, line: int) -> bool:
        return self.start <= line < self.end


@dataclass(frozen=True)
class _Marker:
    line: int
    name: frozenset[str]
    opens: bool
    closes: bool


@lru_cache(maxsize=4)  # one edit asks several questions of the same file
def parse(text: str) -> list[Token]:
    """Block tokens whose line maps fit `split_lines(text)`. Frontmatter is not taken for a heading."""
    body = body_start(text)
    return _PARSER.parse("\n" * text.count("\n", 0, body) + text[body:].replace("\r", " "))


def blocks(text: str) -> list[Block]:
    """The top-level blocks, in order."""
    tokens = parse(text)
    lines = split_lines(text)
    found = []
    for index, token in enumerate(tokens):
        if token.level != 0 or not token.map:
            continue
        start = token.map[0]
        end = min(token.map[1], len(lines))
        while end > start + 1 and not lines[end - 1].strip():
            end -= 1
        kind = token.type.removesuffix("_open")
        if kind == "heading":
            found.append(Block(kind, start, end, token.tag, tokens[index + 1].content))
        else:
            found.append(Block(kind, start, end, token.markup, "".join(lines[start:end])))
    return found


def sections(text: str) -> list[Section]:
    """One section for each heading, in order."""
    headings = [block for block in blocks(text) if block.kind == "heading"]
    owned = regions(text)
    found = []
    # For each level, the line of the next heading at that level or above.
    next_heading = dict.fromkeys(range(1, 7), len(split_lines(text)))
    for heading in reversed(headings):
        level = int(heading.markup[1])
        section = Section(
            level=level,
            title=heading.text,
            start=heading.start,
            body=heading.end,
            own_end=next_heading[6],
            end=next_heading[level],
            generated=any(region.holds(heading.start) for region in owned),
        )
        found.append(section)
        for deeper in range(level, 7):
            next_heading[deeper] = heading.start
    return found[::-1]


def regions(text: str) -> list[Region]:
    """The marked regions, in the order in which they start. A marker in code is only an example."""
    code: set[int] = set()
    for token in parse(text):
        if token.type in ("fence", "code_block") and token.map:
            code.update(range(*token.map))
    lines = [(number, line) for number, line in enumerate(split_lines(text)) if number not in code]
    return sorted([*_between_comments(lines), *_between_tags(lines)], key=lambda region: region.start)


def tool_owns(text: str, offset: int) -> bool:
    """Whether a change to this character would be lost when some tool next writes its block."""
    line = text.count("\n", 0, offset)
    return any(region.holds(line) and not region.may_be_the_users for region in regions(text))


def find_section(text: str, title: str) -> Section | None:
    """The first section with this title in which an addition would last."""
    lasting = (section for section in sections(text) if not section.generated)
    return next((section for section in lasting if section.title.casefold() == title.casefold()), None)


def section_named(text: str, *titles: str) -> Section | None:
    """A second-level section. Letter case, an emoji or a remark in brackets make no difference."""
    wanted = set(map(plain, titles))
    for section in sections(text):
        if section.level == 2 and bare_title(section) in wanted:
            return section
    return None


def bare_title(section: Section) -> str:
    return plain(section.title.partition("(")[0])


def add_entry(text: str, entry: str, section: Section | None = None) -> str:
    """Add lines after a section's own content, before its subsections; or, with None, at the end of the text.

    An item joins a list of its kind that ends there; a `- ` takes its bullet. It stays out of any region.
    """
    lines = split_lines(text)
    start = section.start if section else 0
    end = section.own_end if section else len(lines)
    owned = regions(text)
    end = next((region.start for region in owned if start < region.start < end < region.end), end)
    content = [block for block in blocks(text) if start <= block.start < end]
    while content and _belongs_below(content[-1], dividers=section is not None):
        end = content.pop().start
    if not content:
        return _insert(lines, end, entry, gap=True)
    last = content[-1]
    at = min(last.end, end)  # a marker right under a list is parsed as part of it
    if any(region.holds(at - 1) for region in owned):
        return _insert(lines, at, entry, gap=True)
    if last.kind == "bullet_list" and entry.startswith("- "):
        entry = last.markup + entry[1:]
    elif not (last.kind == "ordered_list" and re.match(rf"\d+[{last.markup}] ", entry)):
        return _insert(lines, at, entry, gap=True)
    indent = last.text[: len(last.text) - len(last.text.lstrip(" "))]
    return _insert(lines, at, "".join(indent + line for line in split_lines(entry)), gap=False)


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
    if new and before and not before.endswith("\n"):
        before += "\n"
    return before + new + "".join(lines[end:])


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
    before = "".join(lines[:at])
    after = "".join(lines[at:])
    if before and not before.endswith("\n"):
        before += "\n"
    if gap and at and lines[at - 1].strip():
        before += "\n"
    if after and lines[at].strip():
        after = "\n" + after
    return before + entry.rstrip("\n") + "\n" + after


def _belongs_below(block: Block, *, dividers: bool) -> bool:
    """Whether an entry goes above this block: one that never closes would swallow it, or it is a divider."""
    if block.kind == "fence":
        rows = block.text.rstrip().split("\n")
        return len(rows) < 2 or not re.fullmatch(rf" {{0,3}}{block.markup}{block.markup[0]}*\s*", rows[-1])
    if block.kind == "html_block" and _is_unclosed(block.text):
        return True
    return dividers and block.kind == "hr"


def _is_unclosed(html: str) -> bool:
    """Whether the HTML runs on past a blank line, as a comment or `<pre>` does until it is closed."""
    return not any(token.type == "heading_open" for token in _PARSER.parse(f"{html}\n\n# After\n"))


def has_conflict(text: str) -> bool:
    """Whether the text holds git's conflict markers. Inside a code fence they are an example."""
    if "<<<<<<<" not in text:
        return False
    fence = ""
    opened = False
    for line in text.split("\n"):
        if opened:
            if line.startswith(">>>>>>>"):
                return True
        elif match := _FENCE.match(line):
            if not fence:
                fence = match[1]
            elif fence == match[1]:
                fence = ""
        else:
            opened = not fence and line.startswith("<<<<<<<")
    return False


def _between_comments(lines: list[tuple[int, str]]) -> Iterable[Region]:
    waiting: deque[_Marker] = deque(maxlen=_MOST_OPEN)  # the nearest first
    for number, line in lines:
        marker = _marker(number, line)
        if not marker:
            continue
        if not marker.closes:
            waiting.appendleft(marker)
            continue
        namesakes = [other for other in waiting if _are_namesakes(marker, other)]
        if namesakes:
            opener = max(namesakes, key=lambda other: other.opens)
            waiting.remove(opener)
            yield Region(opener.line, number + 1)
        elif nearest := next((other for other in waiting if other.opens), None):
            # It stays open, in case this was a remark about the "front end".
            yield Region(nearest.line, number + 1)


def _are_namesakes(closer: _Marker, other: _Marker) -> bool:
    return bool(closer.name and other.name) and (closer.name <= other.name or other.name <= closer.name)


def _marker(number: int, line: str) -> _Marker | None:
    opening = line[:_LONGEST_MARKER]
    found = _COMMENT.match(opening) or _BANNER.match(opening)
    if not found:
        return None
    label = found["label"].strip()
    words = {word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+|\d+|>>>|<<<", label)}
    opens = bool(words & _OPENS)
    closes = label.startswith("/") or (bool(words & _CLOSES) and not opens)
    return _Marker(number, frozenset(words - _OPENS - _CLOSES), opens, closes)


def _between_tags(lines: list[tuple[int, str]]) -> Iterable[Region]:
    """The regions that a pair of tags marks. HTML's own, such as <details>, are only layout."""
    opened: dict[str, int] = {}
    for number, line in lines:
        if (tag := _OPENING_TAG.match(line)) and tag["name"].lower() not in block_names:
            opened.setdefault(tag["name"], number)
        if (tag := _CLOSING_TAG.search(line)) and tag["name"] in opened:
            yield Region(opened.pop(tag["name"]), number + 1, may_be_the_users="-" not in tag["name"])
