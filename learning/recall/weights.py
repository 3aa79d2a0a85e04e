"""Turn lessons into the weighted words that recall looks up. See `learning.recall.relevance`."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from learning.text.words import everyday_stems, pairs_of, words_of

_COMMON = 0.4  # the worth of an everyday word, where a rare one is worth 1
_LEAST_TOTAL, _MOST_TOTAL = 1.4, 2.2  # so a short subject needs some rare word, and a long one not every word
_MOST_SIGNAL = 3.5
_EVERYDAY_SIGNAL = 0.5  # all that a signal's words weigh if none is rare; they must then stand side by side
_DETAIL = 0.5
_PAIR = 0.25  # added when two words stand side by side, as they do in a detection signal
_SHARED_BY = 8  # a word that more lessons hold tells them apart less well
_MAX_DETAIL_WORDS = 60
_QUOTED = re.compile(r"`([^`\n]{4,200})`|[\"“]([^\"”\n]{4,200})[\"”]|(?<!\w)'([^'\n]{4,200})'(?!\w)")
_ERROR_NAME = re.compile(r"\b(?:[A-Z]\w+(?:Error|Exception)|E[A-Z]{5,}|[A-Z]{1,4}\d{3,5}|ERR_[A-Z_]+)\b")
# These errors have so many causes that only the words after the name say which one is meant.
_VAGUE_ERROR = re.compile(
    r"\b(?:(?:Assertion|Attribute|Index|Key|Name|OS|Reference|Runtime|Syntax|Type|Value)Error|ENOENT)\b"
    r"(?P<message>:(?: [^\s,;`]+){1,4})?"
)
# How a detection signal introduces what it detects.
_FRAMING = frozenset(
    words_of(
        """command starts begins contains output says shows prints reports raises throws exits error message
        fails failure see appears run"""
    )
)


@dataclass(frozen=True)
class Wording:
    subject: str  # the title, and what the guard names
    detail: str  # what happened, and the remedy
    signal: str  # the detection signal


def postings(lessons: list[Wording]) -> dict[str, dict[str, str]]:
    """For each part of `Wording`, every term with the lessons that hold it and its weight in each."""
    in_subjects = _Worth(lesson.subject for lesson in lessons)
    anywhere = _Worth(f"{lesson.subject} {lesson.detail} {lesson.signal}" for lesson in lessons)
    subjects, details = [], []
    for lesson in lessons:
        subject = words_of(lesson.subject)
        total = in_subjects.total(subject, _MOST_TOTAL)
        story, signal = words_of(lesson.detail), words_of(lesson.signal)
        named = {word: in_subjects.of(word) for word in subject}
        # A rare word that is both in what happened and in how to detect it names the mistake too.
        for word in set(story) & set(signal) - _FRAMING:
            if not _is_everyday(word):
                named.setdefault(word, anywhere.of(word))
        detail = [word for word in dict.fromkeys(signal + story) if word not in named]
        subjects.append({word: worth / total for word, worth in named.items()})
        details.append({word: _DETAIL * anywhere.of(word) / total for word in detail[:_MAX_DETAIL_WORDS]})
    in_signals = _Worth(lesson.signal for lesson in lessons)
    signals = [_signal_weights(lesson.signal, in_signals) for lesson in lessons]
    return {"subject": _inverted(subjects), "detail": _inverted(details), "signal": _inverted(signals)}


def quoted_errors(signal: str) -> list[str]:
    """The pieces of output that a detection signal spells out: a quoted phrase, or an error's name."""
    quotes = ["".join(groups).strip(" .…:") for groups in _QUOTED.findall(signal)]
    phrases = [quote for quote in quotes if len(quote.split()) > 1 and len(quote) >= 12]
    rest = _QUOTED.sub(lambda quote: "" if len(quote[0].split()) > 1 else quote[0], signal)
    phrases += [error[0].rstrip(".") for error in _VAGUE_ERROR.finditer(rest) if error["message"]]
    return phrases + _ERROR_NAME.findall(_VAGUE_ERROR.sub("", rest))


def _signal_weights(signal: str, worth: _Worth) -> dict[str, float]:
    said = words_of(signal)[:_MAX_DETAIL_WORDS]
    words = set(said) - _FRAMING
    if "command not found" in signal.lower():
        words.add("command")
    pairs = [pair for pair in pairs_of(said) if words.issuperset(pair.split())]
    total = worth.total(words, _MOST_SIGNAL)
    if not all(map(_is_everyday, words)):
        pairs = [pair for pair in pairs if not all(map(_is_everyday, pair.split()))]
    elif quoted_errors(signal):
        return {}  # scattered through an output, the everyday words of a quotation mean nothing
    else:
        total = max(total, _COMMON * len(words) / _EVERYDAY_SIGNAL)
    weights = {word: worth.of(word) / total for word in words}
    return weights | {pair: _PAIR * worth.rarity(pair) for pair in pairs}


def _is_everyday(word: str) -> bool:
    """A number of three digits or more may be a port or an error's code, unless it is a round one."""
    return word in everyday_stems() or (word.isdigit() and (len(word) < 3 or word.endswith("00")))


class _Worth:
    """A word is worth less if it is an everyday one, or if many lessons hold it."""

    def __init__(self, texts: Iterable[str]) -> None:
        self._lessons_with: Counter[str] = Counter()
        for words in map(words_of, texts):
            self._lessons_with.update({*words, *pairs_of(words)})

    def rarity(self, term: str) -> float:
        return _SHARED_BY / max(self._lessons_with[term], _SHARED_BY)

    def of(self, word: str) -> float:
        return self.rarity(word) * (_COMMON if _is_everyday(word) else 1.0)

    def total(self, words: Iterable[str], most: float) -> float:
        return min(max(sum(map(self.of, set(words))), _LEAST_TOTAL), most)


def _inverted(weights: list[dict[str, float]]) -> dict[str, str]:
    found = defaultdict(list)
    for number, words in enumerate(weights):
        for word, weight in words.items():
            if weight >= 0.02:
                found[word].append(f"{number}:{weight:.2f}")
    return {word: " ".join(entries) for word, entries in sorted(found.items())}
