"""The compiled indexes, as hooks read them: one for each project, and one for the global lessons.

Every tool call loads this module once any guard exists, so it holds only what a miss needs.
"""

from __future__ import annotations

import os

from learning.base.home import home_path, project_state
from learning.base.store import read_json
from learning.hosts.tools import EDIT_TOOLS, SHELL_TOOLS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, TypedDict

    class Matchers(TypedDict):
        """Each list holds alternatives, and is empty if the guard lacks that key."""

        command: list[list[str]]
        path: list[str]
        text: list[str]
        error: list[str]

    class ArmedGuard(Matchers):
        lesson: str
        action: str
        summary: str  # the guard in words
        card: str  # the lesson, as the model is told it


REMOVES = "<removes>"  # a cue for `rm -r src`, which changes files that it does not name
GUARDED_TOOLS = (*SHELL_TOOLS, *EDIT_TOOLS)
# Raise it when what is compiled changes. Hooks must go on reading the earlier form until it is replaced.
VERSION = 2
GUARDS, RECALL, SOURCES = "guards.index", "recall.json", "sources.json"


def index_path(root: str | None, name: str) -> str:
    """A file of the project's index or, with no root, of the global one."""
    return home_path("index", name) if root is None else project_state(root, "index", name)


def paused_path(root: str) -> str:
    return project_state(root, "paused-guards.json")


def paused_lessons(root: str) -> list[str]:
    names: list[str] = read_json(paused_path(root), [])
    return names


def likely_guards(root: str, arguments: dict[str, Any], cwd: str) -> list[str]:
    """The JSON of each guard whose cue words all occur in the call. Most calls end here, unparsed.

    A line of the index is `cue cue ...<TAB>JSON`, and a guard has a line for each alternative.
    """
    haystack = searchable(arguments, cwd)
    found = {}
    for scope in (root, None):
        try:
            with open(index_path(scope, GUARDS), "rb") as file:
                lines = file.read().decode().split("\n")
        except (FileNotFoundError, NotADirectoryError):
            continue
        for line in lines:
            cues, _, guard = line.partition("\t")
            for cue in cues.split():
                if cue not in haystack:
                    break
            else:
                found[guard] = True
    return [guard for guard in found if guard]


def searchable(arguments: dict[str, Any], cwd: str) -> str:
    """All the text of a call in which a cue could occur."""
    parts = [cwd, *(value for value in arguments.values() if isinstance(value, str))]
    if isinstance(edits := arguments.get("edits"), list):
        parts += [searchable(edit, "") for edit in edits if isinstance(edit, dict)]
    if isinstance(path := arguments.get("file_path"), str) and path.isprintable():
        parts.append(os.path.realpath(os.path.join(cwd, path)))
    if isinstance(command := arguments.get("command"), str):
        parts.append(command.replace("\\\n", "").replace("\\", "").replace("'", "").replace('"', ""))
        if "rm " in parts[-1] or "mv " in parts[-1]:
            parts.append(REMOVES)
    return "\n".join(parts)
