"""Which programs does a shell command run? Those behind `sudo`, `xargs` or `bash -c` count too."""

from __future__ import annotations

from learning.shell.powershell import is_powershell, powershell_commands
from learning.shell.syntax import SimpleCommand, is_assignment, program_name, simple_commands

MAX_SCRIPT = 1_000_000  # characters; the rest of a longer script is not read
MAX_WRAPPERS = 8

READERS = frozenset(("cat", "head", "tail", "sed", "nl", "less", "bat", "wc", "awk", "jq"))
_SHELLS = frozenset(("sh", "bash", "zsh", "dash", "ksh", "ash"))
# A program that runs the rest of its words, and those of its options that take a value.
_WRAPPERS = {
    "builtin": "",
    "caffeinate": "-t -w",
    "chronic": "",
    "command": "",
    "corepack": "",
    "cross-env": "",
    "doas": "-u -C",
    "env": "-u -C --unset --chdir",
    "exec": "-a",
    "gtimeout": "-k -s --kill-after --signal",
    "ionice": "-c -n",
    "nice": "-n --adjustment",
    "noglob": "",
    "nohup": "",
    "rtk": "",
    "setsid": "",
    "stdbuf": "-i -o -e",
    "sudo": "-u -g -p -C -D -R -T -U --user --group --prompt --chdir",
    "time": "-f -o --format --output",
    "timeout": "-k -s --kill-after --signal",
    "unbuffer": "",
    "watch": "-n --interval",
    "winpty": "",
    "xargs": "-a -d -E -I -J -L -n -P -s --arg-file --delimiter --max-args --max-procs",
}
_WINDOWS_SHELLS = {"cmd": ("/c", "//c"), "powershell": ("-c", "-command"), "pwsh": ("-c", "-command")}
_GIT_OPTIONS = ["-C", "-c", "--git-dir", "--work-tree", "--namespace", "--config-env"]


def commands(script: str, *, powershell: bool = False) -> list[SimpleCommand]:
    """Every command that `script` runs. `sudo rm x` gives both `sudo rm x` and `rm x`.

    Where a limit leaves a part of it out, there is a command with no words that `is_unread`.
    """
    found = [] if powershell else simple_commands(script[:MAX_SCRIPT])
    if powershell or any(map(is_powershell, found)):
        found = powershell_commands(script[:MAX_SCRIPT])
    found = _with_inner(found, MAX_WRAPPERS)
    if len(script) > MAX_SCRIPT:
        found.append(SimpleCommand.unread())
    return found


def behind(words: list[str]) -> list[list[str]]:
    """The words of each command that a wrapper or a shell is told to run."""
    return [command.words for command in _inner(SimpleCommand(words)) if command.words]


def wrapped(words: list[str]) -> list[str]:
    """What a program such as `sudo` or `timeout` goes on to run; nothing if it is no such program."""
    program = program_name(words[0])
    arguments = words[1:]
    if program not in _WRAPPERS or (program == "command" and arguments[:1] in (["-v"], ["-V"])):
        return []
    inner = after_options(arguments, _WRAPPERS[program].split())
    if program.endswith("timeout"):
        return inner[1:]  # after the duration
    if program == "rtk" and inner[:1] in (["proxy"], ["err"], ["test"], ["summary"]):
        return inner[1:]
    return inner


def split_git(arguments: list[str]) -> tuple[list[str], list[str]]:
    """Git's own options; and its subcommand with all that follows."""
    rest = after_options(arguments, _GIT_OPTIONS, assignments=False)
    return arguments[: len(arguments) - len(rest)], rest


def _with_inner(outer: list[SimpleCommand], allowance: int) -> list[SimpleCommand]:
    """Each command, followed by those that it runs, down to `allowance` levels."""
    found = []
    for command in outer:
        found.append(command)
        inner = _inner(command)
        if inner and not allowance:
            inner = [SimpleCommand.unread()]
        first_chain = inner[0].chain if inner else None
        for child in inner:
            child.outer = child.outer or command
            child.share_fate(command)
            if child.chain is first_chain:
                child.chain = command.chain
            child.scope = (*command.scope, -len(found), *child.scope)
        found += _with_inner(inner, allowance - 1)
    return found


def _inner(command: SimpleCommand) -> list[SimpleCommand]:
    """The commands that this one is told to run."""
    if not command.words:
        return []
    program = command.program
    arguments = command.words[1:]
    if program in _SHELLS or program == "su":
        return simple_commands(_shell_script(command))
    if program in ("eval", "iex", "Invoke-Expression"):
        return simple_commands(" ".join(arguments))
    if program == "find":
        return _find_actions(arguments)
    for at, word in enumerate(arguments):
        if word.lower() in _WINDOWS_SHELLS.get(program, ()):
            # cmd's `del`, `copy` and `cd` are also names of cmdlets.
            return powershell_commands(" ".join(arguments[at + 1 :]))
    words = wrapped(command.words)
    if not words:
        return []
    if program == "watch" or (program == "env" and "-S" in arguments[:1]):
        return simple_commands(" ".join(words))
    inner = SimpleCommand(words, command.upstream)
    inner.assignments = [word for word in arguments[: -len(words)] if is_assignment(word)]
    inner.here = command.here
    inner.writes = command.writes
    inner.appends = command.appends
    return [inner]


def after_options(arguments: list[str], with_value: list[str], *, assignments: bool = True) -> list[str]:
    """The arguments from the first that is no option, value of one in `with_value`, or assignment."""
    at = 0
    while at < len(arguments):
        word = arguments[at]
        if word in with_value or _ends_in_one_of(word, with_value):
            at += 2
        elif word.startswith("-") or (assignments and is_assignment(word)):
            at += 1
        else:
            break
    return arguments[at:]


def _ends_in_one_of(group: str, options: list[str]) -> bool:
    """Whether a group such as `-Eu` ends in one of `options`. An earlier one takes the rest as its value."""
    letters = group[1:]
    if not group.startswith("-") or not letters.isalpha():
        return False
    return f"-{letters[-1]}" in options and not any(f"-{letter}" in options for letter in letters[:-1])


def _shell_script(command: SimpleCommand) -> str:
    """The script that a shell is given with `-c` or on its input; nothing if it runs a file."""
    arguments = command.words[1:]
    for at, word in enumerate(arguments):
        if word.startswith("-") and word[1:].isalpha():
            if "c" in word:
                return "".join(after_options(arguments[at:], ["-o", "-O"], assignments=False)[:1])
            if "n" in word:
                return ""
        elif not word.startswith(("-", "+")) and command.program != "su" and not _is_value(arguments, at):
            return command.input() if "-s" in arguments[:at] else ""
    return command.input()


def _is_value(arguments: list[str], at: int) -> bool:
    """Whether this argument belongs to a shell's option before it, as in `-o pipefail`."""
    return at > 0 and arguments[at - 1].startswith(("-", "+")) and arguments[at - 1].endswith(("o", "O"))


def _find_actions(arguments: list[str]) -> list[SimpleCommand]:
    found: list[SimpleCommand] = []
    inside = False
    for word in arguments:
        if inside and word not in (";", "+"):
            found[-1].words.append(word)
        elif word in ("-exec", "-execdir", "-ok", "-okdir"):
            found.append(SimpleCommand([]))
            inside = True
        else:
            inside = False
    return found
