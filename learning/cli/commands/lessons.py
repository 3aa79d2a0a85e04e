"""`afterword lessons`: look at what is saved, and change one lesson."""

from __future__ import annotations

from collections.abc import Sequence

import click

from learning.cli.carry_out import carry_out, report_change
from learning.cli.output import emit, fitted, json_option
from learning.cli.terminal import agrees
from learning.consent.forms import next_step
from learning.consent.plans import Plan
from learning.guards.checks import is_notice
from learning.hosts.conversations import inside_client
from learning.hosts.project import Project
from learning.lessons.holdings import Overview, find_holding
from learning.lessons.managing import (
    edit_by_hand,
    plan_exception,
    plan_guard,
    plan_restoring,
    plan_retiring,
    plan_rewording,
    plan_scope,
    plan_sharing,
)

_lesson_argument = click.argument("words", metavar="LESSON", nargs=-1, required=True)


@click.group(invoke_without_command=True)
@click.pass_context
def command(context: click.Context) -> None:
    """See and change your lessons.

    LESSON is a lesson's name, or words that fit only one title. In a terminal a change is made at once, and
    `afterword undo` takes it back. In a conversation it waits for your yes.
    """
    if not context.invoked_subcommand:
        context.invoke(list_lessons, as_json=False)


@command.command("list")
@json_option
def list_lessons(as_json: bool) -> None:
    """List the lessons that apply in this project, retired ones last."""
    overview = Overview.of(Project.here())
    emit(as_json, overview.as_json(), fitted(overview.lines()))


@command.command()
@_lesson_argument
@json_option
def show(words: tuple[str, ...], as_json: bool) -> None:
    """Show one lesson in full."""
    emit(as_json, *find_holding(" ".join(words), Project.here()).in_full())


@command.command()
@_lesson_argument
@click.option("--title", help="A new title.")
@click.option("--avoid", metavar="TEXT", help='New text for "How to avoid", which is what the model is told.')
@click.option(
    "--when", multiple=True, metavar="PHRASE", help="Something that you might type when it matters. Adds one."
)
@json_option
def edit(
    words: tuple[str, ...], title: str | None, avoid: str | None, when: Sequence[str], as_json: bool
) -> None:
    """Reword a lesson. With no option, open it in your editor."""
    if any(text is not None and not text.strip() for text in (title, avoid, *when)):
        raise click.UsageError("--title, --avoid and --when each need some words.")
    if title or avoid or when:
        _put(plan_rewording(Project.here(), " ".join(words), title or "", avoid or "", when), as_json)
        return
    change, lines = edit_by_hand(
        Project.here(), " ".join(words), lambda page: click.edit(page, extension=".md", require_save=False)
    )
    report_change(change, lines, as_json)


@command.command()
@_lesson_argument
@click.option("--team", "for_team", is_flag=True, help="Retire its copy in the repository too.")
@json_option
def retire(words: tuple[str, ...], for_team: bool, as_json: bool) -> None:
    """Stop a lesson and its guard, a rule or a memory, with any other of them that says the same."""
    _put(plan_retiring(Project.here(), " ".join(words), for_team=for_team), as_json)


@command.command()
@_lesson_argument
@json_option
def restore(words: tuple[str, ...], as_json: bool) -> None:
    """Bring back what was retired or superseded, or the last good version of a lesson."""
    _put(plan_restoring(Project.here(), " ".join(words)), as_json)


@command.command()
@_lesson_argument
@click.option("--replace", is_flag=True, help="Write over a copy that someone else has edited.")
@json_option
def share(words: tuple[str, ...], replace: bool, as_json: bool) -> None:
    """Copy a lesson into the repository's .aprende/, for teammates. Its guard still acts once."""
    _put(plan_sharing(Project.here(), " ".join(words), over_edits=replace), as_json)


@command.command()
@_lesson_argument
@click.argument("where", type=click.Choice(["global", "project"], case_sensitive=False))
@json_option
def scope(words: tuple[str, ...], where: str, as_json: bool) -> None:
    """Make a lesson hold in every project, or in this one only."""
    _put(plan_scope(Project.here(), " ".join(words), where), as_json)


@command.command()
@click.argument("words", metavar="LEARNING", nargs=-1, required=True)
@click.argument("guard")
@json_option
def guard(words: tuple[str, ...], guard: str, as_json: bool) -> None:
    """Give a lesson a guard, or make a guarded lesson of a rule, a memory or a page.

    GUARD is written as in a lesson, such as "command: npm, action: deny". For a lesson that has one, it may
    also be just an action (deny, ask, remind, tell) or "none".
    """
    _put(plan_guard(Project.here(), " ".join(words), guard), as_json)


@command.command("except")
@_lesson_argument
@click.option("--prompt", multiple=True, metavar="PHRASE", help="When your message of that turn holds this.")
@click.option("--command", multiple=True, metavar="COMMAND", help="For this command.")
@click.option("--path", multiple=True, metavar="GLOB", help="For these files.")
@click.option("--branch", multiple=True, metavar="GLOB", help="On this branch.")
@click.option("--text", multiple=True, metavar="TEXT", help="When the call holds this text.")
@json_option
def make_exception(words: tuple[str, ...], as_json: bool, **exceptions: tuple[str, ...]) -> None:
    """Have a guard keep quiet in one kind of case, and see which past firings that loses.

    With no option, it offers one that fits the calls that you let through. An option may be repeated.
    """
    given = [key for key, values in exceptions.items() if values]
    if len(given) > 1:
        raise click.UsageError("Give one of --prompt, --command, --path, --branch and --text.")
    key = given[0] if given else ""
    _put(plan_exception(Project.here(), " ".join(words), key, exceptions.get(key, ())), as_json)


def _put(plan: Plan, as_json: bool) -> None:
    """Put the plan's question to the user. In a terminal, typing the command is their yes.

    Only a check is asked about there, since they have not yet been told that afterword will run it.
    """
    (item,) = plan.items
    if not inside_client():
        notices = " ".join(filter(is_notice, map(str.strip, item.detail.split("\n"))))
        carry_out(plan, ["yes"], True, as_json, was_listed=bool(notices) and agrees(f"{notices} Allow that?"))
        return
    question = "\n".join(filter(None, [f"{item.title}?", item.detail]))
    how = next_step(plan, "Ask the user that, word for word, and wait for the reply")
    emit(as_json, {"plan": plan.id, "question": question}, [question, "", how])
