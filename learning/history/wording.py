"""When two turns say the same thing in other words. They must share words: the rest is a model's job."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence

from learning.base.text import fold
from learning.library.weights import common_words
from learning.recall.words import words_of

VAGUE, EVERYDAY, RARE = 0.1, 0.45, 1.0
_LONGEST_CUED, _LONGEST_PLAIN = 400, 160  # characters; a longer turn with no cue is a request or a paste
_CLAUSE = re.compile(
    r"[,;:!?()]|\.\s|\s[-–—]+\s|\b(?:but|pero|sino)\b"
    r"|(?=\b(?:not|instead of|rather than|over|en vez de|en lugar de|y no)\b)"
)
_REFUSAL = re.compile(
    r"\b(?:not|dont|never|stop|avoid|instead of|rather than|over|nunca|deja de|en vez de|en lugar de"
    r"|no(?! (?:use|usa|we|i|it|its|this)\b))\b"
)
_SCOLDING = frozenset(
    words_of(
        """dont didnt doesnt isnt im ive youre thats nope nah wrong stop told tell said say asked keep
        remember forgot actually wait already time many quit project repo repository codebase right
        correct huh dije deja mal recuerda proyecto usamos uses lugar mejor otra"""
    )
)
_VAGUE = frozenset(
    words_of(
        """add make put run get go try change fix file code thing work look check write take think see know
        way everywhere anything one first instead agregar agregues poner pongas archivo codigo"""
    )
)


def topic(text: str, *, cued: bool = True) -> list[str]:
    """The stems that a turn is about. Those that it turns down, as in "not npm", begin with a minus."""
    if len(text) > _LONGEST_PLAIN and not cued:
        return []
    signs: dict[str, str] = {}
    for clause in _CLAUSE.split(fold(text[:_LONGEST_CUED]).replace("'", "").replace("’", "")):
        refusal = _REFUSAL.search(clause)
        cut = refusal.start() if refusal else len(clause)
        for sign, part in (("", clause[:cut]), ("-", clause[cut:])):
            for stem in _stems(part):
                signs.setdefault(stem, sign)
    return [sign + stem for stem, sign in signs.items()]


class Topic:
    __slots__ = ("_weights", "refused", "stems", "weight")

    def __init__(self, signed: Sequence[str]) -> None:
        self.stems = frozenset(stem.lstrip("-") for stem in signed)
        self.refused = frozenset(stem[1:] for stem in signed if stem[0] == "-")
        self._weights = {stem: weight(stem) for stem in self.stems}
        self.weight = math.fsum(self._weights.values())

    def likeness(self, other: Topic) -> float:
        """From 0 to 1. It is 0 for opposites, and for too little in common."""
        common = math.fsum(map(self._weights.__getitem__, self.stems & other.stems))
        if common < EVERYDAY or self.opposes(other):
            return 0.0
        cosine = common / math.sqrt(self.weight * other.weight)
        return cosine if common >= 2 * EVERYDAY or cosine >= 0.75 else 0.0

    def opposes(self, other: Topic) -> bool:
        """As "a, not b" does "b, not a"."""
        return bool(
            self.refused & (other.stems - other.refused) and other.refused & (self.stems - self.refused)
        )


def weight(stem: str) -> float:
    """Fixed, not learned from the history: there, the words that the user repeats would count least."""
    return VAGUE if stem in _VAGUE else EVERYDAY if stem in common_words() else RARE


def is_rare(signed: str) -> bool:
    return weight(signed.lstrip("-")) == RARE


def _stems(text: str) -> list[str]:
    stems = []
    for word in words_of(text):
        if word[0] >= "\u0e00":  # scripts without spaces are compared by pairs of characters
            stems += [word[at : at + 2] for at in range(len(word) - 1)]
        elif word not in _SCOLDING:
            stems.append(word)
    return stems
