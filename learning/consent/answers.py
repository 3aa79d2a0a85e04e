"""What an answer in the host's picker means for a plan."""

from __future__ import annotations

import re
from contextlib import suppress

from learning.consent.choices import Reading, Unclear
from learning.consent.exchanges import Question, items_in, plain
from learning.consent.menu import Menu
from learning.consent.plans import Decision
from learning.consent.replies import parse_verdict

_LABEL = re.compile(r"(\w+)\s*[,:(—–-](.*)")
_ECHO = re.compile(r" (?:\w+ (?:it|this|them)|\w+l[oa]s?) ")  # "create it", "créalo"


def words_of(question: Question) -> str:
    """Typed words are read whole. So is a label, unless all after its first word echoes the question."""
    answer = question.answer.removesuffix("(Recommended)").strip()
    label = _LABEL.fullmatch(answer)
    if not label or question.answer not in question.options:
        return answer
    opening = parse_verdict(label[1])
    rest = plain(label[2])
    echoes = _ECHO.fullmatch(rest) or set(rest.split()) <= set(plain(question.text).split())
    contradicts = parse_verdict(rest) not in (None, opening)
    if opening and echoes and not contradicts and not re.search(r"\d", rest):
        return label[1]
    return answer


def reading_from(questions: list[Question], menu: Menu) -> Reading:
    """Options that are titles, one question for each item, or a typed selection. A blank answer skips."""
    decided: dict[int, Decision] = {}
    is_guess = False
    for question in questions:
        if question.answer.strip():
            subjects = items_in(question.shown, menu.items)
            indexes, reading = _read(question, subjects, menu)
            decided.update(zip(indexes, reading.choice))
            is_guess |= reading.is_guess
    if not decided:
        raise Unclear("no question was answered")
    return Reading(
        [decided.get(index, Decision(item, "skip")) for index, item in enumerate(menu.items)], is_guess
    )


def _read(question: Question, subjects: list[int], menu: Menu) -> tuple[list[int], Reading]:
    """The indexes of the items that the answer decides, and its decision on each."""
    if len(subjects) == 1:
        with suppress(Unclear):
            return subjects, menu.read_about(subjects[0], words_of(question))
    picks = [_item_of(label, question, menu) for label in question.picked() or ()]
    if picks and None not in picks:
        return subjects, Reading(
            [Decision(menu.items[i], "accept" if i in picks else "reject") for i in subjects]
        )
    reading = menu.read(words_of(question))
    # "None" under one question of several speaks for that question's options alone.
    indexes = subjects or list(range(len(menu.items)))
    if reading.by_name and any(d.accepted and i not in indexes for i, d in enumerate(reading.choice)):
        raise Unclear("it names a number that the question did not offer")
    return indexes, Reading([reading.choice[index] for index in indexes], reading.is_guess)


def _item_of(label: str, question: Question, menu: Menu) -> int | None:
    named = items_in(label, menu.items)
    if not named and not parse_verdict(label.partition(" ")[0]) and not label.lower().startswith("none"):
        named = items_in(question.options[label], menu.items)
    return named[0] if len(named) == 1 else None
