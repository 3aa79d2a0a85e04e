from __future__ import annotations

import json
import os

import click

from learning.base.preferences import DEFAULTS, config_path, stored_settings
from learning.changes.applying import apply_change
from learning.changes.workspace import Workspace
from learning.cli.output import emit, json_option
from learning.hosts.project import Project


@click.command()
@click.argument("key", required=False, type=click.Choice(list(DEFAULTS)))
@click.argument("value", required=False)
@click.option("--unset", is_flag=True, help="Go back to the default, or take VALUE off a list.")
@json_option
def command(key: str | None, value: str | None, unset: bool, as_json: bool) -> None:
    """Show or change settings.

    \b
    model         the model that `scan --model` uses
    team-repo     add a repository in which /save-learnings commits its files
    team-push     on or off: push those commits
    allowed-link  add a place that a link in a project may lead a write to
    """
    if unset and not key:
        raise click.UsageError("--unset needs a KEY.")

    def stage(files: Workspace) -> None:
        assert key
        stored = stored_settings()
        if value is None or (unset and not isinstance(DEFAULTS[key], list)):
            stored.pop(key, None)
        else:
            stored[key] = _new_value(stored.get(key, DEFAULTS[key]), value, unset)
        files.write(config_path(), json.dumps(stored, indent=2, ensure_ascii=False) + "\n")

    if value is not None or unset:
        apply_change(f"Setting {key}", Project.here(), stage)
    settings = {**DEFAULTS, **stored_settings()}
    shown = {name: settings[name] for name in DEFAULTS if key in (None, name)}
    emit(as_json, shown, (f"{name:13} {_show(setting)}" for name, setting in shown.items()))


def _new_value(old: object, value: str, unset: bool) -> object:
    if isinstance(old, list):
        path = os.path.realpath(os.path.expanduser(value))
        return [entry for entry in old if entry != path] + ([] if unset else [path])
    return click.BOOL(value) if isinstance(old, bool) else value


def _show(setting: object) -> str:
    if isinstance(setting, list):
        return ", ".join(map(str, setting)) or "(none)"
    if isinstance(setting, bool):
        return "on" if setting else "off"
    return str(setting)
