"""Before a guess, an amendment or the model's reading is acted on, it is put to the user as one question."""

from __future__ import annotations

import re
from collections.abc import Mapping

from learning.base.strings import fold, one_line
from learning.consent.choices import NoConsent, Reading, Unclear
from learning.consent.exchanges import items_in, plain
from learning.consent.menu import Menu
from learning.consent.plans import Choice, Decision, Plan

_ANSWERS = {"accept": "yes to", "edit": "yes to", "reject": "no to", "skip": "skip"}
_LAST_QUESTION = re.compile(r"([^.?!:\n]+)\?[\s*_]*(?:[(\[][\w /]+[)\]])?\s*$")
_FRAME = re.compile(
    r"^\W*(?:(?:so|ok|just to (?:confirm|check)|entonces)\W+)?"
    r"(?:(?:do |did )?you (?:mean|want(?: me to)?)|(?:shall|should) i|quieres decir|te refieres al?|guardo)?"
    r"|,\s*(?:right|correct|verdad|cierto)$"
)


def question_about(choice: Choice) -> str:
    """It names only the titles that would be saved, so that the whole list cannot pass for it."""
    chosen = [_described(number, d) for number, d in enumerate(choice, 1) if d.accepted]
    others = [str(number) for number, decision in enumerate(choice, 1) if not decision.accepted]
    if not chosen:
        return "Go ahead with none of them?"
    left_out = f", and leave out {_joined(others)}" if others else ""
    return f"Go ahead with {_joined(chosen)}{left_out}?"


def question_about_each(decisions: Mapping[int, Decision]) -> str:
    """For items that are answered one at a time, by their index."""
    answers = [f"{_ANSWERS[d.verdict]} {_described(index + 1, d)}" for index, d in sorted(decisions.items())]
    return f"Is this what you mean: {'; '.join(answers)}?"


def was_put(choice: Choice, shown: str) -> bool:
    """The model may translate the question, as long as it names the same titles and changes."""
    if plain(question_about(choice)) in plain(shown):
        return True
    chosen = [index for index, decision in enumerate(choice) if decision.accepted]
    details = [words for d in choice for words in (*d.changes, d.text) if words]
    return (
        bool(chosen)
        and "?" in shown
        and items_in(shown, [decision.item for decision in choice]) == chosen
        and all(plain(words) in plain(shown) for words in details)
    )


def own_question(said: str, menu: Menu) -> Reading | None:
    """What a question of the model's own proposes, if the grammar can read it: "Do you mean 1 and 2?"."""
    text = fold(said[-2000:])
    for number, item in enumerate(menu.items, 1):
        title = re.escape(fold(item.title))
        text = re.sub(rf"\b{number}\W{{1,4}}{title}", f"{number} ", text)
    if not (asked := _LAST_QUESTION.search(text)):
        return None
    try:
        reading = menu.read(_FRAME.sub("", asked[1].strip()))
    except Unclear:
        return None
    return reading if re.search(r"\d|\b(?:all|both|first|last|tod[oa]s|amb[oa]s)\b", asked[1]) else None


def ask_for_a_yes(plan: Plan, question: str) -> NoConsent:
    return NoConsent(
        "the user has to confirm what they meant",
        f"Ask them this, word for word, and wait: «{question}» Then run: {plan.apply_command}",
    )


def _described(number: int, decision: Decision) -> str:
    changes = list(decision.changes)
    if decision.text:
        changes.insert(0, f'reworded to "{one_line(decision.text)}"')
    title = f'{number} "{decision.item.title}"'
    return f"{title} ({'; '.join(changes)})" if changes else title


def _joined(parts: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(parts[:-1]), parts[-1]]))
