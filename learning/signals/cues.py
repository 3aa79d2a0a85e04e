"""How much a turn's own words sound like a correction, a rule or a reason. This ranks and never filters."""

from __future__ import annotations

from learning.base.strings import fold
from learning.signals import cue_words
from learning.text.words import UNCHANGED, subject_words

_HEAD, _TAIL = 500, 250
_MAX_WORDS = 40
_LONG = 1500  # characters of prose past which a turn is a brief, where "never" and "don't" are routine
_CLAUSE_ENDS = ",.;:!?\n()—–¡¿。，、！？；："
_MARKS = {
    **UNCHANGED,
    **dict.fromkeys(map(ord, '"*#[]{}<>=+&^|~“”«»'), " "),
    **dict.fromkeys(map(ord, "'’`")),
    **dict.fromkeys(map(ord, _CLAUSE_ENDS), "|"),
}
_TABLES = {"correction": cue_words.CORRECTION, "rule": cue_words.RULE, "explanation": cue_words.EXPLANATION}

_LONGEST_ENDING = 120  # characters; a longer prompt has more work in it
_ENDINGS = frozenset((
    "ship it", "we are done", "were done", "all done", "thats all", "thats it", "wrap up",
    "wrap it up", "call it a day", "merge it", "commit push", "push it", "open a pr", "create a pr",
    "ya terminamos", "terminamos", "eso es todo", "subelo", "commit y push",
))  # fmt: skip
_PADDING = frozenset((
    "ok", "okay", "good", "great", "lgtm", "thanks", "please", "now", "just", "lets", "and", "then", "can",
    "you", "i", "think", "here", "for", "today", "listo", "vale", "perfecto", "gracias", "haz", "por", "hoy",
))  # fmt: skip
_CLAUSE_MARKS = {**dict.fromkeys(map(ord, "'’")), **dict.fromkeys(map(ord, ",.;:!?¡¿\n"), "|")}


def _by_longest_word() -> dict[str, list[tuple[str, str, float]]]:
    """An index, so that a turn is searched only for the few phrases that it could hold."""
    index: dict[str, list[tuple[str, str, float]]] = {}
    for kind, table in _TABLES.items():
        for weight, phrases in table.items():
            for phrase in phrases:
                index.setdefault(max(phrase.split(), key=len), []).append((phrase, kind, weight))
    return index


_INDEX = _by_longest_word()
_HARMLESS = [(phrase.split()[-1], phrase) for phrase in cue_words.HARMLESS]
_SEQUENCE = [(phrase.split()[-1], phrase) for phrase in cue_words.SEQUENCE]
_SHAPING = cue_words.CHOOSE | cue_words.BEFORE_A_HABIT | {"not"}


class CueScore:
    """`kind` is the likeliest of correction, rule and explanation. `words` say what the turn is about."""

    __slots__ = ("has_steps", "kind", "score", "words")

    def __init__(self, kind: str, score: float, words: list[str], has_steps: bool) -> None:
        self.kind, self.score, self.words, self.has_steps = kind, score, words, has_steps


def read(text: str) -> CueScore:
    prose = _without_pastes(text)
    # People make their point at the start or the end; the middle of a long turn is mostly pasted.
    tokens = _tokens(prose if len(prose) <= _HEAD + _TAIL else f"{prose[:_HEAD]}\n{prose[-_TAIL:]}")
    line, present = f" ^ | {' '.join(tokens)} | ", {"^", "|", *tokens}
    for word, phrase in _HARMLESS:
        if word in present:
            line = line.replace(phrase, " _ ")
    correction, rule, reason = map(_together, _cues_in(line, present).values())
    if not _SHAPING.isdisjoint(present):
        correction = max(correction, _by_shape(line.split()))
    if not prose.isascii():
        start = prose[:_HEAD]
        correction = either(correction, 0.55 * any(cue in start for cue in cue_words.UNSPACED_CORRECTION))
        rule = either(rule, 0.5 * any(cue in start for cue in cue_words.UNSPACED_RULE))
    if rule >= 0.5 or rule > max(correction, reason):
        kind = "rule"
    else:
        kind = "explanation" if reason > correction else "correction"
    score = either(either(correction, rule), reason) * (0.6 if len(prose) > _LONG else 1)
    return CueScore(
        kind, score, subject_words(" ".join(tokens))[:_MAX_WORDS], _has_steps(prose, line, present)
    )


def either(first: float, second: float) -> float:
    """Two pieces of evidence together: more than each, and less than 1."""
    return round((1 - (1 - first) * (1 - second)) * 1000) / 1000


def words_of(text: str) -> list[str]:
    return [token for token in _tokens(text) if token != "|"]


def _tokens(text: str) -> list[str]:
    """Lower-case words without accents or apostrophes, and `|` where a clause ends."""
    text = text.replace(" - ", ",")
    if text.isascii():
        return text.translate(_MARKS).lower().replace("|", " | ").split()
    # Only the words that need it take the slow way, which is a character at a time.
    pieces = (word if word.isascii() else fold(word.translate(_MARKS)) for word in text.split(" "))
    return " ".join(pieces).translate(_MARKS).lower().replace("|", " | ").split()


def _cues_in(line: str, present: set[str]) -> dict[str, list[float]]:
    """The weights of the cues that a turn holds, by kind."""
    found: dict[str, list[float]] = {kind: [] for kind in _TABLES}
    for word in _INDEX.keys() & present:
        for phrase, kind, weight in _INDEX[word]:
            if phrase in line:
                found[kind].append(weight)
    return found


def _together(weights: list[float]) -> float:
    """The strongest cue counts in full and the next in half, so that length alone does not score."""
    if len(weights) < 2:
        return sum(weights)
    *_, second, first = sorted(weights)
    return either(first, second / 2)


def _by_shape(tokens: list[str]) -> float:
    """Corrections that no fixed phrase catches: "use this, not that", "tabs, not spaces", "stop mocking"."""
    for at, token in enumerate(tokens):
        if token in cue_words.CHOOSE and not cue_words.CONTRAST.isdisjoint(tokens[at + 2 : at + 7]):
            return 0.55
        if token == "not" and tokens[at - 1] == "|" and 3 < at < 12 and "|" in tokens[at + 2 : at + 4]:
            return 0.55
        is_habit = token in cue_words.BEFORE_A_HABIT and _is_gerund(tokens[at + 1])
        if is_habit and tokens[at - 1] in (("you",) if token == "keep" else ("|", "please", "and", "just")):
            return 0.7
    return 0.0


def _is_gerund(word: str) -> bool:
    return word.endswith("ing") and not word.endswith("thing")


def _without_pastes(text: str) -> str:
    first, *rest = "\n".join(text.split("```")[::2]).split("\n")
    return "\n".join([first, *(line for line in rest if not _is_pasted(line))])


def _is_pasted(line: str) -> bool:
    """Quoted, indented, or with the timestamps and error labels of a log."""
    return line.startswith((">", "    ", "\t", "[")) or line[:4].replace(":", "").isdigit() or "rror:" in line


def _has_steps(prose: str, line: str, present: set[str]) -> bool:
    if "3." in prose or "3)" in prose:
        numbers = {word[0] for word in prose[: 4 * _LONG].split() if len(word) == 2 and word[1] in ".)"}
        if numbers >= {"1", "2", "3"}:
            return True
    return sum(line.count(phrase) for word, phrase in _SEQUENCE if word in present) >= 3


def wraps_up(prompt: str) -> bool:
    """A whole clause has to say so: "don't ship it" and "once we're done" do not."""
    if len(prompt) > _LONGEST_ENDING:
        return False
    clauses = fold(prompt).translate(_CLAUSE_MARKS).split("|")
    return any(
        " ".join(word for word in clause.split() if word not in _PADDING) in _ENDINGS for clause in clauses
    )
