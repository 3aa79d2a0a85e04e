from __future__ import annotations

import click

from learning.base.errors import AfterwordError
from learning.changes.plans import load_plan
from learning.cli.carry_out import carry_out, choice_options
from learning.cli.output import json_option


@click.command()
@click.argument("plan_id", metavar="PLAN")
@choice_options
@json_option
def command(plan_id: str, selects: tuple[str, ...], yes: bool, as_json: bool) -> None:
    """Carry out the items of a plan that you chose.

    Inside Claude Code, your choice is read from the conversation: the reply that you gave after seeing
    the list. In a terminal, this asks.
    """
    plan = load_plan(plan_id)
    if plan.command:
        raise AfterwordError(f"Plan {plan.id} changes settings or trust", f"Run: {plan.command} {plan.id}")
    carry_out(plan, selects, yes, as_json)
