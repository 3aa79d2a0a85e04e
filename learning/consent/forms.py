"""Every question that we put in the host's picker, and how the model is told to put it."""

from __future__ import annotations

import math
import unicodedata
from collections.abc import Mapping

from learning.base.strings import clip, one_line
from learning.consent.choices import NoConsent
from learning.consent.picker import (
    MAX_FORMS,
    MAX_NOTICE,
    MAX_OPTIONS,
    Form,
    Showing,
    leave,
    length_of,
    stand_in,
    wording,
)
from learning.consent.plans import Item, Plan
from learning.consent.read_back import DIGITS
from learning.consent.ticks import LONGEST_TITLE, label_of
from learning.hosts.conversations import inside_client, picker_call
from learning.text.wrapping import wrapped

# What is left for a question's body on a screen of 80 by 24.
_COLUMNS = 74
_ROWS = 11
_LONGEST_BODY = 1500

_OF_ONE = ("yes", "no", "not now")
_OF_EACH = ("yes", "no", "not now", "stop")
_YES_OR_NO = ("yes", "no")

SHOW_THE_LIST = "Show the list above, whole, and wait for the reply"


def next_step(plan: Plan, typed: str = SHOW_THE_LIST, language: str = "") -> str:
    """The last line of a command that has made a plan.

    `typed` is how to ask where there is no picker, and `language` is the code of the user's, if it is known.
    """
    if not inside_client():
        return f"Plan {plan.id}. To choose, run: {plan.apply_command}"
    how = how_to_ask(plan, opening(plan), typed, language)
    return f"Plan {plan.id}. {how}. Then run: {plan.apply_command}"


def how_to_ask(plan: Plan, showing: Showing | None, typed: str, language: str = "") -> str:
    """Leave `showing` for the hooks, and tell the model to call for it. With no picker, this is `typed`."""
    if not showing or length_of(showing.notice) > MAX_NOTICE:
        return typed
    if not (call := picker_call(stand_in(plan.id, language))):
        return typed
    leave(plan.id, showing)
    if not language:
        call += ", and the user's language code as its header"
    return (
        f"{call}. A hook fills in the real question, so do not repeat it. "
        f"Only if you have no such tool: {typed}"
    )


class Asker:
    """Turns what a plan still waits for into a refusal that tells the model how to ask."""

    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.has_picker = True  # until it fails in this conversation

    def how(self, showing: Showing | None, typed: str) -> str:
        return how_to_ask(self.plan, showing if self.has_picker else None, typed)

    def ask(self, cause: str, showing: Showing | None, typed: str) -> NoConsent:
        return NoConsent(cause, f"{self.how(showing, typed)}. Then run: {self.plan.apply_command}")

    def ask_for_a_yes(self, cause: str, showing: Showing, question: str) -> NoConsent:
        typed = f"Ask them this, with its titles and digits as they are, and wait: «{question} ({DIGITS})»"
        return self.ask(cause, showing, typed)


def as_text(number: int, item: Item) -> str:
    """An item that is answered by itself, with its question, where there is no picker."""
    return f"{item.describe(number)}\n    {wording(item.asks, 'en').partition('?')[0]}? [y/n/edit/skip]"


def opening(plan: Plan) -> Showing:
    """The first thing that the user is asked about a plan."""
    if plan.mode == "each":
        return one_by_one(dict(enumerate(plan.items)))
    numbered = dict(enumerate(plan.items, 1))
    if len(numbered) == 1:
        return _fitted(Form(whole_list(plan), plan.items[0].asks, _OF_ONE), numbered)
    body = wrapped(whole_list(plan), _COLUMNS)
    if len(numbered) > MAX_FORMS * MAX_OPTIONS:
        return _fitted(Form(body, "type", ("not now", "none")), numbered)
    return _choosing(body, numbered)


def _choosing(body: str, numbered: Mapping[int, Item]) -> Showing:
    """A list whose items are the options.

    A digit picks an option at once, and a user will type an item's number. So "All" gets a key only in a
    list of two, where the keys are enough for every choice and 3 is no item's.
    """
    is_tall = not _fits(body, _ROWS - 2)
    usual = [str(number) for number, item in numbered.items() if item.on_yes]
    has_extras = 0 < len(usual) < len(numbered)
    tabs = _in_tabs(list(numbered))
    forms = []
    for numbers in tabs:
        span = f"{numbers[0]}-{numbers[-1]}"
        form = Form(span, "tick", items=_options({n: numbered[n] for n in numbers}, with_guards=is_tall))
        forms.append(form._replace(tab=span) if len(tabs) > 1 else form)
    first = forms[0]._replace(body="" if is_tall else body, is_abridged=is_tall, hint="or type")
    if has_extras:
        first = first._replace(hint="or usual", usual=",".join(usual))
    elif len(numbered) == 2:
        first = first._replace(asks="which", hint="", answers=("all", "none"))
    return Showing([first, *forms[1:]], notice=body if is_tall else "")


def _in_tabs(numbers: list[int]) -> list[list[int]]:
    """Full tabs first, so that the first four keys are the first four items. A tab needs two options."""
    tabs = [numbers[start : start + MAX_OPTIONS] for start in range(0, len(numbers), MAX_OPTIONS)]
    if len(tabs[-1]) == 1:
        tabs[-1].insert(0, tabs[-2].pop())
    return tabs


def _options(numbered: Mapping[int, Item], *, with_guards: bool) -> list[tuple[str, str]]:
    # The picker draws a line break in an option as a broken sign.
    guards = [one_line(item.if_shown.replace("\n", " · ")) for item in numbered.values()]
    if not (with_guards and _fits("\n".join(guards), _ROWS - 2)):
        guards = [""] * len(guards)
    return [(label_of(number, item), guard) for (number, item), guard in zip(numbered.items(), guards)]


def whole_list(plan: Plan) -> str:
    """All that the user is to see of a plan, with nothing on how to answer."""
    if plan.bare_listing:
        return plan.bare_listing
    if len(plan.items) == 1:
        return f"{plan.items[0].title}\n{plan.items[0].detail}".rstrip()
    return "\n".join(item.describe(number) for number, item in enumerate(plan.items, 1))


def one_by_one(undecided: Mapping[int, Item]) -> Showing:
    """A tab for each of the first few items, which are given by their index."""
    forms: list[Form] = []
    notices: list[str] = []
    answers = _OF_EACH if len(undecided) > 1 else _OF_ONE
    for index, item in list(undecided.items())[:MAX_FORMS]:
        form = Form(wrapped(item.describe(index + 1), _COLUMNS), item.asks, answers, tab=str(index + 1))
        fitted = _fitted(form, {index + 1: item})
        if forms and length_of("\n\n".join([*notices, fitted.notice])) > MAX_NOTICE:
            break
        forms += fitted.forms
        notices += filter(None, [fitted.notice])
    return Showing(forms, "\n\n".join(notices))


def yes_or_no(body: str, asks: str) -> Showing:
    return _fitted(Form(body, asks, _YES_OR_NO), {})


def _fitted(form: Form, numbered: Mapping[int, Item]) -> Showing:
    """The picker hides the top of a question that is too tall, so such a body goes in the notice.

    What stays is the most that fits: the titles with their guards, the titles, or nothing.
    """
    if _fits(form.body, _ROWS):
        return Showing([form])
    titles = []
    with_guards = []
    for number, item in numbered.items():
        titles.append(f"{number:2}. {clip(item.title, LONGEST_TITLE)}")
        with_guards.append(wrapped(f"{titles[-1]}\n    {item.if_shown}".rstrip(), _COLUMNS))
    summaries = ("\n".join(with_guards), "\n".join(titles))
    body = next((summary for summary in summaries if _fits(summary, _ROWS - 1)), "")
    return Showing([form._replace(body=body, is_abridged=True)], notice=form.body)


def _fits(text: str, rows: int) -> bool:
    needed = 0
    for line in text.split("\n"):
        width = sum(2 if unicodedata.east_asian_width(letter) in "WF" else 1 for letter in line)
        needed += max(1, math.ceil(width / _COLUMNS))
    return needed <= rows and length_of(text) <= _LONGEST_BODY
