"""Texts that a call must hold to concern a guard. With them, a hook rules out most calls without parsing.

Each function returns alternatives, and a call may match only if `compiled.searchable` holds all the cues
of one of them. A cue can be a mark for the kind of call, such as `CHANGES`.
"""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from learning.guards.commands import command_cues
from learning.index.compiled import CHANGES, READS, REMOVES, RUNS

if TYPE_CHECKING:
    from learning.index.compiled import ArmedGuard

Cues = list[list[str]]


def of_trigger(guard: ArmedGuard) -> Cues:
    """For the calls that the guard may speak on."""
    if "at" in guard:
        return []
    if "command" in guard:
        return _commands(guard["command"])
    if "read" in guard:
        return _files(guard["read"], READS)
    if "tool" in guard:
        return [_words(glob) for glob in guard["tool"]]
    if "text" in guard:
        return [[*_words(text), CHANGES] for text in guard["text"]]
    return _changes(guard["path"]) if "path" in guard else [[]]


def of_state(guard: ArmedGuard) -> Cues:
    """For the calls that the guard has to learn of once they have run."""
    needs = guard.get("needs", {})
    cues = [
        *_changes(guard.get("changed", [])),
        *_changes(needs.get("changed", [])),
        *_commands(needs.get("ran", [])),
        *_files(needs.get("read", []), READS),
        *map(_words, needs.get("tool", [])),
    ]
    if needs or "branch" in guard:
        cues += [*of_trigger(guard), *_commands([["git", "commit"]])]  # for the user's yes, and its end
    return cues + _files(needs.get("changed", []), "git")  # `git add` of the needed file


def _commands(patterns: list[list[str]]) -> Cues:
    return [[*reversed(command_cues(pattern)), RUNS] for pattern in patterns]  # the rarest first


def _changes(globs: list[str]) -> Cues:
    """Removing a folder changes the files in it, without naming them."""
    cues = _files(globs, CHANGES)
    if any("/" in glob.rstrip("/") for glob in globs):
        cues.append([REMOVES])
    return cues


def _files(globs: list[str], mark: str) -> Cues:
    return [[*re.findall(r"\.?\w+", glob), mark] for glob in globs]


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text)
