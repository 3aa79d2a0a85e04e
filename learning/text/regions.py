"""The stretches of a Markdown file between a pair of markers, which some tool writes anew at each sync."""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass

from markdown_it.common.html_blocks import block_names

_COMMENT = re.compile(r"\s*(?:<!--|\{/\*|\[(?://|comment)\]: (?:#|<>) )(?P<label>.*?)(?:-->|$)")
_BANNER = re.compile(r"\s*(?:#+|//)?\s*(?P<label>(?:[=-]{3} |[=-]{4}|>>>|<<<|(?:BEGIN|START|END)\b).*)")
_OPENING_TAG = re.compile(r"\s*<(?P<name>[A-Za-z][\w:.-]*)(?:\s[^<>]*)?>")
_CLOSING_TAG = re.compile(r"</(?P<name>[A-Za-z][\w:.-]*)>\s*$")
_OPENS = {"start", "starts", "begin", "begins", ">>>"}
_CLOSES = {"end", "ends", "stop", "<<<"}
_LONGEST_MARKER = 300
_MOST_OPEN = 200


@dataclass(frozen=True)
class Region:
    """Lines count from 0, and include both markers."""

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


def regions_among(lines: Iterable[tuple[int, str]]) -> list[Region]:
    """`lines` are numbered, and leave out code, where a marker is only an example."""
    numbered = list(lines)
    return sorted([*_between_comments(numbered), *_between_tags(numbered)], key=lambda region: region.start)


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
    """HTML's own tags, such as <details>, are only layout."""
    opened: dict[str, int] = {}
    for number, line in lines:
        if (tag := _OPENING_TAG.match(line)) and tag["name"].lower() not in block_names:
            opened.setdefault(tag["name"], number)
        if (tag := _CLOSING_TAG.search(line)) and tag["name"] in opened:
            yield Region(opened.pop(tag["name"]), number + 1, may_be_the_users="-" not in tag["name"])
