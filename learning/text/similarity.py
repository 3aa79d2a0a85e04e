"""How alike two texts are: the cosine of their words, each weighted by how much it tells.

The weights are fixed in a `Topic`, or learned from a set of texts by `Rarity`. This only shortlists:
a person or the model decides. A rule is never like its opposite, so each word of a topic is marked as
turned down, demanded or merely mentioned.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache, lru_cache
from math import fsum, log, sqrt
from typing import TypeVar

from learning.text.words import (
    SCOLDING,
    UNCHANGED,
    everyday_stems,
    has_meaning,
    root,
    split_words,
    stem,
    words_of,
)

Key = TypeVar("Key")
Vector = Mapping[str, float]  # how much each word of a text counts

ALIKE = 0.6  # two texts about one thing
CLOSE = 0.75  # two wordings that hardly differ

# What a word weighs in a topic.
VAGUE = 0.1
EVERYDAY = 0.45
RARE = 1.0

_MANY_WORDS = 4
_STATEMENT = 400  # characters; a text takes its stand at the start
_MARKS = {
    **UNCHANGED,
    **dict.fromkeys(map(ord, ",;:!?()—–，。、；！？"), "|"),
    **dict.fromkeys(map(ord, "'’")),
}
_REFUSES = frozenset(split_words("no not dont never stop avoid over nunca nao pas jamais nicht nie не"))
_REFUSES_WITH = {"instead": "of", "rather": "than", "deja": "de", "vez": "de", "lugar": "de"}
_AFTER_A_BARE_NO = frozenset(["use", "usa", "we", "i", "it", "its", "this"])
_DEMANDS = frozenset(["use", "usa", "prefer", "always", "siempre"])
_EXCEPTS = ("without", "sin")  # "never commit without tests" demands the tests
_BUT = ("but", "pero", "sino")
_TURNING = frozenset((*_REFUSES, *_REFUSES_WITH, *_DEMANDS, *_EXCEPTS, *_BUT, "keep"))
# Chinese refuses what follows these, and Japanese and Korean what comes before them.
_UNSPACED_NOT = ("而不是", "不是", "不要", "别用", "不用")
_UNSPACED_NOT_THAT = ("ではなく", "じゃなく", "말고", "대신")
_VAGUE_WORDS = """add make put run get go try change fix file code thing work look check write take think see
    know way everywhere anything one first instead edit touch modify directly agregar agregues anadir poner
    pongas pon archivo codigo cambiar cambies modificar tocar toques editar escribir ejecutar correr directo
    directamente"""
_VAGUE = frozenset(map(root, words_of(_VAGUE_WORDS)))


def similarity(first: str, second: str) -> float:
    """How alike two texts are, from 0 to 1. Opposites get 0, and so do texts that only share a word.

    A paragraph that holds all of a rule is about that rule, however much else it says.
    """
    one = _topic_of(first)
    other = _topic_of(second)
    if one.stems.isdisjoint(other.stems):
        return 0.0
    if one.stems == other.stems and not one.opposes(other):
        return 1.0  # even in words too vague to weigh anything
    if one.holds(other) or other.holds(one):
        return max(one.likeness(other), ALIKE)
    return one.likeness(other)


def closest(texts: Iterable[str], others: Iterable[tuple[Key, str]]) -> Key | None:
    """The key of the entry in `others` that is most like any of `texts`, if one is alike."""
    texts = list(texts)
    scored = []
    for key, other in others:
        scored += [(similarity(text, other), key) for text in texts]
    score, likest = max(scored, key=lambda pair: pair[0], default=(0.0, None))
    return likest if score >= ALIKE else None


def cosine(one: Vector, other: Vector) -> float:
    """From 0, for no word in common, to 1, for the same words in the same proportions."""
    product = dot(one, other)
    if not product:
        return 0.0
    # Rounded, so that a cosine of exactly a half is not taken for a little less.
    return round(product / (length(one) * length(other)), 12)


def dot(one: Vector, other: Vector) -> float:
    """The dot product. A set's order differs from run to run, and a plain sum would differ with it."""
    return fsum([one[word] * other[word] for word in one.keys() & other.keys()])


def length(vector: Vector) -> float:
    return sqrt(fsum([worth * worth for worth in vector.values()]))


class Rarity:
    """How much each word tells in a set of texts: the fewer of them hold it, the more.

    In a short history every word looks common, so it is reckoned as if there were `unseen` more texts.
    """

    def __init__(self, texts: Iterable[Iterable[str]], unseen: int) -> None:
        self.holding: Counter[str] = Counter()  # for each word, the number of texts
        self._texts = unseen
        for words in texts:
            self.holding.update(words)
            self._texts += 1

    def of(self, word: str) -> float:
        return log(self._texts / (self.holding[word] + 1))

    def vector(self, words: Iterable[str]) -> dict[str, float]:
        return {word: self.of(word) for word in words}


class Topic:
    """What a text is about, and what it says of that. It is made from the result of `topic`."""

    __slots__ = ("demanded", "refused", "stems")

    def __init__(self, signed: Sequence[str]) -> None:
        self.stems = frozenset(map(unsigned, signed))
        self.refused = frozenset(word[1:] for word in signed if word[0] == "-")
        self.demanded = frozenset(word[1:] for word in signed if word[0] == "+")

    def likeness(self, other: Topic) -> float:
        """From 0 to 1. It is 0 for opposites, and for too little in common."""
        shared = [weight(word) for word in self.stems & other.stems]
        common = fsum(shared)
        if common < EVERYDAY or self.opposes(other):
            return 0.0
        alike = cosine(self._vector(), other._vector())
        if alike >= 0.45 and RARE in shared and len(shared) - shared.count(VAGUE) >= _MANY_WORDS:
            return max(alike, CLOSE)  # full sentences differ in more words than short ones do
        if common < 2 * EVERYDAY and alike < CLOSE:
            return 0.0
        return alike

    def holds(self, other: Topic) -> bool:
        """Whether this has every telling word of the other, two at the least, and agrees with it."""
        telling = {word for word in other.stems if weight(word) > VAGUE}
        return len(telling) > 1 and telling <= self.stems and not self.opposes(other)

    def opposes(self, other: Topic) -> bool:
        """Whether one says the opposite: "a, not b" of "b, not a", or "always a" of "never a"."""
        if self.refused & (other.stems - other.refused) and other.refused & (self.stems - self.refused):
            return True
        if self.stems == other.stems and bool(self.refused) != bool(other.refused):
            return self.stems in (self.refused, other.refused)  # "mock it" and "don't mock it"
        return self._forbids(other) or other._forbids(self)

    def _forbids(self, other: Topic) -> bool:
        if not (self.refused and other.demanded) or self.demanded & other.demanded:
            return False
        refused = {word for word in self.refused if weight(word) > VAGUE}
        demanded = {word for word in other.demanded if weight(word) > VAGUE}
        return bool(refused and demanded) and (refused <= demanded or demanded <= refused)

    def _vector(self) -> Vector:
        return {word: sqrt(weight(word)) for word in self.stems}


def topic(text: str) -> list[str]:
    """The roots that a text is about: with a minus if it turns them down, and a plus if it demands them."""
    signs: dict[str, str] = {}
    for clause in _clauses(text[:_STATEMENT]):
        for sign, word in _signed(split_words(clause)):
            if about := _root_of(word):
                signs.setdefault(about, sign)
    return [sign + about for about, sign in signs.items()]


def unsigned(word: str) -> str:
    return word.lstrip("-+")


def weight(word: str) -> float:
    """What a root weighs. Learned from the history, what the user repeats would count least."""
    if word in _VAGUE:
        return VAGUE
    if word in _everyday():
        return EVERYDAY
    return RARE


@cache
def _everyday() -> frozenset[str]:
    return frozenset(map(root, everyday_stems()))


@lru_cache(maxsize=8192)
def _topic_of(text: str) -> Topic:
    return Topic(topic(text))


@lru_cache(maxsize=50_000)
def _root_of(word: str) -> str:
    if not has_meaning(word) or stem(word) in SCOLDING:
        return ""
    return root(stem(word))


def _clauses(text: str) -> list[str]:
    pieces = []
    for piece in text.split():
        if piece.count("/") > 1:  # of a long path or an address, only the end counts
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
    """Each word of a clause, with the sign that the words before it give it."""
    sign = ""
    start = 0
    for at, (word, following) in enumerate(zip(words, [*words[1:], ""])):
        if word not in _TURNING:
            yield sign, word
        elif word in _BUT:
            sign = ""
            start = at + 1
        elif word == "no" and following in _AFTER_A_BARE_NO:
            continue
        elif _turns_down(word, following):
            sign = "-"
        elif _demands(word, sign, opens_clause=at - start < 2):
            sign = "+"
        else:
            yield sign, word


def _turns_down(word: str, following: str) -> bool:
    """Whether what comes next is refused, as it also is by "you keep adding comments"."""
    is_complaint = word == "keep" and following.endswith("ing")
    return is_complaint or word in _REFUSES or _REFUSES_WITH.get(word) == following


def _demands(word: str, sign: str, opens_clause: bool) -> bool:
    """Whether what comes next is demanded, given the sign so far."""
    if sign == "-":
        return word in _EXCEPTS
    return word in _DEMANDS and (sign == "+" or opens_clause)
