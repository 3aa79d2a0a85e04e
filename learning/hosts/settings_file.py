"""A host's JSON file of settings, and whether it has the entries that setup adds."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from learning.base.encoding import read_text
from learning.base.errors import AfterwordError
from learning.base.strings import short_path
from learning.hosts.loose_json import Json


@dataclass(frozen=True)
class Setting:
    """The value at `keys`, or with `listed`, one item of the array there."""

    keys: tuple[str, ...]
    value: Any
    listed: bool = False


@dataclass(frozen=True)
class SettingsFile:
    """Each method refuses settings that the host would not accept, and names the cause."""

    path: Path
    host_title: str

    def read(self) -> Json:
        return self.parse(read_text(self.path)) if self.path.exists() else {}

    def parse(self, text: str) -> Json:
        try:
            settings = json.loads(text) if text.strip() else {}
        except json.JSONDecodeError as error:
            raise self._unusable(f"{_mistake(text, error)} on line {error.lineno}") from None
        except RecursionError:
            raise self._unusable("values nested too deeply") from None
        if not isinstance(settings, dict):
            raise self._unusable("no JSON object at its top")
        return settings

    def lookup(self, settings: Json, keys: Sequence[str]) -> Any:
        """The value at `keys`, or None."""
        value: Any = settings
        for depth, key in enumerate(keys):
            if not isinstance(value, dict):
                raise self._unusable(f'something other than an object at "{".".join(keys[:depth])}"')
            if key not in value:
                return None
            value = value[key]
        return value

    def holds(self, settings: Json, entry: Setting) -> bool:
        found = self.lookup(settings, entry.keys)
        if not entry.listed:
            return bool(found == entry.value)
        if not isinstance(found, list) and entry.keys[-1] in (self.lookup(settings, entry.keys[:-1]) or ()):
            raise self._unusable(f'something other than a list at "{".".join(entry.keys)}"')
        return entry.value in (found or ())

    def missing_containers(self, settings: Json, entry: Setting) -> list[tuple[str, ...]]:
        """The objects and the array that adding this entry would make."""
        containers = [entry.keys[:depth] for depth in range(1, len(entry.keys))]
        if entry.listed:
            containers.append(entry.keys)
        return [keys for keys in containers if self.lookup(settings, keys) is None]

    def _unusable(self, what: str) -> AfterwordError:
        return AfterwordError(
            f"{short_path(self.path)} has {what}, which {self.host_title} does not accept",
            "Correct it and run this again.",
        )


def _mistake(text: str, error: json.JSONDecodeError) -> str:
    if text.startswith(("//", "/*", "#"), error.pos):
        return "a comment"
    # Python 3.13 points at the comma, earlier versions at the bracket after it.
    rest = text[len(text[: error.pos].rstrip().removesuffix(",")) :].lstrip()
    if rest.startswith(",") and rest[1:].lstrip().startswith(("}", "]")):
        return "a trailing comma"
    return f"invalid JSON ({error.msg.lower()})"
