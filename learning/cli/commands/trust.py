from __future__ import annotations

import sys

import click

from learning.base.errors import AfterwordError
from learning.changes.applying import INDEX_LATER, after_change
from learning.cli.carry_out import carry_out, choice_options
from learning.cli.output import emit, json_option
from learning.consent.forms import next_step
from learning.consent.plans import load_plan
from learning.hosts.conversations import inside_client
from learning.hosts.project import Project
from learning.index.accepting import COMMAND, propose_trust, revoke
from learning.index.compile import refresh_index
from learning.index.roster import project_roster


@click.command()
@click.option("--apply", "plan_id", metavar="PLAN", help="Accept what you chose from an earlier list.")
@click.option(
    "--revoke", "revoked", metavar="LESSON", help="Take back your acceptance of a lesson and its checks."
)
@choice_options
@json_option
def command(
    plan_id: str | None, revoked: str | None, selects: tuple[str, ...], yes: bool, as_json: bool
) -> None:
    """Review and accept the lessons that came with this repository, and the checks of any lesson.

    Lessons in .aprende/lessons/ do nothing until you accept them, and afterword runs no check until you
    accept that command in this project. One that changes needs accepting again.
    """
    if plan_id and revoked:
        raise click.UsageError("Give --apply or --revoke, not both.")
    if plan_id:
        plan = load_plan(plan_id)
        if plan.kind != "trust":
            raise AfterwordError(f"Plan {plan.id} is not about trust", "Run `afterword trust` for a list.")
        carry_out(plan, selects, yes, as_json)
    elif revoked:
        project = Project.here()
        change = revoke(project, revoked)
        with after_change(INDEX_LATER):
            refresh_index(project, change.written)
        emit(
            as_json,
            {"change": change.id, "written": change.written},
            f"{revoked} is no longer accepted here.",
        )
    else:
        _review(Project.here(), selects, as_json)


def _review(project: Project, selects: tuple[str, ...], as_json: bool) -> None:
    roster = project_roster(project)
    plan = propose_trust(project, roster)
    if plan and not inside_client() and (selects or (sys.stdin.isatty() and not as_json)):
        carry_out(plan, selects, False, as_json, was_listed=not selects)
        return
    accepted = [entry.lesson.name for entry in roster.entries if entry.origin == "team"]
    if not plan:
        lines = [
            "No lesson or check is waiting to be accepted.",
            *(f"  accepted: {name}" for name in accepted),
        ]
    elif inside_client():
        lines = [plan.listing, "", next_step(plan)]
    else:
        lines = [plan.listing, "", f"To answer, run this in a terminal: {COMMAND} {plan.id}"]
    waiting = [entry.lesson.name for entry in roster.waiting]
    report = {"plan": plan and plan.id, "waiting": waiting, "accepted": accepted}
    emit(as_json, report, [*(f"Skipped: {problem}" for problem in roster.unreadable.values()), *lines])
