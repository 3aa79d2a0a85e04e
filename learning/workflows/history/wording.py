"""When two turns say the same thing in other words. They must share words: the rest is a model's job."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from functools import cache

from learning.base.strings import fold
from learning.recall.weights import common_words
from learning.text.words import words_of

VAGUE, EVERYDAY, RARE = 0.1, 0.45, 1.0
CLOSE = 0.75  # the likeness of two wordings that hardly differ
_MANY_WORDS = 4
_LONGEST_CUED, _LONGEST_PLAIN = 400, 160  # characters; a longer turn with no cue is a request or a paste
_CLAUSE = re.compile(
    r"[,;:!?()]|\.\s|\s[-–—]+\s|\b(?:but|pero|sino)\b"
    r"|(?=\b(?:not|instead of|rather than|over|en vez de|en lugar de|y no)\b)"
)
_REFUSAL = re.compile(
    r"\b(?:not|dont|never|stop|avoid|instead of|rather than|over|nunca|deja de|en vez de|en lugar de"
    r"|no(?! (?:use|usa|we|i|it|its|this)\b))\b"
)
_DEMAND = re.compile(r"\s*(?:(?:please|no|we) )?(?:use|usa|prefer|(?:\w+ )?(?:always|siempre))\b")
_WITHOUT = re.compile(r"\b(?:without|sin)\b")
_VERSION_DOT = re.compile(r"\.(?<=\d\.)(?=\d)")
_FOLDERS = re.compile(r"(?<!\S)[^\s/]*/\S*/(?=\w)")  # of a long path or an address, only the end counts
# What `words_of` leaves on: linter and lint are one word here, and so are modificar and modifiques.
_ENDING = re.compile(r"(?<=\w{3})(?:ando|iendo|ad[oa]|id[oa]|ast|ing|[aei]r|[aeoy]|(?<=[qg])u)$")


def _root(stem: str) -> str:
    if not stem.endswith(("a", "e", "o", "u", "y", "r", "ing", "ast")):
        return stem
    root = _ENDING.sub("", stem)
    if len(root) > 3 and root[-1] == root[-2]:
        return root[:-1]
    return root[:-1] + "c" if root[-1] == "q" else root


def _roots(words: str) -> frozenset[str]:
    return frozenset(map(_root, words_of(words)))


_SCOLDING = frozenset(
    words_of(
        """dont didnt doesnt isnt im ive youre thats nope nah wrong stop told tell said say asked keep
        remember forgot actually wait already time many quit project repo repository codebase right
        correct huh dije deja mal recuerda proyecto usamos uses lugar mejor otra olvidaste olvides
        hagas vuelvas van va debe deben debes"""
    )
)
_VAGUE = _roots(
    """add make put run get go try change fix file code thing work look check write take think see know
    way everywhere anything one first instead edit touch modify directly agregar agregues anadir poner
    pongas pon archivo codigo cambiar cambies modificar tocar toques editar escribir ejecutar correr directo
    directamente"""
)
_SPANISH_EVERYDAY = _roots(
    """borrar eliminar quitar crear llamar leer guardar subir probar revisar terminar mensaje nombre linea
    funcion"""
)


def topic(text: str, *, cued: bool = True) -> list[str]:
    """The stems that a turn is about: with a minus if it turns them down, and a plus if it demands them."""
    if len(text) > _LONGEST_PLAIN and not cued:
        return []
    signs: dict[str, str] = {}
    plain = fold(text[:_LONGEST_CUED].replace("'", "").replace("’", ""))
    plain = _FOLDERS.sub("", plain) if "/" in plain else plain
    for clause in _CLAUSE.split(_VERSION_DOT.sub("x", plain)):
        for sign, part in _signed_parts(clause):
            for stem in stems_of(part):
                signs.setdefault(stem, sign)
    return [sign + stem for stem, sign in signs.items()]


def _signed_parts(clause: str) -> list[tuple[str, str]]:
    refusal = _REFUSAL.search(clause)
    start = clause[: refusal.start()] if refusal else clause
    parts = [("+" if _DEMAND.match(start) else "", start)]
    if refusal:  # "never commit without tests" demands the tests
        parts += zip("-+", _WITHOUT.split(clause[refusal.start() :], maxsplit=1))
    return parts


class Topic:
    __slots__ = ("_weights", "demanded", "refused", "stems", "weight")

    def __init__(self, signed: Sequence[str]) -> None:
        self.stems = frozenset(map(unsigned, signed))
        self.refused = frozenset(stem[1:] for stem in signed if stem[0] == "-")
        self.demanded = frozenset(stem[1:] for stem in signed if stem[0] == "+")
        self._weights = {stem: weight(stem) for stem in self.stems}
        self.weight = math.fsum(self._weights.values())

    def likeness(self, other: Topic) -> float:
        """From 0 to 1. It is 0 for opposites, and for too little in common."""
        shared = [self._weights[stem] for stem in self.stems & other.stems]
        common = math.fsum(shared)
        if common < EVERYDAY or self.opposes(other):
            return 0.0
        cosine = common / math.sqrt(self.weight * other.weight)
        if cosine >= 0.45 and RARE in shared and len(shared) - shared.count(VAGUE) >= _MANY_WORDS:
            return max(cosine, CLOSE)  # full sentences differ in more words than short ones do
        return cosine if common >= 2 * EVERYDAY or cosine >= CLOSE else 0.0

    def opposes(self, other: Topic) -> bool:
        """As "a, not b" does "b, not a", and "always a" does "never a"."""
        if self.refused & (other.stems - other.refused) and other.refused & (self.stems - self.refused):
            return True
        return self._forbids(other) or other._forbids(self)

    def _forbids(self, other: Topic) -> bool:
        if not (self.refused and other.demanded) or self.demanded & other.demanded:
            return False
        refused, demanded = (
            {s for s in stems if weight(s) > VAGUE} for stems in (self.refused, other.demanded)
        )
        return bool(refused and demanded) and (refused <= demanded or demanded <= refused)


def weight(stem: str) -> float:
    """Fixed, not learned from the history: there, the words that the user repeats would count least."""
    return VAGUE if stem in _VAGUE else EVERYDAY if stem in _everyday() else RARE


@cache
def _everyday() -> frozenset[str]:
    return _SPANISH_EVERYDAY.union(map(_root, common_words()))


def unsigned(stem: str) -> str:
    return stem.lstrip("-+")


def is_rare(signed: str) -> bool:
    return weight(unsigned(signed)) == RARE


def stems_of(text: str) -> list[str]:
    stems = []
    for word in words_of(text):
        if word[0] >= "\u0e00":  # scripts without spaces are compared by pairs of characters
            stems += [word[at : at + 2] for at in range(len(word) - 1)]
        elif word not in _SCOLDING:
            stems.append(_root(word))
    return stems
