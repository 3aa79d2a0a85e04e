"""Turn lessons into the weighted words that recall looks up. See `learning.recall.relevance`."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from learning.recall.words import words_of

_COMMON = 0.4  # the worth of an everyday word, where a rare one is worth 1
_LEAST_TOTAL, _MOST_TOTAL = 1.4, 2.2  # so a short subject needs some rare word, and a long one not every word
_DETAIL = 0.5
_MAX_DETAIL_WORDS = 60
_QUOTED = re.compile(r"`([^`\n]{4,200})`|[\"“]([^\"”\n]{4,200})[\"”]|(?<!\w)'([^'\n]{4,200})'(?!\w)")
_ERROR_NAME = re.compile(r"\b(?:[A-Z]\w+(?:Error|Exception)|E[A-Z]{5,}|[A-Z]{1,4}\d{3,5}|ERR_[A-Z_]+)\b")
# How a detection signal introduces what it detects.
_FRAMING = (
    "command starts begins contains output says shows prints error message fails failure see appears run"
)


@dataclass(frozen=True)
class Wording:
    subject: str  # the title, and what the guard names
    detail: str
    signal: str  # the detection signal


def postings(lessons: list[Wording]) -> dict[str, dict[str, str]]:
    """For each part of `Wording`, every word with the lessons that hold it and its weight in each."""
    subjects = [set(words_of(lesson.subject)) for lesson in lessons]
    worth = _Worth(subjects)
    in_detail = _Worth([set(words_of(f"{lesson.subject} {lesson.detail}")) for lesson in lessons])
    framing = set(words_of(_FRAMING))
    parts: dict[str, list[dict[str, float]]] = {"subject": [], "detail": [], "signal": []}
    for lesson, subject in zip(lessons, subjects):
        total = worth.total(subject)
        detail = [word for word in dict.fromkeys(words_of(lesson.detail)) if word not in subject]
        signal = set(words_of(lesson.signal)) - framing
        whole_signal = max(sum(map(worth.of, signal)), _LEAST_TOTAL)
        parts["subject"].append({word: worth.of(word) / total for word in subject})
        parts["detail"].append({w: _DETAIL * in_detail.of(w) / total for w in detail[:_MAX_DETAIL_WORDS]})
        parts["signal"].append({word: worth.of(word) / whole_signal for word in signal})
    return {name: _inverted(weights) for name, weights in parts.items()}


def quoted_errors(signal: str) -> list[str]:
    """The pieces of output that a detection signal spells out: a quoted phrase, or an error's name."""
    quotes = ["".join(groups).strip(" .…:") for groups in _QUOTED.findall(signal)]
    phrases = [quote for quote in quotes if len(quote.split()) > 1 and len(quote) >= 12]
    rest = _QUOTED.sub(lambda quote: "" if len(quote[0].split()) > 1 else quote[0], signal)
    return phrases + _ERROR_NAME.findall(rest)


class _Worth:
    """A word is worth less if it is an everyday one, or if many lessons hold it."""

    def __init__(self, lessons: list[set[str]]) -> None:
        self._lessons_with = Counter(word for words in lessons for word in words)

    def of(self, word: str) -> float:
        own = _COMMON if word in common_words() or word.isdigit() else 1.0
        return own * min(1.0, 8 / max(self._lessons_with[word], 1))

    def total(self, words: Iterable[str]) -> float:
        return min(max(sum(map(self.of, words)), _LEAST_TOTAL), _MOST_TOTAL)


def _inverted(weights: list[dict[str, float]]) -> dict[str, str]:
    found = defaultdict(list)
    for number, words in enumerate(weights):
        for word, weight in words.items():
            if weight >= 0.02:
                found[word].append(f"{number}:{weight:.2f}")
    return {word: " ".join(entries) for word, entries in sorted(found.items())}


@cache
def common_words() -> frozenset[str]:
    text = Path(__file__).with_name("common_words.txt").read_text(encoding="utf-8")
    return frozenset(words_of(text.partition("\n")[2]))
