"""Outside Claude Code, the user chooses at a prompt or with --select."""

from __future__ import annotations

import sys
from collections.abc import Sequence

import click

from learning.changes.choices import NoConsent, second_questions, without
from learning.changes.plans import Choice, Decision, Item, Plan
from learning.changes.replies import (
    GRAMMAR,
    Unclear,
    parse_confirmation,
    parse_selection,
    parse_verdict,
    wants_to_stop,
)

_ONE_ITEM = 'y, n, skip, "edit: wording" or stop'


def choose(plan: Plan, selects: Sequence[str], yes: bool) -> Choice:
    choice = _from_list(plan, selects) if plan.mode == "list" else _one_by_one(plan.items, selects)
    for question in () if yes else second_questions(choice):
        if not parse_confirmation(_ask(f"{question} [y/n]", "Answer it, or add --yes.")):
            choice = without(choice, question)
    return choice


def _from_list(plan: Plan, selects: Sequence[str]) -> Choice:
    try:
        if selects:
            return parse_selection("\n".join(selects), plan.items)
        described = (item.describe(number) for number, item in enumerate(plan.items, 1))
        click.echo(plan.listing.removesuffix(">") or "\n".join(described), err=True)
        try:
            return parse_selection(_ask("Which?"), plan.items)
        except Unclear as why:
            return parse_selection(_ask(f"That is unclear, as {why}. Give {GRAMMAR}:"), plan.items)
    except Unclear as why:
        raise NoConsent(f"the reply is unclear, as {why}", f"Run this again with {GRAMMAR}.") from None


def _one_by_one(items: list[Item], selects: Sequence[str]) -> Choice:
    if len(selects) > len(items) or (0 < len(selects) < len(items) and not wants_to_stop(selects[-1])):
        raise NoConsent(f"there are {len(items)} items", f"Give --select once for each, with {_ONE_ITEM}.")
    choice: Choice = []
    for number, item in enumerate(items, 1):
        reply = selects[number - 1] if selects else _ask_about(number, item)
        if wants_to_stop(reply):
            break
        verdict = parse_verdict(reply)
        if not verdict or verdict == ("edit", ""):
            raise NoConsent(f"the reply for number {number} is unclear", f"Run this again with {_ONE_ITEM}.")
        choice.append(Decision(item, *verdict))
    return choice + [Decision(item, "skip") for item in items[len(choice) :]]


def _ask_about(number: int, item: Item) -> str:
    click.echo(f"\n{item.describe(number)}", err=True)
    reply = _ask("[y/n/edit/skip]")
    if not parse_verdict(reply) and not wants_to_stop(reply):
        reply = _ask(f"That is unclear. Give {_ONE_ITEM}:")
    return f"edit: {_ask('New wording:')}" if parse_verdict(reply) == ("edit", "") else reply


def _ask(question: str, otherwise: str = "Run this in a terminal, or add --select.") -> str:
    click.echo(f"{question} ", err=True, nl=False)
    if reply := sys.stdin.readline():
        return reply.strip()
    click.echo(err=True)
    raise NoConsent("there was no reply", otherwise)
