"""Match two token lists in close to linear time.

Short stretches go to difflib, whose longest-match-first reads most like a person's edit. It is quadratic,
so long stretches are first cut at phrases that both sides share, as patience diff does with lines.
"""

from __future__ import annotations

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

PHRASE = 4  # tokens in a phrase that anchors the alignment
_DIFFLIB_CELLS = 250_000


class Pair(NamedTuple):
    """A stretch of the old text and the stretch of the new one that answers to it."""

    old: range
    new: range

    def through(self, last: Pair) -> Pair:
        return Pair(range(self.old.start, last.old.stop), range(self.new.start, last.new.stop))


def match(old: Sequence[str], new: Sequence[str], within: Iterable[Pair]) -> list[Pair]:
    """The runs of equal tokens inside the given stretches, in order."""
    runs: list[Pair] = []
    pending = list(within)
    while pending:
        stretch = pending.pop()
        left, right = old[stretch.old.start : stretch.old.stop], new[stretch.new.start : stretch.new.stop]
        if not left or not right:
            continue
        short = len(left) * len(right) <= _DIFFLIB_CELLS
        blocks = _longest_first(left, right) if short else _anchors(left, right)
        found = [Pair(stretch.old[i : i + size], stretch.new[j : j + size]) for i, j, size in blocks]
        runs += found
        if found and not short:
            pending += gaps(found, stretch)
    return joined(runs)


def joined(runs: Iterable[Pair]) -> list[Pair]:
    """The pairs in order, with those that touch on both sides made one."""
    result: list[Pair] = []
    for run in sorted(runs, key=lambda run: run.old.start):
        if result and (result[-1].old.stop, result[-1].new.stop) == (run.old.start, run.new.start):
            run = result.pop().through(run)
        result.append(run)
    return result


def gaps(runs: Sequence[Pair], whole: Pair) -> Iterator[Pair]:
    """What the runs leave uncovered."""
    i, j = whole.old.start, whole.new.start
    for run in [*runs, Pair(whole.old[len(whole.old) :], whole.new[len(whole.new) :])]:
        if run.old.start > i or run.new.start > j:
            yield Pair(range(i, run.old.start), range(j, run.new.start))
        i, j = run.old.stop, run.new.stop


def phrases(keys: Sequence[str], size: int = PHRASE) -> Iterator[tuple[str, ...]]:
    return zip(*(keys[offset:] for offset in range(size)))


def _longest_first(old: Sequence[str], new: Sequence[str]) -> list[tuple[int, int, int]]:
    blocks = SequenceMatcher(None, old, new, autojunk=False).get_matching_blocks()
    return [(i, j, size) for i, j, size in blocks if size]


def _anchors(old: Sequence[str], new: Sequence[str]) -> list[tuple[int, int, int]]:
    in_old, in_new = _places(old), _places(new)
    shared = [(places, in_new[phrase]) for phrase, places in in_old.items() if phrase in in_new]
    # A phrase that both sides hold equally often was most likely left alone.
    trusted = [(left, right) for left, right in shared if len(left) == len(right)] or shared
    blocks: list[tuple[int, int, int]] = []
    for i, j in _longest_rising(sorted(pair for left, right in trusted for pair in zip(left, right))):
        last_i, last_j, size = blocks[-1] if blocks else (0, 0, 0)
        if blocks and i - last_i == j - last_j <= size:
            blocks[-1] = (last_i, last_j, i - last_i + PHRASE)
        elif i >= last_i + size and j >= last_j + size:
            blocks.append((i, j, PHRASE))
    return blocks


def _places(keys: Sequence[str]) -> dict[tuple[str, ...], list[int]]:
    places = defaultdict(list)
    for position, phrase in enumerate(phrases(keys)):
        places[phrase].append(position)
    return places


def _longest_rising(pairs: list[tuple[int, int]]) -> list[tuple[int, int]]:
    """The longest subsequence whose second members rise too."""
    tails: list[int] = []
    lengths = []
    for _, j in pairs:
        length = bisect_left(tails, j)
        tails[length : length + 1] = [j]
        lengths.append(length)
    chain: list[tuple[int, int]] = []
    for pair, length in zip(reversed(pairs), reversed(lengths)):
        if length == len(tails) - len(chain) - 1:
            chain.append(pair)
    return chain[::-1]
