"""How a learning's error is known: by the output that it quotes, or by the words of its detection signal."""

from __future__ import annotations

import re

from learning.text.words import everyday_stems, pairs_of, words_of

_EVERYDAY = 0.4  # the worth of an everyday word, where a rare one is worth 1
_LEAST_TOTAL, _MOST_TOTAL = 1.4, 3.5  # so a short signal needs some rare word, and a long one not every word
_ALL_EVERYDAY = 0.5  # all that a signal's words weigh if none is rare; they must then stand side by side
_PAIR = 0.25  # added when two words stand side by side, as they do in the signal
_MOST_WORDS = 60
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


def quoted_errors(signal: str) -> list[str]:
    """The pieces of output that a detection signal spells out: a quoted phrase, or an error's name."""
    quotes = ["".join(groups).strip(" .…:") for groups in _QUOTED.findall(signal)]
    phrases = [quote for quote in quotes if len(quote.split()) > 1 and len(quote) >= 12]
    rest = _QUOTED.sub(lambda quote: "" if len(quote[0].split()) > 1 else quote[0], signal)
    phrases += [error[0].rstrip(".") for error in _VAGUE_ERROR.finditer(rest) if error["message"]]
    return phrases + _ERROR_NAME.findall(_VAGUE_ERROR.sub("", rest))


def signal_weights(signal: str) -> dict[str, float]:
    """Each word, and each pair of neighbours. The words add up to about 1."""
    said = words_of(signal)[:_MOST_WORDS]
    words = set(said) - _FRAMING
    if "command not found" in signal.lower():
        words.add("command")
    worth = {word: _EVERYDAY if _is_everyday(word) else 1.0 for word in sorted(words)}
    pairs = [pair for pair in sorted(pairs_of(said)) if words.issuperset(pair.split())]
    total = min(max(sum(worth.values()), _LEAST_TOTAL), _MOST_TOTAL)
    if not all(map(_is_everyday, words)):
        pairs = [pair for pair in pairs if not all(map(_is_everyday, pair.split()))]
    elif quoted_errors(signal):
        return {}  # scattered through an output, the everyday words of a quotation mean nothing
    else:
        total = max(total, _EVERYDAY * len(words) / _ALL_EVERYDAY)
    return {word: round(worth[word] / total, 2) for word in worth} | dict.fromkeys(pairs, _PAIR)


def _is_everyday(word: str) -> bool:
    """A number of three digits or more may be a port or an error's code, unless it is a round one."""
    return word in everyday_stems() or (word.isdigit() and (len(word) < 3 or word.endswith("00")))
