"""Get the user's choice on a plan, from the conversation or a terminal, and carry it out."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TypeVar

import click

from learning.changes.applying import INDEX_LATER, Change, after_change
from learning.cli.handlers import kind_of, menu_of, open_plan
from learning.cli.output import emit
from learning.cli.terminal import choose, listing_of
from learning.consent.choices import Consent
from learning.consent.in_conversation import consent_in_conversation
from learning.consent.plans import Plan, used_mark
from learning.hosts.conversations import inside_client
from learning.index.compile import refresh_index

Function = TypeVar("Function", bound=Callable[..., object])


def choice_options(function: Function) -> Function:
    """Adds `selects` and `yes`, to pass on to `carry_out`."""
    select = click.option(
        "--select",
        "selects",
        multiple=True,
        metavar="REPLY",
        help='Your reply, such as "1,3" or "all"; once for each item where they are decided one at a time. '
        "Ignored if an agent runs it.",
    )
    yes = click.option(
        "--yes",
        is_flag=True,
        help="Also confirm a step that asks twice, such as a global file. Ignored if an agent runs it.",
    )
    return select(yes(function))


def carry_out(
    plan: Plan, selects: Sequence[str], yes: bool, as_json: bool, *, was_listed: bool = True
) -> Change:
    """Get the user's choice, apply it and report. A plan is carried out once.

    `was_listed` is false where one command both makes the plan and answers it, so that nobody has read it.
    """
    plan = open_plan(plan.id)
    if used_mark(plan.id).exists():
        change = Change(None, [])
        report_change(change, [f"Plan {plan.id} was already answered, so nothing changed."], as_json)
        return change
    kind = kind_of(plan)
    consent = obtain_consent(plan, selects, yes, was_listed)
    change, lines = kind.apply(plan, consent)
    with after_change(INDEX_LATER):
        refresh_index(plan.project, written=change.written)
    with after_change("`afterword doctor` shows whether anything is left to do."):
        lines += kind.finish(plan, consent.choice, change)
    report_change(change, lines or ["Nothing was chosen, so nothing changed."], as_json)
    return change


def obtain_consent(plan: Plan, selects: Sequence[str], yes: bool, was_listed: bool) -> Consent:
    """The user's decision on each item. Raises `NoConsent`, with the next step, if there is none yet.

    Every way of choosing starts here, and nothing after it knows how the choice was made.
    """
    menu = menu_of(plan)
    if inside_client():
        return consent_in_conversation(plan, menu)
    is_unseen = not was_listed or (selects and plan.session)  # a conversation's list went to the model
    shown = "" if is_unseen else listing_of(plan)
    return Consent([replace(decision, shown=shown) for decision in choose(plan, menu, selects, yes)])


def report_change(change: Change, lines: list[str], as_json: bool) -> None:
    if change.id:
        lines = [*lines, f"To take this back: afterword undo {change.id}"]
    emit(as_json, {"change": change.id, "written": change.written, "summary": lines}, lines)
