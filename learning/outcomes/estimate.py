"""Which of the user's turns say a lesson again, as far as words can tell."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from learning.signals.cues import read
from learning.signals.signals import MEDIUM
from learning.text.similarity import Rarity, Topic, cosine, length, topic

ALIKE = 0.35  # the cosine from which about three matches in five are real repeats
OPENING = 600  # characters of a turn; past that it is mostly what was pasted in
_LITTLE_ELSE = 0.7  # the share of a sentence at which one word is what the sentence is about
_UNSEEN_TURNS = 200  # see `Rarity`
# The title says what the lesson is, and its source may wander. A word that is in both is the heart of it.
_IN_TITLE = 1.0
_IN_SOURCE = 0.5
_IN_BOTH = 2.0
_SENTENCE_END = re.compile(r"(?<=[.?!;])\s+|\n| - |[。！？]")


class Turns:
    """A user's turns, by the words in them. A word counts for more the more seldom this user says it."""

    def __init__(self, texts: Sequence[str]) -> None:
        self._texts = [text[:OPENING] for text in texts]
        self._sentences: list[list[Topic]] = []
        self._words: list[set[str]] = []
        self._holding: dict[str, list[int]] = defaultdict(list)
        for number, text in enumerate(self._texts):
            sentences = [Topic(topic(part)) for part in _SENTENCE_END.split(text)]
            words = {word for sentence in sentences for word in sentence.stems}
            self._sentences.append(sentences)
            self._words.append(words)
            for word in words:
                self._holding[word].append(number)
        self._rarity = Rarity(self._words, _UNSEEN_TURNS)

    def saying(self, title: str, source: str) -> list[int]:
        """The numbers of the turns that are about what this lesson says, and do not say the opposite."""
        lesson = Topic(topic(title))
        origin = Topic(topic(source)).stems
        shares = dict.fromkeys(origin, _IN_SOURCE) | dict.fromkeys(lesson.stems, _IN_TITLE)
        shares |= dict.fromkeys(origin & lesson.stems, _IN_BOTH)
        wanted = {word: share * self._rarity.of(word) for word, share in shares.items()}

        def likeness(words: Iterable[str]) -> float:
            return cosine(wanted, self._rarity.vector(words))

        found = []
        shared = Counter(number for word in wanted for number in self._holding.get(word, ()))
        for number in sorted(shared):
            # A point is made in one sentence, but counts for less in a turn that is about other things.
            best = max(self._sentences[number], key=lambda sentence: likeness(sentence.stems))
            if (likeness(best.stems) + likeness(self._words[number])) / 2 < ALIKE or lesson.opposes(best):
                continue
            common = best.stems.intersection(wanted)
            if shared[number] > 1 or self._is_more_than_a_mention(number, best.stems, common):
                found.append(number)
        return found

    def _is_more_than_a_mention(self, number: int, sentence: Iterable[str], word: Iterable[str]) -> bool:
        """Whether one shared word is enough: the sentence says little else, or the turn is a correction."""
        vector = self._rarity.vector
        says_little_else = length(vector(word)) >= _LITTLE_ELSE * length(vector(sentence))
        return says_little_else or read(self._texts[number]).score >= MEDIUM
