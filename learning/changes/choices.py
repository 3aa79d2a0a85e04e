"""What comes of asking the user about a plan, in a conversation or a terminal."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

from learning.base.errors import AfterwordError
from learning.changes.plans import Choice


class NoConsent(AfterwordError):
    def __init__(self, cause: str, next_step: str) -> None:
        super().__init__(f"Nothing was written: {cause}", next_step)


@dataclass(frozen=True)
class Consent:
    choice: Choice
    reply_ids: list[str] = field(default_factory=list)  # spent with the plan, so that no other can use them


def second_questions(choice: Choice) -> list[str]:
    return list(dict.fromkeys(d.item.second_yes for d in choice if d.accepted and d.item.second_yes))


def without(choice: Choice, question: str) -> Choice:
    """The choice after a no to a second question."""
    return [replace(d, verdict="skip") if d.accepted and d.item.second_yes == question else d for d in choice]
