"""How well a text fits a learning: BM25 over words, plus the cosine of letter trigrams.

BM25 finds the rare words that the two share. The cosine says whether the text is about little else, and
forgives a typo or another ending.
"""

from __future__ import annotations

from math import log

from learning.text.words import everyday_stems, is_grammar, words_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

ENOUGH = 3.6  # chosen so that about one prompt in twenty-five gets a learning that it does not need
_COSINE = 4.0
_SATURATION, _LENGTH_MATTERS = 1.2, 0.75  # BM25's usual k1 and b
_USUAL_LENGTH = 55  # fixed, so that saving one learning changes the weights of no other
_HEAD, _BODY = 2.0, 0.5  # what a word counts for in the title or a phrase, and elsewhere
_BODY_WORDS = 120
_FEWEST = 60  # rarity is reckoned as if there were at least this many learnings,
_EVERYDAY_SHARE = 0.08  # and as if this share of the missing ones held each everyday word


def terms_of(text: str) -> list[str]:
    words = words_of(text)
    return words if text.isascii() else [word for word in words if not is_grammar(word)]


def weigh(title: str, phrases: Sequence[str], body: str) -> dict[str, float]:
    """BM25's weight for each word of a learning. Without phrases, its other words count double."""
    scale = 1 if phrases else 2
    counts: dict[str, float] = {}
    for word in terms_of(" ".join([title, *phrases])):
        counts[word] = counts.get(word, 0) + _HEAD * scale
    for word in terms_of(body[: 20 * _BODY_WORDS])[:_BODY_WORDS]:
        counts[word] = counts.get(word, 0) + _BODY * scale
    length = sum(counts.values()) / _USUAL_LENGTH
    damping = _SATURATION * (1 - _LENGTH_MATTERS + _LENGTH_MATTERS * length)
    return {word: count * (_SATURATION + 1) / (count + damping) for word, count in counts.items()}


def heads_of(title: str, phrases: Sequence[str], remedy: str) -> list[str]:
    """The wordings that a text's trigrams are compared with."""
    heads = [terms_of(" ".join([title, *phrases]))]
    # The remedy stands in for missing phrases, unless it is one that any task has, such as "run the tests".
    if not phrases and not everyday_stems().issuperset(words := terms_of(remedy[:300])):
        heads.append(words)
    return [" ".join(words) for words in heads if words]


def rarity(word: str, holders: int, learnings: int) -> float:
    """BM25's inverse document frequency, scaled so that a word of only one learning has 1."""
    total, holding = max(learnings, _FEWEST), float(holders)
    if learnings < _FEWEST and word in everyday_stems():
        holding += (_FEWEST - learnings) * _EVERYDAY_SHARE
    return log((total + 1) / (holding + 0.5)) / log((total + 1) / 1.5)


class Wording:
    """A prompt, or a sentence of a task, ready to be scored against many learnings."""

    def __init__(self, text: str) -> None:
        self.words = terms_of(text)
        self._spread = float((len(set(self.words)) + 3) ** 0.25)  # a long text shares words by chance

    def scores(self, candidates: list[tuple[float, list[str]]]) -> list[float]:
        """For each pair of a BM25 sum and a learning's heads."""
        own = _trigrams(self.words) if candidates else {}
        scores = []
        for bm25, heads in candidates:
            cosine = max((_cosine(own, _trigrams(head.split())) for head in heads), default=0.0)
            scores.append(bm25 / self._spread + _COSINE * cosine)
        return scores


def _trigrams(words: list[str]) -> dict[str, int]:
    counts: dict[str, int] = {}
    for word in words:
        padded = f" {word} "
        for start in range(len(word)):
            trigram = padded[start : start + 3]
            counts[trigram] = counts.get(trigram, 0) + 1
    return counts


def _cosine(one: dict[str, int], other: dict[str, int]) -> float:
    shared = sum([one[trigram] * other[trigram] for trigram in one.keys() & other.keys()])
    squares = sum([n * n for n in one.values()]) * sum([n * n for n in other.values()])
    return float(shared / squares**0.5)
