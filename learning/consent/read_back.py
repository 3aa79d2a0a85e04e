"""An amendment, or the model's reading of a reply, is put to the user as one question, and only once."""

from __future__ import annotations

import re
from collections.abc import Mapping

from learning.base.strings import fold, one_line
from learning.consent.choices import second_questions
from learning.consent.exchanges import Exchange, items_in, plain
from learning.consent.picker import as_reply
from learning.consent.plans import Choice, Decision
from learning.consent.replies import parse_confirmation

# No item has the number 0, and a digit needs no translating.
DIGITS = "1 = yes, 0 = no"

_ANSWERS = {"accept": "yes to", "edit": "yes to", "reject": "no to", "skip": "skip"}
_SIGNS = {"accept": "✓", "edit": "✓", "reject": "✗", "skip": "–"}


def question_about(choice: Choice) -> str:
    """It names only the titles that would be saved, so that the whole list cannot pass for it."""
    chosen = [_described(number, d) for number, d in enumerate(choice, 1) if d.accepted]
    others = [str(number) for number, decision in enumerate(choice, 1) if not decision.accepted]
    if not chosen:
        return "Go ahead with none of them?"
    left_out = f", and leave out {_joined(others)}" if others else ""
    return " ".join([f"Go ahead with {_joined(chosen)}{left_out}?", *second_questions(choice)])


def question_about_each(decisions: Mapping[int, Decision]) -> str:
    """For items that are answered one at a time, by their index."""
    answers = [f"{_ANSWERS[d.verdict]} {_described(index + 1, d)}" for index, d in sorted(decisions.items())]
    return f"Is this what you mean: {'; '.join(answers)}?"


def summary_of(decisions: Mapping[int, Decision]) -> str:
    """The same for the picker, in signs, which need no translating."""
    lines = [f"{_SIGNS[d.verdict]} {_described(index + 1, d)}" for index, d in sorted(decisions.items())]
    return "\n".join([*lines, *second_questions(list(decisions.values()))])


def was_put(choice: Choice, shown: str) -> bool:
    """The model may translate the question, as long as it names the same titles and changes."""
    if summary_of(dict(enumerate(choice))) in shown or plain(question_about(choice)) in plain(shown):
        return True
    chosen = [index for index, decision in enumerate(choice) if decision.accepted]
    details = [words for d in choice for words in (*d.changes, d.text) if words]
    return (
        bool(chosen)
        and "?" in fold(shown)
        and items_in(shown, [decision.item for decision in choice]) == chosen
        and all(plain(words) in plain(shown) for words in details)
    )


def agreement(exchange: Exchange) -> bool | None:
    """A plain yes or no. A digit counts only where the question has said what it stands for."""
    digit = fold(exchange.reply).strip(" .。\n")
    if digit in ("0", "1") and re.search(r"\b1 ?=", fold(exchange.shown)):
        return digit == "1"
    return parse_confirmation(exchange.reply)


def may_be_a_yes(reply: str) -> bool:
    """Whether the model's word is enough for an answer to our question that code cannot read.

    To ask again would be to ask the same thing twice. But an answer that opens with a no, asks something, or
    names a number is not a plain yes, whatever the model makes of it.
    """
    opening = re.split(r"\W", reply.strip(), maxsplit=1)[0]
    return parse_confirmation(as_reply(opening)) is not False and not re.search(r"[\d?]", fold(reply))


def _described(number: int, decision: Decision) -> str:
    changes = list(decision.changes)
    if decision.text:
        changes.insert(0, f'reworded to "{one_line(decision.text)}"')
    title = f'{number} "{decision.item.title}"'
    return f"{title} ({'; '.join(changes)})" if changes else title


def _joined(parts: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(parts[:-1]), parts[-1]]))
