"""Does a step fit a guard's command: its program, its leading words, and its flags however spelled?

`git commit -nm x` is `git commit --no-verify --message x`, so both sides are brought to one spelling first.
"""

from collections.abc import Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from learning.guards.launchers import other_names, usual_name, without_workspace
from learning.shell.programs import split_git
from learning.shell.steps import Step
from learning.shell.syntax import program_name, simple_commands

# For these programs `-name` is one option, not four.
_ONE_DASH_OPTIONS = frozenset(
    "cc clang ffmpeg find g++ gcc go java javac magick openssl pwsh terraform tofu xcodebuild".split()  # noqa: SIM905
)
_PACKAGES = {"--global": "-g", "--save-dev": "-D", "--dev": "-D", "--save-exact": "-E"}
# Flags that mean the same, for a program or for one of its subcommands.
_FLAGS = {
    "bun": _PACKAGES,
    "gh pr": {"--draft": "-d", "--body": "-b", "--base": "-B", "--title": "-t", "--body-file": "-F"},
    "gh api": {"--method": "-X"},
    "git": {"--force": "-f"},
    "git add": {"--all": "-A", "--no-ignore-removal": "-A", "--update": "-u", "--patch": "-p"},
    "git branch": {"--delete": "-d", "--move": "-m"},
    "git clean": {"--dry-run": "-n"},
    "git commit": {"--no-verify": "-n", "--all": "-a", "--message": "-m", "--signoff": "-s", "--file": "-F"},
    "git pull": {"--rebase": "-r"},
    "git push": {"--delete": "-d", "--set-upstream": "-u", "--dry-run": "-n"},
    "git rebase": {"--interactive": "-i"},
    "git stash": {"--include-untracked": "-u"},
    "git switch": {"--create": "-c"},
    "git tag": {"--delete": "-d", "--annotate": "-a"},
    "npm": _PACKAGES,
    "pip": {"--upgrade": "-U", "--editable": "-e", "--requirement": "-r"},
    "pnpm": _PACKAGES,
    "rm": {"-R": "-r", "--recursive": "-r", "--force": "-f"},
    "yarn": _PACKAGES,
}
# One-letter flags that take a value, so that `-mnote` does not hold `-n`.
_WITH_VALUE = {"git commit": "mFCct", "git push": "o", "git clean": "e", "gh pr": "bBtF", "gh api": "X"}
_REMOVE = dict.fromkeys(("rm", "un", "uninstall"), "remove")
_SUBCOMMANDS = {
    "bun": {"i": "install", "a": "add", **_REMOVE},
    "cargo": {"b": "build", "c": "check", "r": "run", "t": "test"},
    "git": {"stage": "add"},
    "mise": {"r": "run", "x": "exec"},
    "npm": {"i": "install", "add": "install", "t": "test", "up": "update", "run-script": "run", **_REMOVE},
    "pnpm": {"i": "install", "t": "test", "up": "update", "run-script": "run", **_REMOVE},
    "yarn": {"": "install"},
}
# How many words come in a fixed order. Those after them are files, packages or targets, in any order.
_ORDERED = {
    **dict.fromkeys(("rm", "make", "mvn", "mvnw", "gradle", "gradlew", "sbt", "rake", "just", "turbo"), 0),
    "git add": 1, "git rm": 1, "git restore": 1, "git checkout": 1, "git push": 2,
    "npm install": 1, "pnpm add": 1, "yarn add": 1, "bun add": 1, "pip install": 1,
}  # fmt: skip
_TASK_RUNNERS = ("npm", "pnpm", "yarn", "bun", "mise")
# With `run` these are the project's scripts, and without it the program's own commands.
_BUILT_IN = (
    "add", "audit", "ci", "exec", "init", "install", "link", "pack", "publish", "remove", "update", "version",
)  # fmt: skip
_BUILT_INTO_BUN = ("test", "build")
_LONGEST_GROUP = 4
# With one of these, a check says what it is or what it would do, and succeeds without checking anything.
_IDLE_FLAGS = frozenset(
    ("--help", "--version", "--dry-run", "--collect-only", "--co", "--list", "--listTests", "--no-run")
)
_SKIP_TESTS = frozenset(("-DskipTests", "-DskipTests=true", "-Dmaven.test.skip", "-Dmaven.test.skip=true"))


class Written(NamedTuple):
    """A guard's command, taken apart."""

    assignments: list[str]
    words: list[str]


def runs(commands: Sequence[str], step: Step, *, loosely: bool = False) -> bool:
    """Whether the step runs one of a guard's commands.

    `loosely` is for a check that must have run, where `uv run pytest` is as good as `pytest`. A trigger is
    not matched so: a guard on `pytest` may exist to make the agent say `uv run pytest`.
    """
    return bool(step.words) and _runs(tuple(commands), step, loosely)


@lru_cache(maxsize=256)  # a replay tries many variants of one guard on each step
def _runs(commands: tuple[str, ...], step: Step, loosely: bool) -> bool:
    names = other_names(step) if loosely else [step.words]
    return any(spells(commands, step, words, loosely=loosely) for words in names)


def spells(commands: Sequence[str], step: Step, words: list[str], *, loosely: bool = False) -> bool:
    """Whether `words`, which are the step's or amount to the same, are one of a guard's commands."""
    program = program_name(words[0]).lower()
    for command in commands:
        # Parsing each of hundreds of commands would cost a hook more than all else that it does.
        is_named = program in command.lower() or "pip" in command.lower()
        if is_named and _fits(command, step, words, loosely):
            return True
    return False


@cache
def written_words(command: str) -> Written:
    """A guard's command as the shell reads it. It has no words unless it is a single command."""
    parsed = simple_commands(command)
    if len(parsed) != 1:
        return Written([], [])
    return Written(list(parsed[0].assignments), parsed[0].words)


class Spelling:
    """A command's flags and words. `as_run` adds what a call implies; a guard asks only for what it says."""

    def __init__(self, words: list[str], *, loosely: bool = False, as_run: bool = False) -> None:
        self.program = program_name(words[0])
        arguments = words[1:]
        self.groups_flags = self.program not in _ONE_DASH_OPTIONS
        self.flags: set[str] = set()
        self.words: list[tuple[str, str]] = []  # each with the flag that it may be the value of
        self.attached: set[tuple[str, str]] = set()  # from --flag=value, and flags known to take a value
        self.has_dashes = False
        self.runs_a_task = False
        self._as_run = as_run

        rest = split_git(arguments)[1] if self.program == "git" else arguments
        first = next((word for word in rest if not word.startswith("-")), "")
        self._aliases = _SUBCOMMANDS.get(self.program, {})
        act = f"{self.program} {self._aliases.get(first, first)}"
        self._same = {**_FLAGS.get(self.program, {}), **_FLAGS.get(act, {})}
        self._with_value = _WITH_VALUE.get(act, "")
        self.ordered = _ORDERED.get(act, _ORDERED.get(self.program))

        self._read(arguments)
        if self.program in _TASK_RUNNERS:
            self._drop_run(loosely)
        if self.program == "git":
            self._read_git(act)

    def values(self) -> set[tuple[str, str]]:
        return self.attached | {pair for pair in self.words if pair[0]}

    def letters(self, flag: str) -> set[str]:
        """The one-letter flags in `-rf`. In `-i.bak` or `-mfix it`, all but the first letter is a value."""
        found = set()
        is_group = flag[1:].isalnum() or self._with_value
        for letter in flag[1:] if is_group else flag[1]:
            found.add(self._same.get("-" + letter, "-" + letter))
            if letter in self._with_value:
                break
        return found

    def constant_words(self) -> list[str]:
        """The words and long flags that no other spelling leaves out."""
        varying = {*self._aliases, *self._aliases.values()}
        if self.program == "git":
            varying = {"add"}
        long_flags = [flag for flag in self.flags if flag.startswith("--")]
        return [self.program, *(word for _, word in self.words if word not in varying), *sorted(long_flags)]

    def _read(self, arguments: list[str]) -> None:
        before = ""  # the flag that the next word may be the value of
        has_subcommand = False
        for argument in arguments:
            if before and before[1:] in self._with_value and len(before) == 2:
                self.attached.add((before, argument))
                before = ""
            elif argument == "--" and not self.has_dashes:
                self.has_dashes = True
                before = ""
            elif self.has_dashes or not _is_flag(argument):
                word = argument if has_subcommand else self._aliases.get(argument, argument)
                self.words.append((before, word))
                has_subcommand = has_subcommand or not before
                before = ""
            else:
                before = self._add_flag(argument)
        is_bare = not self.words and not self.flags & {"-v", "--version", "--help"}
        if self._as_run and is_bare and "" in self._aliases:
            self.words.append(("", self._aliases[""]))

    def _add_flag(self, argument: str) -> str:
        """Take in a flag, and return it if the next word could be its value."""
        written, equals, value = argument.partition("=")
        name = self._same.get(written, written)
        is_group = self.groups_flags and len(name) > 2 and name[1] != "-"
        self.flags.add(name)
        if self._as_run:
            self.flags.add(written)
            if is_group:
                self.flags |= self.letters(name)
        if equals:
            self.attached.add((name, value))
            return ""
        if is_group and self._with_value:
            last = next((letter for letter in name[1:] if letter in self._with_value), "")
            return "-" + last if last and name.index(last) == len(name) - 1 else ""
        return name

    def _drop_run(self, loosely: bool) -> None:
        """Leave out a `run` that changes nothing: `pnpm run lint` is `pnpm lint`."""
        names = [word for _, word in self.words]
        at = next((at for at, (flag, word) in enumerate(self.words) if word == "run" or not flag), 0)
        if names[at : at + 1] != ["run"]:
            return
        self.runs_a_task = True
        task = "".join(names[at + 1 : at + 2])
        if task not in _BUILT_IN and (loosely or self.program != "bun" or task not in _BUILT_INTO_BUN):
            del self.words[at]

    def _read_git(self, act: str) -> None:
        if act == "git branch" and "-D" in self.flags:
            self.flags |= {"-d", "-f"}
            if not self._as_run:
                self.flags.remove("-D")
        if act == "git push":
            self._read_refspecs()
        if not self._as_run:
            return
        if act == "git checkout" and any(word == "." for _, word in self.words):
            self.has_dashes = True
        if any(flag == "-c" and word.lower() == "core.hookspath=/dev/null" for flag, word in self.values()):
            self.flags |= {"--no-verify", self._same.get("--no-verify", "--no-verify")}

    def _read_refspecs(self) -> None:
        """Reduce each refspec to the branch that is pushed to. `+topic:main` forces; `:main` deletes."""
        for at, (flag, word) in enumerate(self.words):
            if "@" in word or "//" in word or flag in ("-c", "-C"):
                continue  # an address, or an option's value
            if word.startswith(("+", ":")):
                self.flags.add("-f" if word[0] == "+" else "-d")
            self.words[at] = flag, word.lstrip("+").rpartition(":")[2].removeprefix("refs/heads/")


def _as_pip(words: list[str]) -> list[str]:
    """`pip3` and `python -m pip` as `pip`."""
    family = program_name(words[0]).rstrip("0123456789.")
    if family in ("python", "py") and words[1:3] == ["-m", "pip"]:
        return words[2:]
    return ["pip", *words[1:]] if family == "pip" else words


def _in_lower_case(words: list[str]) -> list[str]:
    """With the program so. People type `Git push`, and macOS and Windows run it."""
    return [words[0].lower(), *words[1:]]


def _is_flag(word: str) -> bool:
    name = word.partition("=")[0]
    return len(name) > 1 and name[0] == "-" and " " not in name[:3] and not (name[1] == "-" and " " in name)


def _idle_flags(words: Sequence[str]) -> frozenset[str]:
    if words[:1] == ["make"]:
        return (_IDLE_FLAGS | {"-n"}).intersection(words)
    return _IDLE_FLAGS.intersection(words)


def _skipped_goals(words: Sequence[str]) -> set[str]:
    """The goals that Maven or Gradle is told to leave out."""
    if usual_name(words[0]) not in ("mvn", "gradle"):
        return set()
    skipped = {goal for option, goal in zip(words, words[1:]) if option in ("-x", "--exclude-task")}
    if _SKIP_TESTS.intersection(words):
        skipped.add("test")
    return skipped


@cache
def _wanted(command: str, loosely: bool) -> Spelling:
    return Spelling(_in_lower_case(written_words(command).words), loosely=loosely)


@lru_cache(maxsize=16)  # every guard on that program asks
def _given(words: tuple[str, ...], loosely: bool) -> Spelling:
    return Spelling(list(words), loosely=loosely, as_run=True)


def _fits(command: str, step: Step, words: list[str], loosely: bool) -> bool:
    assignments, pattern = written_words(command)
    if not pattern or any(assignment not in step.assignments for assignment in assignments):
        return False
    pattern = _in_lower_case(pattern)
    words = _in_lower_case(words)
    if words == [*pattern, "--help"]:
        return False
    if loosely and _idle_flags(step.words) - _idle_flags(pattern):
        return False
    if (_skipped_goals(words) - _skipped_goals(pattern)).intersection(pattern):
        return False
    # A bare program is about that very name, as in "pip3, not pip".
    if pattern[0] == "pip" and len(pattern) > 1:
        words = _as_pip(words)
    name_of = usual_name if loosely else program_name
    if name_of(words[0]) != name_of(pattern[0]):
        return False
    if program_name(words[0]) == "yarn" and not {"workspace", "workspaces"} & set(pattern):
        words = without_workspace(words)
    if program_name(words[0]) == "cargo":  # `+nightly` only picks a toolchain
        words = [word for word in words if not word.startswith("+") or word in pattern]
    wanted = _wanted(command, loosely)
    given = _given(tuple(words), loosely)
    if pattern[-1] == "--" and not given.has_dashes:
        return False
    if wanted.runs_a_task and not wanted.words and not given.runs_a_task:
        return False
    if not all(_has_flag(given, flag) for flag in wanted.flags) or not wanted.attached <= given.values():
        return False
    # After a flag, a word of the pattern may be that flag's value, which can stand anywhere.
    return _leads_with(given, [word for flag, word in wanted.words if (flag, word) not in given.values()])


def _has_flag(given: Spelling, flag: str) -> bool:
    if flag in given.flags:
        return True
    letters = flag[1:]
    is_group = len(set(letters)) == len(letters) <= _LONGEST_GROUP and letters.isalnum()
    return is_group and given.groups_flags and given.letters(flag) <= given.flags


def _leads_with(given: Spelling, wanted: list[str]) -> bool:
    """Whether these words come first. Only a flag's value may come between: `npm --prefix web install`."""
    at = 0
    for position, (flag, word) in enumerate(given.words):
        if at == given.ordered:
            return {_plain(word) for _, word in given.words[position:]} >= set(map(_plain, wanted[at:]))
        if at < len(wanted) and _plain(word) == _plain(wanted[at]):
            at += 1
        elif not flag or flag.startswith("--no-"):
            break
    return at == len(wanted)


def _plain(word: str) -> str:
    """The word without what a path may leave out: `./build/` is `build`."""
    return word.removeprefix("./").rstrip("/") or word[:1]
