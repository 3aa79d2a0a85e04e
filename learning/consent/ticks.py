"""A list in the picker: each item is an option, so that a digit chooses that item and no other.

A key that is no option's starts the free text. So the typed reply `1,3` comes back as a tick and `,3`, and
is put together again here.
"""

from __future__ import annotations

import re
from collections.abc import Sequence

from learning.base.strings import clip
from learning.consent.choices import Unclear
from learning.consent.exchanges import Question
from learning.consent.menu import Menu
from learning.consent.picker import as_reply
from learning.consent.plans import Choice, Decision, Item

LONGEST_TITLE = 200

_SHORTHANDS = {"a": "all", "n": "none"}
_GOES_ON_FROM_A_NUMBER = re.compile(r"[,、–-]")


def label_of(number: int, item: Item) -> str:
    return f"#{number} {clip(item.title, LONGEST_TITLE)}"


def read_ticks(tabs: Sequence[Question], menu: Menu) -> Choice | None:
    """The choice made on these tabs, or None if they are not the list's. A blank tab decides nothing."""
    numbers = {label_of(number, item): number for number, item in enumerate(menu.items, 1)}
    if not tabs or any(numbers.keys().isdisjoint(tab.options) for tab in tabs):
        return None
    answered = [tab for tab in tabs if tab.answer]
    choice = [Decision(item, "skip") for item in menu.items]
    replies = []
    has_words = False
    for tab in answered:
        labels, words = tab.parts(numbers)
        ticked = [numbers[label] for label in labels]
        if len(answered) == 1 and _may_be_one_number(ticked, words, len(menu.items)):
            raise Unclear("its two digits may be one number")
        replies.append(_as_typed(ticked, words))
        has_words = has_words or bool(words)
        for label in numbers.keys() & tab.options:
            index = numbers[label] - 1
            choice[index] = Decision(menu.items[index], "accept" if label in labels else "reject")
    return menu.read("; ".join(replies)) if has_words else choice


def _as_typed(ticked: list[int], words: str) -> str:
    numbers = ",".join(map(str, ticked))
    if _GOES_ON_FROM_A_NUMBER.match(words):
        if not ticked:
            raise Unclear("the picker took its first digit for a key")
        return numbers + words
    words = _SHORTHANDS.get(words.lower()) or as_reply(words)
    return "; ".join(filter(None, [numbers, words]))


def _may_be_one_number(ticked: list[int], words: str, total: int) -> bool:
    """Typing 12 ticks the first item and the second."""
    keys = "".join(map(str, ticked)) + words
    number = re.match(r"1\d(?!\d)", keys)
    return bool(number and ticked[:1] == [1] and int(number[0]) <= total)
