"""The files that the client's permission rules keep from the model."""

import os
import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from typing import NamedTuple

from learning.hosts.claude.settings import SettingsLayer, settings_layers
from learning.hosts.loose_json import table

_READ = re.compile(r"Read(?:\((.*)\))?", re.DOTALL)


class ReadRule(NamedTuple):
    """A rule that denies reading, or has the client ask first. Its pattern is one of `.gitignore`."""

    text: str
    base: str  # the folder that the pattern starts from
    pattern: tuple[str, ...]

    def covers(self, path: str) -> bool:
        """Whether it matches the file or a folder above it. Like the client, this ignores letter case."""
        base = _names(self.base)
        names = _names(path)
        if names[: len(base)] != base:
            return False
        reached = {len(base)}  # how many names the parts so far can account for
        for part in self.pattern:
            if part == "**" and reached:
                reached = set(range(min(reached), len(names) + 1))
            else:
                reached = {at + 1 for at in reached if at < len(names) and _fits(names[at], part)}
        return bool(reached)


def read_rules(launch: str) -> list[ReadRule]:
    """The rules of a conversation begun in `launch`. Every layer's count, and no `allow` overrules them."""
    rules: list[ReadRule] = []
    for layer in settings_layers(launch):
        for text in (*_listed(layer, "deny"), *_listed(layer, "ask")):
            rules += _parse(text.strip(), layer, launch)
    return rules


def added_folders(launch: str) -> list[str]:
    """The folders that the settings add to those where the model reads unasked."""
    names = [name for layer in settings_layers(launch) for name in _listed(layer, "additionalDirectories")]
    return [os.path.join(launch, os.path.expanduser(name)) for name in names]


def _listed(layer: SettingsLayer, key: str) -> list[str]:
    listed = table(layer.values, "permissions").get(key)
    if not isinstance(listed, list):
        return []
    return [item for item in listed if isinstance(item, str)]


def _parse(text: str, layer: SettingsLayer, launch: str) -> Iterator[ReadRule]:
    """A rule, once for each folder that it may start from. Where versions differ, it covers the most."""
    found = _READ.fullmatch(text)
    if not found:
        return
    pattern = re.sub(r"\\([() ])", r"\1", found[1] or "*")
    if pattern == "*" or pattern.startswith("//") or re.match(r"[A-Za-z]:[\\/]", pattern):
        bases = [""]
    elif pattern.startswith("~/"):
        bases = [os.path.expanduser("~")]
        pattern = pattern[2:]
    elif pattern.startswith("/"):
        folder = os.path.dirname(layer.source)
        bases = [launch, folder, os.path.dirname(folder)]
    else:
        bases = [launch]
        pattern = pattern.removeprefix("./")
        if "/" not in pattern.removesuffix("/**").rstrip("/"):
            pattern = f"**/{pattern}"
    parts = _names(pattern.replace("\\[", "[[]").replace("\\]", "]"))
    for base in {*bases, *(os.path.realpath(base) for base in bases if base)}:
        yield ReadRule(text, base, parts)


def _names(path: str) -> tuple[str, ...]:
    """The parts of a path. In the client's rules, `C:\\src` is `/c/src`."""
    path = re.sub(r"^([a-z]):", r"\1", path.lower())
    return tuple(name for name in re.split(r"[\\/]", path) if name not in ("", "."))


def _fits(name: str, part: str) -> bool:
    return name == part or fnmatchcase(name, part)
