from __future__ import annotations

import sys
from dataclasses import asdict

import click

from learning.base.errors import AfterwordError
from learning.cli.carry_out import carry_out, choice_options
from learning.cli.output import emit, json_option
from learning.consent.forms import next_step
from learning.consent.plans import load_plan
from learning.hosts.conversations import inside_client
from learning.hosts.project import Project
from learning.workflows.save_learnings.pull_request import propose_contributions


@click.command()
@click.option("--apply", "plan_id", metavar="PLAN", help="Send what you chose from an earlier list.")
@choice_options
@json_option
def command(plan_id: str | None, selects: tuple[str, ...], yes: bool, as_json: bool) -> None:
    """Offer learnings that could not be pushed to a team repository as a pull request.

    It lists what would be sent, and asks first. It uses your own gh, and forks the repository if you may not
    write to it.
    """
    if plan_id:
        earlier = load_plan(plan_id)
        if earlier.kind != "contribute":
            raise AfterwordError(f"Plan {earlier.id} is no pull request", "Run `afterword contribute`.")
        carry_out(earlier, selects, yes, as_json)
        return
    plan, obstacles = propose_contributions(Project.here())
    for obstacle in obstacles:
        click.echo(obstacle, err=True)
    if not plan:
        emit(as_json, {"plan": None, "contributions": []}, "No learning is waiting to be sent.")
    elif not inside_client() and (selects or (sys.stdin.isatty() and not as_json)):
        carry_out(plan, selects, yes, as_json)
    else:
        report = {"plan": plan.id, "contributions": [asdict(item.data) for item in plan.items]}
        emit(as_json, report, [plan.listing, "", next_step(plan)])
