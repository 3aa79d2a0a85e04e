"""How well a text fits a learning: BM25 over words, plus the cosine of letter trigrams.

BM25 finds the rare words that the two share. The cosine says whether the text is about little else, and
forgives a typo or another ending.
"""

from __future__ import annotations

from math import log, sqrt

from learning.text.words import everyday_stems, is_grammar, words_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

ENOUGH = 3.6  # chosen so that about one prompt in twenty-five gets a learning that it does not need
_COSINE = 4.0
_ONE_PHRASE = 0.8  # a single short phrase is easier to resemble by chance than all of them together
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
    wordings = [terms_of(wording) for wording in (title, *phrases)]
    # The remedy stands in for missing phrases, unless it is one that any task has, such as "run the tests".
    if not phrases and not everyday_stems().issuperset(words := terms_of(remedy[:300])):
        wordings.append(words)
    return [" ".join(words) for words in wordings if words]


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
        self._trigrams = _trigrams(self.words)
        self._length = _length(self._trigrams)

    def score(self, bm25: float, heads: list[str]) -> float:
        closest = max((self._cosine(head) for head in heads), default=0.0)
        cosine = max(self._cosine(" ".join(heads)), _ONE_PHRASE * closest)
        return bm25 / self._spread + _COSINE * cosine

    def _cosine(self, words: str) -> float:
        own, other = self._trigrams, _trigrams(words.split())
        shared = sum([own[trigram] * other[trigram] for trigram in own.keys() & other.keys()])
        return shared / (self._length * _length(other)) if shared else 0.0


def _trigrams(words: list[str]) -> dict[str, int]:
    counts: dict[str, int] = {}
    for word in words:
        padded = f" {word} "
        for start in range(len(word)):
            trigram = padded[start : start + 3]
            counts[trigram] = counts.get(trigram, 0) + 1
    return counts


def _length(vector: dict[str, int]) -> float:
    return sqrt(sum([count * count for count in vector.values()]))
