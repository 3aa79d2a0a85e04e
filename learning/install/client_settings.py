"""Entries in the user's Claude Code settings: whether they are there, adding them and taking them out."""

from __future__ import annotations

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from learning.base.encoding import read_text
from learning.base.errors import AfterwordError
from learning.base.strings import short_path
from learning.hosts.claude.paths import config_path
from learning.hosts.claude.settings import plugin_layer, plugin_states
from learning.hosts.project import Project
from learning.install import json_splice


class Setting(BaseModel, frozen=True):
    """The value at `keys`, or with `listed`, one item of the array there."""

    keys: tuple[str, ...]
    value: Any
    listed: bool = False


def settings_path() -> Path:
    return Path(config_path("settings.json"))


def read_settings() -> dict[str, Any]:
    return parse(read_text(settings_path())) if settings_path().exists() else {}


def enabled_state(project: Project) -> bool | None:
    """Whether the plugin is on for this project, from whichever marketplace; None if no settings name it."""
    read_settings()  # refuses a file that the client would ignore
    layer = plugin_layer(project.worktree)
    return any(plugin_states(layer)) if layer else None


def parse(text: str) -> dict[str, Any]:
    try:
        settings = json.loads(text) if text.strip() else {}
    except json.JSONDecodeError as error:
        raise _unusable(f"{_mistake(text, error)} on line {error.lineno}") from None
    except RecursionError:
        raise _unusable("values nested too deeply") from None
    if not isinstance(settings, dict):
        raise _unusable("no JSON object at its top")
    return settings


def lookup(settings: dict[str, Any], keys: Sequence[str]) -> Any:
    """The value at `keys`, or None."""
    value: Any = settings
    for depth, key in enumerate(keys):
        if not isinstance(value, dict):
            raise _unusable(f'something other than an object at "{".".join(keys[:depth])}"')
        if key not in value:
            return None
        value = value[key]
    return value


def holds(settings: dict[str, Any], entry: Setting) -> bool:
    found = lookup(settings, entry.keys)
    if not entry.listed:
        return bool(found == entry.value)
    if not isinstance(found, list) and entry.keys[-1] in (lookup(settings, entry.keys[:-1]) or ()):
        raise _unusable(f'something other than a list at "{".".join(entry.keys)}"')
    return entry.value in (found or ())


def missing_containers(settings: dict[str, Any], entry: Setting) -> list[tuple[str, ...]]:
    """The objects and the array that adding this entry would make."""
    containers = [entry.keys[:depth] for depth in range(1, len(entry.keys) + entry.listed)]
    return [keys for keys in containers if lookup(settings, keys) is None]


def add(text: str, entry: Setting) -> str:
    splice = json_splice.append if entry.listed else json_splice.put
    return splice(text if text.strip() else "{}\n", entry.keys, entry.value)


def remove(text: str, entry: Setting) -> str:
    """An entry that the user has since changed is theirs, and stays."""
    if not holds(parse(text), entry):
        return text
    if entry.listed:
        return json_splice.discard(text, entry.keys, entry.value)
    return json_splice.drop(text, entry.keys)


def drop_if_empty(text: str, keys: Sequence[str]) -> str:
    return json_splice.drop(text, keys) if lookup(parse(text), keys) in ({}, []) else text


def _mistake(text: str, error: json.JSONDecodeError) -> str:
    if text.startswith(("//", "/*", "#"), error.pos):
        return "a comment"
    # Python 3.13 points at the comma, earlier versions at the bracket after it.
    rest = text[len(text[: error.pos].rstrip().removesuffix(",")) :].lstrip()
    if rest.startswith(",") and rest[1:].lstrip().startswith(("}", "]")):
        return "a trailing comma"
    return f"invalid JSON ({error.msg.lower()})"


def _unusable(what: str) -> AfterwordError:
    return AfterwordError(
        f"{short_path(settings_path())} has {what}, which Claude Code does not accept",
        "Correct it and run this again.",
    )
