from __future__ import annotations

import click

from learning.base.errors import AfterwordError
from learning.changes.applying import after_change
from learning.cli.carry_out import carry_out, choice_options
from learning.cli.output import emit, json_option
from learning.consent.forms import next_step
from learning.consent.plans import load_plan
from learning.hosts.conversations import inside_client
from learning.hosts.layout import INSTRUCTIONS
from learning.hosts.project import Project
from learning.install.setting_up import APPLY, KIND, SetupPlan, plan_removal, plan_setup
from learning.workflows.save_learnings.wiki_index import unlist_ignored_pages


@click.command()
@click.option("--remove", is_flag=True, help="Offer to take back what setup added. Learnings stay.")
@click.option("--purge", is_flag=True, help="As --remove, and offer to delete afterword's own folder too.")
@click.option("--apply", "plan_id", metavar="PLAN", help="Carry out a list that was printed earlier.")
@choice_options
@json_option
def command(
    remove: bool, purge: bool, plan_id: str | None, selects: tuple[str, ...], yes: bool, as_json: bool
) -> None:
    """Fit afterword into Claude Code, or take it out again.

    It lists what is not in place yet, and asks once. A yes, or --yes, takes the usual install: registering
    with Claude Code, permission rules, the sandbox exclusion, a command on your PATH, and hooks and skills
    for Codex if you have it. Two parts are optional, and chosen by number: the rule that asks for learning
    markers, and keeping the journal and wiki out of git. With --json and no --select, it only lists.
    """
    if plan_id and (remove or purge):
        raise click.UsageError("--apply takes a plan as it is, without --remove or --purge.")
    if plan_id:
        plan = load_plan(plan_id)
        if plan.command != APPLY:
            raise AfterwordError(
                f"Plan {plan.id} is not from setup", f"Run: {plan.command or 'afterword apply'} {plan.id}"
            )
        _carry_out(KIND.load(plan.id), selects, yes, as_json)
        return

    project = Project.here()
    if remove or purge:
        new = plan_removal(project, purge)
    else:
        new, obstacles = plan_setup(project)
        for obstacle in obstacles:
            click.echo(f"afterword: {obstacle}", err=True)
    if not new:
        nothing = "Nothing that setup added is left." if remove or purge else "Everything is set up."
        emit(as_json, {"plan": None, "offers": []}, nothing)
    elif inside_client() or (as_json and not selects):
        _show(new, as_json)
    elif yes and not (selects or remove or purge):
        _take_the_usual(new)
    else:
        _carry_out(new, selects, yes, as_json)


def _take_the_usual(plan: SetupPlan) -> None:
    if any(item.on_yes for item in plan.items):
        _carry_out(plan, ("yes",), yes=True, as_json=False)
    else:
        click.echo("afterword is set up. To choose an optional part, run this without --yes.")


def _carry_out(plan: SetupPlan, selects: tuple[str, ...], yes: bool, as_json: bool) -> None:
    change = carry_out(plan, selects, yes, as_json)
    # A change of its own, since git has to see the exclusion first.
    if not plan.data.remove and any(path.name == "exclude" for path in change.written):
        with after_change(f"Run `afterword wiki index`, to take private pages out of {INSTRUCTIONS}."):
            if moved := unlist_ignored_pages(plan.project):
                click.echo(moved, err=as_json)


def _show(plan: SetupPlan, as_json: bool) -> None:
    offers = [
        {"number": number, "name": item.data.name, "title": item.title, "detail": item.detail}
        for number, item in enumerate(plan.items, 1)
    ]
    emit(as_json, {"plan": plan.id, "offers": offers}, [plan.listing, "", next_step(plan)])
