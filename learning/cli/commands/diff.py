from __future__ import annotations

import click

from learning.base.errors import AfterwordError
from learning.changes.applying import preview
from learning.cli.handlers import kind_of, open_plan
from learning.cli.output import emit, json_option
from learning.consent.plans import Decision, used_mark


@click.command()
@click.argument("plan_id", metavar="PLAN")
@click.argument("numbers", nargs=-1, type=int)
@json_option
def command(plan_id: str, numbers: tuple[int, ...], as_json: bool) -> None:
    """Show exactly what a plan's items would change. With no NUMBERS, all of them."""
    plan = open_plan(plan_id)
    if used_mark(plan.id).exists():
        raise AfterwordError(f"Plan {plan.id} was already answered", "`afterword log` lists what it changed.")
    if unknown := [number for number in numbers if not 1 <= number <= len(plan.items)]:
        raise AfterwordError(
            f"Plan {plan.id} has no number {unknown[0]}", f"Choose from 1 to {len(plan.items)}."
        )
    choice = [
        Decision(item, "accept" if not numbers or number in numbers else "skip")
        for number, item in enumerate(plan.items, 1)
    ]
    staged = preview(plan.project, lambda files: kind_of(plan).stage(plan, choice, files))
    diff = staged.diff()
    lines = [diff.rstrip("\n") or "This would change nothing.", *map(str, staged.left_out)]
    emit(as_json, {"plan": plan.id, "diff": diff}, lines)
