"""From two versions of a text to a list of edits."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby, zip_longest
from typing import Literal

from rapidfuzz.distance import Indel

from learning.workflows.prose.diff.align import MOVED_WORDS, Pair, find_moves, gaps, joined, match
from learning.workflows.prose.diff.hunks import shape
from learning.workflows.prose.diff.tokens import Tokens

UNRELATED = 0.3  # two texts with a lower `share_kept` are not versions of one piece
_WORDS_COMPARED = 5_000
_CONTEXT = 12  # tokens on each side, at most

EditKind = Literal["replace", "cut", "add", "move", "advice accepted", "advice rejected", "advice reworded"]


@dataclass(frozen=True)
class ProseEdit:
    """One change. `context` is the earlier text around it; the lines are where it is in each version."""

    kind: EditKind
    before: str
    after: str
    context: str
    line_before: int
    line_after: int
    request: str = ""  # the writer's words, if they asked for the change and Claude made it

    @property
    def is_advice(self) -> bool:
        """Whether this is a decision on an advisory, which Claude carried out, and no change by hand."""
        return self.kind.startswith("advice")

    @property
    def is_by_hand(self) -> bool:
        return not (self.is_advice or self.request)


def share_kept(before: str, after: str) -> float:
    """The share of their first words that an alignment of two texts keeps, in order.

    It tells whether one was made by editing the other, and not whether they say the same: two essays on one
    subject are alike to `text.similarity`, and keep little of each other.
    """
    return Indel.normalized_similarity(before.split()[:_WORDS_COMPARED], after.split()[:_WORDS_COMPARED])


def find_edits(before: str, after: str) -> list[ProseEdit]:
    """The edits that turn `before` into `after`, in the order of `before`."""
    old = Tokens(before)
    new = Tokens(after)
    whole = Pair(range(len(old)), range(len(new)))
    runs = match(old.keys, new.keys, [whole])
    moves = find_moves(old, new, runs)
    hunks = _around(moves, old, new, runs, whole) if moves else shape(old, new, runs, whole)
    hunks, phrase_moves = _pair_cuts_with_additions(old, new, hunks)
    for move in moves:  # a sentence may have been changed on its way
        hunks += shape(old, new, match(old.keys, new.keys, [move]), move)
    found: list[tuple[Pair, EditKind]] = [(move, "move") for move in moves + phrase_moves]
    found += [(hunk, _kind(hunk)) for hunk in hunks]
    found.sort(key=lambda each: each[0].old.start)
    return [_edit(old, new, pair, kind) for pair, kind in found]


def _around(moves: list[Pair], old: Tokens, new: Tokens, runs: list[Pair], whole: Pair) -> list[Pair]:
    """The changes outside the moved sentences, which may no longer match anything by chance."""
    left: set[int] = set()
    arrived: set[int] = set()
    for move in moves:
        left.update(move.old)
        arrived.update(move.new)
    old = old.masked(left, "<left>")
    new = new.masked(arrived, "<arrived>")
    kept = [run for run in runs if left.isdisjoint(run.old) and arrived.isdisjoint(run.new)]
    runs = joined(kept + match(old.keys, new.keys, gaps(kept, whole)))
    hunks = []
    for hunk in shape(old, new, runs, whole):
        for cut, added in zip_longest(_outside(hunk.old, left), _outside(hunk.new, arrived)):
            hunks.append(Pair(cut or hunk.old[:0], added or hunk.new[:0]))
    return hunks


def _outside(span: range, moved: set[int]) -> Iterator[range]:
    """The parts of a span that did not move."""
    for is_moved, group in groupby(span, moved.__contains__):
        if not is_moved:
            positions = list(group)
            yield range(positions[0], positions[-1] + 1)


def _pair_cuts_with_additions(old: Tokens, new: Tokens, hunks: list[Pair]) -> tuple[list[Pair], list[Pair]]:
    """Split off the phrases that were cut in one place and added, word for word, in another."""
    added = {" ".join(new.words(hunk.new)).casefold(): hunk for hunk in hunks if not hunk.old}
    moves = []
    paired = set()
    for hunk in hunks:
        words = old.words(hunk.old)
        if hunk.new or len(words) < MOVED_WORDS:
            continue
        if addition := added.pop(" ".join(words).casefold(), None):
            moves.append(Pair(hunk.old, addition.new))
            paired |= {hunk, addition}
    return [hunk for hunk in hunks if hunk not in paired], moves


def _edit(old: Tokens, new: Tokens, pair: Pair, kind: EditKind) -> ProseEdit:
    return ProseEdit(
        kind=kind,
        before=old.quote(pair.old),
        after=new.quote(pair.new),
        context=old.quote(_surroundings(old, pair.old)),
        line_before=old.line(pair.old.start),
        line_after=new.line(pair.new.start),
    )


def _surroundings(text: Tokens, span: range) -> range:
    """The span and the rest of its sentence, or the neighbouring ones where it has no rest."""
    start = span.start
    stop = span.stop
    if text.starts_sentence(start) and text.starts_sentence(stop):
        start = max(start - 1, 0)
        stop = min(stop + 1, len(text))
    while span.start - start < _CONTEXT and not text.starts_sentence(start):
        start -= 1
    while stop - span.stop < _CONTEXT and not text.starts_sentence(stop):
        stop += 1
    return range(start, stop)


def _kind(hunk: Pair) -> EditKind:
    if not hunk.old:
        return "add"
    if not hunk.new:
        return "cut"
    return "replace"
