"""Put together what is the same, in time that grows with the input and not with its square."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from typing import Generic, TypeVar

from learning.text.similarity import CLOSE, VAGUE, Topic, unsigned, weight

T = TypeVar("T")

CUED, UNCUED = 0.5, CLOSE  # the likeness at which a turn joins a group
_RIVALS = 12  # how many earlier wordings are tried for each word
_WORDINGS = 4  # how many of a group's wordings stand for it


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


def alike(
    leaders: Iterable[tuple[T, Sequence[str]]],
    followers: Iterable[tuple[T, Sequence[str], float]] = (),
    at_least: float = CUED,
) -> tuple[list[list[T]], list[T]]:
    """Groups by topic, and the followers that fit none. Those start none, and each has its own bar."""
    index: _Index[T] = _Index()
    for thing, signed in leaders:
        index.add(thing, signed, at_least)
    left: list[T] = []
    for thing, signed, bar in followers:
        group = index.best(Topic(signed), bar) if index.knows_any(signed) else None
        (left if group is None else group).append(thing)
    return index.groups, left


class _Index(Generic[T]):
    def __init__(self) -> None:
        self.groups: list[list[T]] = []
        self._exact: dict[frozenset[str], list[T]] = {}
        self._by_stem: dict[str, list[tuple[Topic, list[T]]]] = defaultdict(list)

    def add(self, thing: T, signed: Sequence[str], at_least: float) -> None:
        group = self._exact.get(frozenset(signed))
        if group is None:
            topic = Topic(signed)
            group = self.best(topic, at_least)
            if group is None:
                group = []
                self.groups.append(group)
            if topic.likeness(topic):  # "no, fix it" is about nothing, however often it is said
                self._exact[frozenset(signed)] = group
            # Only the first few stand for a group, or it would drift from one topic to the next.
            for stem in topic.stems if len(group) < _WORDINGS else ():
                if weight(stem) > VAGUE:
                    self._by_stem[stem].append((topic, group))
        group.append(thing)

    def knows_any(self, signed: Sequence[str]) -> bool:
        return any(unsigned(stem) in self._by_stem for stem in signed)

    def best(self, topic: Topic, at_least: float) -> list[T] | None:
        rivals = {
            other: group
            for stem in sorted(topic.stems)
            for other, group in self._by_stem.get(stem, [])[-_RIVALS:]
        }
        closest = max(rivals, key=topic.likeness, default=None)
        return rivals[closest] if closest and topic.likeness(closest) >= at_least else None
