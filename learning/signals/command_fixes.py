"""Whether a command does the job of one that failed, and how much the difference teaches.

A dodge is no fix: it makes the error go away by switching a check off, running less of it, or destroying
something.
"""

from __future__ import annotations

import re

from learning.signals.scripts import Script, action, looks, script_of
from learning.signals.signals import UNSANDBOXED, Failure

TEACHES = 0.85  # a fix that says something lasting
UNCLEAR = 0.5  # one that might
ROUTINE = 0.25  # a mended slip, or a check that went green
DODGED = -1.0  # the failure is over, and nothing fixed it
REWORK_WITHIN = 5  # calls; only the very same command counts as a fix after that
_VERBOSITY = ("-v", "-vv", "-q", "--verbose", "--quiet", "--short")
_USAGE = ("usage", "unknown", "unrecognized", "invalid", "illegal", "required", "did you mean")
RIVALS = (
    ("npm", "pnpm", "yarn", "bun", "npx", "bunx", "deno"),
    ("pip", "pip3", "uv", "poetry", "pipenv", "conda", "pdm", "python", "python3", "py"),
    ("make", "just", "task", "mise", "gmake"),
    ("docker", "docker-compose", "podman"),
    ("mvn", "./mvnw", "gradle", "./gradlew"),
)

# Options and variables have these words in their names when they switch a check off.
_OFF = (
    "skip", "ignore", "exclude", "deselect", "disable", "insecure", "bypass", "allow-", "allow_", "unsafe",
)  # fmt: skip
_OFF_EXACTLY = ("--force", "--force-with-lease", "--break-system-packages", "--admin")
_CHECKS = ("verify", "check", "hook", "husky", "lint", "test", "sign", "audit", "strict", "ssl", "tls", "cov")
_SHORT_OFF = {"git commit": "n", "git push": "f", "git add": "f", "git branch": "D", "curl": "k"}
_PICKS_TESTS = ("-k", "-t", "-m", "-run", "-short", "--grep", "--filter", "--lf", "--testNamePattern")
_DESTROYS = ("rm", "rmdir", "unlink", "kill", "pkill", "killall", "git reset", "git clean", "git restore")


def as_command_fix(failure: Failure, command: str, script: Script, advice: str) -> float:
    """How much the command teaches as the fix, or 0. `advice` is what the user has said since the failure."""
    core = failure.core
    if not core:
        return 0
    step = _successor(failure, script, advice)
    if not step:
        return 0
    if is_dodge(script_of(failure.subject), core, script, step, _never_ran(failure)):
        return DODGED if any(map(destroys, script.steps)) else 0
    if step == core and failure.prepared and destroys(failure.prepared.split()):
        return DODGED
    return _worth(failure, command, script, step, advice)


def _successor(failure: Failure, script: Script, advice: str) -> list[str]:
    """The step that stands for the one that failed, if there is one."""
    core = failure.core
    if any(_essence(step) == _essence(core) for step in script.steps):
        return core
    if failure.age >= REWORK_WITHIN:
        return []
    for step in script.steps:
        if looks(step) == looks(core) and _is_rework(failure, step, advice):
            return step
    return []


def _never_ran(failure: Failure) -> bool:
    """Whether the command failed before it began its work. A test's message can read like a usage error."""
    error = failure.error.lower()
    return failure.cause == "environment" or (_is_miscalled(failure, "") and "fail" not in error)


def _is_miscalled(failure: Failure, advice: str) -> bool:
    """Whether the command was the trouble, and not the code that it ran."""
    return bool(advice) or failure.cause != "other" or is_about_usage(failure.error)


def overlap(first: list[str], second: list[str]) -> float:
    """The share of the smaller list that is also in the other."""
    if not first or not second:
        return 0
    return len(set(first) & set(second)) / min(len(set(first)), len(set(second)))


def parts(text: str) -> list[str]:
    """The runs of letters and digits at the start of a text, in lower case."""
    return re.findall(r"[^\W_]+", text[:400].lower())


def _is_rework(failure: Failure, step: list[str], advice: str) -> bool:
    """Whether `step` goes for the same end as the failed command, in another way."""
    core = failure.core
    before = _operands(core)
    after = _operands(step)
    miscalled = _is_miscalled(failure, advice)
    if action(core) == action(step) and not looks(core):
        # A run on other tests, or on fewer, does not show that these pass.
        return set(after) <= set(before) or (miscalled and not failure.edited)
    if (failure.edited and failure.cause != "environment") or (_installs(step) and not _installs(core)):
        return False
    if step[0] == core[0] and not looks(core):
        return _is_same_task(action(core)[-1], action(step)[-1])
    if step[0] != core[0] and any(core[0] in rivals and step[0] in rivals for rivals in RIVALS):
        return bool(set(before) & set(after) - {"run"}) or (_installs(step) and _installs(core))
    if step[0] != core[0] and _name(core[0]) in map(_name, after[:4]):  # `pytest`, then `uv run pytest`
        return True
    advised = failure.age < 2 and f" {step[0]} " in f" {' '.join(advice.replace('`', ' ').split())} "
    return advised or (miscalled and overlap(before[1:], after[1:]) > 0.5)


def _is_same_task(before: str, after: str) -> bool:
    """Whether two names mean one task, as `test` and `test:unit` do, or one file in two folders."""
    if "/" in before or "." in before:
        return _name(before) == _name(after)
    return bool(set(parts(before)) & set(parts(after)))


def _worth(failure: Failure, command: str, script: Script, step: list[str], advice: str) -> float:
    """How much a fix teaches, from what went wrong and what changed."""
    cause = failure.cause
    core = failure.core
    prepared = failure.prepared
    if cause in ("slip", "denied"):
        return ROUTINE
    if command.endswith(UNSANDBOXED) != failure.subject.endswith(UNSANDBOXED):
        return TEACHES
    moved = sorted(script.setting) != sorted(failure.setting)
    if failure.edited:
        ran_it_another_way = step != core or _installs(prepared.split())
        return TEACHES if cause == "environment" and ran_it_another_way else ROUTINE
    if not (moved or step != core or prepared):
        return ROUTINE
    if cause == "environment":
        return TEACHES
    if "/tmp/" in failure.error:
        return UNCLEAR  # trouble with a scratch file
    if moved or action(step) != action(core) or (advice and step != core):
        return TEACHES
    # Other arguments alone may just dodge the failing test, unless the error was about them.
    options = {word.partition("=")[0] for word in set(core) ^ set(step) if word.startswith("-")}
    named = {word.strip("'`\".,:()").partition("=")[0] for word in failure.error.split()}
    return TEACHES if is_about_usage(failure.error) or options & named else UNCLEAR


def is_about_usage(error: str) -> bool:
    return any(word in error.lower() for word in _USAGE)


def _essence(step: list[str]) -> list[str]:
    return [word for word in step if word not in _VERBOSITY]


def _operands(step: list[str]) -> list[str]:
    return [step[0], *(word for word in step[1:] if not word.startswith("-"))]


def _installs(step: list[str]) -> bool:
    return step[:1] != ["git"] and any(word in ("install", "add", "i", "ci", "sync") for word in step[1:4])


def _name(path: str) -> str:
    return path.rpartition("/")[2]


def is_dodge(failed: Script, core: list[str], later: Script, successor: list[str], never_ran: bool) -> bool:
    """Whether `later` only gets round the failure of `core`, whose arguments may change if it never ran."""
    end = later.steps.index(successor) + 1 if successor in later.steps else None
    for step in later.steps[:end]:
        if step in failed.steps:
            continue
        if _switches_off(step, core) or (destroys(step) and not destroys(core)):
            return True
    if later.cannot_fail and not failed.cannot_fail:
        return True
    if any(_is_off(setting) for setting in later.setting if setting not in failed.setting):
        return True
    return not never_ran and _runs_less(failed, core, later)


def destroys(step: list[str]) -> bool:
    return step[0] in _DESTROYS or " ".join(action(step)) in _DESTROYS


def _switches_off(step: list[str], core: list[str]) -> bool:
    added = [word for word in step[1:] if word not in core and " " not in word]
    letter = _SHORT_OFF.get(" ".join(action(step))) or _SHORT_OFF.get(step[0])
    if letter and any(word[:1] == "-" and word[1:].isalpha() and letter in word for word in added):
        return True
    return not looks(step) and any(_is_off(word) for word in added if word[:1] == "-" or "=" in word)


def _is_off(word: str) -> bool:
    name, _, value = word.lower().partition("=")
    if " " in name.removeprefix("export "):  # `cd somewhere`
        return False
    if name in _OFF_EXACTLY or any(part in name for part in _OFF):
        return True
    is_negative = name.startswith(("--no-", "no_")) or "_no_" in name or value in ("0", "false", "/dev/null")
    return is_negative and any(check in name for check in _CHECKS)


def _runs_less(failed: Script, core: list[str], later: Script) -> bool:
    """Whether `later` runs other tests, fewer, or part of a task, and so proves less than it."""
    if core in later.steps and core in failed.steps:
        # The steps before it may be what failed, and the error does not always say.
        before = [step for step in failed.steps[: failed.steps.index(core)] if _is_check(step)]
        return any(action(step) not in map(action, later.steps) for step in before)
    for step in later.steps:
        if step[0] == core[0] and _is_check(core):
            picks = any(word.partition("=")[0] in _PICKS_TESTS for word in step if word not in core)
            return picks or set(_operands(step)) != set(_operands(core))
    return False


def _is_check(step: list[str]) -> bool:
    return bool(re.search("test|lint|check|spec|jest|vet|tsc|mypy|ruff", " ".join(action(step))))
