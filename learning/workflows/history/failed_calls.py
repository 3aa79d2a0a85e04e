"""Failed calls: when two are the same one though their paths differ, and which part of one to show."""

from __future__ import annotations

import re

from learning.hosts.tools import SHELL_TOOLS
from learning.signals.command_fixes import is_about_usage
from learning.signals.scripts import UNSANDBOXED, action, looks, script_of
from learning.signals.signals import MEDIUM, Attempt, Signal

_VARYING = re.compile(r"\b[0-9a-f]{7,}\b|\d+|/(?:tmp|var/folders)/\S+|['\"`]")
_PATH = re.compile(r"(?<!\S)[^\s/\\]*[/\\]\S*")

_SHORT = 80
_PART = re.compile(r"""(?:"(?:[^"\\]|\\.)*"|'[^']*'|\\.|[<>]&|&>|[^;&|\n])+""", re.S)
_WORD = re.compile(r"[\w./-]+")
_SETS_UP = ("cd ", "pushd ", "export ", "source ", ". ")


def failure_keys(signal: Signal) -> list[str]:
    """Names for an error-fix. Two that share any name are the same failure with the same fix."""
    assert signal.call and signal.fix
    cwd = signal.place.cwd
    error = _VARYING.sub("", within_project(signal.error, cwd).lower())
    if signal.cause in ("slip", "denied"):
        return ["slip " + " ".join(_PATH.sub("", error).split()[:6])]
    failed = _step(signal.call, signal)
    if signal.score < MEDIUM:
        return [" ".join(["routine", *action(failed)])]
    keys = [f"{signal.place.session} {signal.fix.id}"]  # several tries that one call put right
    if signal.cause in ("folder", "missing") and failed and (signal.call.tool == "Read" or looks(failed)):
        return keys + _path_keys(failed, signal.fix, signal)
    program = action(failed)[:1] if signal.call.tool in SHELL_TOOLS else failed
    if signal.fix.subject == signal.call.subject:
        return [f"{program} {error} {signal.text.rpartition(' → ')[2]}"]
    change = _change(signal.call, signal.fix, signal)
    keys.append(f"{program} {error} {change}")
    return [*keys, f"{action(failed)} {change}"] if change else keys


def _change(call: Attempt, fix: Attempt, signal: Signal) -> list[str]:
    """What the fix did differently, whatever it did it to. Each remedy is counted by itself."""
    failed, mended = _step(call, signal), _step(fix, signal)
    before, after = (
        {*action(step), *(word.partition("=")[0] for word in step if word[:1] == "-")}
        for step in (failed, mended)
    )
    if call.tool in SHELL_TOOLS:
        for attempt, words in ((call, before), (fix, after)):
            words.update(
                setting.split()[0].partition("=")[0] for setting in script_of(attempt.subject).setting
            )
        if failed == mended:
            after.update(" ".join(action(step)) for step in script_of(fix.subject).steps if not looks(step))
    return sorted(after - before - set(failed)) or sorted(f"no {word}" for word in before - after)


def unmended_keys(signal: Signal) -> list[str]:
    """The name of a failure apart from any fix; none for a slip, a wrong path or an empty search."""
    if signal.kind != "failure" or not signal.call or signal.cause in ("slip", "denied", "probe", "folder"):
        return []
    step = _step(signal.call, signal)
    error = _PATH.sub("", _VARYING.sub("", signal.error.lower())).split()
    if signal.call.tool not in SHELL_TOOLS:
        return [] if signal.cause == "missing" else [" ".join([signal.call.tool, *error[:12]])]
    if not step or (looks(step) and not is_miscall(signal)) or signal.error.startswith("Exit code"):
        return []
    return [" ".join([*action(step)[: 1 if is_miscall(signal) else None], *error[:12]])]


def is_miscall(signal: Signal) -> bool:
    """Whether the error is about the call itself, and not about the code that it ran."""
    return signal.cause == "environment" or is_about_usage(signal.error)


def _path_keys(failed: list[str], fix: Attempt, signal: Signal) -> list[str]:
    """The path is the lesson, whichever tool tried it and whichever found the right one."""
    wanted = next((word for word in reversed(failed[1:]) if word in signal.error), failed[-1])
    path = within_project(wanted, signal.place.cwd).replace("\\", "/").rstrip("/")
    folder, _, name = path.rpartition("/")
    in_another_folder = signal.cause == "missing" and folder and name in fix.subject
    return [f"not in {folder}" if in_another_folder else f"{signal.cause} {path}"]


def within_project(text: str, cwd: str) -> str:
    """With paths in the working folder made relative."""
    if len(cwd) > 3:
        text = text.replace(cwd + "/", "").replace(cwd + "\\", "")
    return text.removeprefix("./").replace(": ./", ": ")


def _step(call: Attempt, signal: Signal) -> list[str]:
    """The words of the command that mattered; for another tool, its name and subject."""
    if call.tool in SHELL_TOOLS:
        return script_of(call.subject).culprit(signal.error)
    return [call.tool, within_project(call.subject, signal.place.cwd)]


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
