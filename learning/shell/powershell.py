"""Read the PowerShell that agents write: pipelines, strings, assignments, blocks and the cmdlets for files.

The script is respelled as Bash for the one parser. Each cmdlet that works on files is then followed by the
Unix command that does the same, so `Remove-Item -Recurse -Force x` also meets a guard on `rm -rf`.
"""

from __future__ import annotations

import re
import shlex

from learning.shell.syntax import SimpleCommand, simple_commands

# Each cmdlet, with its aliases.
_CMDLETS = {
    "Add-Content": "ac",
    "Clear-Content": "clc",
    "Copy-Item": "copy cp cpi",
    "Get-ChildItem": "dir gci ls",
    "Get-Content": "cat gc type",
    "Move-Item": "mi move mv",
    "New-Item": "ni",
    "Out-File": "",
    "Pop-Location": "popd",
    "Push-Location": "pushd",
    "Remove-Item": "del erase rd ri rm rmdir",
    "Rename-Item": "ren rni",
    "Set-Content": "",
    "Set-Location": "cd chdir sl",
    "Tee-Object": "tee",
    "Write-Output": "echo write",
}
_BY_NAME = {
    name.lower(): cmdlet for cmdlet, aliases in _CMDLETS.items() for name in [cmdlet, *aliases.split()]
}
# Under one of these aliases, as in `rm -ErrorAction Stop`, a cmdlet's arguments would be misread.
_UNIX_NAMES = ("cat", "cd", "cp", "mv", "rm", "tee", "popd", "pushd")
_SAME_OPERANDS = {
    "Clear-Content": "truncate",
    "Get-Content": "cat",
    "Pop-Location": "popd",
    "Push-Location": "pushd",
    "Set-Location": "cd",
    "Write-Output": "echo",
}
# A parameter can be cut short, so the order decides what `-f` or `-d` means. All others take a value.
_SWITCHES = ("recurse", "force", "whatif", "append", "raw", "nonewline", "passthru", "file", "directory",
             "verbose", "confirm", "noclobber", "wait")  # fmt: skip
_PARAMETERS = ("path", "literalpath", "filepath", "destination", "value", "inputobject", "name", "newname")

_TOKEN = r"""(?isx)
    (?P<comment> <\#.*?(?:\#>|\Z) | \#[^\n]* | `\r?\n )
  | @(?P<quote>['"])[ \t]*\r?\n (?P<here>.*?) (?:(?<=\n)(?P=quote)@|\Z)
  | '(?P<single>(?:[^']|'')*)'?
  | "(?P<double>(?:[^"`]|`.|"")*)"?
  | (?P<if_passed> [;\n]\s{0,40}if\s*\(\s*(?:\$\?|\$LASTEXITCODE\s+-eq\s+0)\s*\)\s*\{ )
  | (?P<write> \[(?:System\.)?IO\.File\]::(?:Write|Append)All\w+\( )
  | \$(?P<assigned>(?:env:)?\w+)[ \t]*=[ \t]*
  | (?P<redirect> [\d*]?>>?(?:&\d)? )
  | (?P<separator> &&|\|\||[$@]?\(|@?\{|[;|&)}\n] )
  | (?P<blank> [^\S\n]+ )
  | (?P<bare> (?:\$\{[\w:]+\}|`.|[^\s'"`;|&(){}>])+ | . )
"""
_SEPARATORS = {"{": ";", "@{": ";", "}": ";", "@(": "("}
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}


def is_powershell(command: SimpleCommand) -> bool:
    """Whether only PowerShell has such a command. Not every caller knows which shell a script is for."""
    if command.program.startswith("$"):
        return command.words[1:2] == ["="]
    return "-" in command.program and command.program.lower() in _BY_NAME


def powershell_commands(script: str) -> list[SimpleCommand]:
    """The simple commands of a PowerShell script."""
    found = []
    twins: dict[SimpleCommand | None, SimpleCommand] = {}
    for command in simple_commands(_as_bash(script)):
        command.upstream = twins.get(command.upstream, command.upstream)
        command.writes = [_as_path(word) for word in command.writes]
        cmdlet = _BY_NAME.get(command.program.lower())
        if not cmdlet:
            found.append(command)
            continue
        own = _unix_commands(cmdlet, command)
        twins[command] = own[-1]
        if "-" in command.program or command.program in _UNIX_NAMES:
            command.words[0] = cmdlet
        own[-1].writes = command.writes
        command.writes = []
        found += [command, *own]
    return found


def _as_bash(script: str) -> str:
    parts = []
    at_start = True  # of a statement
    variable = ""  # what the statement assigns to
    for token in re.finditer(_TOKEN, script):
        kind = token.lastgroup
        if kind in ("comment", "blank"):
            parts.append(" ")
            continue
        text = _respelled(token)
        is_value = kind in ("here", "single", "double") or (kind == "bare" and token[0][0] in "0123456789")
        if variable:
            # What a command gives is unknown, as a variable of that name is.
            parts.append(f"{variable}=" if is_value else f"{variable}=$_; ")
            variable = ""
        elif at_start and (is_value or (kind == "bare" and token[0].startswith("$"))):
            parts.append("echo ")  # a value alone is printed
        if kind == "assigned":
            variable = re.sub(r"(?i)^env:", "export ", token["assigned"])
        elif not (at_start and token[0] == "&"):  # the call operator
            parts.append(text)
        at_start = kind in ("separator", "if_passed") and token[0] not in ("&", ")")
    return "".join(parts)


def _respelled(token: re.Match[str]) -> str:
    """One token, as Bash writes it."""
    kind = token.lastgroup
    if kind == "here":
        return shlex.quote(token["here"])
    if kind == "single":
        return shlex.quote(token["single"].replace("''", "'"))
    if kind == "double":
        return _in_double_quotes(token["double"].replace('""', '"'))
    if kind == "bare":
        return _in_double_quotes(_as_path(token[0]))
    if kind == "if_passed":
        return " && "
    if kind == "write":
        return "(Set-Content "
    if kind == "redirect":
        return " " + token[0].lstrip("*")
    return _SEPARATORS.get(token[0], token[0])


def _in_double_quotes(text: str) -> str:
    text = re.sub(r"(?i)\$env:", "$", re.sub(r"(?i)\$env:USERPROFILE\b", "$HOME", text))
    if re.match(r"\$\w+\\", text):
        text = _as_path(text)
    text = re.sub(r"(?s)`(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), text)
    return '"' + re.sub(r'([\\"`])', r"\\\1", text) + '"'


def _as_path(word: str) -> str:
    return word.replace("\\", "/")


class _Arguments:
    """A cmdlet's arguments, bound to its parameters as PowerShell binds them."""

    def __init__(self, words: list[str]) -> None:
        self.switches: set[str] = set()
        self._named: dict[str, list[str]] = {}
        self._positional: list[list[str]] = []
        waiting: list[str] | None = None  # takes the next word: a parameter, or a list that ends in a comma
        for word in words:
            if word.startswith("-") and word[1:2].isalpha():
                waiting = self._add_parameter(word[1:].partition(":")[0].lower())
                continue
            if waiting is None:
                waiting = []
                self._positional.append(waiting)
            waiting.append(word)
            if not word.endswith(","):
                waiting = None

    def take(self, *names: str) -> list[str]:
        """The values of the first of these parameters that is named; or else, the next that have no name."""
        for name in names:
            if name in self._named:
                return self._named[name]
        return self._positional.pop(0) if self._positional else []

    def take_paths(self, *names: str) -> list[str]:
        return [_as_path(path) for word in self.take(*names) for path in word.split(",") if path]

    def _add_parameter(self, written: str) -> list[str] | None:
        """Note a parameter, and return the list for its values if it takes any."""
        if written in ("rf", "fr"):  # no parameter, but what was meant is plain
            self.switches |= {"recurse", "force"}
            return None
        name = written
        if written not in _PARAMETERS:
            name = next((known for known in (*_SWITCHES, *_PARAMETERS) if known.startswith(written)), written)
        if name in _SWITCHES:
            self.switches.add(name)
            return None
        return self._named.setdefault(name, [])


def _unix_commands(cmdlet: str, command: SimpleCommand) -> list[SimpleCommand]:
    """What does the same as the cmdlet: one command, behind `xargs` if a pipe gives it its files."""
    arguments = _Arguments(command.words[1:])
    paths = arguments.take_paths("path", "literalpath", "filepath")
    twin = command.running(_unix_words(cmdlet, paths, arguments))
    if cmdlet == "Write-Output":
        twin.words = ["echo", *command.words[1:]]
    elif twin.program == "tee":
        # `WriteAllText(path, text)` has come here as one list.
        text = arguments.take("value", "inputobject") or twin.words[2:]
        twin.words = twin.words[:2]
        twin.here = " ".join(text) or None
    elif twin.program == "rm" and not paths:
        twin.outer = command.running(["xargs"])
        return [twin.outer, twin]
    return [twin]


def _unix_words(cmdlet: str, paths: list[str], arguments: _Arguments) -> list[str]:
    switches = arguments.switches
    if "whatif" in switches:
        return ["true"]
    if cmdlet in _SAME_OPERANDS:
        return [_SAME_OPERANDS[cmdlet], *paths]
    if cmdlet == "Remove-Item":
        flags = [flag for name, flag in (("recurse", "-r"), ("force", "-f")) if name in switches]
        return ["rm", *flags, *paths]
    if cmdlet == "Get-ChildItem":
        names = arguments.take("filter", "include")
        return ["find", *paths, *(word for name in names for word in ("-name", name.rstrip(",")))]
    if cmdlet in ("Copy-Item", "Move-Item"):
        destination = arguments.take_paths("destination") or ["."]
        return ["cp" if cmdlet == "Copy-Item" else "mv", *paths, *destination]
    if cmdlet == "Rename-Item":
        folder, slash, _ = "".join(paths).rpartition("/")
        return ["mv", *paths, folder + slash + "".join(arguments.take("newname"))]
    if cmdlet == "New-Item":
        path = "/".join([*paths, *arguments.take_paths("name")])
        is_folder = "".join(arguments.take("itemtype", "type")).lower().startswith("d")
        return ["mkdir" if is_folder else "tee", path]
    return ["tee", *paths]
