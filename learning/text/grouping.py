"""Put together what is the same, in time that grows with the input and not with its square."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from itertools import product
from math import fsum
from typing import Generic, TypeVar

from learning.text.similarity import (
    EVERYDAY,
    RARE,
    VAGUE,
    Rarity,
    Topic,
    dot,
    length,
    topic,
    unsigned,
    weight,
)

T = TypeVar("T")

JOINS = 0.3  # a text's mean cosine with those of a group
_AGREES = 0.5  # the likeness of two statements that say the same
UNSEEN_TEXTS = 60  # see `Rarity`
STATEMENT_WORDS = 8  # a longer text that turns something down is mostly about something else
_WORTH = {VAGUE: 0.3, EVERYDAY: 0.8, RARE: 1.0}  # a short history cannot show which words are common
_STRESS = 2  # rarity alone would play down the very word that a person keeps saying
_RIVALS = 10  # how many of the first groups with a word are tried, and how many of the latest
_STANDS = 4  # how many of a group's statements stand for it
_TAKING_AWAY = frozenset(topic("remove drop delete rid fewer less quita borra elimina"))


def linked(named: Iterable[tuple[T, Iterable[Hashable]]]) -> list[list[T]]:
    """Groups of the things that share a name, directly or through others. Order is kept."""
    things: list[T] = []
    parents: list[int] = []
    owners: dict[Hashable, int] = {}

    def root(index: int) -> int:
        while parents[index] != index:
            parents[index] = parents[parents[index]]
            index = parents[index]
        return index

    for index, (thing, names) in enumerate(named):
        things.append(thing)
        parents.append(index)
        for name in names:
            if (owner := owners.setdefault(name, index)) != index:
                parents[root(index)] = root(owner)
    groups = defaultdict(list)
    for index, thing in enumerate(things):
        groups[root(index)].append(thing)
    return list(groups.values())


@dataclass
class Text(Generic[T]):
    """Something to be grouped by what it says."""

    thing: T
    topic: Sequence[str]
    is_statement: bool = False  # such as a correction
    stressed: Sequence[str] = ()  # those of its words that are known to be its point


class Group(Generic[T]):
    """Texts that are alike. Each is a vector of length 1, and `total` is their sum.

    `stands` are its short statements, and `asked` holds the words of its plain requests.
    """

    __slots__ = ("asked", "first", "members", "stands", "total")

    def __init__(self, members: list[tuple[T, dict[str, float]]], first: Sequence[str], stands: bool) -> None:
        self.members = members
        self.first = first
        self.stands: list[Topic] = []
        self.asked: set[str] = set()
        if stands:
            self.stands.append(Topic(first))
        elif _asks_for(first):
            self.asked.update(first)
        self.total = vector = members[0][1]  # most groups stay at one text, and need no copy
        if len(members) > 1:
            self.total = {word: worth * len(members) for word, worth in vector.items()}

    def things(self) -> list[T]:
        """The members, the most typical first."""
        in_order = sorted(self.members, key=lambda member: -dot(self.total, member[1]))
        return [thing for thing, _ in in_order]

    def cohesion(self) -> float:
        """The mean cosine of two members, from 0 to 1."""
        size = len(self.members)
        if size == 1:
            return 0.0
        own = fsum(dot(vector, vector) for _, vector in self.members)
        return (dot(self.total, self.total) - own) / (size * (size - 1))

    def core(self) -> list[str]:
        """The telling words that at least half of the members have."""
        counts = Counter(word for _, vector in self.members for word in vector)
        least = max(2, len(self.members) / 2)
        return [word for word, number in counts.most_common() if number >= least and weight(word) > VAGUE]

    def mean(self, word: str) -> float:
        return self.total[word] / len(self.members)

    def likeness(self, other: Group[T]) -> float:
        """The mean cosine of a member of each."""
        return dot(self.total, other.total) / (len(self.members) * len(other.members))

    def disagrees(self, other: Group[T]) -> bool:
        """Whether the two must stay apart. Statements need more in common than requests do."""
        if not (self.stands or other.stands):
            return False
        if self._turns_down(other.asked) or other._turns_down(self.asked):
            return True
        pairs = list(product(self.stands or [Topic(self.first)], other.stands or [Topic(other.first)]))
        if any(one.opposes(two) for one, two in pairs):
            return True
        return bool(self.stands and other.stands) and all(one.likeness(two) < _AGREES for one, two in pairs)

    def take(self, other: Group[T]) -> None:
        if len(self.members) == 1:
            self.total = dict(self.total)
        self.members += other.members
        self.asked |= other.asked
        self.stands = (self.stands + other.stands)[:_STANDS]
        for word, worth in other.total.items():
            self.total[word] = self.total.get(word, 0.0) + worth

    def _turns_down(self, asked: set[str]) -> bool:
        """Whether a statement here refuses a request, as "not master" does "commit to master"."""
        return any(
            stand.demanded.isdisjoint(asked) and any(weight(word) > VAGUE for word in stand.refused & asked)
            for stand in self.stands
        )


def alike(texts: Iterable[Text[T]]) -> list[Group[T]]:
    """Group texts by their words.

    This is average linkage over words weighted by rarity, without comparing every pair: the shortest texts
    start the groups, and a group is found again through its first text's words.
    """
    texts = list(texts)
    same: dict[tuple[str, ...], list[Text[T]]] = defaultdict(list)
    for text in texts:
        same[tuple(sorted(text.topic))].append(text)
    rarity = Rarity((map(unsigned, text.topic) for text in texts), UNSEEN_TEXTS)
    worth = {word: rarity.of(word) * _WORTH[weight(word)] for word in rarity.holding}

    def group_of(signed: tuple[str, ...]) -> Group[T]:
        twins = same.pop(signed)
        whole = {word: worth[word] for word in map(unsigned, signed)}
        for word in {word for text in twins for word in text.stressed}:
            whole[word] *= _STRESS
        scale = length(whole) or 1
        # A word that no other text has adds to no cosine, and is not worth its memory.
        vector = {word: whole[word] / scale for word in whole if rarity.holding[word] > 1}
        stands = len(signed) <= STATEMENT_WORDS and any(text.is_statement for text in twins)
        return Group([(text.thing, vector) for text in twins], signed, stands)

    return _merged(map(group_of, sorted(same, key=lambda signed: (len(signed), signed))))


def _asks_for(signed: Sequence[str]) -> bool:
    """Whether a text wants the things that it names. "Drop the comments" does not."""
    return _TAKING_AWAY.isdisjoint(signed) and not any(word[0] == "-" for word in signed)


def _merged(groups: Iterable[Group[T]]) -> list[Group[T]]:
    kept: list[Group[T]] = []
    by_word: dict[str, dict[Group[T], float]] = defaultdict(dict)  # with the word's mean worth in each group
    for group in groups:
        if home := _likest(group, by_word):
            home.take(group)
            for word in map(unsigned, home.first):
                if home in by_word[word]:
                    by_word[word][home] = home.mean(word)
            continue
        kept.append(group)
        for word in group.total:
            rivals = by_word[word]
            rivals[group] = group.mean(word)
            if len(rivals) > 2 * _RIVALS:
                del rivals[list(rivals)[_RIVALS]]
    return kept


def _likest(group: Group[T], by_word: dict[str, dict[Group[T], float]]) -> Group[T] | None:
    """The earlier group that this one should join, if there is one."""
    scores: dict[Group[T], float] = {}
    for word, worth in group.total.items():
        for rival, mean in by_word[word].items():
            scores[rival] = scores.get(rival, 0.0) + worth * mean
    best = None
    least = JOINS
    for rival in sorted(scores, key=scores.__getitem__, reverse=True)[:3]:
        if (likeness := rival.likeness(group)) >= least and not rival.disagrees(group):
            best = rival
            least = likeness
    return best
