"""The differences between two excerpts of a file, less those that a formatter makes."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import lru_cache

from learning.hosts.views import Excerpt

MAX_LINES = 5000  # of an excerpt, since aligning is quadratic
_MAX_CHANGED = 30  # more than this in one place is another version of the file, not a correction
_SAME_PLACE = 2 / 3
_START = "\0start"
_END = "\0end"
# Formatters add and remove these, and change the space between everything else.
_PUNCTUATION = ",;'\"`(){}\\"
_WITHOUT_PUNCTUATION = str.maketrans("", "", _PUNCTUATION)
_TOKEN = re.compile(rf"\w+|[^\w\s{re.escape(_PUNCTUATION)}]")
_IMPORT = re.compile(r"\s*(?:import|from|use|using|require|#include)\b")
_CONFLICT = ("<<<<<<< ", ">>>>>>> ")


@dataclass(frozen=True)
class Rewrite:
    before: tuple[str, ...]
    after: tuple[str, ...]
    neighbours: tuple[str, str]


@lru_cache(maxsize=4 * MAX_LINES)  # each edit of a file has all of its lines compared again
def key(line: str) -> str:
    """A line without its layout. A line that is only layout has the empty key."""
    return "".join(line.split()).translate(_WITHOUT_PUNCTUATION)


def keys_in(text: str) -> set[str]:
    """The `key` of each line that has one."""
    lines = text.translate(_WITHOUT_PUNCTUATION).split("\n")
    return {"".join(line.split()) for line in lines} - {""}


def rewrites(old: Excerpt, new: Excerpt) -> Iterator[Rewrite]:
    """The passages that differ.

    Each lies between two lines that both excerpts hold once, so neither needs to be the whole file.
    """
    if old == new:
        return
    before = _lines(old)
    after = _lines(new)
    if max(len(before), len(after)) > MAX_LINES:
        return
    old_keys = list(map(key, before))
    new_keys = list(map(key, after))
    old_counts = Counter(old_keys)
    new_counts = Counter(new_keys)
    anchors = [
        block
        for block in SequenceMatcher(None, old_keys, new_keys, autojunk=False).get_matching_blocks()
        if any(old_counts[line] == new_counts[line] == 1 for line in old_keys[block.a : block.a + block.size])
    ]
    # Code repeats itself, so a part of a file can look like another part. Most of it has to agree.
    is_whole = old.is_whole and new.is_whole
    if not is_whole and sum(block.size for block in anchors) < _SAME_PLACE * min(len(before), len(after)):
        return
    for above, below in zip(anchors, anchors[1:]):
        gone = before[above.a + above.size : below.a]
        came = after[above.b + above.size : below.b]
        only_moved = all(old_counts[key(line)] == new_counts[key(line)] for line in gone + came)
        if not only_moved and _is_a_correction(gone, came):
            yield Rewrite(tuple(gone), tuple(came), (before[above.a + above.size - 1], before[below.a]))


def _lines(excerpt: Excerpt) -> list[str]:
    lines = [line.rstrip() for line in excerpt.text.split("\n") if key(line)]
    if excerpt.at_start:
        lines.insert(0, _START)
    if excerpt.at_end:
        lines.append(_END)
    return lines


def _is_a_correction(gone: list[str], came: list[str]) -> bool:
    if max(len(gone), len(came)) > _MAX_CHANGED or {_START, _END} & {*gone, *came}:
        return False
    if any(line.startswith(_CONFLICT) for line in came):
        return False
    old = _TOKEN.findall(" ".join(gone))
    new = _TOKEN.findall(" ".join(came))
    if any(map(_IMPORT.match, gone)):
        return set(old) != set(new)  # they are also sorted and merged
    return old != new
