"""A script as steps: each command with the folder, branch and variables that those before it leave.

A step knows the files that it plainly reads or changes. What a script or a compiler does to files is unseen.
"""

from __future__ import annotations

import os
from copy import copy

from learning.shell.file_change import FileChange, absolute, patched, stream_edits
from learning.shell.programs import READERS, commands, split_git
from learning.shell.syntax import SimpleCommand, is_assignment

_TAKE_A_SCRIPT = ("sed", "perl", "awk", "jq")
_FIND_ANYTHING = frozenset(("-delete", "-type", "-mindepth", "-print"))  # these narrow by no name
_MAX_PATH = 4096
_MAX_VARIABLES = 100  # each step keeps those that it saw, so the oldest are forgotten
_TOP_LEVEL = "$(git rev-parse --show-toplevel)"
_NEW_BRANCH = ("-b", "-B", "-c", "-C", "--create", "--force-create", "--orphan")


class Step:
    """One command in its place. `folder` is "" where the script does not show it, as after `cd $(mktemp -d)`.

    `branch` is what an earlier step switched to: None if none did, and "" if it did not say to what.
    """

    def __init__(self, command: SimpleCommand, shell: _Shell, outer: Step | None) -> None:
        self.command = command
        self.words = command.words
        self.program = command.program
        self.outer = outer  # what runs it, such as `sudo` or `bash -c`
        inherited = outer.assignments if outer else shell.exported
        self.assignments: list[str] = [*inherited, *command.assignments]
        self._variables = shell.variables
        self.folder = shell.folder
        self.git: list[str] = []  # git's subcommand and its arguments
        if self.program == "git":
            options, self.git = split_git(self.words[1:])
            for option, value in zip(options, options[1:]):
                if option == "-C":
                    self.folder = self.locate(value)
        self.branch: str | None = None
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
        words = list(self.command.reads)
        if self.program in READERS and not _edits_in_place(self):
            _, files = _scripts_and_files(self)
            words += files
        return self.locate_all(words)

    @property
    def changes(self) -> list[FileChange]:
        if self.program == "apply_patch":
            return patched(self.text, self.folder)
        return _written_to(self) + _changed_by_program(self)

    def follows(self, earlier: Step) -> bool:
        """Whether it runs only if `earlier` has succeeded: after `a &&`, and not after `a | tail &&`."""
        if not earlier._lossy_pipes <= self.command.pipes:
            return False
        for own in self.with_wrappers():
            for its in earlier.with_wrappers():
                if own is not its and own.command.chain is its.command.chain:
                    return True
        return False

    def with_wrappers(self) -> list[Step]:
        """The step, and then whatever runs it: `sudo`, `bash -c`."""
        chain = [self]
        while outer := chain[-1].outer:
            chain.append(outer)
        return chain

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

    def __init__(self, folder: str) -> None:
        self.folder = self.previous = folder
        self.variables = {"HOME": "~"}
        self.exported: list[str] = []
        self.has_pipefail = False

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
            values[name] = step.expand(text)[:_MAX_PATH]
        self.variables = values
        if step.program == "export":
            self.exported = self.exported[-_MAX_VARIABLES:] + assigned


def steps(script: str, cwd: str) -> list[Step]:
    """The steps of a script that starts in `cwd`, in order."""
    placed: dict[SimpleCommand | None, Step] = {}
    shells: dict[tuple[int, ...], _Shell] = {(): _Shell(cwd)}
    switched = None
    switched_in = ""
    for command in commands(script):
        scope = command.scope
        while scope not in shells:
            scope = scope[:-1]
        shell = shells[scope]
        if scope != command.scope:
            shell = shells[command.scope] = copy(shell)
        step = placed[command] = Step(command, shell, placed.get(command.outer))
        if switched is not None and _are_nested(step.folder, switched_in):
            step.branch = switched
        if (branch := _switches_to(step)) is not None:
            switched = branch
            switched_in = step.folder
        shell.run(step)
    return list(placed.values())


def _switches_to(step: Step) -> str | None:
    """The branch that the step switches to: "" if it does not say which, and None if it switches to none."""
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
    if name == "-" or "$" in name or "--detach" in arguments:
        return ""
    return name


def _makes_branch(option: str) -> bool:
    return option in _NEW_BRANCH or (option[:2] in ("-q", "-f") and "-" + option[2:] in _NEW_BRANCH)


def _is_file(step: Step, word: str) -> bool:
    """Whether `git checkout` was given a file. In a replay the file may be gone, so its name counts."""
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


def _written_to(step: Step) -> list[FileChange]:
    """The files that the step's output goes to."""
    command = step.command
    targets = [word for word in command.writes if not word.startswith("/dev/")]
    if step.program == "tee":
        targets += step.operands
    whole = command.words == ["cat"] and command.here is not None and not command.appends
    return [FileChange(path, new=command.output(), whole=whole) for path in step.locate_all(targets)]


def _changed_by_program(step: Step) -> list[FileChange]:
    """The files that a well-known program is told to remove, move, make or edit."""
    program = step.program
    operands = step.operands
    if step.git[:1] in (["rm"], ["mv"]) and not {"--cached", "--dry-run", "-n"} & set(step.git):
        program, *operands = (word for word in step.git if not word.startswith("-"))
    if program in ("rm", "touch", "truncate", "unlink"):
        tree = program == "rm" and any(map(_is_recursive, step.words))
        return [FileChange(path, tree=tree) for path in step.locate_all(operands)]
    if program in ("mv", "cp", "ln") and operands:
        *sources, target = operands
        arrived = [FileChange(path) for path in step.locate_all(_arrivals(step, sources, target))]
        if program == "mv":
            return [FileChange(path, tree=True) for path in step.locate_all(sources)] + arrived
        return arrived
    if program == "find" and "-delete" in step.words:
        return _found_and_deleted(step)
    if _edits_in_place(step):
        return _edited_in_place(step)
    return []


def _edited_in_place(step: Step) -> list[FileChange]:
    scripts, files = _scripts_and_files(step)
    edits = []
    for script in scripts:
        edits += stream_edits(script)
    changes = []
    for path in step.locate_all(files):
        for old, new in edits or [("", "")]:
            changes.append(FileChange(path, old, new))
    return changes


def _is_recursive(word: str) -> bool:
    return word == "--recursive" or (word[:1] == "-" and word[1:].isalpha() and "r" in word.lower())


def _arrivals(step: Step, sources: list[str], target: str) -> list[str]:
    if len(sources) > 1 or target.endswith(("/", ".")) or os.path.isdir(step.locate(target)):
        return [f"{target}/{source.rstrip('/').rpartition('/')[2]}" for source in sources]
    return [target]


def _found_and_deleted(step: Step) -> list[FileChange]:
    """What `find -delete` removes: whole folders, or one name in them. With any other test it is unknown."""
    arguments = step.words[1:]
    first_test = next(at for at, word in enumerate(arguments) if word.startswith(("-", "(", "!")))
    folders = arguments[:first_test] or ["."]
    tests = arguments[first_test:]
    asked = {word for word in tests if word.startswith(("-", "!"))} - _FIND_ANYTHING
    if asked == {"-name"} and tests[-1] != "-name":
        name = tests[tests.index("-name") + 1]
        return [FileChange(path) for path in step.locate_all([f"{folder}/{name}" for folder in folders])]
    if asked:
        return []
    return [FileChange(path, tree=True) for path in step.locate_all(folders)]


def _edits_in_place(step: Step) -> bool:
    return step.program in ("sed", "gsed", "perl") and any(
        word.startswith("--in-place") or (word[:1] == "-" and word[1:].lstrip("0Eanprlszw").startswith("i"))
        for word in step.words[1:]
    )


def _scripts_and_files(step: Step) -> tuple[list[str], list[str]]:
    """The step's scripts, and its files. Without `-e`, the first operand is the script."""
    scripts = []
    files = []
    takes_script = step.program.removeprefix("g") in _TAKE_A_SCRIPT
    for before, word in zip(step.words, step.words[1:]):
        ends_in_e = before.startswith("-") and before[1:].isalpha() and before.endswith("e")
        if takes_script and (ends_in_e or before == "--expression"):
            scripts.append(word)
        elif word and not word.startswith("-") and not word.lstrip("+").isdigit():
            files.append(word)
    if takes_script and not scripts:
        return files[:1], files[1:]
    return scripts, files
