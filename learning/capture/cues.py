"""How much a turn's own words sound like a correction, a rule or a reason. This ranks and never filters."""

from __future__ import annotations

from learning.base.text import fold
from learning.capture import cue_words

_HEAD, _TAIL = 500, 250
_MAX_WORDS = 40
_LONG = 1500  # characters of prose past which a turn is a brief, where "never" and "don't" are routine
_CLAUSE_ENDS = ",.;:!?\n()—–¡¿。，、！？；："
_MARKS = {
    **dict.fromkeys(map(ord, '"*#[]{}<>=+&^|~“”«»'), " "),
    **dict.fromkeys(map(ord, "'’`"), ""),
    **dict.fromkeys(map(ord, _CLAUSE_ENDS), " | "),
}


class Reading:
    """`kind` is the likeliest of correction, rule and explanation. `words` say what the turn is about."""

    __slots__ = ("has_steps", "kind", "score", "words")

    def __init__(self, kind: str, score: float, words: list[str], has_steps: bool) -> None:
        self.kind, self.score, self.words, self.has_steps = kind, score, words, has_steps


def read(text: str) -> Reading:
    prose = _without_pastes(text)
    # People make their point at the start or the end; the middle of a long turn is mostly pasted.
    tokens = _tokens(prose if len(prose) <= _HEAD + _TAIL else f"{prose[:_HEAD]}\n{prose[-_TAIL:]}")
    line = f" ^ | {' '.join(tokens)} | $ "
    for phrase in cue_words.HARMLESS:
        line = line.replace(phrase, " _ ")
    correction, rule = _weigh(line, cue_words.CORRECTION), _weigh(line, cue_words.RULE)
    reason = _weigh(line, cue_words.EXPLANATION)
    if not prose.isascii():
        correction = either(correction, _weigh(prose[:_HEAD], cue_words.UNSPACED_CORRECTION))
        rule = either(rule, _weigh(prose[:_HEAD], cue_words.UNSPACED_RULE))
    if rule >= 0.5 or rule > max(correction, reason):
        kind = "rule"
    else:
        kind = "explanation" if reason > correction else "correction"
    score = either(either(correction, rule), reason) * (0.6 if len(prose) > _LONG else 1)
    return Reading(kind, score, _topic(tokens), _has_steps(prose, line))


def either(first: float, second: float) -> float:
    """Two pieces of evidence together: more than each, and less than 1."""
    return round(1 - (1 - first) * (1 - second), 3)


def words_of(text: str) -> list[str]:
    return [token for token in _tokens(text) if token != "|"]


def _tokens(text: str) -> list[str]:
    """Lower-case words without accents or apostrophes, and `|` where a clause ends."""
    return fold(text).replace(" - ", ",").translate(_MARKS).split()


def _weigh(line: str, table: dict[float, tuple[str, ...]]) -> float:
    """The strongest cue counts in full and the next in half, so that length alone does not score."""
    found = [weight for weight, phrases in table.items() for phrase in phrases if phrase in line]
    first, second, *_ = [*sorted(found, reverse=True), 0.0, 0.0]
    return either(first, second / 2)


def _without_pastes(text: str) -> str:
    outside_fences = "\n".join(text.split("```")[::2])
    return "\n".join(line for line in outside_fences.split("\n") if not line.startswith((">", "    ", "\t")))


def _topic(tokens: list[str]) -> list[str]:
    words = []
    for token in tokens:
        if token[0] >= "\u0e00":  # scripts without spaces are compared by pairs of characters
            words += [token[at : at + 2] for at in range(len(token) - 1)]
        elif len(token) > 1 and token not in cue_words.COMMON:
            words.append(token[:20].removesuffix("s"))
    return list(dict.fromkeys(words))[:_MAX_WORDS]


def _has_steps(prose: str, line: str) -> bool:
    numbers = {word[:-1] for word in prose[: 4 * _LONG].split() if len(word) == 2 and word[1] in ".)"}
    return numbers >= {"1", "2", "3"} or sum(map(line.count, cue_words.SEQUENCE)) >= 3
