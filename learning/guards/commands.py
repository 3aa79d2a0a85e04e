"""Does a step fit a guard's `command`: its program, its leading words, and its flags however spelled?"""

from __future__ import annotations

from learning.guards.spellings import Spelling, as_pip, behind_runner
from learning.shell.syntax import is_assignment, program_name

TYPE_CHECKING = False
if TYPE_CHECKING:
    from learning.shell.steps import Step

_LONGEST_GROUP = 4
# With one of these, a check says what it is or what it would do, and succeeds without checking anything.
_IDLE_FLAGS = frozenset(
    ("--help", "--version", "--dry-run", "--collect-only", "--co", "--list", "--listTests")
)
_patterns: dict[tuple[object, ...], tuple[Spelling, list[str]]] = {}  # a replay tries each thousands of times


def command_matches(pattern: list[str], step: Step, loosely: bool = False) -> bool:
    """`loosely` is for a check that must have run, where `uv run pytest` is as good as `pytest`.

    A trigger is not matched so: a guard on `pytest` may exist to make the agent say `uv run pytest`.
    """
    assignments, pattern = _split(pattern)
    if any(assignment not in step.assignments for assignment in assignments):
        return False
    words = step.words
    if loosely and _idle_flags(words) - _idle_flags(pattern):
        return False
    while words:
        if _fits(pattern, words, loosely):
            return True
        words = behind_runner(words) if loosely else []
    return False


def command_cues(pattern: list[str]) -> list[str]:
    """Texts that every matching call holds, whichever spelling it uses."""
    assignments, pattern = _split(pattern)
    names = [assignment.partition("=")[0] for assignment in assignments]
    text = " ".join([*names, *Spelling(pattern).constant_words()])
    return "".join(char if char.isalnum() else " " for char in text).split()


def _idle_flags(words: list[str]) -> frozenset[str]:
    flags = _IDLE_FLAGS | {"-n"} if words[:1] == ["make"] else _IDLE_FLAGS
    return flags.intersection(words)


def _split(pattern: list[str]) -> tuple[list[str], list[str]]:
    at = next((at for at, word in enumerate(pattern) if not is_assignment(word)), 0)
    return pattern[:at], pattern[at:]


def _fits(pattern: list[str], words: list[str], loosely: bool) -> bool:
    # A bare program is about that very name, as in "pip3, not pip".
    if pattern[0] == "pip" and len(pattern) > 1:
        words = as_pip(words)
    if program_name(words[0]) != program_name(pattern[0]):
        return False
    wanted, cues = _read_pattern(pattern, loosely)
    line = " ".join(words)
    if not all(cue in line for cue in cues):
        return False
    given = Spelling(words, loosely=loosely, as_run=True)
    if pattern[-1] == "--" and not given.has_dashes:
        return False
    if wanted.runs_a_task and not wanted.words and not given.runs_a_task:
        return False
    if not all(_has_flag(given, flag) for flag in wanted.flags) or not wanted.attached <= given.values():
        return False
    # After a flag, a word of the pattern may be that flag's value, which can stand anywhere.
    return _leads_with(given, [word for flag, word in wanted.words if (flag, word) not in given.values()])


def _read_pattern(pattern: list[str], loosely: bool) -> tuple[Spelling, list[str]]:
    key = (loosely, *pattern)
    if key not in _patterns:
        _patterns[key] = Spelling(pattern, loosely=loosely), command_cues(pattern)
    return _patterns[key]


def _has_flag(given: Spelling, flag: str) -> bool:
    if flag in given.flags:
        return True
    letters = flag[1:]
    is_group = len(set(letters)) == len(letters) <= _LONGEST_GROUP and letters.isalnum()
    return is_group and given.groups_flags and given.letters(flag) <= given.flags


def _leads_with(given: Spelling, wanted: list[str]) -> bool:
    """Only a flag's value may come between the words, as `web` does in `npm --prefix web install`."""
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
    """`./build/` is `build`."""
    return word.removeprefix("./").rstrip("/") or word[:1]
