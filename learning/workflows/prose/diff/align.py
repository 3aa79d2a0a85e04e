"""Match two token lists in close to linear time.

Short stretches go to difflib, whose longest-match-first reads most like a person's edit. It is quadratic,
so long stretches are first cut at phrases that both sides share, as patience diff does with lines.
"""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from rapidfuzz.distance import Indel

from learning.workflows.prose.diff.tokens import Tokens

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


_LIKENESS = 0.75  # the share of its tokens that a moved sentence keeps
_FEWEST_WORDS = 3


def find_moves(old: Tokens, new: Tokens, runs: list[Pair]) -> list[Pair]:
    """Pair the sentences that the alignment lost with those that it gained elsewhere."""
    solid = [run for run in runs if len(run.old) >= PHRASE]
    gained = _unmatched(new, (run.new for run in solid))
    holders: dict[tuple[str, ...], list[range]] = {}
    for sentence in gained:
        for phrase in _fingerprint(new, sentence):
            holders.setdefault(phrase, []).append(sentence)

    old_stops, new_stops = [run.old.stop for run in runs], [run.new.stop for run in runs]

    def has_crossed_a_run(source: range, target: range) -> bool:
        went_down = bisect_right(old_stops, source.stop) < bisect_right(new_stops, target.start + 1)
        went_up = bisect_right(new_stops, target.stop) < bisect_right(old_stops, source.start + 1)
        return went_down or went_up

    free, moves = set(gained), []
    for sentence in _unmatched(old, (run.old for run in solid)):
        votes = Counter(
            other for phrase in _fingerprint(old, sentence) for other in holders.get(phrase, [])[:20]
        )
        for other, _ in votes.most_common(20):
            elsewhere = other in free and has_crossed_a_run(sentence, other)
            if elsewhere and _alike(_keys(old, sentence), _keys(new, other)):
                free.remove(other)
                moves.append(Pair(sentence, other))
                break
    return [move for move in joined(moves) if len(old.words(move.old)) >= _FEWEST_WORDS]


def _unmatched(text: Tokens, matched: Iterable[range]) -> list[range]:
    kept = bytearray(len(text))
    for span in matched:
        kept[span.start : span.stop] = b"\1" * len(span)
    return [span for span in text.sentences if kept.count(1, span.start, span.stop) * 2 < len(span)]


def _fingerprint(text: Tokens, sentence: range) -> list[tuple[str, ...]]:
    return list(dict.fromkeys(phrases(_keys(text, sentence), min(3, len(sentence)))))


def _keys(text: Tokens, span: range) -> list[str]:
    return text.keys[span.start : span.stop]


def _alike(old: list[str], new: list[str]) -> bool:
    return Indel.normalized_similarity(old, new, score_cutoff=_LIKENESS) > 0
