"""Which lessons is a prompt or a failure about? When in doubt, none.

The index gives each word of a lesson a weight, such that the words of its subject add up to about 1.
A lesson applies when enough of that weight occurs close together.
"""

from __future__ import annotations

from learning.recall.index import paused_lessons
from learning.recall.words import words_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from learning.host.hook import HookCall

    # `lessons` holds [name, card]; `subject`, `detail` and `signal` map a word to "lesson:weight ...";
    # `errors` holds the matchers that failures are tried against, each with the number of its `lesson`.
    RecallIndex = dict[str, Any]
    Match = tuple[float, str, str]  # score, name, card

ENOUGH = 0.6
_ENOUGH_IN_A_PASTE = 0.85  # a long text touches on many things that it is not about
_CERTAIN = 10.0
_LEAST_SUBJECT = 0.3
_MOST_DETAIL = 0.35
_RARE_DETAIL, _SEVERAL = 0.2, 3
_SENTENCE, _WINDOW, _PASTE = 12, 24, 60  # words
_EDGE = 2000  # characters; of a long text only the head and the tail are read


def about_prompt(index: RecallIndex, prompt: str) -> list[Match]:
    words = words_of(_edges(prompt))
    length = min(max(len(words) - _SENTENCE, 0) / (_PASTE - _SENTENCE), 1)
    enough = ENOUGH + length * (_ENOUGH_IN_A_PASTE - ENOUGH)
    scores: dict[int, float] = {}
    for window in _windows(words):
        subjects, details = _weights(index["subject"], window), _weights(index["detail"], window)
        for lesson in {*subjects, *details}:
            if (score := _score(subjects.get(lesson, []), details.get(lesson, []))) >= enough:
                scores[lesson] = max(score, scores.get(lesson, 0))
    return _matches(index, scores)


def about_failure(index: RecallIndex, call: HookCall) -> list[Match]:
    """Lessons whose `error` text is in the output, then those whose detection signal describes it."""
    arguments, error = call.payload.get("tool_input") or {}, call.text("error")
    output = error.partition("\n")[2] if error.startswith("Exit code") else error
    scores: dict[int, float] = {}
    command = set(words_of(str(arguments.get("command", ""))[:300]))
    for window in _windows(words_of(_edges(output))):
        for lesson, weights in _weights(index["signal"], window | command).items():
            if sum(weights) >= ENOUGH:
                scores[lesson] = max(sum(weights), scores.get(lesson, 0))
    if index["errors"]:
        from learning.recall.matching import ToolUse

        use = ToolUse(call.text("tool_name"), arguments, call.cwd, call.root, error=error)
        met = [guard["lesson"] for guard in index["errors"] if use.meets(guard)]
        paused = paused_lessons(call.root) if met else []
        scores.update((n, _CERTAIN) for n in met if index["lessons"][n][0] not in paused)
    return _matches(index, scores)


def _score(subject: list[float], detail: list[float]) -> float:
    """Detail only backs up the subject, unless several of its rare words come together."""
    rare = [weight for weight in detail if weight >= _RARE_DETAIL]
    if len(rare) >= _SEVERAL:
        return sum(subject) + sum(rare)
    # One shared word is a coincidence, unless it is the lesson's whole subject.
    if sum(subject) < (_LEAST_SUBJECT if len(subject) + len(detail) > 1 else 1):
        return 0
    return sum(subject) + min(sum(detail), _MOST_DETAIL)


def _edges(text: str) -> str:
    return text if len(text) <= 2 * _EDGE else f"{text[:_EDGE]} {text[-_EDGE:]}"


def _windows(words: list[str]) -> Iterator[set[str]]:
    step = _WINDOW // 2
    for start in range(0, max(len(words) - step, 1), step):
        yield set(words[start : start + _WINDOW])


def _weights(postings: dict[str, str], window: set[str]) -> dict[int, list[float]]:
    """For each lesson, the weights of those of its words that are in the window."""
    found: dict[int, list[float]] = {}
    for word in window:
        for posting in postings.get(word, "").split():
            lesson, _, weight = posting.partition(":")
            found.setdefault(int(lesson), []).append(float(weight))
    return found


def _matches(index: RecallIndex, scores: dict[int, float]) -> list[Match]:
    lessons = index["lessons"]
    return [(score, lessons[n][0], lessons[n][1]) for n, score in sorted(scores.items())]
