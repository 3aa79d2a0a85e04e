from __future__ import annotations

import os
from typing import Any

import click

from learning.activity.conversation import session_file
from learning.base.errors import AfterwordError
from learning.base.store import LONG_WAIT, read_json, write_json
from learning.base.strings import count
from learning.base.switches import is_on, set_switch
from learning.cli.output import emit, json_option
from learning.documents.naming import find_named
from learning.guards.keys import ACTIONS, Guard
from learning.guards.replay import Supposition, replay
from learning.hosts.conversations import session_id
from learning.hosts.project import Project
from learning.hosts.tools import ToolUse
from learning.index.compile import guard_problems, refresh_index
from learning.index.compiled import paused_lessons, paused_path
from learning.index.freshness import index_lock
from learning.index.roster import RosterEntry, global_roster, project_roster

_NONE = "No lesson here has a guard. /aprende drafts one when a lesson can be checked mechanically."
_OFF = "Guards are off in this project. `afterword guard on` turns them on."
_WEEK_OF_TRANSCRIPTS = 100 * 1024 * 1024  # bytes; a conversation is waiting to start

_project_option = click.option("--project", "only_here", is_flag=True, help="For this project alone.")


@click.group()
def command() -> None:
    """See, try out and pause the guards on your lessons."""


@command.command("list")
@json_option
def list_guards(as_json: bool) -> None:
    """Show the guards that apply in this project."""
    project = Project.here()
    refresh_index(project)
    rows, problems = [row for row, _ in _guards(project)], guard_problems(project)
    waiting = sum(entry.guard is not None for entry in project_roster(project).waiting)
    on = is_on("guards", project.root)
    lines = [*map(_line, rows), *(f"Not acting: {problem}" for problem in problems)]
    if waiting:
        lines.append(f"Not accepted: {count(waiting, 'guard')} from the repository. See `afterword trust`.")
    report = {"on": on, "guards": rows, "problems": problems, "waiting": waiting}
    emit(as_json, report, (lines or [_NONE]) + ([] if on else [_OFF]))


@command.command()
@click.argument("shell_command", metavar="[COMMAND]", required=False)
@click.option("--path", metavar="FILE", help="Try an edit to this file.")
@click.option("--text", default="", help="The text that the edit adds, or that the tool's input holds.")
@click.option("--read", metavar="FILE", help="Try a read of this file.")
@click.option("--tool", metavar="NAME", help="Try a call to this tool.")
@click.option("--finish", is_flag=True, help="Try the end of a turn.")
@click.option("--reply", default="", help="Try the end of a turn with this final message.")
@click.option("--changed", metavar="FILE", multiple=True, help="Suppose that this file was changed first.")
@click.option(
    "--ran", metavar="COMMAND", multiple=True, help="Suppose that this succeeded after the changes."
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
    changed: tuple[str, ...],
    ran: tuple[str, ...],
    error: str,
    as_json: bool,
) -> None:
    """Show what the guards would do to a command, an edit or the end of a turn. Nothing is run.

    Put the command in quotes. With nothing to try, replay each guard on past conversations.
    """
    project, cwd = Project.here(), os.getcwd()
    calls = []
    if shell_command is not None:
        calls.append(ToolUse("Bash", {"command": shell_command}, cwd))
    if path or (text and not tool):
        edit = {"file_path": path or str(project.worktree / "untitled"), "new_string": text}
        calls.append(ToolUse("Edit", edit, cwd))
    if read:
        calls.append(ToolUse("Read", {"file_path": read}, cwd))
    if tool:
        calls.append(ToolUse(tool, {"command": text}, cwd))
    if error and not calls:
        calls.append(ToolUse("Bash", {}, cwd))
    tries = len(calls) + bool(finish or reply)
    if tries > 1 or (not tries and (changed or ran)):
        raise click.UsageError(
            "Give one of a COMMAND, an edit (--path, --text), --read, --tool and --finish."
        )
    if not tries:
        _replay(project, _guards(project), as_json)
        return
    earlier = [ToolUse("Edit", {"file_path": name}, cwd) for name in changed]
    earlier += [ToolUse("Bash", {"command": script}, cwd) for script in ran]
    _try(
        project, Supposition(str(project.root), cwd, earlier, next(iter(calls), None), error, reply), as_json
    )


@command.command()
def allow() -> None:
    """Ask to make, this once, the call that a guard has just denied.

    A denial tells the agent to run this. It only brings up the client's permission prompt, where you decide.
    """
    state = read_json(session_file(session_id(), "guards.json"), {}) if session_id() else {}
    if not state.get("allowing"):
        raise AfterwordError(
            "No guard has just denied a call in this conversation",
            "To pause one, run `afterword guard off LESSON`.",
        )
    click.echo("The user has allowed it this once. Repeat the call that was denied.")


@command.command()
@click.argument("lesson", required=False)
@_project_option
def off(lesson: str | None, only_here: bool) -> None:
    """Turn all guards off, or pause one lesson's guard in this project."""
    click.echo(_switch(lesson, only_here, on=False))


@command.command()
@click.argument("lesson", required=False)
@_project_option
def on(lesson: str | None, only_here: bool) -> None:
    """Turn guards back on, or resume the guard of one lesson."""
    click.echo(_switch(lesson, only_here, on=True))


@command.command("compile", hidden=True)
def compile_index() -> None:
    """Hooks run this when they find that a lesson file has been edited."""
    refresh_index(Project.here())


@command.command("count", hidden=True)
@click.argument("root")
def store_counts(root: str) -> None:
    """A hook runs this once a week, so that the report's counts outlive the transcripts."""
    from learning.outcomes.occurrences import count_occurrences

    count_occurrences(Project.at(root), max_bytes=_WEEK_OF_TRANSCRIPTS)


def _guards(project: Project) -> list[tuple[dict[str, Any], Guard]]:
    entries = project_roster(project).entries + global_roster().entries
    paused = paused_lessons(str(project.root))
    return [(_row(entry, guard, paused), guard) for entry in entries for guard in entry.guards]


def _row(entry: RosterEntry, guard: Guard, paused: list[str]) -> dict[str, Any]:
    return {
        "lesson": entry.lesson.name,
        "action": guard.action,
        "description": guard.describe(),
        "origin": entry.origin,
        "paused": entry.lesson.name in paused,
        "path": entry.lesson.path,
    }


def _line(row: dict[str, Any]) -> str:
    notes = [] if row["origin"] == "project" else [row["origin"]]
    if row["paused"]:
        notes.append("paused")
    return f"{row['lesson']}: {row['description']}" + (f" ({', '.join(notes)})" if notes else "")


def _try(project: Project, supposed: Supposition, as_json: bool) -> None:
    met, lines = [], []
    for row, guard in _guards(project):
        if supposed.wakes(guard):
            met.append(row)
            lines.append(_line(row))
        elif (guard.changed or guard.needs) and supposed.is_trigger_of(guard):
            lines.append(
                f"{_line(row)}\n  It is silent here. Suppose what came before with --changed and --ran."
            )
    on = is_on("guards", project.root)
    action = min((row["action"] for row in met if on and not row["paused"]), key=ACTIONS.index, default=None)
    emit(
        as_json, {"action": action, "guards": met}, (lines or ["No guard matches."]) + ([] if on else [_OFF])
    )


def _replay(project: Project, guards: list[tuple[dict[str, Any], Guard]], as_json: bool) -> None:
    rows, lines = [], []
    for (row, _), result in zip(guards, replay([guard for _, guard in guards], project)):
        rows.append({**row, **result.as_json()})
        lines += [_line(row), *(f"  {line}" for line in result.lines())]
    emit(as_json, {"guards": rows}, lines or _NONE)


def _switch(lesson: str | None, only_here: bool, *, on: bool) -> str:
    project = Project.here()
    refresh_index(project)
    if lesson:
        return _pause(project, lesson, paused=not on)
    word = "on" if on else "off"
    set_switch("guards", on, project.root if only_here else None)
    if is_on("guards", project.root) != on:
        return f"Guards are {word}, except in this project. To change that too, add --project."
    return f"Guards are {word} {'in this project' if only_here else 'for all projects'}."


def _pause(project: Project, given: str, *, paused: bool) -> str:
    root = str(project.root)
    name = given
    if given not in paused_lessons(root):  # one that is paused may have lost its guard since
        entries = project_roster(project).entries + global_roster().entries
        guarded = {entry.lesson.name: entry.lesson for entry in entries if entry.guards}
        name = find_named(given, list(guarded.values()), what="lesson with a guard").name
    with index_lock(LONG_WAIT):
        others = set(paused_lessons(root)) - {name}
        write_json(paused_path(root), sorted(others | {name} if paused else others))
    if paused:
        return f"Paused the guard of {name} in this project. `afterword guard on {name}` resumes it."
    return f"Resumed the guard of {name}." + ("" if is_on("guards", root) else f" {_OFF}")
