"""Whether two texts are about the same thing, by their words.

Words cannot tell a rule from its opposite, so this only shortlists: a person or the model decides.
"""

from __future__ import annotations

from collections.abc import Iterable
from functools import lru_cache
from typing import TypeVar

from learning.text.words import words_of

ALIKE = 0.6

Key = TypeVar("Key")


@lru_cache(maxsize=8192)
def topic(text: str) -> frozenset[str]:
    return frozenset(words_of(text))


def similarity(first: str, second: str) -> float:
    """From 0 to 1. A short text that a longer one contains scores high, but one shared word does not."""
    one, other = topic(first), topic(second)
    shared = len(one & other)
    if shared < 2:
        return float(bool(one) and one == other)
    contained = shared / min(len(one), len(other))
    return 0.6 * contained + 0.4 * (2 * shared / (len(one) + len(other)))


def closest(texts: Iterable[str], others: Iterable[tuple[Key, str]]) -> Key | None:
    """The key of the entry in `others` that is most like any of `texts`, if one is alike."""
    texts = list(texts)
    scored = ((similarity(text, other), key) for key, other in others for text in texts)
    score, key = max(scored, key=lambda pair: pair[0], default=(0.0, None))
    return key if score >= ALIKE else None
