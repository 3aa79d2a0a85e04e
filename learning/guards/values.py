"""The values of a guard's keys: checked, and compiled into words and globs."""

from __future__ import annotations

import re
import shlex
from typing import Any

from learning.base.errors import AfterwordError
from learning.base.strings import clip, one_line
from learning.hosts.tools import EDIT_TOOLS, SHELL_TOOLS
from learning.shell.syntax import simple_commands
from learning.text.inert import visible

MAX_ALTERNATIVES = 32
MAX_LENGTH = 300

_COMMAND = "{command: npm, action: deny}"
_ORDER = '{command: git push, changed: "*.go", needs: {ran: make lint}, action: deny}'
# A right guard for each key, which an error about that key shows.
EXAMPLES = {
    "guard": _COMMAND,
    "command": _COMMAND,
    "action": _COMMAND,
    "path": '{path: "src/gen/**", action: deny}',
    "text": '{path: "*.py", text: "print(", action: deny}',
    "error": "{error: ENOSPC, action: remind}",
    "tool": '{tool: "mcp__db__*", text: DROP, action: deny}',
    "read": '{read: "db/migrations/**", action: tell}',
    "reply": '{reply: "should work now", action: deny}',
    "at": '{at: finish, changed: "*.go", needs: {ran: make test}, action: deny}',
    "branch": "{command: git commit, branch: [main, master], action: deny}",
    "unless": "{command: gh pr create, unless: {command: gh pr create --draft}, action: deny}",
    "changed": _ORDER,
    "needs": _ORDER,
    "ran": _ORDER,
}

_BRACES = re.compile(r"\{([^{}]*,[^{}]*)\}")
_PATTERN_SYNTAX = re.compile(r"^\^|\\[sbdwS]|\.[*+](?:\s|$)|\w\.\*|\(\?|(?:^|\s)\*$|:\*$")
_CURLY_QUOTED = re.compile(r"[“‘](.*)[”’]")
_TOOL_NAME = re.compile(r"[\w*?.-]+|(?:Skill|Agent|Task)\([\w*?:.-]+\)")
_PROGRAM_NAME = re.compile(r"[a-z][a-z\d-]*")  # a tool has a capital or an underscore
_TOOLS = (*SHELL_TOOLS, *EDIT_TOOLS, "Read", "Grep", "Glob", "Skill", "Agent", "WebFetch", "WebSearch")


def alternatives(key: str, value: object) -> tuple[str, ...]:
    values: list[Any] = value if isinstance(value, list) else [value]
    if not 0 < len(values) <= MAX_ALTERNATIVES:
        raise _refusal(key, f"lists {len(values)} alternatives", f"List between 1 and {MAX_ALTERNATIVES}")
    for text in values:
        if not isinstance(text, str):
            raise _refusal(key, "is not text", "Give text, in quotes, or a list of texts")
        if not text.strip() or len(text) > MAX_LENGTH:
            cause = "is too long" if text.strip() else "is empty"
            raise _refusal(key, cause, f"Give it 1 to {MAX_LENGTH} characters")
        if visible(text) != text:
            raise _refusal(key, "holds a secret or a character that cannot be shown", "Match a harmless part")
    return tuple(text if key == "text" else _unquoted(text.strip()) for text in values)


def compiled(key: str, values: tuple[str, ...]) -> list[Any]:
    if key in ("command", "ran"):
        return [_words(key, command) for command in values]
    if key in ("path", "read", "changed"):
        return [glob for path in values for glob in _path_globs(key, path)]
    if key == "tool":
        return [glob for name in values for glob in _tool_globs(name)]
    if key == "branch":
        return [glob for name in values for glob in _without_braces(key, name)]
    return list(values)


def shown(text: str) -> str:
    return f"`{clip(one_line(visible(text)), 60)}`"


def _unquoted(text: str) -> str:
    """An editor may have curled the quotes, and YAML takes those as part of the value."""
    quoted = _CURLY_QUOTED.fullmatch(text)
    return quoted[1] if quoted and quoted[1].strip() else text


def _words(key: str, command: str) -> list[str]:
    name = re.split(r"[ (]", command)[0]
    if name.startswith("mcp__") or (name in _TOOLS and name != "apply_patch"):
        raise AfterwordError(
            f"The guard's {key} {shown(command)} names a tool, and not a program",
            f"Use the key `tool`, as in `{EXAMPLES['tool']}`, or give just the shell command.",
        )
    if _PATTERN_SYNTAX.search(command) and not command.startswith(("rm ", "git add ")):
        cause = f"{shown(command)} looks like a pattern, and commands are literal"
        raise _refusal(key, cause, "Give the program and its first words, which any arguments may follow")
    try:
        written = shlex.split(command)
    except ValueError:
        written = []
    parsed = simple_commands(command)
    if len(parsed) == 1 and parsed[0].words and not parsed[0].words[0].startswith("-"):
        words = [*parsed[0].assignments, *parsed[0].words]
        if len(words) == len(written):
            return words
    cause = f"{shown(command)} is not one program with its arguments"
    raise _refusal(key, cause, "Leave out pipes and redirections, and write a list for several commands")


def _tool_globs(name: str) -> list[str]:
    usual = {tool.lower(): tool for tool in _TOOLS}
    globs = [usual.get(glob.lower(), glob) for glob in _without_braces("tool", name)]
    for glob in globs:
        if _PROGRAM_NAME.fullmatch(glob):
            raise AfterwordError(
                f"The guard's tool {shown(name)} looks like a program, and not a tool",
                f"Use the key `command`, as in `{_COMMAND}`, or spell the tool as the agent does.",
            )
        if not _TOOL_NAME.fullmatch(glob) or ".*" in glob:
            raise _refusal(
                "tool", f"{shown(name)} is not a tool's name", "Give a name, with `*` for any part"
            )
        if glob.startswith("mcp__") and glob.count("__") == 1 and "*" not in glob:
            raise _refusal("tool", f"{shown(name)} names a server", "Add `__*` for all of its tools")
    return globs


def _path_globs(key: str, path: str) -> list[str]:
    if path.startswith("!") or ".." in path.split("/"):
        remedy = "Name files from the project's root, and leave some out with `unless`"
        raise _refusal(key, f"{shown(path)} uses `!` or `..`", remedy)
    return _without_braces(key, path.replace("\\", "/"))


def _without_braces(key: str, glob: str) -> list[str]:
    """`*.{ts,tsx}` is `*.ts` and `*.tsx`."""
    globs = [glob]
    while braces := _BRACES.search(globs[0]):
        first, *rest = globs
        globs = rest + [first[: braces.start()] + x + first[braces.end() :] for x in braces[1].split(",")]
        if len(globs) > MAX_ALTERNATIVES:
            raise _refusal(key, f"{shown(glob)} has too many choices", "Use `*` for some")
        globs.sort(key=lambda each: not _BRACES.search(each))
    return globs


def _refusal(key: str, cause: str, remedy: str) -> AfterwordError:
    return AfterwordError(f"The guard's {key} {cause}", f"{remedy}, as in `{EXAMPLES[key]}`.")
