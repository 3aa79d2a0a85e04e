"""How well a text fits a learning: BM25 over words, plus the cosine of letter trigrams.

BM25 finds the rare words that the two share. The cosine says whether the text is about little else, and
forgives a typo or another ending. A learning's error is known by the output that it quotes, or by the words
of its detection signal.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from math import log, sqrt

from learning.text.words import everyday_stems, is_grammar, pairs_of, words_of

ENOUGH = 3.6  # chosen so that about one prompt in twenty-five gets a learning that it does not need
_COSINE = 4.0
_ONE_PHRASE = 0.8  # a single short phrase is easier to resemble by chance than all of them together
_SATURATION = 1.2  # BM25's usual k1
_LENGTH_MATTERS = 0.75  # and b
_USUAL_LENGTH = 55  # fixed, so that saving one learning changes the weights of no other
_HEAD = 2.0  # what a word counts for in the title or a phrase
_BODY = 0.5  # and elsewhere
_BODY_WORDS = 120
_FEWEST = 60  # rarity is reckoned as if there were at least this many learnings,
_EVERYDAY_SHARE = 0.08  # and as if this share of the missing ones held each everyday word

_EVERYDAY = 0.4  # the worth of an everyday word, where a rare one is worth 1
_LEAST_TOTAL = 1.4  # so a short signal needs some rare word
_MOST_TOTAL = 3.5  # and a long one not every word
_ALL_EVERYDAY = 0.5  # all that a signal's words weigh if none is rare; they must then stand side by side
_PAIR = 0.25  # added when two words stand side by side, as they do in the signal
_MOST_WORDS = 60

# The patterns stay strings until they are used, since a prompt needs none of them.
_QUOTED = r"`([^`\n]{4,200})`|[\"“]([^\"”\n]{4,200})[\"”]|(?<!\w)'([^'\n]{4,200})'(?!\w)"
_ERROR_NAME = r"\b(?:[A-Z]\w+(?:Error|Exception)|E[A-Z]{5,}|[A-Z]{1,4}\d{3,5}|ERR_[A-Z_]+)\b"
# These errors have so many causes that only the words after the name say which one is meant.
_VAGUE_ERROR = (
    r"\b(?:(?:Assertion|Attribute|Index|Key|Name|OS|Reference|Runtime|Syntax|Type|Value)Error|ENOENT)\b"
    r"(?P<message>:(?: [^\s,;`]+){1,4})?"
)
# How a detection signal introduces what it detects.
_FRAMING = frozenset(
    words_of(
        """command starts begins contains output says shows prints reports raises throws exits error message
        fails failure see appears run"""
    )
)


def terms_of(text: str) -> list[str]:
    words = words_of(text)
    if text.isascii():
        return words
    return [word for word in words if not is_grammar(word)]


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
    total = max(learnings, _FEWEST)
    holding = float(holders)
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
        own = self._trigrams
        other = _trigrams(words.split())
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


def quoted_errors(signal: str) -> list[str]:
    """The pieces of output that a detection signal spells out: a quoted phrase, or an error's name."""
    quotes = ["".join(groups).strip(" .…:") for groups in re.findall(_QUOTED, signal)]
    phrases = [quote for quote in quotes if len(quote.split()) > 1 and len(quote) >= 12]
    rest = re.sub(_QUOTED, lambda quote: "" if len(quote[0].split()) > 1 else quote[0], signal)
    phrases += [error[0].rstrip(".") for error in re.finditer(_VAGUE_ERROR, rest) if error["message"]]
    return phrases + re.findall(_ERROR_NAME, re.sub(_VAGUE_ERROR, "", rest))


def signal_weights(signal: str) -> dict[str, float]:
    """The weight of each word of a signal, and each pair of neighbours. The words add up to about 1."""
    said = words_of(signal)[:_MOST_WORDS]
    words = set(said) - _FRAMING
    if "command not found" in signal.lower():
        words.add("command")
    worth = {word: _EVERYDAY if _is_everyday(word) else 1.0 for word in sorted(words)}
    pairs = [pair for pair in sorted(pairs_of(said)) if words.issuperset(pair.split())]
    total = min(max(sum(worth.values()), _LEAST_TOTAL), _MOST_TOTAL)
    if not all(map(_is_everyday, words)):
        pairs = [pair for pair in pairs if not all(map(_is_everyday, pair.split()))]
    elif quoted_errors(signal):
        return {}  # scattered through an output, the everyday words of a quotation mean nothing
    else:
        total = max(total, _EVERYDAY * len(words) / _ALL_EVERYDAY)
    return {word: round(worth[word] / total, 2) for word in worth} | dict.fromkeys(pairs, _PAIR)


def _is_everyday(word: str) -> bool:
    """Whether a word says little. A long number that is not round may be a port or an error's code."""
    return word in everyday_stems() or (word.isdigit() and (len(word) < 3 or word.endswith("00")))
