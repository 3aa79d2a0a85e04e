"""A shell script as the detector compares it: its work, without the `cd`, `echo` and `| tail` around that."""

from __future__ import annotations

import re
from functools import lru_cache

from learning.shell.programs import READERS, wrapped
from learning.shell.syntax import simple_commands

MAX_SCRIPT = 2000
_MAX_WORDS = 30
_MAX_WORD = 200
_GLUE = frozenset(("cd", "pushd", "popd", "echo", "printf", "true", "false", "sleep", "set", "export", "pwd"))
_SETUP = frozenset(("cd", "pushd", "export", "source", "."))
# Other wrappers, such as a proxy that the project asks for, may be the very cause of a failure.
_WRAPPERS = frozenset(("time", "sudo", "env", "timeout", "nice", "command", "exec"))
_RUNNERS = frozenset(("run", "exec", "-m", "x", "compose"))
_LOOKERS = READERS | {
    "ls", "tree", "find", "fd", "grep", "egrep", "rg", "which", "type", "test", "[", "[[", "stat", "file",
    "diff", "cmp", "sort", "uniq", "cut", "tr", "tee", "xargs", "ps", "pgrep", "lsof", "du", "printenv",
}  # fmt: skip
_GIT_LOOKS = frozenset(
    ("status", "log", "diff", "show", "config", "remote", "grep", "ls-files", "check-ignore")
)

# How test runners, linters, compilers and shells say that something went wrong.
_FAILURE = r"""(?xm) FAIL | ERROR | [Ee]rror(?::|\[|\ TS\d) | fatal: | Traceback
    | command\ not\ found | npm\ ERR! | ^\S+:\d+:\d+:\ (?![Ww]arning|note)
    | (?<!\b0)\ failed(?:\ with|\ to|[.:]?\s*$|:\ [^0]) | \*\*\*.*Error\ \d
    | \b[1-9]\d*\ (?:\w+\ )?(?:failed|failing|failures?)\b | \b[1-9]\d*\ (?:errors?|issues?)\b
    | (?i:exit(?:ed\ with)?(?:\ code|\ status)?)[:=\ ]+[1-9]"""


class Script:
    """`steps` holds the words of each command that matters, and `setting` what was set up for them."""

    def __init__(self, text: str) -> None:
        self.steps: list[list[str]] = []
        self.setting: list[str] = []
        self.is_piped = False
        self.cannot_fail = text.rpartition("||")[2].strip() in ("true", ":", "exit 0")
        for command in simple_commands(text[:MAX_SCRIPT]):
            program = command.program
            words = [word[:_MAX_WORD] for word in command.words[:_MAX_WORDS]]
            if command.upstream and program in _LOOKERS:
                self.is_piped = True
            elif program in _SETUP:
                self.setting.append(" ".join(words))
            elif words and program not in _GLUE:
                self.steps.append(_unwrapped(words))
        self.setting += [word[:_MAX_WORD] for word in text[:MAX_SCRIPT].split() if _sets_variable(word)]
        del self.setting[_MAX_WORDS:]

    def only_looks(self) -> bool:
        return bool(self.steps) and all(map(looks, self.steps))

    def culprit(self, error: str) -> list[str]:
        """The step that most likely failed: one that does work, that the error names, and the last such."""
        mentioned = set(re.findall(r"[^\s:\[\]]+", error))
        steps = [step for step in self.steps if not looks(step)] or self.steps
        return max(reversed(steps), key=lambda step: len(mentioned.intersection(step)), default=[])


@lru_cache(maxsize=100)
def script_of(text: str) -> Script:
    """The script, parsed once: a failed command is looked at again with each call that might be its fix."""
    return Script(text)


def action(step: list[str]) -> list[str]:
    """What a command does, whatever it does it to: `git commit`, `uv run pytest`, `python x.py`."""
    if not step or step[0] in _LOOKERS:
        return step[:1]
    words = [step[0]]
    for before, word in zip(step, step[1:]):
        if word in _RUNNERS:
            words.append(word)
        elif not word.startswith("-") and before not in ("-C", "-c", "--filter", "--prefix"):
            return [*words, word]
    return words


def looks(step: list[str]) -> bool:
    """Whether a command only looks at things."""
    if step[0] == "git":
        return action(step)[-1] in _GIT_LOOKS
    if step[0] in _LOOKERS:
        return step[0] != "sed" or "-i" not in step
    return step[-1] in ("--help", "--version")


def shows_failure(output: str) -> bool:
    """Whether the end of a command's output says that it failed, whatever its exit code."""
    return bool(re.search(_FAILURE, re.sub(r"\x1b\[[\d;]*m", "", output[-2000:])))


def _unwrapped(words: list[str]) -> list[str]:
    while words[0] in _WRAPPERS and (inner := wrapped(words)):
        words = inner
    return words


def _sets_variable(word: str) -> bool:
    name, equals, _ = word.partition("=")
    return bool(equals) and name.isupper() and name.isidentifier()
