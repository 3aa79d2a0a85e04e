"""A script as steps: each command with the folder, branch and variables that those before it leave."""

from __future__ import annotations

import os

from learning.shell.file_change import absolute
from learning.shell.programs import commands, split_git
from learning.shell.syntax import is_assignment

TYPE_CHECKING = False
if TYPE_CHECKING:
    from learning.shell.file_change import FileChange
    from learning.shell.syntax import SimpleCommand

_MAX_PATH = 4096
_MAX_VARIABLES = 100  # each step keeps those that it saw, so the oldest are forgotten
_TOP_LEVEL = "$(git rev-parse --show-toplevel)"
_NEW_BRANCH = ("-b", "-B", "-c", "-C", "--create", "--force-create", "--orphan")


class Step:
    """One command in its place. `folder` is "" where the script does not show it, as after `cd $(mktemp -d)`.

    `branch` is what an earlier step switched to: None if none did, and "" if it did not say to what.
    """

    def __init__(self, command: SimpleCommand, shell: _Shell, outer: Step | None) -> None:
        self.command, self.words, self.program = command, command.words, command.program
        self.outer = outer  # what runs it, such as `sudo` or `bash -c`
        self.assignments: list[str] = [
            *(outer.assignments if outer else shell.exported),
            *command.assignments,
        ]
        self._variables = shell.variables
        self.folder = shell.folder
        self.git: list[str] = []  # git's subcommand and its arguments
        if self.program == "git":
            options, self.git = split_git(self.words[1:])
            for option, value in zip(options, options[1:]):
                if option == "-C":
                    self.folder = self.locate(value)
        self.branch: str | None = None

    @property
    def text(self) -> str:
        return " ".join([*self.words[1:], self.command.input()])

    @property
    def operands(self) -> list[str]:
        return [word for word in self.words[1:] if word and not word.startswith("-")]

    @property
    def named(self) -> list[str]:
        """Every word that could be a file, as a path."""
        return self.locate_all([*self.operands, *self.command.writes])

    @property
    def reads(self) -> list[str]:
        from learning.shell.files import reads_of

        return reads_of(self)

    @property
    def changes(self) -> list[FileChange]:
        from learning.shell.files import changes_of

        return changes_of(self)

    def follows(self, earlier: Step) -> bool:
        """Whether it is joined by `&&` or a pipe to `earlier`, a step that comes before it."""
        return earlier is not self and earlier.command.chain is self.command.chain

    def locate(self, word: str) -> str:
        """The absolute path that `word` names, or "" if that depends on something unknown."""
        word = self.expand(word)
        first = word.partition("/")[0]
        return "" if "$" in first or "`" in first else absolute(word, self.folder)

    def locate_all(self, words: list[str]) -> list[str]:
        return [path for path in map(self.locate, words) if path]

    def expand(self, word: str) -> str:
        """With a variable at its start filled in, if we know its value."""
        first, slash, rest = word.partition("/")
        if first in ("$PWD", "${PWD}", "$(pwd)", "`pwd`") and self.folder:
            return self.folder + slash + rest
        if first == _TOP_LEVEL and self.folder:
            return _top_of(self.folder) + slash + rest
        if first.startswith("$"):
            return self._variables.get(first[1:].strip("{}"), first) + slash + rest
        return word


class _Shell:
    """What one command leaves for the next. A subshell works on a copy."""

    def __init__(self, folder: str, variables: dict[str, str], exported: list[str]) -> None:
        self.folder = self.previous = folder
        self.variables, self.exported = variables, exported

    def run(self, step: Step) -> None:
        if step.program in ("cd", "pushd", "popd"):
            if step.program == "popd" or "-" in step.words:
                folder = self.previous
            else:
                folder = step.locate([*step.operands, "~"][0])
            self.previous, self.folder = self.folder, folder if len(folder) < _MAX_PATH else ""
        elif step.program in ("", "export"):
            assigned = [word for word in (*step.command.assignments, *step.words) if is_assignment(word)]
            values = dict(list(self.variables.items())[-_MAX_VARIABLES:])
            for name, _, text in (word.partition("=") for word in assigned):
                values[name] = step.expand(text)[:_MAX_PATH]
            self.variables = values
            if step.program:
                self.exported = self.exported[-_MAX_VARIABLES:] + assigned


def steps(script: str, cwd: str) -> list[Step]:
    placed: dict[SimpleCommand | None, Step] = {}
    shells: dict[tuple[int, ...], _Shell] = {(): _Shell(cwd, {"HOME": "~"}, [])}
    switched, switched_in = None, ""
    for command in commands(script):
        scope = command.scope
        while scope not in shells:
            scope = scope[:-1]
        shell = shells[scope]
        if scope != command.scope:
            shell = shells[command.scope] = _Shell(shell.folder, shell.variables, shell.exported)
        step = placed[command] = Step(command, shell, placed.get(command.outer))
        if switched is not None and _are_nested(step.folder, switched_in):
            step.branch = switched
        if (branch := _switches_to(step)) is not None:
            switched, switched_in = branch, step.folder
        shell.run(step)
    return list(placed.values())


def _switches_to(step: Step) -> str | None:
    if step.words[:3] == ["gh", "pr", "checkout"]:
        return ""
    subcommand, *arguments = step.git or [""]
    if subcommand not in ("switch", "checkout"):
        return None
    names = [value for option, value in zip(arguments, arguments[1:]) if _makes_branch(option)]
    if not names:
        names = [word for word in arguments if word == "-" or not word.startswith("-")]
        if len(names) != 1 or (subcommand == "checkout" and ("--" in arguments or _is_file(step, names[0]))):
            return None
    name = step.expand(names[0])
    return "" if name == "-" or "$" in name or "--detach" in arguments else name


def _makes_branch(option: str) -> bool:
    return option in _NEW_BRANCH or (option[:2] in ("-q", "-f") and "-" + option[2:] in _NEW_BRANCH)


def _is_file(step: Step, word: str) -> bool:
    """`git checkout` takes a branch or a file. In a replay the file may be gone, so its name counts."""
    return word == "." or os.path.splitext(word)[1][1:].isalpha() or os.path.isfile(step.locate(word))


def _are_nested(one: str, other: str) -> bool:
    outer, inner = sorted((one, other), key=len)
    return inner == outer or bool(outer and inner.startswith(outer + os.sep))


def _top_of(folder: str) -> str:
    top = folder
    while not os.path.exists(os.path.join(top, ".git")):
        if top == os.path.dirname(top):
            return folder
        top = os.path.dirname(top)
    return top
