"""One spelling for a command that has many: `git commit -nm x` is `git commit --no-verify --message x`."""

from __future__ import annotations

from learning.shell.programs import after_options, split_git
from learning.shell.syntax import program_name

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
    "git": {"stage": "add"},
    "mise": {"r": "run", "x": "exec"},
    "npm": {"i": "install", "add": "install", "t": "test", "up": "update", "run-script": "run", **_REMOVE},
    "pnpm": {"i": "install", "t": "test", "up": "update", "run-script": "run", **_REMOVE},
    "yarn": {"": "install"},
}
# How many words come in a fixed order. Those after them are files, packages or targets, in any order.
_ORDERED = {
    "rm": 0, "make": 0, "git add": 1, "git rm": 1, "git restore": 1, "git checkout": 1, "git push": 2,
    "npm install": 1, "pnpm add": 1, "yarn add": 1, "bun add": 1, "pip install": 1,
}  # fmt: skip
_TASK_RUNNERS = ("npm", "pnpm", "yarn", "bun", "mise")
# With `run` these are the project's scripts, and without it the program's own commands.
_BUILT_IN = (
    "add",
    "audit",
    "ci",
    "exec",
    "init",
    "install",
    "link",
    "pack",
    "publish",
    "remove",
    "update",
    "version",
)
_BUILT_INTO_BUN = ("test", "build")
# What runs a program in the project's environment, and those of its options that take a value.
_RUNNERS = {
    "bun x": "", "bundle exec": "", "bunx": "", "hatch run": "", "npm exec": "-w --workspace",
    "npx": "-p --package", "pdm run": "", "pipenv run": "", "pnpm dlx": "", "pnpm exec": "", "poetry run": "",
    "python -m": "", "python3 -m": "", "uvx": "--from --with --python", "yarn dlx": "", "yarn exec": "",
    "uv run": "--with --python -p --group --extra --project --directory --package --env-file",
}  # fmt: skip


class Spelling:
    """A command's flags and words. `as_run` adds what a call implies; a guard asks only for what it says."""

    def __init__(self, words: list[str], *, loosely: bool = False, as_run: bool = False) -> None:
        self.program, arguments = program_name(words[0]), words[1:]
        self.groups_flags = self.program not in _ONE_DASH_OPTIONS
        self.flags: set[str] = set()
        self.words: list[tuple[str, str]] = []  # each with the flag that it may be the value of
        self.attached: set[tuple[str, str]] = set()  # from --flag=value, and flags known to take a value
        self.has_dashes = self.runs_a_task = False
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
        for letter in flag[1:] if flag[1:].isalnum() or self._with_value else flag[1]:
            found.add(self._same.get("-" + letter, "-" + letter))
            if letter in self._with_value:
                break
        return found

    def constant_words(self) -> list[str]:
        """Those that no other spelling leaves out."""
        varying = {*self._aliases, *self._aliases.values()}
        if self.program == "git":
            varying = {"add"}
        long_flags = [flag for flag in self.flags if flag.startswith("--")]
        return [self.program, *(word for _, word in self.words if word not in varying), *sorted(long_flags)]

    def _read(self, arguments: list[str]) -> None:
        before, has_subcommand = "", False
        for argument in arguments:
            if before and before[1:] in self._with_value and len(before) == 2:
                self.attached.add((before, argument))
                before = ""
            elif argument == "--" and not self.has_dashes:
                before, self.has_dashes = "", True
            elif self.has_dashes or not _is_flag(argument):
                self.words.append(
                    (before, argument if has_subcommand else self._aliases.get(argument, argument))
                )
                before, has_subcommand = "", has_subcommand or not before
            else:
                before = self._add_flag(argument)
        if (
            self._as_run
            and "" in self._aliases
            and not self.words
            and not self.flags & {"-v", "--version", "--help"}
        ):
            self.words.append(("", self._aliases[""]))

    def _add_flag(self, argument: str) -> str:
        """Returns the flag if the next word could be its value."""
        written, equals, value = argument.partition("=")
        name = self._same.get(written, written)
        is_group = self.groups_flags and len(name) > 2 and name[1] != "-"
        if self._as_run:
            self.flags |= {written, name, *(self.letters(name) if is_group else ())}
        else:
            self.flags.add(name)
        if equals:
            self.attached.add((name, value))
            return ""
        if is_group and self._with_value:
            last = next((letter for letter in name[1:] if letter in self._with_value), "")
            return "-" + last if last and name.index(last) == len(name) - 1 else ""
        return name

    def _drop_run(self, loosely: bool) -> None:
        """`pnpm run lint` is `pnpm lint`."""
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
            self.flags = (self.flags if self._as_run else self.flags - {"-D"}) | {"-d", "-f"}
        if act == "git push":
            self._read_refspecs()
        if not self._as_run:
            return
        if act == "git checkout" and any(word == "." for _, word in self.words):
            self.has_dashes = True
        if any(flag == "-c" and word.lower() == "core.hookspath=/dev/null" for flag, word in self.values()):
            self.flags |= {"--no-verify", self._same.get("--no-verify", "--no-verify")}

    def _read_refspecs(self) -> None:
        """`+topic:main` forces, and `:main` deletes. Either way `main` is what is pushed to."""
        for at, (flag, word) in enumerate(self.words):
            if "@" in word or "//" in word or flag in ("-c", "-C"):
                continue  # an address, or an option's value
            if word.startswith(("+", ":")):
                self.flags.add("-f" if word[0] == "+" else "-d")
            self.words[at] = flag, word.lstrip("+").rpartition(":")[2].removeprefix("refs/heads/")


def behind_runner(words: list[str]) -> list[str]:
    """What `uv run`, `npx` and their like go on to run, or nothing."""
    words = [program_name(words[0]), *words[1:]]
    if words[:2] in (["mise", "exec"], ["mise", "x"]) and "--" in words:
        return words[words.index("--") + 1 :]
    for length in (2, 1):
        if (options := _RUNNERS.get(" ".join(words[:length]))) is not None:
            return after_options(words[length:], options.split())
    return []


def as_pip(words: list[str]) -> list[str]:
    """`pip3` and `python -m pip` as `pip`."""
    family = program_name(words[0]).rstrip("0123456789.")
    if family in ("python", "py") and words[1:3] == ["-m", "pip"]:
        return words[2:]
    return ["pip", *words[1:]] if family == "pip" else words


def _is_flag(word: str) -> bool:
    name = word.partition("=")[0]
    return len(name) > 1 and name[0] == "-" and " " not in name[:3] and not (name[1] == "-" and " " in name)
