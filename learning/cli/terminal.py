"""Where no coding agent runs the command, the user chooses at a prompt or with --select."""

from __future__ import annotations

import sys
from collections.abc import Callable, Sequence
from functools import partial

import click

from learning.consent.choices import NoConsent, Reading, Unclear, second_questions, without
from learning.consent.menu import Menu
from learning.consent.plans import Choice, Decision, Plan
from learning.consent.read_back import question_about, question_about_each
from learning.consent.replies import parse_confirmation, parse_verdict, wants_to_stop

_ONE_ITEM = 'y, n, skip, "edit: wording" or stop'
_TRIES = 3


def choose(plan: Plan, menu: Menu, selects: Sequence[str], yes: bool) -> Choice:
    is_list = plan.mode == "list"
    choice = _from_list(plan, menu, selects, yes) if is_list else _one_by_one(menu, selects, yes)
    if yes:
        return choice
    for question in second_questions(choice):
        if not parse_confirmation(_ask(f"{question} [y/n]", "Answer it, or add --yes.")):
            choice = without(choice, question)
    return choice


def _from_list(plan: Plan, menu: Menu, selects: Sequence[str], yes: bool) -> Choice:
    def read(reply: str) -> Choice:
        reading = menu.read(reply)
        return _confirmed(reading, question_about(reading.choice), yes)

    if selects:
        return _understood(read, "\n".join(selects), menu.forms, tries=1)
    described = (item.describe(number) for number, item in enumerate(plan.items, 1))
    click.echo(plan.listing.removesuffix(">") or "\n".join(described), err=True)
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
        reading = menu.read_about(index, reply)
        return _confirmed(reading, question_about_each({index: reading.choice[0]}), yes)

    choice: Choice = []
    while (index := len(choice)) < len(items):
        if selects:
            choice += _understood(partial(read, index), selects[index], _ONE_ITEM, tries=1)
        else:
            click.echo(f"\n{items[index].describe(index + 1)}", err=True)
            choice += _understood(partial(read, index), _ask("[y/n/edit/skip]"), _ONE_ITEM, _TRIES)
    return choice


def _understood(read: Callable[[str], Choice], reply: str, forms: str, tries: int) -> Choice:
    try:
        return read(reply)
    except Unclear as why:
        if tries == 1:
            raise NoConsent(f"the reply is unclear, as {why}", f"Run this again with {forms}.") from None
        return _understood(read, _ask(f"That is unclear, as {why}. Give {forms}:"), forms, tries - 1)


def _confirmed(reading: Reading, question: str, yes: bool) -> Choice:
    """--yes agrees to an amendment that was spelled out, and never to a guess."""
    if not reading.needs_a_yes or (yes and not reading.is_guess):
        return reading.choice
    otherwise = "Answer it, or put new wording in quotes." if reading.is_guess else "Answer it, or add --yes."
    if not parse_confirmation(_ask(f"{question} [y/n]", otherwise)):
        raise Unclear("that is not what you meant")
    return reading.choice


def _ask(question: str, otherwise: str = "The user has to run this in a terminal, and answer.") -> str:
    click.echo(f"{question} ", err=True, nl=False)
    if reply := sys.stdin.readline():
        return reply.strip()
    click.echo(err=True)
    raise NoConsent("there was no reply", otherwise)
