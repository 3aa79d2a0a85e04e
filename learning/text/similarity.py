"""Whether two texts say the same thing, by their words. This only shortlists: a person or the model decides.

A rule is never like its opposite: each word is marked as turned down, demanded or merely mentioned.
"""

from __future__ import annotations

from functools import cache, lru_cache
from math import fsum, sqrt

from learning.text.words import (
    SCOLDING,
    UNCHANGED,
    everyday_stems,
    has_meaning,
    root,
    split_words,
    stem,
    word_set,
    words_of,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Sequence
    from typing import TypeVar

    Key = TypeVar("Key")

ALIKE = 0.6  # the `similarity` of two texts about one thing
CLOSE = 0.75  # the `Topic.likeness` of two wordings that hardly differ
VAGUE, EVERYDAY, RARE = 0.1, 0.45, 1.0
_MANY_WORDS = 4
_STATEMENT = 400  # characters; a text takes its stand at the start
_MARKS = {
    **UNCHANGED,
    **dict.fromkeys(map(ord, ",;:!?()—–，。、；！？"), "|"),
    **dict.fromkeys(map(ord, "'’")),
}
_REFUSES = frozenset(
    [
        "no",
        "not",
        "dont",
        "never",
        "stop",
        "avoid",
        "over",
        "nunca",
        "nao",
        "pas",
        "jamais",
        "nicht",
        "nie",
        "не",
    ]
)
_REFUSES_WITH = {"instead": "of", "rather": "than", "deja": "de", "vez": "de", "lugar": "de"}
_AFTER_A_BARE_NO = frozenset(["use", "usa", "we", "i", "it", "its", "this"])
_DEMANDS = frozenset(["use", "usa", "prefer", "always", "siempre"])
_EXCEPTS = ("without", "sin")  # "never commit without tests" demands the tests
_BUT = ("but", "pero", "sino")
_TURNING = frozenset((*_REFUSES, *_REFUSES_WITH, *_DEMANDS, *_EXCEPTS, *_BUT, "keep"))
# Chinese refuses what follows these, and Japanese and Korean what comes before them.
_UNSPACED_NOT = ("而不是", "不是", "不要", "别用", "不用")
_UNSPACED_NOT_THAT = ("ではなく", "じゃなく", "말고", "대신")
_words = lru_cache(maxsize=8192)(word_set)


def _roots(words: str) -> frozenset[str]:
    return frozenset(map(root, words_of(words)))


_VAGUE = _roots(
    """add make put run get go try change fix file code thing work look check write take think see know
    way everywhere anything one first instead edit touch modify directly agregar agregues anadir poner
    pongas pon archivo codigo cambiar cambies modificar tocar toques editar escribir ejecutar correr directo
    directamente"""
)


def similarity(first: str, second: str) -> float:
    """From 0 to 1. A short text that a longer one contains scores high, but one shared word does not."""
    one, other = _words(first), _words(second)
    shared = len(one & other)
    if (shared < 2 and one != other) or not shared or _topic_of(first).opposes(_topic_of(second)):
        return 0.0
    contained = shared / min(len(one), len(other))
    return 0.6 * contained + 0.4 * (2 * shared / (len(one) + len(other)))


def closest(texts: Iterable[str], others: Iterable[tuple[Key, str]]) -> Key | None:
    """The key of the entry in `others` that is most like any of `texts`, if one is alike."""
    texts = list(texts)
    scored = ((similarity(text, other), key) for key, other in others for text in texts)
    score, key = max(scored, key=lambda pair: pair[0], default=(0.0, None))
    return key if score >= ALIKE else None


@lru_cache(maxsize=8192)
def _topic_of(text: str) -> Topic:
    return Topic(topic(text))


def topic(text: str) -> list[str]:
    """The roots that a text is about: with a minus if it turns them down, and a plus if it demands them."""
    signs: dict[str, str] = {}
    for clause in _clauses(text[:_STATEMENT]):
        for sign, word in _signed(split_words(clause)):
            if about := _root_of(word):
                signs.setdefault(about, sign)
    return [sign + about for about, sign in signs.items()]


@lru_cache(maxsize=50_000)
def _root_of(word: str) -> str:
    return root(stem(word)) if has_meaning(word) and stem(word) not in SCOLDING else ""


def _clauses(text: str) -> list[str]:
    pieces = []
    for piece in text.split():
        if "/" in piece and piece.count("/") > 1:  # of a long path or an address, only the end counts
            piece = piece.rstrip("/").rpartition("/")[2]
        if "." in piece and piece.strip("v.,").replace(".", "").isdigit():  # 3.12 is one word
            piece = piece.rstrip(".").replace(".", "x")
        pieces.append(piece)
    line = " ".join(pieces).replace(". ", "|").replace(" - ", "|").translate(_MARKS)
    if line.isascii():
        return line.split("|")
    for word in _UNSPACED_NOT:
        line = line.replace(word, " not ")
    for word in _UNSPACED_NOT_THAT:
        line = line.replace(word, "\0|")
    return [f"not {clause}" if clause.endswith("\0") else clause for clause in line.split("|")]


def _signed(words: list[str]) -> Iterator[tuple[str, str]]:
    sign, start = "", 0
    for at, (word, following) in enumerate(zip(words, [*words[1:], ""])):
        if word not in _TURNING:
            yield sign, word
        elif word in _BUT:
            sign, start = "", at + 1
        elif word == "no" and following in _AFTER_A_BARE_NO:
            continue
        elif word in _REFUSES or _REFUSES_WITH.get(word) == following or _is_complaint(word, following):
            sign = "-"
        elif word in (_EXCEPTS if sign == "-" else _DEMANDS) and (sign or at - start < 2):
            sign = "+"
        else:
            yield sign, word


def _is_complaint(word: str, following: str) -> bool:
    """A complaint such as "you keep adding comments" turns them down."""
    return word == "keep" and following.endswith("ing")


class Topic:
    __slots__ = ("_weights", "demanded", "refused", "stems", "weight")

    def __init__(self, signed: Sequence[str]) -> None:
        self.stems = frozenset(map(unsigned, signed))
        self.refused = frozenset(stem[1:] for stem in signed if stem[0] == "-")
        self.demanded = frozenset(stem[1:] for stem in signed if stem[0] == "+")
        self._weights = {stem: weight(stem) for stem in self.stems}
        self.weight = fsum(self._weights.values())

    def likeness(self, other: Topic) -> float:
        """From 0 to 1. It is 0 for opposites, and for too little in common."""
        shared = [self._weights[stem] for stem in self.stems & other.stems]
        common = fsum(shared)
        if common < EVERYDAY or self.opposes(other):
            return 0.0
        cosine = common / sqrt(self.weight * other.weight)
        if cosine >= 0.45 and RARE in shared and len(shared) - shared.count(VAGUE) >= _MANY_WORDS:
            return max(cosine, CLOSE)  # full sentences differ in more words than short ones do
        return cosine if common >= 2 * EVERYDAY or cosine >= CLOSE else 0.0

    def opposes(self, other: Topic) -> bool:
        """As "a, not b" does "b, not a", and "always a" does "never a"."""
        if self.refused & (other.stems - other.refused) and other.refused & (self.stems - self.refused):
            return True
        if self.stems == other.stems and bool(self.refused) != bool(other.refused):
            return self.stems in (self.refused, other.refused)  # "mock it" and "don't mock it"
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
    if stem in _VAGUE:
        return VAGUE
    return EVERYDAY if stem in _everyday() else RARE


@cache
def _everyday() -> frozenset[str]:
    return frozenset(map(root, everyday_stems()))


def unsigned(stem: str) -> str:
    return stem.lstrip("-+")
