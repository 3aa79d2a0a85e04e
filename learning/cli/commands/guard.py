from __future__ import annotations

import os

import click

from learning.cli.output import emit, fitted, json_option
from learning.guards.keys import names_a_tool
from learning.guards.supposing import Supposition
from learning.hosts.project import Project
from learning.hosts.tools import ToolUse
from learning.index.compile import refresh_index
from learning.index.pausing import Span
from learning.lessons import guarding

_project_option = click.option("--project", "only_here", is_flag=True, help="For this project alone.")


@click.group(invoke_without_command=True)
@click.pass_context
def command(context: click.Context) -> None:
    """See, try out and pause the guards on your lessons."""
    if not context.invoked_subcommand:
        context.invoke(list_guards, as_json=False)


@command.command("list")
@json_option
def list_guards(as_json: bool) -> None:
    """Show the guards that apply in this project."""
    emit(as_json, *guarding.overview(Project.here()))


@command.command()
@click.argument("shell_command", metavar="[COMMAND]", required=False)
@click.option("--path", metavar="FILE", help="Try an edit to this file.")
@click.option("--text", default="", help="The text that the edit adds, or that the tool's input holds.")
@click.option("--read", metavar="FILE", help="Try a read of this file.")
@click.option("--tool", metavar="NAME", help="Try a call to this tool.")
@click.option("--finish", is_flag=True, help="Try the end of a turn.")
@click.option("--reply", default="", help="Try the end of a turn with this final message.")
@click.option("--prompt", default="", help="Try this message of yours, or suppose that it began the turn.")
@click.option("--changed", metavar="FILE", multiple=True, help="Suppose that this file was changed first.")
@click.option(
    "--lines",
    type=click.IntRange(0, 100_000),
    default=1000,
    help="The lines that each of those changes added.",
)
@click.option(
    "--ran", metavar="COMMAND", multiple=True, help="Suppose that this command or tool then succeeded."
)
@click.option("--error", default="", help="Suppose that the call fails with this output.")
@json_option
def test(
    shell_command: str | None,
    path: str | None,
    text: str,
    read: str | None,
    tool: str | None,
    finish: bool,
    reply: str,
    prompt: str,
    changed: tuple[str, ...],
    lines: int,
    ran: tuple[str, ...],
    error: str,
    as_json: bool,
) -> None:
    """Show what the guards would do to a command, an edit or the end of a turn. Nothing is run.

    Put the command in quotes. With nothing to try, replay each guard on past conversations.
    """
    project = Project.here()
    cwd = os.getcwd()
    calls = []
    if shell_command is not None:
        calls.append(ToolUse.shell(shell_command, cwd))
    if path or (text and not tool):
        calls.append(ToolUse.edit(path or str(project.worktree / "untitled"), text, cwd))
    if read:
        calls.append(ToolUse.read(read, cwd))
    if tool:
        calls.append(ToolUse(tool, {"command": text}, cwd))
    if error and not calls:
        calls.append(ToolUse.shell("", cwd))
    tries = len(calls)
    if finish or reply:
        tries += 1
    if tries > 1 or (not tries and not prompt and (changed or ran)):
        raise click.UsageError(
            "Give one of a COMMAND, an edit (--path, --text), --read, --tool, --finish and --prompt."
        )
    if not tries and not prompt:
        data, replays = guarding.replayed(project)
        emit(as_json, data, fitted(replays))
        return
    earlier = [ToolUse.edit(name, "line\n" * lines, cwd) for name in changed]
    earlier += [ToolUse.named(one, cwd) if names_a_tool(one) else ToolUse.shell(one, cwd) for one in ran]
    call = calls[0] if calls else None
    supposed = Supposition(
        str(project.root), cwd, earlier, call, error, reply, prompt, ends_at_prompt=not tries
    )
    emit(as_json, *guarding.tried(project, supposed))


@command.command()
def allow() -> None:
    """Ask to make, this once, the call that a guard has just denied.

    A denial tells the agent to run this. It only brings up the client's permission prompt, where you decide.
    """
    guarding.require_denied_call()
    click.echo("The user has allowed it this once. Repeat the call that was denied.")


@command.command()
@click.argument("lesson", required=False)
@_project_option
@click.option("--conversation", is_flag=True, help="Pause it in this conversation only.")
@click.option("--today", is_flag=True, help="Pause it until midnight.")
@click.option("--why", default="", metavar="TEXT", help="The reason, for the report and the review.")
def off(lesson: str | None, only_here: bool, conversation: bool, today: bool, why: str) -> None:
    """Turn all guards off, or pause one lesson's guard in this project."""
    if conversation and today:
        raise click.UsageError("Give --conversation or --today, not both.")
    if not lesson and (conversation or today or why):
        raise click.UsageError("Name the LESSON whose guard to pause. `afterword guard list` shows them.")
    project = Project.here()
    refresh_index(project)
    if not lesson:
        click.echo(guarding.switch(project, only_here, on=False))
        return
    span: Span = "until resumed"
    if conversation:
        span = "conversation"
    elif today:
        span = "today"
    click.echo(guarding.pause_lesson(project, lesson, span, why))


@command.command()
@click.argument("lesson", required=False)
@_project_option
def on(lesson: str | None, only_here: bool) -> None:
    """Turn guards back on, or resume the guard of one lesson."""
    project = Project.here()
    refresh_index(project)
    if lesson:
        click.echo(guarding.resume_lesson(project, lesson))
    else:
        click.echo(guarding.switch(project, only_here, on=True))


@command.command("compile", hidden=True)
def compile_index() -> None:
    """Hooks run this when they find that a lesson file has been edited."""
    refresh_index(Project.here())


@command.command("count", hidden=True)
@click.argument("root")
def store_counts(root: str) -> None:
    """A hook runs this once a week, so that the report's counts outlive the transcripts."""
    guarding.count_the_week(Project.at(root))
