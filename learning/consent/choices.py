"""What comes of asking the user about a plan, in a conversation or a terminal."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, Generic

from typing_extensions import TypeVar

from learning.base.errors import AfterwordError
from learning.consent.plans import Choice, Item

Data = TypeVar("Data", default=Any)


class NoConsent(AfterwordError):
    def __init__(self, cause: str, next_step: str) -> None:
        super().__init__(f"Nothing was written: {cause}", next_step)


class Unclear(Exception):
    """The reply has no single meaning. The message says why."""


@dataclass(frozen=True)
class Amendment(Generic[Data]):
    """One way in which a reply can change an item before it is saved. Each workflow lists its own."""

    name: str  # as in "make 2 NAME"
    change: Callable[[Item[Data]], Item[Data] | None]  # None for an item that has no such setting
    describe: Callable[[Item[Data]], str]  # what the user is shown of the changed item


@dataclass(frozen=True)
class Consent:
    choice: Choice
    reply_ids: list[str] = field(default_factory=list)  # spent with the plan, so that no other can use them


def is_amended(choice: Choice) -> bool:
    """Whether it would write something that the user has not seen, so that it is read back first."""
    return any(decision.changes for decision in choice)


def second_questions(choice: Choice) -> list[str]:
    questions = [decision.item.second_yes for decision in choice if decision.accepted]
    return list(dict.fromkeys(filter(None, questions)))


def without(choice: Choice, question: str) -> Choice:
    """The choice after a no to a second question."""
    rest = []
    for decision in choice:
        is_refused = decision.accepted and decision.item.second_yes == question
        rest.append(replace(decision, verdict="skip") if is_refused else decision)
    return rest
