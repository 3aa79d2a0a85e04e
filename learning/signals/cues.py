"""How much a turn's own words sound like a correction, a rule or a reason. This ranks and never filters."""

import re
from typing import NamedTuple

from learning.base.strings import fold
from learning.signals import cue_words
from learning.text.words import UNCHANGED, subject_words

_HEAD = 500
_TAIL = 250
_MAX_WORDS = 40
_LONG = 1500  # characters of prose past which a turn is a brief, where "never" and "don't" are routine
_CLAUSE_ENDS = ",.;:!?\n()—–¡¿。，、！？；："
_MARKS = {
    **UNCHANGED,
    **dict.fromkeys(map(ord, '"*#[]{}<>=+&^|~“”«»'), " "),
    **dict.fromkeys(map(ord, "'’`")),
    **dict.fromkeys(map(ord, _CLAUSE_ENDS), "|"),
}


class CueScore(NamedTuple):
    kind: str  # the likeliest of correction, rule and explanation
    score: float
    words: list[str]  # what the turn is about
    has_steps: bool


def read(text: str) -> CueScore:
    """Score a turn by the cues in it."""
    prose = _without_pastes(text)
    ends = prose
    # People make their point at the start or the end; the middle of a long turn is mostly pasted.
    if len(prose) > _HEAD + _TAIL:
        ends = f"{prose[:_HEAD]}\n{prose[-_TAIL:]}"
    spelled = " ".join(_tokens(ends))
    line = f" ^ | {spelled} | "
    for phrase in cue_words.HARMLESS:
        line = line.replace(phrase, " _ ")

    correction = max(_weight(line, cue_words.CORRECTION), _by_shape(line.split()))
    rule = _weight(line, cue_words.RULE)
    reason = _weight(line, cue_words.EXPLANATION)
    if any(cue in prose[:_HEAD] for cue in cue_words.UNSPACED_CORRECTION):
        correction = either(correction, 0.55)
    if any(cue in prose[:_HEAD] for cue in cue_words.UNSPACED_RULE):
        rule = either(rule, 0.5)

    if rule >= 0.5 or rule > max(correction, reason):
        kind = "rule"
    elif reason > correction:
        kind = "explanation"
    else:
        kind = "correction"
    score = either(either(correction, rule), reason)
    if len(prose) > _LONG:
        score *= 0.6
    return CueScore(kind, score, subject_words(spelled)[:_MAX_WORDS], _has_steps(prose, line))


def from_strongest_cue(text: str) -> str:
    """The text from the sentence that scores highest. Of equals, that is the first."""
    sentences = re.split(r"(?<=[.!?]\s)|(?<=[。！？\n])", _without_pastes(text))
    scores = [read(sentence).score for sentence in sentences]
    return "".join(sentences[scores.index(max(scores)) :])


def either(first: float, second: float) -> float:
    """Two pieces of evidence together: more than each, and less than 1."""
    return round((1 - (1 - first) * (1 - second)) * 1000) / 1000


def words_of(text: str) -> list[str]:
    return [token for token in _tokens(text) if token != "|"]


def _tokens(text: str) -> list[str]:
    """Lower-case words without accents or apostrophes, and `|` where a clause ends."""
    spelled = fold(text.replace(" - ", ",")).translate(_MARKS)
    return spelled.replace("|", " | ").split()


def _weight(line: str, table: dict[float, tuple[str, ...]]) -> float:
    """What a table's cues add up to: the strongest, and half the next, so that length does not score."""
    weights = [0.0, 0.0]
    for weight, phrases in table.items():
        weights += [weight for phrase in phrases if phrase in line]
    *_, second, first = sorted(weights)
    return either(first, second / 2)


def _by_shape(tokens: list[str]) -> float:
    """Score what no fixed phrase catches: "use this, not that", "tabs, not spaces", "stop mocking"."""
    for at, token in enumerate(tokens):
        if token in cue_words.CHOOSE and not cue_words.CONTRAST.isdisjoint(tokens[at + 2 : at + 7]):
            return 0.55
        if token == "not" and tokens[at - 1] == "|" and 3 < at < 12 and "|" in tokens[at + 2 : at + 4]:
            return 0.55
        if token in cue_words.BEFORE_A_HABIT and _is_gerund(tokens[at + 1]):
            openers = ("you",) if token == "keep" else ("|", "please", "and", "just")
            if tokens[at - 1] in openers:
                return 0.7
    return 0.0


def _is_gerund(word: str) -> bool:
    return word.endswith("ing") and not word.endswith("thing")


def _without_pastes(text: str) -> str:
    first, *rest = "\n".join(text.split("```")[::2]).split("\n")
    return "\n".join([first, *(line for line in rest if not _is_pasted(line))])


def _is_pasted(line: str) -> bool:
    """Whether a line is quoted or indented, or has the timestamps and error labels of a log."""
    return line.startswith((">", "    ", "\t", "[")) or line[:4].replace(":", "").isdigit() or "rror:" in line


def _has_steps(prose: str, line: str) -> bool:
    """Whether the turn spells out three steps or more, by number or in words."""
    numbers = re.findall(r"(?<!\S)([123])[.)](?!\S)", prose[: 4 * _LONG])
    return len(set(numbers)) == 3 or sum(line.count(phrase) for phrase in cue_words.SEQUENCE) >= 3
