"""Does a tool call meet a guard? The hook, `guard test` and the replay all ask here."""

from __future__ import annotations

import os

from learning.base.home import home_path
from learning.guards.arguments import command_matches
from learning.guards.globs import glob_matches
from learning.hosts.hook import EDIT_TOOLS
from learning.hosts.roots import is_within, main_root, worktree_root
from learning.index.compiled import SHELL_TOOLS
from learning.shell.programs import commands

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from learning.index.compiled import Matchers
    from learning.shell.syntax import Command

_MAX_OLD_FILE = 8_000_000
_CHANGE_EVERY_ARGUMENT = ("mv", "rm", "tee", "touch", "truncate", "unlink")


class ToolUse:
    """A tool call as guards see it. `old_text` gives what a file held before a Write replaced it."""

    def __init__(
        self,
        tool: str,
        arguments: dict[str, Any],
        cwd: str,
        root: str,
        *,
        error: str = "",
        old_text: Callable[[str], str] | None = None,
    ) -> None:
        self._tool, self._arguments, self._cwd, self._root = tool, arguments, cwd, root
        self._error = _loose(error)
        self._names: dict[str, tuple[set[str], list[str]]] = {}  # a path in full, and within the project
        self._old_text = old_text or _current_text
        self._commands = _with_folders(_text(arguments, "command"), cwd) if tool in SHELL_TOOLS else []

    def meets(self, guard: Matchers) -> bool:
        """Every key of the guard must match, and `command`, `path` and `text` the same command or edit."""
        if guard["error"] and not any(_loose(text) in self._error for text in guard["error"]):
            return False
        if guard["command"]:
            return any(self._command_meets(guard, *placed) for placed in self._commands)
        if not (guard["path"] or guard["text"]):
            return True
        if self._tool in EDIT_TOOLS:
            return self._edit_meets(guard)
        return any(
            self._covers(guard, _absolute(path, folder)) and _adds(guard, "", written)
            for command, folder in self._commands
            for path, written in _changes(command)
        )

    def _command_meets(self, guard: Matchers, command: Command, folder: str) -> bool:
        if not any(command_matches(pattern, command.words) for pattern in guard["command"]):
            return False
        named = (_absolute(word, folder) for word in [*_operands(command), *command.writes])
        if guard["path"] and not any(self._covers(guard, path) for path in named):
            return False
        return _adds(guard, "", " ".join([*command.words[1:], command.input()]))

    def _edit_meets(self, guard: Matchers) -> bool:
        arguments = self._arguments
        path = _absolute(_text(arguments, "file_path") or _text(arguments, "notebook_path"), self._cwd)
        if not self._covers(guard, path):
            return False
        if self._tool == "Write":
            content = _text(arguments, "content")
            return not guard["text"] or _adds(guard, self._old_text(path), content)
        edits = arguments["edits"] if isinstance(arguments.get("edits"), list) else [arguments]
        return any(
            _adds(guard, _text(edit, "old_string"), _text(edit, "new_string") or _text(edit, "new_source"))
            for edit in edits
            if isinstance(edit, dict)
        )

    def _covers(self, guard: Matchers, path: str) -> bool:
        """Only a glob that starts at `/` or `~/` reaches outside the project."""
        if path not in self._names:
            both = {path, os.path.realpath(path)}
            self._names[path] = both, [name for one in both for name in self._names_in_project(one)]
        spellings, inside = self._names[path]
        if not guard["path"]:
            return bool(inside)
        for pattern in guard["path"]:
            full = _slashed(os.path.expanduser(pattern))
            names = [*inside, *map(_slashed, spellings)] if os.path.isabs(full) else inside
            if any(glob_matches(full, name) for name in names):
                return True
        return False

    def _names_in_project(self, path: str) -> list[str]:
        """The path from the main root, and from the top of the worktree that holds it."""
        if is_within(path, home_path()):
            return []  # a draft must be free to quote the text that a guard forbids
        tops = {self._root}
        checkout = worktree_root(os.path.dirname(path))
        if os.path.isfile(os.path.join(checkout, ".git")) and main_root(checkout) == self._root:
            tops.add(checkout)
        return [_slashed(path[len(top) :]) for top in tops if is_within(path, top)]


def _with_folders(script: str, cwd: str) -> list[tuple[Command, str]]:
    """Each command with the folder that the `cd` commands before it lead to."""
    placed = []
    folders: dict[tuple[int, ...], str] = {(): cwd}  # a subshell's `cd` ends with it
    for command in commands(script):
        scope = command.scope
        while scope not in folders:
            scope = scope[:-1]
        placed.append((command, folder := folders[scope]))
        if command.program in ("cd", "pushd") and len(folder) < 4096:
            folders[command.scope] = _absolute([*_operands(command), "~"][0], folder)
    return placed


def _changes(command: Command) -> list[tuple[str, str]]:
    """The files that a command plainly changes, each with the text that it puts there, if that shows."""
    program, operands = command.program, _operands(command)
    changes = [(path, command.output()) for path in command.writes]
    if program in _CHANGE_EVERY_ARGUMENT:
        changes += [(path, command.output()) for path in operands]
    elif program == "cp":
        changes += [(path, "") for path in operands[-1:]]
    elif program in ("sed", "perl") and any(_edits_in_place(word) for word in command.words[1:]):
        changes += [(path, "") for path in operands[1:]]
    return changes


def _edits_in_place(word: str) -> bool:
    return word.startswith("--in-place") or (word[:1] == "-" and word[1:].lstrip("0Eanprl").startswith("i"))


def _operands(command: Command) -> list[str]:
    return [word for word in command.words[1:] if word and not word.startswith("-")]


def _adds(guard: Matchers, old: str, new: str) -> bool:
    return not guard["text"] or any(new.count(text) > old.count(text) for text in guard["text"])


def _current_text(path: str) -> str:
    if not os.path.isfile(path) or not os.access(path, os.R_OK):
        return ""
    with open(path, encoding="utf-8", errors="replace") as file:
        return file.read(_MAX_OLD_FILE)


def _absolute(path: str, folder: str) -> str:
    for home in ("$HOME/", "${HOME}/"):
        path = "~/" + path[len(home) :] if path.startswith(home) else path
    # No file has a NUL or half a surrogate pair in its name, and the system's calls refuse them.
    path = path.replace("\0", "").encode("utf-8", "replace").decode()
    return os.path.normpath(os.path.join(folder, os.path.expanduser(path)))


def _slashed(path: str) -> str:
    return path.replace(os.sep, "/")


def _loose(text: str) -> str:
    return " ".join(text.lower().split())


def _text(arguments: dict[str, Any], key: str) -> str:
    value = arguments.get(key)
    return value if isinstance(value, str) else ""
