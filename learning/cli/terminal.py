"""Where no coding agent runs the command, the user chooses at a prompt or with --select."""

from __future__ import annotations

import sys
from collections.abc import Callable, Sequence
from functools import partial

import click

from learning.consent.choices import NoConsent, Unclear, is_amended, second_questions, without
from learning.consent.forms import as_text
from learning.consent.menu import Menu
from learning.consent.plans import Choice, Decision, Plan
from learning.consent.read_back import question_about, question_about_each
from learning.consent.replies import parse_confirmation, parse_verdict, wants_to_stop

_ONE_ITEM = 'y, n, skip, "edit: wording" or stop'
_TRIES = 3


def choose(plan: Plan, menu: Menu, selects: Sequence[str], yes: bool) -> Choice:
    is_list = plan.mode == "list"
    choice = _from_list(plan, menu, selects, yes) if is_list else _one_by_one(menu, selects, yes)
    if yes or (is_list and is_amended(choice)):  # reading an amendment back has asked these too
        return choice
    for question in second_questions(choice):
        if not parse_confirmation(_ask(f"{question} [y/n]", "Answer it, or add --yes.")):
            choice = without(choice, question)
    return choice


def listing_of(plan: Plan) -> str:
    described = (item.describe(number) for number, item in enumerate(plan.items, 1))
    return plan.listing.removesuffix(">") or "\n".join(described)


def agrees(question: str) -> bool:
    """Whether the user says yes. No reply is a no."""
    try:
        return bool(parse_confirmation(_ask(f"{question} [y/n]")))
    except NoConsent:
        return False


def _from_list(plan: Plan, menu: Menu, selects: Sequence[str], yes: bool) -> Choice:
    def read(reply: str) -> Choice:
        choice = menu.read(reply)
        return _confirmed(choice, question_about(choice), yes)

    if selects:
        return _understood(read, "\n".join(selects), menu.forms, tries=1)
    click.echo(listing_of(plan), err=True)
    return _understood(read, _ask("Which?"), menu.forms, _TRIES)


def _one_by_one(menu: Menu, selects: Sequence[str], yes: bool) -> Choice:
    items = menu.items
    if len(selects) > len(items) or (0 < len(selects) < len(items) and not wants_to_stop(selects[-1])):
        raise NoConsent(f"there are {len(items)} items", f"Give --select once for each, with {_ONE_ITEM}.")

    def read(index: int, reply: str) -> Choice:
        if wants_to_stop(reply):
            return [Decision(item, "skip") for item in items[index:]]
        if not selects and parse_verdict(reply) == ("edit", ""):
            reply = f"edit: {_ask('New wording:')}"
        decision = menu.read_about(index, reply)
        return _confirmed([decision], question_about_each({index: decision}), yes)

    choice: Choice = []
    while (index := len(choice)) < len(items):
        if selects:
            choice += _understood(partial(read, index), selects[index], _ONE_ITEM, tries=1)
        else:
            click.echo(f"\n{as_text(index + 1, items[index])}", err=True)
            choice += _understood(partial(read, index), _ask(">"), _ONE_ITEM, _TRIES)
    return choice


def _understood(read: Callable[[str], Choice], reply: str, forms: str, tries: int) -> Choice:
    try:
        return read(reply)
    except Unclear as why:
        if tries == 1:
            raise NoConsent(f"the reply is unclear, as {why}", f"Run this again with {forms}.") from None
        return _understood(read, _ask(f"That is unclear, as {why}. Give {forms}:"), forms, tries - 1)


def _confirmed(choice: Choice, question: str, yes: bool) -> Choice:
    if yes or not is_amended(choice):
        return choice
    if not parse_confirmation(_ask(f"{question} [y/n]", "Answer it, or add --yes.")):
        raise Unclear("that is not what you meant")
    return choice


def _ask(question: str, otherwise: str = "The user has to run this in a terminal, and answer.") -> str:
    click.echo(f"{question} ", err=True, nl=False)
    if reply := sys.stdin.readline():
        return reply.strip()
    click.echo(err=True)
    raise NoConsent("there was no reply", otherwise)
