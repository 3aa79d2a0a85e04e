from __future__ import annotations

import difflib
import os
from typing import Any

import click

from learning.base.errors import AfterwordError
from learning.base.store import write_json
from learning.base.strings import count
from learning.base.switches import is_on, set_switch
from learning.cli.output import emit, json_option
from learning.guards.language import ACTIONS, Guard
from learning.guards.matching import meets
from learning.guards.paths import ProjectPaths
from learning.guards.replay import replay
from learning.hosts.project import Project
from learning.hosts.tools import ToolUse
from learning.index.compile import guard_problems, refresh_index
from learning.index.compiled import paused_lessons, paused_path
from learning.index.refresh import index_lock
from learning.index.roster import Entry, global_roster, project_roster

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
@click.option("--text", default="", help="The text that the edit adds.")
@click.option("--error", default="", help="Suppose that the call fails with this output.")
@json_option
def test(shell_command: str | None, path: str | None, text: str, error: str, as_json: bool) -> None:
    """Show what the guards would do to a command or an edit. Nothing is run.

    Put the command in quotes. With nothing to try, replay each guard on past conversations.
    """
    if shell_command is not None and (path or text):
        raise click.UsageError("Give a COMMAND or an edit (--path, --text), not both.")
    project = Project.here()
    guards = _guards(project)
    if shell_command is None and not (path or text or error):
        _replay(project, guards, as_json)
        return
    edit = {"file_path": path or str(project.worktree / "untitled"), "new_string": text}
    tool, arguments = ("Edit", edit) if path or text else ("Bash", {"command": shell_command or ""})
    use = ToolUse(tool, arguments, os.getcwd())
    paths = ProjectPaths(str(project.root))
    met = [row for row, guard in guards if meets(guard.matchers(), use, paths, error)]
    on = is_on("guards", project.root)
    action = min((row["action"] for row in met if on and not row["paused"]), key=ACTIONS.index, default=None)
    lines = [*map(_line, met)] or ["No guard matches."]
    emit(as_json, {"action": action, "guards": met}, lines + ([] if on else [_OFF]))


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
def store_counts() -> None:
    """A hook runs this once a week, so that the report's counts outlive the transcripts."""
    from learning.outcomes.occurrences import count_occurrences

    count_occurrences(Project.here(), max_bytes=_WEEK_OF_TRANSCRIPTS)


def _guards(project: Project) -> list[tuple[dict[str, Any], Guard]]:
    entries = project_roster(project).entries + global_roster().entries
    paused = paused_lessons(str(project.root))
    return [(_row(entry, entry.guard, paused), entry.guard) for entry in entries if entry.guard]


def _row(entry: Entry, guard: Guard, paused: list[str]) -> dict[str, Any]:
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


def _replay(project: Project, guards: list[tuple[dict[str, Any], Guard]], as_json: bool) -> None:
    rows, lines = [], []
    for (row, _), result in zip(guards, replay([guard for _, guard in guards], project)):
        rows.append({**row, "hits": len(result.hits), "went_well": sum(h.went_well for h in result.hits)})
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
    names = sorted({row["lesson"] for row, _ in _guards(project)} | set(paused_lessons(root)))
    stem = os.path.basename(given).removesuffix(".md")
    name = next((name for name in (stem, f"lesson_{stem}") if name in names), None)
    if name is None:
        close = difflib.get_close_matches(stem, names, 1, 0.5)
        next_step = f"Did you mean {close[0]}?" if close else "See `afterword guard list`."
        raise AfterwordError(f"No lesson named {given} has a guard here", next_step)
    with index_lock():
        others = set(paused_lessons(root)) - {name}
        write_json(paused_path(root), sorted(others | {name} if paused else others))
    if paused:
        return f"Paused the guard of {name} in this project. `afterword guard on {name}` resumes it."
    return f"Resumed the guard of {name}." + ("" if is_on("guards", root) else f" {_OFF}")
