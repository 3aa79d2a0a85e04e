from __future__ import annotations

from pathlib import Path

import click

from learning.base.switches import SWITCHES, is_on, set_switch, setting
from learning.cli.output import emit, json_option
from learning.hosts.project import Project

_PURPOSES = {
    "capture": "noting corrections and failures for /aprende",
    "reminders": "saying when there is something worth saving",
    "recall": "bringing a lesson back when it applies",
    "guards": "stopping or questioning a call that a lesson forbids",
}


@click.command()
@click.argument("state", required=False, type=click.Choice(["on", "off"], case_sensitive=False))
@click.argument("names", nargs=-1, type=click.Choice(SWITCHES, case_sensitive=False))
@click.option("--project", "only_here", is_flag=True, help="Change it for this project alone.")
@json_option
def command(state: str | None, names: tuple[str, ...], only_here: bool, as_json: bool) -> None:
    """Turn what the hooks do on or off. With no arguments, show what is on.

    With no names, all four change. A project's own setting wins over the one for all projects.
    """
    root = Project.here().root
    changed = (names or SWITCHES) if state else ()
    for name in changed:
        set_switch(name, state == "on", root if only_here else None)
    switches = {name: {"on": is_on(name, root), "scope": _scope(name, root)} for name in SWITCHES}
    lines = [
        f"{name:<10} {'on' if switch['on'] else 'off':<4} {switch['scope']!s:<13} {_PURPOSES[name]}"
        for name, switch in switches.items()
    ]
    if changed:
        where = "this project" if only_here else "all projects"
        lines.insert(0, f"Turned {state} {', '.join(changed)} for {where}. That applies at once.\n")
    if overruled := [name for name in changed if is_on(name, root) != (state == "on")]:
        again = f"afterword hooks {state} {' '.join(overruled)} --project"
        lines.append(f"This project has a setting of its own. To change that too, run `{again}`.")
    emit(as_json, {"switches": switches}, lines)


def _scope(name: str, root: Path) -> str:
    return "all projects" if setting(name, root) is None else "this project"
