"""Which programs does a shell command run? Those behind `sudo`, `xargs` or `bash -c` count too."""

from __future__ import annotations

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


def commands(script: str) -> list[SimpleCommand]:
    """Every command that `script` runs. `sudo rm x` gives both `sudo rm x` and `rm x`.

    Where a limit leaves a part of it out, there is a command with no words that `is_unread`.
    """
    found = _with_inner(simple_commands(script[:MAX_SCRIPT]), MAX_WRAPPERS)
    if len(script) > MAX_SCRIPT:
        found.append(SimpleCommand.unread())
    return found


def programs(script: str) -> list[str]:
    """The names of the programs that `script` runs, in order."""
    return [command.program for command in commands(script) if command.words]


def wrapped(words: list[str]) -> list[str]:
    """What a program such as `sudo` or `timeout` goes on to run; nothing if it is no such program."""
    program, arguments = program_name(words[0]), words[1:]
    if program not in _WRAPPERS or (program == "command" and arguments[:1] in (["-v"], ["-V"])):
        return []
    inner = after_options(arguments, _WRAPPERS[program].split())
    if program.endswith("timeout") or (
        program == "rtk" and inner[:1] in (["proxy"], ["err"], ["test"], ["summary"])
    ):
        return inner[1:]
    return inner


def split_git(arguments: list[str]) -> tuple[list[str], list[str]]:
    """Git's own options; and its subcommand with all that follows."""
    rest = after_options(arguments, _GIT_OPTIONS, assignments=False)
    return arguments[: len(arguments) - len(rest)], rest


def _with_inner(outer: list[SimpleCommand], allowance: int) -> list[SimpleCommand]:
    found = []
    for command in outer:
        found.append(command)
        inner = _inner(command)
        if inner and not allowance:
            inner = [SimpleCommand.unread()]
        first_chain = inner[0].chain if inner else None
        for child in inner:
            child.outer = command
            if child.chain is first_chain:
                child.chain = command.chain
            child.scope = (*command.scope, -len(found), *child.scope)
        found += _with_inner(inner, allowance - 1)
    return found


def _inner(command: SimpleCommand) -> list[SimpleCommand]:
    program, arguments = command.program, command.words[1:]
    if program in _SHELLS or program == "su":
        return simple_commands(_shell_script(command))
    if program == "eval":
        return simple_commands(" ".join(arguments))
    if program == "find":
        return _find_actions(arguments)
    for at, word in enumerate(arguments if program in _WINDOWS_SHELLS else ()):
        if word.lower() in _WINDOWS_SHELLS[program]:
            return simple_commands(" ".join(arguments[at + 1 :]))
    if not command.words or not (words := wrapped(command.words)):
        return []
    if program == "watch" or (program == "env" and "-S" in arguments[:1]):
        return simple_commands(" ".join(words))
    inner = SimpleCommand(words, command.upstream)
    inner.assignments = [word for word in arguments[: -len(words)] if is_assignment(word)]
    inner.here, inner.writes, inner.appends = command.here, command.writes, command.appends
    return [inner]


def after_options(arguments: list[str], with_value: list[str], *, assignments: bool = True) -> list[str]:
    at = 0
    while at < len(arguments) and (
        arguments[at].startswith("-") or (assignments and is_assignment(arguments[at]))
    ):
        word = arguments[at]
        grouped = word[0] == "-" and word[1:].isalpha() and _first_of(word, with_value) == len(word) - 1
        at += 2 if word in with_value or grouped else 1
    return arguments[at:]


def _first_of(group: str, options: list[str]) -> int:
    """Where the first of `options` is in a group such as `-Eu`. What follows it is its value."""
    return next((at for at, letter in enumerate(group) if "-" + letter in options), -1)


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
    return at > 0 and arguments[at - 1].startswith(("-", "+")) and arguments[at - 1].endswith(("o", "O"))


def _find_actions(arguments: list[str]) -> list[SimpleCommand]:
    found: list[SimpleCommand] = []
    inside = False
    for word in arguments:
        if inside and word not in (";", "+"):
            found[-1].words.append(word)
        elif inside := word in ("-exec", "-execdir", "-ok", "-okdir"):
            found.append(SimpleCommand([]))
    return found
