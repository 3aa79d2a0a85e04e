from __future__ import annotations

import os
from pathlib import Path

import click

from learning.activity.conversation import session_file
from learning.activity.ledger import read_ledger
from learning.activity.pauses import read_pauses
from learning.base.errors import AfterwordError
from learning.base.store import read_json
from learning.base.strings import count
from learning.base.switches import is_on, set_switch
from learning.changes.apply import after_change
from learning.cli.output import emit, json_option
from learning.guards.checks import is_accepted
from learning.guards.firings import total_lines, total_rate
from learning.guards.keys import names_a_tool
from learning.guards.replay import Supposition, Taught, replay_lessons
from learning.guards.sentence import describe
from learning.guards.state import GuardState
from learning.hosts.conversations import session_id
from learning.hosts.project import Project
from learning.hosts.tools import ToolUse
from learning.index.compile import guard_problems, refresh_index
from learning.index.pausing import ListedGuard, Span, listed_guards, pause, resume, strictest_action
from learning.index.roster import project_roster
from learning.outcomes.assessment import build_report
from learning.outcomes.occurrences import count_occurrences
from learning.outcomes.outcome import Outcome
from learning.outcomes.wording import deeds, deeds_line

_NONE = "No lesson here has a guard. /aprende drafts one when a lesson can be checked mechanically."
_OFF = "Guards are off in this project. `afterword guard on` turns them on."
_SILENT = "  It is silent here. Suppose what came before with --changed and --ran."
_DUE = "  Its check is due here, and has not been run. If that passes, the guard says nothing."
_WEEK_OF_TRANSCRIPTS = 100 * 1024 * 1024  # bytes; a conversation is waiting to start
_TODAYS_TRANSCRIPTS = 20 * 1024 * 1024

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
    project = Project.here()
    refresh_index(project)
    guards = listed_guards(project)
    problems = guard_problems(project)
    waiting = sum(entry.guard is not None for entry in project_roster(project).waiting)
    on = is_on("guards", project.root)
    lines = [*(_line(each, project) for each in guards), *(f"Not acting: {problem}" for problem in problems)]
    if waiting:
        lines.append(f"Not accepted: {count(waiting, 'guard')} from the repository. See `afterword trust`.")
    report = {"on": on, "guards": list(map(_row, guards)), "problems": problems, "waiting": waiting}
    emit(as_json, report, _with_switch(project, lines or [_NONE]))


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
        _replay(project, as_json)
        return
    earlier = [ToolUse.edit(name, "line\n" * lines, cwd) for name in changed]
    earlier += [ToolUse.named(one, cwd) if names_a_tool(one) else ToolUse.shell(one, cwd) for one in ran]
    call = calls[0] if calls else None
    supposed = Supposition(
        str(project.root), cwd, earlier, call, error, reply, prompt, ends_at_prompt=not tries
    )
    _try(project, supposed, as_json)


@command.command()
def allow() -> None:
    """Ask to make, this once, the call that a guard has just denied.

    A denial tells the agent to run this. It only brings up the client's permission prompt, where you decide.
    """
    session = session_id()
    if not session or not GuardState.from_json(read_json(session_file(session, "guards.json"), {})).allowing:
        raise AfterwordError(
            "No guard has just denied a call in this conversation",
            "To pause one, run `afterword guard off LESSON`.",
        )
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
        click.echo(_switch(project, only_here, on=False))
        return
    span: Span = "until resumed"
    if conversation:
        span = "conversation"
    elif today:
        span = "today"
    paused = pause(project, lesson, span, why)
    with after_change("The next report will record the words that led to it."):
        count_occurrences(project, max_bytes=_TODAYS_TRANSCRIPTS)
    name = paused.lesson
    click.echo(f"Paused the guard of {name} {paused.span}. `afterword guard on {name}` resumes it.")


@command.command()
@click.argument("lesson", required=False)
@_project_option
def on(lesson: str | None, only_here: bool) -> None:
    """Turn guards back on, or resume the guard of one lesson."""
    project = Project.here()
    refresh_index(project)
    if lesson:
        click.echo(" ".join(_with_switch(project, [f"Resumed the guard of {resume(project, lesson)}."])))
    else:
        click.echo(_switch(project, only_here, on=True))


@command.command("compile", hidden=True)
def compile_index() -> None:
    """Hooks run this when they find that a lesson file has been edited."""
    refresh_index(Project.here())


@command.command("count", hidden=True)
@click.argument("root")
def store_counts(root: str) -> None:
    """A hook runs this once a week, so that the report's counts outlive the transcripts."""
    count_occurrences(Project.at(root), max_bytes=_WEEK_OF_TRANSCRIPTS)


def _row(listed: ListedGuard) -> dict[str, object]:
    return {
        "lesson": listed.entry.lesson.name,
        "action": listed.guard.action,
        "description": describe(listed.guard),
        "origin": listed.entry.origin,
        "paused": listed.is_paused,
        "path": listed.entry.lesson.path,
    }


def _line(listed: ListedGuard, project: Project) -> str:
    line = f"{listed.entry.lesson.name}: {describe(listed.guard)}"
    notes = []
    if listed.entry.origin != "project":
        notes.append(listed.entry.origin)
    if listed.is_paused:
        notes.append("paused")
    if listed.guard.check and not is_accepted(project.root, listed.guard.check):
        notes.append("the agent runs its check until you accept it with `afterword trust`")
    return f"{line} ({', '.join(notes)})" if notes else line


def _with_switch(project: Project, lines: list[str]) -> list[str]:
    """The lines, and then a warning if guards are off."""
    return lines if is_on("guards", project.root) else [*lines, _OFF]


def _try(project: Project, supposed: Supposition, as_json: bool) -> None:
    speaking = []
    lines = []
    for listed in listed_guards(project):
        if supposed.wakes(listed.guard):
            speaking.append(listed)
            lines.append(_line(listed, project))
            if listed.guard.only_checks:
                lines.append(_DUE)
        elif listed.guard.needs_memory and supposed.is_trigger_of(listed.guard):
            lines += [_line(listed, project), _SILENT]
    action = strictest_action(speaking) if is_on("guards", project.root) else None
    report = {"action": action, "guards": list(map(_row, speaking))}
    emit(as_json, report, _with_switch(project, lines or ["No guard matches."]))


def _replay(project: Project, as_json: bool) -> None:
    guards = listed_guards(project)
    lessons = [Taught([each.guard], each.entry.lesson.advice, [each.entry.lesson.source]) for each in guards]
    replays = [result for (result,) in replay_lessons(lessons, project)]
    outcomes = _outcomes(project)
    rows = []
    lines = []
    for listed, result in zip(guards, replays):
        outcome = outcomes.get(listed.entry.lesson.path)
        done = {kind.replace(" ", "_"): total for kind, total in deeds(outcome).items()} if outcome else {}
        rows.append({**_row(listed), **result.as_json(), "since_saved": done})
        lines.append(_line(listed, project))
        if outcome:
            lines.append(f"  {deeds_line(outcome)}.")
        lines += [f"  {line}" for line in result.lines()]
    prompts = replays[0].prompts if replays else 0
    report = {"guards": rows, "prompts": prompts, "per_100_prompts": round(total_rate(replays), 1)}
    emit(as_json, report, lines + total_lines(replays) or _NONE)


def _outcomes(project: Project) -> dict[Path, Outcome]:
    """What each lesson has really done. Until one has acted, the history need not be read a second time."""
    if not read_ledger(project.root) and not read_pauses(str(project.root)):
        return {}
    return {outcome.path: outcome for outcome in build_report(project).outcomes}


def _switch(project: Project, only_here: bool, *, on: bool) -> str:
    word = "on" if on else "off"
    set_switch("guards", on, project.root if only_here else None)
    if is_on("guards", project.root) != on:
        return f"Guards are {word}, except in this project. To change that too, add --project."
    return f"Guards are {word} {'in this project' if only_here else 'for all projects'}."
