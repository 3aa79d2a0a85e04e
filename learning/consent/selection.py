"""The grammar of a typed choice from a list: 1,3 or 1-4, all, none, skip 2, drop low, make 2 global.

A reply with any other word in it is `Unclear`, and is left to the model to read.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from learning.base.strings import fold
from learning.consent.choices import Amendment, Unclear
from learning.consent.plans import Item
from learning.consent.replies import POLITE

_LONGEST = 1000
_RANGE = r"#?(\d{1,4})(?: ?[-–] ?(\d{1,4}))?"
_NUMBERS = rf"(?P<numbers>{_RANGE}(?:(?: ?[,、&] ?| and | y | ){_RANGE})*)"
_CLAUSES = {
    "skip": rf"(?:skip|drop|(?:all )?except|all but|todos menos(?: el)?) {_NUMBERS}",
    "band": r"drop (?P<band>low|medium)",
    "make": rf"make {_NUMBERS} (?P<name>[a-z]+)",
    "take": rf"(?:only |solo )?{_NUMBERS}",
    "all": r"all|tod[oa]s",
    "none": r"none|ningun[oa]|no",
}
_CLAUSE_END = r"(?= ?(?:[,;!\n。]|\.(?!\d)|$)| (?:and|y) [a-z]| (?:skip|drop|except) )"
_BETWEEN = re.compile(r"[\s,;.!。]*(?:(?:and|y) (?=[a-z]))?")


@dataclass
class Selection:
    taken: set[int] = field(default_factory=set)
    left_out: set[int] = field(default_factory=set)
    amended: list[tuple[int, Amendment]] = field(default_factory=list)
    clauses: list[str] = field(default_factory=list)  # their kinds, in order


def select(reply: str, items: Sequence[Item], amendments: Sequence[Amendment]) -> Selection:
    """What the clauses of a reply say. It has no edits in it."""
    if len(reply) > _LONGEST:
        raise Unclear("it is too long for a choice")
    text = re.sub(rf"\b(?:{POLITE})\b|[\"'`“”]", " ", fold(reply))
    text = re.sub(r"[^\S\n]+", " ", text).strip()
    selection = Selection()
    while text := _BETWEEN.sub("", text, count=1):
        kind, clause = _first_clause(text)
        if kind == "take":
            if {"skip", "band"}.intersection(selection.clauses):
                raise Unclear(f"{clause['numbers']} may be to save or to leave out")
            selection.taken.update(_numbers(clause, len(items)))
        elif kind == "skip":
            if selection.left_out and clause[0].startswith("except"):
                raise Unclear("it makes an exception to what is left out")
            selection.left_out.update(_skipped(clause, len(items), selection.taken))
        elif kind == "band":
            selection.left_out.update(_in_band(clause["band"], items))
        elif kind == "make":
            amendment = _amendment(clause["name"], amendments)
            selection.amended += [(number, amendment) for number in _numbers(clause, len(items))]
        selection.clauses.append(kind)
        text = text[clause.end() :]
    return selection


def _first_clause(text: str) -> tuple[str, re.Match[str]]:
    for kind, form in _CLAUSES.items():
        if clause := re.match(f"(?:{form}){_CLAUSE_END}", text):
            return kind, clause
    raise Unclear(f'"{text[:30]}" is not one of the usual forms')


def _numbers(clause: re.Match[str], total: int) -> list[int]:
    numbers: list[int] = []
    for first, last in re.findall(_RANGE, clause["numbers"]):
        span = range(int(first), int(last or first) + 1)
        if not span:
            raise Unclear(f"the range {first}-{last} runs backwards")
        if span[0] < 1 or span[-1] > total:
            raise Unclear(f"there is no number {span[0] if span[0] < 1 else span[-1]}")
        numbers += span
    return numbers


def _skipped(clause: re.Match[str], total: int, taken: set[int]) -> list[int]:
    """In "1, skip 2, 3" and "skip 2, 1 and 3", the comma may end what is skipped."""
    numbers = _numbers(clause, total)
    goes_back = numbers != sorted(numbers) and re.search(r",.* (?:and|y) ", clause["numbers"])
    if goes_back or (taken and len(numbers) > 1 and not taken.issuperset(numbers)):
        raise Unclear(f"number {numbers[-1]} may be one to save or one to leave out")
    if taken and taken.issubset(numbers):
        raise Unclear(f"it both saves and leaves out number {min(taken)}")
    return numbers


def _in_band(band: str, items: Sequence[Item]) -> list[int]:
    """Dropping the medium ones and keeping the low ones would make no sense."""
    if not any(item.confidence for item in items):
        raise Unclear("these items have no confidence to choose by")
    return [number for number, item in enumerate(items, 1) if item.confidence in ("low", band)]


def _amendment(name: str, amendments: Sequence[Amendment]) -> Amendment:
    for amendment in amendments:
        if amendment.name == name:
            return amendment
    raise Unclear(f'an item cannot be made "{name}"')
