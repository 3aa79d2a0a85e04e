"""A script as steps: each command with the folder, branch and variables that those before it leave."""

from __future__ import annotations

import os

from learning.shell.file_change import FileChange, absolute, patched, stream_edits
from learning.shell.programs import READERS, commands, split_git
from learning.shell.syntax import SimpleCommand, is_assignment

_TAKE_A_SCRIPT = ("sed", "perl", "awk", "jq")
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
        return _reads_of(self)

    @property
    def changes(self) -> list[FileChange]:
        return _changes_of(self)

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


def _reads_of(step: Step) -> list[str]:
    words = list(step.command.reads)
    if step.program in READERS and not _edits_in_place(step):
        words += _scripts_and_files(step)[1]
    return step.locate_all(words)


def _changes_of(step: Step) -> list[FileChange]:
    command, program, operands = step.command, step.program, step.operands
    if program == "apply_patch":
        return patched(step.text, step.folder)
    written = [word for word in command.writes if not word.startswith("/dev/")]
    if program == "tee":
        written += operands
    whole = command.words == ["cat"] and command.here is not None and not command.appends
    changes = [FileChange(path, "", command.output(), whole=whole) for path in step.locate_all(written)]

    if step.git[:1] in (["rm"], ["mv"]) and not {"--cached", "--dry-run", "-n"} & set(step.git):
        program, *operands = (word for word in step.git if not word.startswith("-"))
    if program in ("rm", "touch", "truncate", "unlink"):
        tree = program == "rm" and any(map(_is_recursive, step.words))
        changes += [FileChange(path, tree=tree) for path in step.locate_all(operands)]
    elif program in ("mv", "cp", "ln") and operands:
        *sources, target = operands
        if program == "mv":
            changes += [FileChange(path, tree=True) for path in step.locate_all(sources)]
        changes += map(FileChange, step.locate_all(_arrivals(step, sources, target)))
    elif program == "find" and "-delete" in step.words:
        changes += _found_and_deleted(step)
    elif _edits_in_place(step):
        scripts, files = _scripts_and_files(step)
        edits = [edit for script in scripts for edit in stream_edits(script)] or [("", "")]
        changes += [FileChange(path, old, new) for path in step.locate_all(files) for old, new in edits]
    return changes


def _is_recursive(word: str) -> bool:
    return word == "--recursive" or (word[:1] == "-" and word[1:].isalpha() and "r" in word.lower())


def _arrivals(step: Step, sources: list[str], target: str) -> list[str]:
    if len(sources) > 1 or target.endswith(("/", ".")) or os.path.isdir(step.locate(target)):
        return [f"{target}/{source.rstrip('/').rpartition('/')[2]}" for source in sources]
    return [target]


def _found_and_deleted(step: Step) -> list[FileChange]:
    """Whole folders, or one name in them. With any other test, which files go is unknown."""
    arguments = step.words[1:]
    first_test = next(at for at, word in enumerate(arguments) if word.startswith(("-", "(", "!")))
    folders, tests = arguments[:first_test] or ["."], arguments[first_test:]
    asked = {word for word in tests if word.startswith(("-", "!"))} - {
        "-delete",
        "-type",
        "-mindepth",
        "-print",
    }
    if asked == {"-name"} and tests[-1] != "-name":
        name = tests[tests.index("-name") + 1]
        return [FileChange(path) for path in step.locate_all([f"{folder}/{name}" for folder in folders])]
    return [] if asked else [FileChange(path, tree=True) for path in step.locate_all(folders)]


def _edits_in_place(step: Step) -> bool:
    return step.program in ("sed", "gsed", "perl") and any(
        word.startswith("--in-place") or (word[:1] == "-" and word[1:].lstrip("0Eanprlszw").startswith("i"))
        for word in step.words[1:]
    )


def _scripts_and_files(step: Step) -> tuple[list[str], list[str]]:
    """A script comes with `-e`, or else is the first operand."""
    scripts, files = [], []
    takes_script = step.program.removeprefix("g") in _TAKE_A_SCRIPT
    for before, word in zip(step.words, step.words[1:]):
        if takes_script and (
            before == "--expression" or (before[:1] == "-" and before[1:].isalpha() and before[-1] == "e")
        ):
            scripts.append(word)
        elif word and not word.startswith("-") and not word.lstrip("+").isdigit():
            files.append(word)
    if takes_script and not scripts:
        return files[:1], files[1:]
    return scripts, files
