"""Which lessons is a prompt or a failure about? When in doubt, none.

The index gives each word of a lesson a weight, such that the words of its subject add up to about 1.
A lesson applies when enough of that weight occurs close together. In a detection signal, which
often repeats an error's own wording, two neighbouring words are also a term.
"""

from __future__ import annotations

from learning.index.compiled import paused_lessons
from learning.text.words import pairs_of, words_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from learning.hosts.hook import HookCall

    # `lessons` holds [name, card]; `subject`, `detail` and `signal` map a term to "lesson:weight ...";
    # `errors` holds the matchers that failures are tried against, each with the number of its `lesson`.
    RecallIndex = dict[str, Any]
    Match = tuple[float, str, str]  # score, name, card

_ENOUGH = 0.6
_ENOUGH_IN_A_PASTE = 0.85  # a long text touches on many things that it is not about
_ENOUGH_OF_A_SIGNAL = 0.62
_MOST_WORDS = 0.66  # a prompt that takes this share of its words from a lesson needs less weight
_ONE_RARE_WORD, _SOME_WORDS = 0.45, 0.5
_CERTAIN = 10.0
_LEAST_SUBJECT = 0.3
_MOST_DETAIL = 0.35
_RARE_DETAIL, _SEVERAL = 0.2, 3
_SENTENCE, _WINDOW, _PASTE = 12, 24, 60  # words
_EDGE = 2000  # characters; of a long text only the head and the tail are read


def about_prompt(index: RecallIndex, prompt: str) -> list[Match]:
    """Lessons whose subject the prompt names, or whose detection signal it reports."""
    words = words_of(_edges(prompt))
    distinct = len(set(words))
    length = min(max(len(words) - _SENTENCE, 0) / (_PASTE - _SENTENCE), 1)
    extra = length * (_ENOUGH_IN_A_PASTE - _ENOUGH)
    scores: dict[int, float] = {}
    for window in _windows(words):
        subjects, details = _weights(index["subject"], set(window)), _weights(index["detail"], set(window))
        for lesson in {*subjects, *details}:
            subject, detail = subjects.get(lesson, []), details.get(lesson, [])
            if (score := _score(subject, detail)) >= _ENOUGH + extra:
                scores[lesson] = max(score, scores.get(lesson, 0))
            elif _says_little_else(subject + detail, distinct):
                scores.setdefault(lesson, _ENOUGH)
        for lesson, signal in _weights(index["signal"], _terms(window)).items():
            if len(signal) > 1 and sum(signal) >= _ENOUGH_OF_A_SIGNAL + extra:
                scores.setdefault(lesson, _ENOUGH)
    return _matches(index, scores)


def about_failure(index: RecallIndex, call: HookCall) -> list[Match]:
    """Lessons whose `error` text is in the output, then those whose detection signal describes it."""
    arguments, error = call.payload.get("tool_input") or {}, call.text("error")
    output = error.partition("\n")[2] if error.startswith("Exit code") else error
    scores: dict[int, float] = {}
    command = set(words_of(str(arguments.get("command", ""))[:300]))
    for window in _windows(words_of(_edges(output))):
        for lesson, signal in _weights(index["signal"], _terms(window) | command).items():
            if (score := sum(signal)) >= _ENOUGH_OF_A_SIGNAL:
                scores[lesson] = max(score, scores.get(lesson, 0))
    if index["errors"]:
        from learning.guards.triggers import Surroundings, meets
        from learning.hosts.tools import ToolUse

        use = ToolUse(call.text("tool_name"), arguments, call.cwd)
        where = Surroundings(call.root)
        met = [guard["lesson"] for guard in index["errors"] if meets(guard, use, where, error)]
        paused = paused_lessons(call.root) if met else []
        scores.update((n, _CERTAIN) for n in met if index["lessons"][n][0] not in paused)
    return _matches(index, scores)


def _score(subject: list[float], detail: list[float]) -> float:
    """Detail only backs up the subject, unless several of its rare words come together."""
    named = sum(subject)
    rare = [weight for weight in detail if weight >= _RARE_DETAIL]
    if len(rare) >= _SEVERAL:
        return named + sum(rare)
    # One shared word is a coincidence.
    if named < _LEAST_SUBJECT or len(subject) + len(detail) < 2:
        return 0
    return named + min(sum(detail), _MOST_DETAIL)


def _says_little_else(shared: list[float], words: int) -> bool:
    """As "can we use localStorage here?" does. `shared` weighs those of its `words` that the lesson has."""
    return len(shared) >= _MOST_WORDS * words and (
        max(shared) >= _ONE_RARE_WORD or sum(shared) >= _SOME_WORDS
    )


def _edges(text: str) -> str:
    return text if len(text) <= 2 * _EDGE else f"{text[:_EDGE]} {text[-_EDGE:]}"


def _windows(words: list[str]) -> Iterator[list[str]]:
    step = _WINDOW // 2
    for start in range(0, max(len(words) - step, 1), step):
        yield words[start : start + _WINDOW]


def _terms(words: list[str]) -> set[str]:
    return {*words, *pairs_of(words)}


def _weights(postings: dict[str, str], terms: set[str]) -> dict[int, list[float]]:
    """For each lesson, the weights of those of `terms` that it holds."""
    found: dict[int, list[float]] = {}
    for term in terms:
        for posting in postings.get(term, "").split():
            lesson, _, weight = posting.partition(":")
            found.setdefault(int(lesson), []).append(float(weight))
    return found


def _matches(index: RecallIndex, scores: dict[int, float]) -> list[Match]:
    lessons = index["lessons"]
    return [(score, lessons[n][0], lessons[n][1]) for n, score in sorted(scores.items())]
