"""A script as steps: each command with the folder, branch and variables that those before it leave."""

import os
from functools import cached_property
from typing import NamedTuple, Optional

from learning.shell.effects import files_changed, files_read, files_staged, hides_its_files, is_file
from learning.shell.file_change import FileChange, absolute
from learning.shell.programs import commands, split_git
from learning.shell.syntax import SimpleCommand, is_assignment

_MAX_PATH = 4096
_MAX_VARIABLES = 100  # each step keeps those that it saw, so the oldest are forgotten
_MAX_SWITCHES = 20
_TOP_LEVEL = "$(git rev-parse --show-toplevel)"
_NEW_BRANCH = ("-b", "-B", "-c", "-C", "--create", "--force-create", "--orphan")
# The options with which a program works in another folder.
_FOLDER_OPTIONS = {
    "bun": ("--cwd",),
    "go": ("-C",),
    "make": ("-C", "--directory"),
    "npm": ("--prefix",),
    "pnpm": ("-C", "--dir"),
    "poetry": ("-C", "--directory"),
    "uv": ("--directory",),
    "yarn": ("--cwd",),
}


class Step:
    """One command in its place. `folder` is "" where the script does not show it, as after `cd $(mktemp -d)`.

    `branch` is what an earlier step switched to: None if none did, and "" if it did not say to what.
    """

    def __init__(self, command: SimpleCommand, shell: "_Shell", outer: "Step | None") -> None:
        self.command = command
        self.words = command.words
        self.outer = outer  # what runs it, such as `sudo` or `bash -c`
        inherited = outer.assignments if outer else shell.exported
        self.assignments: list[str] = [*inherited, *command.assignments]
        self._variables = shell.variables
        self.folder = self._shell_folder = shell.folder
        if self.words and self.words[0].startswith("$") and "/" not in self.words[0]:
            self._name_program()
        self.program = command.program
        self.git: list[str] = []  # git's subcommand and its arguments
        if self.program == "git":
            options, self.git = split_git(self.words[1:])
            self._move_by(("-C",), options)
        elif self.program in _FOLDER_OPTIONS:
            self._move_by(_FOLDER_OPTIONS[self.program], self.words)
        self.branch: Optional[str] = None
        self.worktree_of = ""  # if it runs in a worktree that an earlier step adds, where that step runs
        self._lossy_pipes = set() if shell.has_pipefail else command.pipes

    @property
    def in_background(self) -> bool:
        """Whether the line can end while the step still runs, as after `&`."""
        return self.command.in_background

    @property
    def hides_exit_code(self) -> bool:
        """Whether the line can succeed though the step fails, as before `| tail`, `; echo` or `|| true`."""
        return bool(self._lossy_pipes) or self.command.is_passed_over or self.in_background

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
        return self.locate_all([*self.command.reads, *files_read(self.command)])

    @cached_property
    def stages(self) -> list[str]:
        return files_staged(self.git, self.locate_all)

    @property
    def hides_its_files(self) -> bool:
        return hides_its_files(self.command)

    @cached_property
    def changes(self) -> list[FileChange]:
        return self._written_to() + files_changed(self.command, self.locate_all)

    def follows(self, earlier: "Step") -> bool:
        """Whether it runs only if `earlier` has succeeded: after `a &&`, and not after `a | tail &&`."""
        if not earlier._lossy_pipes <= self.command.pipes:
            return False
        for own in self.with_wrappers():
            for its in earlier.with_wrappers():
                if own is not its and own.command.chain is its.command.chain:
                    return True
        return False

    def with_wrappers(self) -> list["Step"]:
        """The step, and then whatever runs it: `sudo`, `bash -c`."""
        chain = [self]
        while outer := chain[-1].outer:
            chain.append(outer)
        return chain

    def locate(self, word: str) -> str:
        """The absolute path that `word` names, or "" if that depends on something unknown."""
        return _located(self.expand(word), self.folder)

    def locate_all(self, words: list[str]) -> list[str]:
        """The paths that are known. A loop's variable gives one for each of its values."""
        return self._paths(words, self.folder)

    def expand(self, word: str) -> str:
        """With a variable at its start filled in, if we know its one value."""
        expansions = self.expansions(word)
        return expansions[0] if len(expansions) == 1 else word

    def expansions(self, word: str) -> list[str]:
        """The word with each value that a variable at its start takes."""
        first, slash, rest = word.partition("/")
        values = [first]
        if first in ("$PWD", "${PWD}", "$(pwd)", "`pwd`") and self._shell_folder:
            values = [self._shell_folder]
        elif first == _TOP_LEVEL and self._shell_folder:
            values = [_top_of(self._shell_folder, {}) or self._shell_folder]
        elif first.startswith("$"):
            values = self._variables.get(first[1:].strip("{}"), values)
        return [value + slash + rest for value in values]

    def _paths(self, words: list[str], folder: str) -> list[str]:
        paths = [_located(expanded, folder) for word in words for expanded in self.expansions(word)]
        return [path for path in paths if path]

    def _name_program(self) -> None:
        """Fill in a variable that names the program, as after `PY="uv run python"`."""
        value = self.expand(self.words[0])
        if value.strip() and not value.startswith(("$(", "`")):
            self.words[:1] = value.split()

    def _move_by(self, options: tuple[str, ...], words: list[str]) -> None:
        for word, following in zip(words, [*words[1:], ""]):
            option, equals, value = word.partition("=")
            if option in options:
                self.folder = self.locate(value if equals else following)

    def _written_to(self) -> list[FileChange]:
        """The files that its output is redirected to. The shell opens them, wherever the program works."""
        command = self.command
        targets = [word for word in command.writes if not word.startswith("/dev/")]
        whole = command.words == ["cat"] and command.here is not None and not command.appends
        paths = self._paths(targets, self._shell_folder)
        return [FileChange(path, new=command.output(), whole=whole) for path in paths]


class _Shell:
    """What one command leaves for the next. A subshell works on a copy."""

    def __init__(self, folder: str) -> None:
        self.folder = self.previous = folder
        self.variables = {"HOME": ["~"]}
        self.exported: list[str] = []
        self.has_pipefail = False

    def subshell(self) -> "_Shell":
        copy = _Shell(self.folder)
        vars(copy).update(vars(self))
        return copy

    def run(self, step: Step) -> None:
        if step.program in ("cd", "pushd", "popd"):
            self._move(step)
        elif step.program in ("", "export"):
            self._assign(step)
        elif step.program == "set" and "pipefail" in step.words:
            self.has_pipefail = "+o" not in step.words

    def _move(self, step: Step) -> None:
        if step.program == "popd" or "-" in step.words:
            folder = self.previous
        elif step.operands:
            folder = step.locate(step.operands[0])
        else:
            folder = step.locate("~")
        self.previous = self.folder
        self.folder = folder if len(folder) < _MAX_PATH else ""

    def _assign(self, step: Step) -> None:
        assigned = [word for word in (*step.command.assignments, *step.words) if is_assignment(word)]
        # A new dictionary, since earlier steps keep the one that they saw.
        values = dict(list(self.variables.items())[-_MAX_VARIABLES:])
        for word in assigned:
            name, _, text = word.partition("=")
            values[name] = [step.expand(text)[:_MAX_PATH]]
        if step.command.loop:
            name, *words = step.command.loop[:_MAX_VARIABLES]
            values[name] = [step.expand(word)[:_MAX_PATH] for word in words]
        self.variables = values
        if step.program == "export":
            self.exported = self.exported[-_MAX_VARIABLES:] + assigned


class _Switch(NamedTuple):
    folder: str
    top: str  # of the checkout, or "" where the disk does not show it, as in a replay
    branch: str


class _Checkouts:
    """The branches that the steps so far have checked out, and where."""

    def __init__(self) -> None:
        self._switches: list[_Switch] = []  # the latest first
        # Each new checkout; for a worktree, with the folder that it was added from.
        self._made: dict[str, str] = {}

    def place(self, step: Step) -> None:
        """Tell the step which branch it is on."""
        if not self._switches:
            return
        top = _top_of(step.folder, self._made)
        step.worktree_of = self._made.get(top, "")
        for switch in self._switches:
            if switch.top == top and (top or _are_nested(step.folder, switch.folder)):
                step.branch = switch.branch
                return

    def run(self, step: Step) -> None:
        if step.git[:2] == ["worktree", "add"]:
            self._add_worktree(step)
        elif step.git[:1] in (["init"], ["clone"]):
            self._add_repository(step)
        elif (branch := _switches_to(step)) is not None:
            self._switch(step.folder, branch)

    def _add_worktree(self, step: Step) -> None:
        arguments = step.git[2:]
        operands = _git_operands(arguments)
        folder = step.locate(operands[0]) if operands else ""
        if not folder:
            return
        # With no branch named, git makes one that is called as the folder is.
        names = [*_new_branches(arguments), *operands[1:], os.path.basename(folder)]
        self._made[folder] = step.worktree_of or step.folder
        self._switch(folder, _branch_named(step, names[0]))

    def _add_repository(self, step: Step) -> None:
        operands = _git_operands(step.git[1:])
        if step.git[0] == "init":
            name = operands[-1] if operands else "."
        elif len(operands) == 1:
            name = os.path.basename(operands[0].rstrip("/")).removesuffix(".git")
        else:
            name = operands[-1] if operands else ""
        folder = step.locate(name)
        if folder and not os.path.exists(os.path.join(folder, ".git")):
            self._made[folder] = ""
            self._switch(folder, "")

    def _switch(self, folder: str, branch: str) -> None:
        switch = _Switch(folder, _top_of(folder, self._made), branch)
        self._switches = [switch, *self._switches[:_MAX_SWITCHES]]


def steps(script: str, cwd: str, *, powershell: bool = False) -> list[Step]:
    """The steps of a script that starts in `cwd`, in order."""
    placed: dict[Optional[SimpleCommand], Step] = {}
    shells: dict[tuple[int, ...], _Shell] = {(): _Shell(cwd and absolute(cwd, cwd))}
    checkouts = _Checkouts()
    for command in commands(script, powershell=powershell):
        scope = command.scope
        while scope not in shells:
            scope = scope[:-1]
        shell = shells[scope]
        if scope != command.scope:
            shell = shells[command.scope] = shell.subshell()
        step = placed[command] = Step(command, shell, placed.get(command.outer))
        checkouts.place(step)
        checkouts.run(step)
        shell.run(step)
    return list(placed.values())


def _switches_to(step: Step) -> Optional[str]:
    """The branch that the step switches to: "" if it does not say which, and None if it switches to none."""
    if step.words[:3] == ["gh", "pr", "checkout"]:
        return ""
    subcommand, *arguments = step.git or [""]
    operands = _git_operands(arguments)
    if subcommand == "branch" and {"-m", "-M", "--move"} & set(arguments) and len(operands) == 1:
        return _branch_named(step, operands[0])
    if subcommand not in ("switch", "checkout"):
        return None
    if made := _new_branches(arguments):
        return _branch_named(step, made[0])
    if len(operands) != 1:
        return None
    if subcommand == "checkout" and ("--" in arguments or is_file(operands[0], step.locate_all)):
        return None
    if {"-t", "--track"} & set(arguments):
        return _branch_named(step, operands[0].partition("/")[2])
    return _branch_named(step, operands[0])


def _branch_named(step: Step, word: str) -> str:
    name = step.expand(word)
    if name == "-" or "$" in name or {"--detach", "-d"} & set(step.git):
        return ""
    return name


def _new_branches(arguments: list[str]) -> list[str]:
    return [value for option, value in zip(arguments, arguments[1:]) if _makes_branch(option)]


def _git_operands(arguments: list[str]) -> list[str]:
    operands = []
    for before, word in zip(["", *arguments], arguments):
        is_a_value = _makes_branch(before) or before in ("--depth", "--branch", "--reason")
        if not is_a_value and (word == "-" or not word.startswith("-")):
            operands.append(word)
    return operands


def _makes_branch(option: str) -> bool:
    return option in _NEW_BRANCH or (option[:2] in ("-q", "-f") and "-" + option[2:] in _NEW_BRANCH)


def _located(word: str, folder: str) -> str:
    first = word.partition("/")[0]
    return "" if "$" in first or "`" in first else absolute(word, folder)


def _are_nested(one: str, other: str) -> bool:
    outer, inner = sorted((one, other), key=len)
    return inner == outer or bool(outer and inner.startswith(outer + os.sep))


def _top_of(folder: str, made: dict[str, str]) -> str:
    """The top of the checkout that holds the folder, among those on disk and those about to be `made`."""
    while folder and folder not in made and not os.path.exists(os.path.join(folder, ".git")):
        parent = os.path.dirname(folder)
        folder = parent if parent != folder else ""
    return folder
