"""Sentences that left one place and turned up in another, perhaps a little changed."""

from __future__ import annotations

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable

from rapidfuzz.distance import Indel

from learning.workflows.prose.diff.align import PHRASE, Pair, joined, phrases
from learning.workflows.prose.diff.tokens import Tokens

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
