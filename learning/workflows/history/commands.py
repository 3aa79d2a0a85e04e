"""A long failed command and its fix, cut down to the parts that tell them apart."""

from __future__ import annotations

import re

from learning.signals.scripts import UNSANDBOXED, script_of

_SHORT = 80
_PART = re.compile(r"""(?:"(?:[^"\\]|\\.)*"|'[^']*'|\\.|[<>]&|&>|[^;&|\n])+""", re.S)
_WORD = re.compile(r"[\w./-]+")
_SETS_UP = ("cd ", "pushd ", "export ", "source ", ". ")


def telling_parts(failed: str, error: str, fix: str) -> tuple[str, str]:
    """The step that failed; and the step that replaced it, after any new one that prepared for it."""
    before, after = _parts(failed), _parts(fix)
    if not (before and after):
        return failed, fix
    culprit = _closest(before, " ".join(script_of(failed).culprit(error)))
    mended = _closest(after, before[culprit])
    unchanged = after[mended] == before[culprit]
    added = [
        at
        for at, part in enumerate(after[:mended])
        if part not in before and (unchanged or part.startswith(_SETS_UP))
    ]
    dropped = [
        at for at, part in enumerate(before[:culprit]) if part.startswith(_SETS_UP) and part not in after
    ]
    shown = _only(failed, before, [*dropped, culprit]), _only(fix, after, [*added, mended])
    return (failed, fix) if shown[0] == shown[1] and failed != fix else shown


def _parts(command: str) -> list[str]:
    return [part.strip() for part in _PART.findall(command.removesuffix(UNSANDBOXED)) if part.strip()]


def _closest(parts: list[str], wanted: str) -> int:
    words = set(_WORD.findall(wanted))

    def shared(at: int) -> float:
        own = set(_WORD.findall(parts[at]))
        return len(own & words) / (len(own | words) or 1)

    return max(range(len(parts)), key=shared)


def _only(command: str, parts: list[str], kept: list[int]) -> str:
    """With an ellipsis wherever something is left out."""
    if len(command) <= _SHORT or len(kept) == len(parts):
        return command
    shown = ""
    for last, at in zip([-1, *kept], kept):
        shown += (" … " if at > last + 1 else "; " if shown else "") + parts[at]
    return shown.strip() + " …" * (kept[-1] < len(parts) - 1) + UNSANDBOXED * command.endswith(UNSANDBOXED)
