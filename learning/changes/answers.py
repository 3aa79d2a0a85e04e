"""What an answer to AskUserQuestion means for a plan."""

from __future__ import annotations

import re

from learning.changes.exchanges import Question, items_in
from learning.changes.plans import Choice, Decision, Item
from learning.changes.replies import Unclear, parse_selection, parse_verdict


def words_of(question: Question) -> str:
    """A label is read by its opening word, as in "Yes, create it"; typed words are read whole."""
    opening = re.match(r"(\w+)\s*[,:(—–-]", question.answer)
    is_label = question.answer in question.options
    return opening[1] if opening and is_label else question.answer


def choice_from(questions: list[Question], items: list[Item]) -> Choice:
    """Options that are titles, one question for each item, or a typed selection. A blank answer skips."""
    decided: dict[int, Decision] = {}
    for question in questions:
        if question.answer.strip():
            decided.update(_decisions(question, items))
    if not decided:
        raise Unclear("no question was answered")
    return [decided.get(index, Decision(item, "skip")) for index, item in enumerate(items)]


def _decisions(question: Question, items: list[Item]) -> dict[int, Decision]:
    subjects = items_in(question.shown, items)
    if len(subjects) == 1 and (verdict := parse_verdict(words_of(question))) and verdict != ("edit", ""):
        return {subjects[0]: Decision(items[subjects[0]], *verdict)}
    picks = [_item_of(label, question, items) for label in question.picked() or ()]
    if picks and None not in picks:
        return {index: Decision(items[index], "accept" if index in picks else "reject") for index in subjects}
    choice = parse_selection(question.answer.removesuffix("(Recommended)"), items)
    # "None" under one question of several speaks for that question's options alone.
    return {index: choice[index] for index in subjects or range(len(items))}


def _item_of(label: str, question: Question, items: list[Item]) -> int | None:
    named = items_in(label, items)
    if not named and not parse_verdict(label.partition(" ")[0]) and not label.lower().startswith("none"):
        named = items_in(question.options[label], items)
    return named[0] if len(named) == 1 else None
