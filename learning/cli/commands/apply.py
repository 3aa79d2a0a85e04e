from __future__ import annotations

import click

from learning.base.errors import AfterwordError
from learning.cli.carry_out import carry_out, choice_options
from learning.cli.handlers import menu_of, open_plan
from learning.cli.output import json_option
from learning.consent.in_conversation import consent_in_conversation
from learning.consent.plans import used_mark
from learning.hosts.conversations import inside_client


@click.command()
@click.argument("plan_ids", metavar="PLAN...", nargs=-1, required=True)
@click.option(
    "--reading",
    multiple=True,
    metavar="CHOICE",
    help='For the model: what it takes an unclear reply to mean, such as "1,3; make 3 global". '
    "This is put to you as one question, and only your yes saves it.",
)
@choice_options
@json_option
def command(
    plan_ids: tuple[str, ...], reading: tuple[str, ...], selects: tuple[str, ...], yes: bool, as_json: bool
) -> None:
    """Carry out the items of a plan that you chose.

    In a conversation, your choice is read from its transcript: what you picked, or replied, after seeing
    the list. One yes can serve several plans of one change each. In a terminal, this asks.
    """
    if reading and not inside_client():
        raise click.UsageError("--reading is for a conversation. In a terminal, this asks the user.")
    if len(plan_ids) > 1 and (reading or as_json):
        raise click.UsageError("--reading and --json take one plan.")
    for plan in list(map(open_plan, plan_ids)):
        if reading and not used_mark(plan.id).exists():
            consent_in_conversation(plan, menu_of(plan), reading)
        if plan.command:
            raise AfterwordError(f"Plan {plan.id} changes settings or trust", f"Run: {plan.apply_command}")
        carry_out(plan, selects, yes, as_json)
