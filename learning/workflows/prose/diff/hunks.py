"""Shape the raw differences into the edits that a reader would mark."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from learning.workflows.prose.diff.align import Pair, gaps
from learning.workflows.prose.diff.tokens import Tokens

_ISLAND_WORDS = 2  # so few words between two changes are a coincidence, not text that the writer kept
_SLIDE = 8  # tokens by which a cut or an addition may be shifted


def shape(old: Tokens, new: Tokens, runs: list[Pair], whole: Pair) -> list[Pair]:
    """The changed stretches of `whole`, given its equal runs."""
    changed = list(_slid(old, new, list(gaps(runs, whole)), whole))
    changed += _respaced(old, new, list(gaps(changed, whole)))
    changed.sort(key=lambda hunk: (hunk.old.start, hunk.new.start, hunk.old.stop))
    widened = _whole_words(old, new, _merged(old, changed), whole)
    hunks = []
    for hunk in _merged(old, widened):
        for part in _by_paragraph(old, new, hunk):
            hunks += _peeled(old, new, part, whole)
    return hunks


def _merged(old: Tokens, changed: Iterable[Pair]) -> list[Pair]:
    """The changes, with those that have next to nothing between them made one."""
    hunks: list[Pair] = []
    for hunk in changed:
        if hunks and _belong_together(old, hunks[-1], hunk):
            hunks[-1] = hunks[-1].through(hunk)
        else:
            hunks.append(hunk)
    return hunks


def _slid(old: Tokens, new: Tokens, hunks: list[Pair], whole: Pair) -> Iterator[Pair]:
    """Shift each cut or addition that can be read at several places to one where it is whole sentences."""
    floor = whole.old.start
    for hunk, ceiling in zip(hunks, _ceilings(hunks, whole)):
        room = range(max(floor - hunk.old.start, -_SLIDE), min(ceiling - hunk.old.stop, _SLIDE) + 1)
        by = 0
        if not hunk.new:
            by = _shift_to_sentences(old, hunk.old, room)
        elif not hunk.old:
            by = _shift_to_sentences(new, hunk.new, room)
        floor = hunk.old.stop + by
        yield Pair(_grown(hunk.old, -by, by), _grown(hunk.new, -by, by))


def _shift_to_sentences(text: Tokens, span: range, room: range) -> int:
    """The least shift after which the span is the same change and is made of whole sentences, or else 0."""
    for by in sorted(room, key=abs):
        left = span.start + min(by, 0)
        right = span.stop + min(by, 0)
        is_same = text.keys[left : left + abs(by)] == text.keys[right : right + abs(by)]
        if is_same and text.starts_sentence(span.start + by) and text.starts_sentence(span.stop + by):
            return by
    return 0


def _respaced(old: Tokens, new: Tokens, runs: list[Pair]) -> Iterator[Pair]:
    """The changes inside equal runs: paragraphs split or joined, and spaces put in or taken out."""
    for run in runs:
        if old.quote(run.old) == new.quote(run.new):
            continue
        for i, j in zip(run.old[1:], run.new[1:]):
            if not _spacing_differs(old.space_before(i), new.space_before(j)):
                continue
            before = 1
            if i - 1 > run.old.start and not old.space_before(i - 1):
                before = 2  # a mark is quoted with the word that it clings to
            yield Pair(range(i - before, i + 1), range(j - before, j + 1))


def _spacing_differs(old: str, new: str) -> bool:
    """Whether two spaces differ by more than wrapping."""
    if "\n" in old or "\n" in new:
        return (old.count("\n") > 1) != (new.count("\n") > 1)
    return bool(old) != bool(new)


def _whole_words(old: Tokens, new: Tokens, hunks: list[Pair], whole: Pair) -> Iterator[Pair]:
    """Widen each hunk so that it cuts no hyphenated word in two."""

    def inside_word(in_old: int, in_new: int) -> bool:
        return old.splits_word(in_old) or new.splits_word(in_new)

    floor = whole.old.start
    for hunk, ceiling in zip(hunks, _ceilings(hunks, whole)):
        left = right = 0
        while hunk.old.start - left > floor and inside_word(hunk.old.start - left, hunk.new.start - left):
            left += 1
        while hunk.old.stop + right < ceiling and inside_word(hunk.old.stop + right, hunk.new.stop + right):
            right += 1
        floor = hunk.old.stop + right
        yield Pair(_grown(hunk.old, left, right), _grown(hunk.new, left, right))


def _ceilings(hunks: list[Pair], whole: Pair) -> list[int]:
    """How far each hunk may reach in the old text: to the start of the next."""
    return [*(hunk.old.start for hunk in hunks[1:]), whole.old.stop]


def _belong_together(old: Tokens, first: Pair, second: Pair) -> bool:
    island = range(first.old.stop, second.old.start)
    if not island:
        return True
    if len(island) > 2 * _ISLAND_WORDS + 1 or len(old.words(island)) > _ISLAND_WORDS:
        return False
    return not any(map(old.starts_paragraph, _grown(island, 0, 1)))


def _by_paragraph(old: Tokens, new: Tokens, hunk: Pair) -> list[Pair]:
    """Split a hunk into one for each paragraph, if both sides cross as many paragraph breaks."""
    olds = _paragraphs(old, hunk.old)
    news = _paragraphs(new, hunk.new)
    if len(olds) != len(news):
        return [hunk]
    return [Pair(*sides) for sides in zip(olds, news) if any(sides)]


def _paragraphs(text: Tokens, span: range) -> list[range]:
    breaks = [at for at in _grown(span, 0, 1) if text.starts_paragraph(at)]
    return [range(start, stop) for start, stop in zip([span.start, *breaks], [*breaks, span.stop])]


def _peeled(old: Tokens, new: Tokens, hunk: Pair, whole: Pair) -> list[Pair]:
    """Split a changed sentence ending from the sentences that were cut or added after it.

    They come as one because the last full stop of either side matched that of the other.
    """
    if hunk.old.stop < whole.old.stop and hunk.new.stop < whole.new.stop:
        if parts := _split_off(old, new, hunk.old, hunk.new):
            return [Pair(long, short) for long, short in parts]
        if parts := _split_off(new, old, hunk.new, hunk.old):
            return [Pair(short, long) for long, short in parts]
    return [hunk]


def _split_off(text: Tokens, other: Tokens, long: range, short: range) -> list[tuple[range, range]]:
    """The ending and the further sentences of `long`, each with its part of `short`; none if it is one."""
    both_end_here = text.starts_sentence(long.stop + 1) and other.starts_sentence(short.stop + 1)
    if not both_end_here or text.keys[long.stop].isalnum():
        return []
    if any(other.starts_sentence(at) for at in _grown(short, 0, 1)):
        return []
    # Within a paragraph, new wording may stand for all of the old sentences.
    starts = [at for at in long[1:] if text.starts_sentence(at) and (not short or text.starts_paragraph(at))]
    if not starts:
        return []
    start = starts[0]
    if text.keys[start - 1] == other.keys[short.stop]:  # the mark that ends it was kept
        ending = (range(long.start, start - 1), short)
    else:
        ending = (range(long.start, start), _grown(short, 0, 1))
    rest = (range(start, long.stop + 1), range(short.stop + 1, short.stop + 1))
    return [ending, rest] if any(ending) else [rest]


def _grown(span: range, left: int, right: int) -> range:
    return range(span.start - left, span.stop + right)
