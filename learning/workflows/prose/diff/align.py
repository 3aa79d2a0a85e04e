"""Match two token lists in close to linear time, and find the sentences that moved.

Short stretches go to difflib, whose longest-match-first reads most like a person's edit. It is quadratic,
so long stretches are first cut at phrases that both sides share, as patience diff does with lines.
"""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from difflib import Match, SequenceMatcher
from typing import NamedTuple

from rapidfuzz.distance import Indel

from learning.workflows.prose.diff.tokens import Tokens

PHRASE = 4  # tokens in a phrase that anchors the alignment
_DIFFLIB_CELLS = 250_000
MOVED_WORDS = 3  # a shorter phrase that is cut here and added there is a coincidence
_MOVED_LIKENESS = 0.75  # the share of its tokens that a moved sentence keeps
_MOST_TRIED = 20  # places that a sentence may have moved to, so that a repetitive text stays quick


class Pair(NamedTuple):
    """A stretch of the old text and the stretch of the new one that answers to it."""

    old: range
    new: range

    def through(self, last: Pair) -> Pair:
        """From the start of this pair to the end of `last`."""
        return Pair(range(self.old.start, last.old.stop), range(self.new.start, last.new.stop))

    def touches(self, following: Pair) -> bool:
        return self.old.stop == following.old.start and self.new.stop == following.new.start


def match(old: Sequence[str], new: Sequence[str], within: Iterable[Pair]) -> list[Pair]:
    """The runs of equal tokens inside the given stretches, in order."""
    runs: list[Pair] = []
    pending = list(within)
    while pending:
        stretch = pending.pop()
        left = old[stretch.old.start : stretch.old.stop]
        right = new[stretch.new.start : stretch.new.stop]
        if not left or not right:
            continue
        if len(left) * len(right) <= _DIFFLIB_CELLS:
            runs += _runs_in(
                stretch, SequenceMatcher(None, left, right, autojunk=False).get_matching_blocks()
            )
        elif anchors := _runs_in(stretch, _anchors(left, right)):
            runs += anchors
            pending += gaps(anchors, stretch)
    return joined(runs)


def _runs_in(stretch: Pair, blocks: list[Match]) -> list[Pair]:
    """Blocks that count from the start of a stretch, as runs of the whole text."""
    return [Pair(stretch.old[i : i + size], stretch.new[j : j + size]) for i, j, size in blocks if size]


def joined(runs: Iterable[Pair]) -> list[Pair]:
    """The pairs in order, with those that touch on both sides made one."""
    result: list[Pair] = []
    for run in sorted(runs, key=lambda run: run.old.start):
        if result and result[-1].touches(run):
            result[-1] = result[-1].through(run)
        else:
            result.append(run)
    return result


def gaps(runs: Sequence[Pair], whole: Pair) -> Iterator[Pair]:
    """What the runs leave uncovered."""
    old_start = whole.old.start
    new_start = whole.new.start
    for run in runs:
        if run.old.start > old_start or run.new.start > new_start:
            yield Pair(range(old_start, run.old.start), range(new_start, run.new.start))
        old_start = run.old.stop
        new_start = run.new.stop
    if whole.old.stop > old_start or whole.new.stop > new_start:
        yield Pair(range(old_start, whole.old.stop), range(new_start, whole.new.stop))


def phrases(keys: Sequence[str], size: int = PHRASE) -> Iterator[tuple[str, ...]]:
    """Each run of `size` tokens."""
    return zip(*(keys[offset:] for offset in range(size)))


def _anchors(old: Sequence[str], new: Sequence[str]) -> list[Match]:
    """Blocks of the phrases that both sides hold in the same order."""
    in_old = _places(old)
    in_new = _places(new)
    shared = [phrase for phrase in in_old if phrase in in_new]
    # A phrase that both sides hold equally often was most likely left alone.
    trusted = [phrase for phrase in shared if len(in_old[phrase]) == len(in_new[phrase])]
    pairs: list[tuple[int, int]] = []
    for phrase in trusted or shared:
        pairs += zip(in_old[phrase], in_new[phrase])
    blocks: list[Match] = []
    for i, j in _longest_rising(sorted(pairs)):
        last = blocks[-1] if blocks else Match(0, 0, 0)
        if blocks and i - last.a == j - last.b <= last.size:
            blocks[-1] = last._replace(size=i - last.a + PHRASE)
        elif i >= last.a + last.size and j >= last.b + last.size:
            blocks.append(Match(i, j, PHRASE))
    return blocks


def _places(keys: Sequence[str]) -> dict[tuple[str, ...], list[int]]:
    """Where each phrase starts."""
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


def find_moves(old: Tokens, new: Tokens, runs: list[Pair]) -> list[Pair]:
    """Pair the sentences that the alignment lost with those that it gained elsewhere, or nearly so."""
    solid = [run for run in runs if len(run.old) >= PHRASE]
    lost = _unmatched(old, [run.old for run in solid])
    gained = _unmatched(new, [run.new for run in solid])
    holders: dict[tuple[str, ...], list[range]] = defaultdict(list)
    for sentence in gained:
        for phrase in _fingerprint(new, sentence):
            holders[phrase].append(sentence)

    old_stops = [run.old.stop for run in runs]
    new_stops = [run.new.stop for run in runs]

    def has_crossed_a_run(source: range, target: range) -> bool:
        went_down = bisect_right(old_stops, source.stop) < bisect_right(new_stops, target.start + 1)
        went_up = bisect_right(new_stops, target.stop) < bisect_right(old_stops, source.start + 1)
        return went_down or went_up

    free = set(gained)
    moves = []
    for sentence in lost:
        votes: Counter[range] = Counter()
        for phrase in _fingerprint(old, sentence):
            votes.update(holders[phrase][:_MOST_TRIED])
        for other, _ in votes.most_common(_MOST_TRIED):
            if other not in free or not has_crossed_a_run(sentence, other):
                continue
            if Indel.normalized_similarity(old.keys_in(sentence), new.keys_in(other)) >= _MOVED_LIKENESS:
                free.remove(other)
                moves.append(Pair(sentence, other))
                break
    return [move for move in joined(moves) if len(old.words(move.old)) >= MOVED_WORDS]


def _unmatched(text: Tokens, matched: Iterable[range]) -> list[range]:
    """The sentences of which less than half was matched."""
    kept = bytearray(len(text))
    for span in matched:
        kept[span.start : span.stop] = b"\1" * len(span)
    return [span for span in text.sentences if kept.count(1, span.start, span.stop) * 2 < len(span)]


def _fingerprint(text: Tokens, sentence: range) -> list[tuple[str, ...]]:
    """A sentence's distinct phrases of three tokens, in order."""
    return list(dict.fromkeys(phrases(text.keys_in(sentence), min(3, len(sentence)))))
