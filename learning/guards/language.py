"""A guard as a lesson's frontmatter spells it: checked, put into words, and compiled for the hooks."""

from __future__ import annotations

import re
import shlex
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from learning.base.errors import AfterwordError
from learning.base.strings import clip, one_line
from learning.guards.commands import command_cues
from learning.guards.globs import path_cues
from learning.shell.syntax import simple_commands
from learning.text.inert import visible

if TYPE_CHECKING:
    from learning.index.compiled import Matchers

ACTIONS = ("deny", "ask", "remind")
MATCHERS = ("command", "path", "text", "error")
MAX_ALTERNATIVES = 32
MAX_LENGTH = 300

_EXAMPLE = "Write it as `guard: {command: npm, action: deny}`."
_BRACES = re.compile(r"\{([^{}]*,[^{}]*)\}")
_PATTERN_SYNTAX = re.compile(r"^\^|\\[sbdwS]|\.[*+](?:\s|$)|\w\.\*|\(\?|(?:^|\s)\*$|:\*$")


@dataclass(frozen=True)
class Guard:
    """Each matcher holds alternatives. Of every matcher that is given, one must match."""

    action: str
    command: tuple[str, ...] = ()
    path: tuple[str, ...] = ()
    text: tuple[str, ...] = ()
    error: tuple[str, ...] = ()

    def describe(self) -> str:
        """The guard in words, beginning with its action: "deny the command `npm`"."""
        command, path, text, error = map(_either, (self.command, self.path, self.text, self.error))
        if command:
            call = f"the command {command}" + (path and f" on {path}") + (text and f" with {text} in it")
        elif text:
            call = f"an edit that adds {text}" + (path and f" to {path}")
        else:
            call = path and f"a change to {path}"
        if error:
            return f"remind when {call or 'a call'} fails with {error}"
        return {"deny": "deny", "ask": "ask before", "remind": "remind on"}[self.action] + " " + call

    def matchers(self) -> Matchers:
        return {
            "command": [_words(command) for command in self.command],
            "path": [glob for path in self.path for glob in _without_braces(path)],
            "text": list(self.text),
            "error": list(self.error),
        }

    def cues(self) -> list[list[str]]:
        """For each alternative, words that any matching call must contain. They spare hooks the parsing."""
        matchers = self.matchers()
        if self.command:
            return [command_cues(words) for words in matchers["command"]]
        if self.text:
            return [re.findall(r"\w+", text) for text in self.text]
        return [cues for glob in matchers["path"] for cues in path_cues(glob)]


def parse_guard(raw: object) -> Guard:
    """The guard that a `guard:` value describes. With no `action` it only reminds."""
    if not isinstance(raw, dict):
        raise AfterwordError("The guard is not a mapping", _EXAMPLE)
    given = {str(key).strip().lower(): value for key, value in raw.items() if value is not None}
    if unknown := sorted(set(given) - {"action", *MATCHERS}):
        raise AfterwordError(
            f"The guard has the unknown key {_shown(unknown[0])}", "Use command, path, text, error or action."
        )
    action = given.pop("action", "remind")
    if not isinstance(action, str) or (action := action.strip().lower()) not in ACTIONS:
        shown = _shown(action) if isinstance(action, str) else "not a word"
        raise AfterwordError(f"The guard's action is {shown}", "Use deny, ask or remind.")
    if not given:
        raise AfterwordError("The guard has nothing to match", "Give it a command, path, text or error.")
    if "error" in given and action != "remind":
        raise AfterwordError(
            f"A guard on an error cannot {action}, since the call has run by then",
            "Use `action: remind`, or leave `error` out.",
        )
    guard = Guard(action, **{key: _alternatives(key, value) for key, value in given.items()})
    guard.matchers()  # refuses a command or glob that cannot be compiled
    return guard


def _alternatives(key: str, value: object) -> tuple[str, ...]:
    values: list[Any] = value if isinstance(value, list) else [value]
    if not 0 < len(values) <= MAX_ALTERNATIVES:
        raise AfterwordError(
            f"The guard's {key} lists {len(values)} alternatives", f"List between 1 and {MAX_ALTERNATIVES}."
        )
    for text in values:
        if not isinstance(text, str):
            raise AfterwordError(f"The guard's {key} is not text", "Put it in quotes.")
        if not text.strip() or len(text) > MAX_LENGTH:
            raise AfterwordError(
                f"The guard's {key} is {'too long' if text.strip() else 'empty'}",
                f"Give it 1 to {MAX_LENGTH} characters.",
            )
        if visible(text) != text:
            raise AfterwordError(
                f"The guard's {key} holds a secret or a character that cannot be shown",
                "Match on a harmless part of it.",
            )
    return tuple(text if key == "text" else text.strip() for text in values)


def _words(command: str) -> list[str]:
    if _PATTERN_SYNTAX.search(command) and not command.startswith(("rm ", "git add ")):
        raise AfterwordError(
            f"The guard's command {_shown(command)} looks like a pattern, and commands are literal",
            "Give the program and its first words, such as `git push --force`; any arguments may follow.",
        )
    try:
        written = shlex.split(command)
    except ValueError:
        written = []
    parsed = simple_commands(command)
    if len(parsed) != 1 or not written or len(parsed[0].words) != len(written) or written[0].startswith("-"):
        raise AfterwordError(
            f"The guard's command {_shown(command)} is not one program with its arguments",
            "Leave out pipes, redirections and variables; for several commands, write a list.",
        )
    return parsed[0].words


def _without_braces(path: str) -> list[str]:
    """`*.{ts,tsx}` is `*.ts` and `*.tsx`."""
    if path.startswith("!") or ".." in path.split("/"):
        raise AfterwordError(
            f"The guard's path {_shown(path)} uses `!` or `..`", "Name the files from the project's root."
        )
    globs = [path.replace("\\", "/")]
    while braces := _BRACES.search(globs[0]):
        first, *rest = globs
        globs = rest + [first[: braces.start()] + x + first[braces.end() :] for x in braces[1].split(",")]
        if len(globs) > MAX_ALTERNATIVES:
            raise AfterwordError(f"The guard's path {_shown(path)} has too many choices", "Use `*` for some.")
        globs.sort(key=lambda glob: not _BRACES.search(glob))
    return globs


def _either(alternatives: tuple[str, ...]) -> str:
    return " or ".join(f"`{one_line(text)}`" for text in alternatives)


def _shown(text: str) -> str:
    return f"`{clip(one_line(visible(text)), 60)}`"
