"""Get the user's choice on a plan, from the conversation or a terminal, and carry it out."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TypeVar

import click

from learning.changes.apply import INDEX_LATER, Change, after_change, apply_change
from learning.changes.workspace import Workspace
from learning.cli.handlers import kind_of, menu_of, open_plan
from learning.cli.output import emit
from learning.cli.terminal import choose
from learning.consent.choices import Consent, NoConsent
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


def carry_out(plan: Plan, selects: Sequence[str], yes: bool, as_json: bool) -> Change:
    plan = open_plan(plan.id)
    if used_mark(plan.id).exists():
        change, lines = Change(None, []), [f"Plan {plan.id} was already answered, so nothing changed."]
    else:
        menu = menu_of(plan)
        if inside_client():
            consent = consent_in_conversation(plan, menu)
        else:
            consent = Consent(choose(plan, menu, selects, yes))
        change, lines = _apply(plan, consent)
    report_change(change, lines, as_json)
    return change


def report_change(change: Change, lines: list[str], as_json: bool) -> None:
    if change.id:
        lines = [*lines, f"To take this back: afterword undo {change.id}"]
    emit(as_json, {"change": change.id, "written": change.written, "summary": lines}, lines)


def _apply(plan: Plan, consent: Consent) -> tuple[Change, list[str]]:
    kind = kind_of(plan)
    lines: list[str] = []

    def stage(files: Workspace) -> None:
        marks = [used_mark(name) for name in (plan.id, *consent.reply_ids) if name]
        if any(map(files.exists, marks)):
            raise NoConsent("another command has just acted on this reply", "See `afterword log`.")
        lines.extend(kind.stage(plan, consent.choice, files))
        for mark in marks:
            files.write_bytes(mark, b"", undo="never")

    change = apply_change(plan.label, plan.project, stage)
    with after_change(INDEX_LATER):
        refresh_index(plan.project, written=change.written)
    with after_change("`afterword doctor` shows whether anything is left to do."):
        lines.extend(kind.finish(plan, consent.choice, change))
    return change, lines or ["Nothing was chosen, so nothing changed."]
