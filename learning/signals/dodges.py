"""Ways to make an error go away that are no fix: switch a check off, run less of it, or destroy something."""

from __future__ import annotations

from learning.signals.scripts import Script, action, looks

# Options and variables have these words in their names when they switch a check off.
_OFF = (
    "skip",
    "ignore",
    "exclude",
    "deselect",
    "disable",
    "insecure",
    "bypass",
    "allow-",
    "allow_",
    "unsafe",
)
_OFF_EXACTLY = ("--force", "--force-with-lease", "--break-system-packages", "--admin")
_CHECKS = ("verify", "check", "hook", "husky", "lint", "test", "sign", "audit", "strict", "ssl", "tls", "cov")
_SHORT_OFF = {"git commit": "n", "git push": "f", "git add": "f", "git branch": "D", "curl": "k"}
_PICKS_TESTS = ("-k", "-t", "-m", "-run", "-short", "--grep", "--filter", "--lf", "--testNamePattern")
_DESTROYS = ("rm", "rmdir", "unlink", "kill", "pkill", "killall", "git reset", "git clean", "git restore")


def is_dodge(failed: Script, core: list[str], later: Script, successor: list[str], never_ran: bool) -> bool:
    """Whether `later` only gets round the failure of `core`, whose arguments may change if it never ran."""
    end = later.steps.index(successor) + 1 if successor in later.steps else None
    for step in later.steps[:end]:
        if step not in failed.steps and (
            _switches_off(step, core) or (destroys(step) and not destroys(core))
        ):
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
    """A run of other tests, of fewer, or of one part of a task does not show that the whole passes."""
    if core in later.steps and core in failed.steps:
        # The steps before it may be what failed, and the error does not always say.
        before = [step for step in failed.steps[: failed.steps.index(core)] if _is_check(step)]
        return any(action(step) not in map(action, later.steps) for step in before)
    for step in later.steps:
        if step[0] == core[0] and _is_check(core):
            picks = any(word.partition("=")[0] in _PICKS_TESTS for word in step if word not in core)
            return picks or _operands(step) != _operands(core)
    return False


def _is_check(step: list[str]) -> bool:
    named = " ".join(action(step))
    return any(
        word in named for word in ("test", "lint", "check", "spec", "jest", "vet", "tsc", "mypy", "ruff")
    )


def _operands(step: list[str]) -> set[str]:
    return {word for word in step if not word.startswith("-")}
