"""Which of the user's turns say a lesson again, as far as words can tell."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from math import log, sqrt

from learning.signals.cues import read
from learning.signals.signals import MEDIUM
from learning.text.similarity import Topic, topic

ALIKE = 0.35  # the cosine from which about three matches in five are real repeats
OPENING = 600  # characters of a turn; past that it is mostly what was pasted in
_LITTLE_ELSE = 0.7  # the share of a sentence at which one word is what the sentence is about
_ENOUGH_TURNS = 200  # in a short history every word looks common, so rarity is reckoned over at least these
# The title says what the lesson is, and its source may wander. A word that is in both is the heart of it.
_IN_TITLE, _IN_SOURCE, _IN_BOTH = 1.0, 0.5, 2.0
_SENTENCE_END = re.compile(r"(?<=[.?!;])\s+|\n| - |[。！？]")


class Turns:
    """A user's turns, by the words in them. A word counts for more the more seldom this user says it."""

    def __init__(self, texts: Sequence[str]) -> None:
        self._texts = [text[:OPENING] for text in texts]
        self._sentences = [[Topic(topic(part)) for part in _SENTENCE_END.split(text)] for text in self._texts]
        self._words = [{word for part in parts for word in part.stems} for parts in self._sentences]
        self._holding: dict[str, list[int]] = defaultdict(list)
        for number, words in enumerate(self._words):
            for word in words:
                self._holding[word].append(number)

    def saying(self, title: str, source: str) -> list[int]:
        """The numbers of the turns that are about what this lesson says, and do not say the opposite."""
        lesson, origin = Topic(topic(title)), Topic(topic(source)).stems
        shares = dict.fromkeys(origin, _IN_SOURCE) | dict.fromkeys(lesson.stems, _IN_TITLE)
        shares |= dict.fromkeys(origin & lesson.stems, _IN_BOTH)
        weights = {word: share * self._rarity(word) for word, share in shares.items()}
        length = sqrt(sum(weight**2 for weight in weights.values()))

        def cosine(words: set[str] | frozenset[str]) -> float:
            product = sum(weights[word] * self._rarity(word) for word in words if word in weights)
            return product and product / (length * self._length(words))

        found = []
        shared = Counter(number for word in weights for number in self._holding.get(word, ()))
        for number in sorted(shared):
            # A point is made in one sentence, but counts for less in a turn that is about other things.
            best = max(self._sentences[number], key=lambda sentence: cosine(sentence.stems))
            if (cosine(best.stems) + cosine(self._words[number])) / 2 < ALIKE or lesson.opposes(best):
                continue
            if shared[number] > 1 or self._is_more_than_a_mention(
                number, best.stems, best.stems & shares.keys()
            ):
                found.append(number)
        return found

    def _is_more_than_a_mention(self, number: int, sentence: frozenset[str], word: frozenset[str]) -> bool:
        says_little_else = self._length(word) >= _LITTLE_ELSE * self._length(sentence)
        return says_little_else or read(self._texts[number]).score >= MEDIUM

    def _length(self, words: set[str] | frozenset[str]) -> float:
        return sqrt(sum(self._rarity(word) ** 2 for word in words))

    def _rarity(self, word: str) -> float:
        return log(1 + max(len(self._texts), _ENOUGH_TURNS) / (len(self._holding.get(word, ())) + 1))
