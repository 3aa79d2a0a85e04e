"""Failed calls: when two are the same one though their paths differ, and which part of one to show."""

from __future__ import annotations

import re

from learning.hosts.events import Kind, kind_of
from learning.signals.command_fixes import is_about_usage
from learning.signals.scripts import action, looks, script_of
from learning.signals.signals import MEDIUM, UNSANDBOXED, Attempt, Signal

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
    if is_wrong_path(signal):
        return keys + _path_keys(failed, signal.fix, signal)
    program = action(failed)[:1] if signal.call.is_command else failed
    if signal.fix.subject == signal.call.subject:
        return [f"{program} {error} {signal.text.rpartition(' → ')[2]}"]
    change = _change(signal.call, signal.fix, signal)
    keys.append(f"{program} {error} {change}")
    if change:
        keys.append(f"{action(failed)} {change}")
    return keys


def _change(call: Attempt, fix: Attempt, signal: Signal) -> list[str]:
    """What the fix did differently, whatever it did it to. Each remedy is counted by itself."""
    failed = _step(call, signal)
    mended = _step(fix, signal)
    before = _manner(failed)
    after = _manner(mended)
    if call.is_command:
        before.update(_settings(call))
        after.update(_settings(fix))
        if failed == mended:
            after.update(" ".join(action(step)) for step in script_of(fix.subject).steps if not looks(step))
    return sorted(after - before - set(failed)) or sorted(f"no {word}" for word in before - after)


def _manner(step: list[str]) -> set[str]:
    """A step's action and the names of its flags, without what it acts on."""
    return {*action(step), *(word.partition("=")[0] for word in step if word.startswith("-"))}


def _settings(call: Attempt) -> list[str]:
    """The names of what a command sets up first."""
    return [setting.split()[0].partition("=")[0] for setting in script_of(call.subject).setting]


def unmended_keys(signal: Signal) -> list[str]:
    """The name of a failure apart from any fix; none for a slip, a wrong path or an empty search."""
    if signal.kind != "failure" or not signal.call or signal.cause in ("slip", "denied", "probe", "folder"):
        return []
    step = _step(signal.call, signal)
    error = _PATH.sub("", _VARYING.sub("", signal.error.lower())).split()
    if not signal.call.is_command:
        return [] if signal.cause == "missing" else [" ".join([signal.call.tool, *error[:12]])]
    if not step or (looks(step) and not is_miscall(signal)) or signal.error.startswith("Exit code"):
        return []
    words = action(step)
    if is_miscall(signal):
        words = words[:1]
    return [" ".join([*words, *error[:12]])]


def is_wrong_path(signal: Signal) -> bool:
    """Whether the agent only looked for something where it was not."""
    if not signal.call or signal.cause not in ("folder", "missing"):
        return False
    failed = _step(signal.call, signal)
    return bool(failed) and (kind_of(signal.call.tool) is Kind.READ or looks(failed))


def is_miscall(signal: Signal) -> bool:
    """Whether the error is about the call itself, and not about the code that it ran."""
    return signal.cause == "environment" or is_about_usage(signal.error)


def _path_keys(failed: list[str], fix: Attempt, signal: Signal) -> list[str]:
    """The name for a wrong path. That is the lesson, whichever tools tried it and found the right one."""
    wanted = next((word for word in reversed(failed[1:]) if word in signal.error), failed[-1])
    path = within_project(wanted, signal.place.cwd).replace("\\", "/").rstrip("/")
    folder, _, name = path.rpartition("/")
    if signal.cause == "missing" and folder and name in fix.subject:
        return [f"not in {folder}"]
    return [f"{signal.cause} {path}"]


def within_project(text: str, cwd: str) -> str:
    """The text, with paths in the working folder made relative."""
    if len(cwd) > 3:
        text = text.replace(cwd + "/", "").replace(cwd + "\\", "")
    return text.removeprefix("./").replace(": ./", ": ")


def _step(call: Attempt, signal: Signal) -> list[str]:
    """The words of the command that mattered; for another tool, its name and subject."""
    if call.is_command:
        return script_of(call.subject).culprit(signal.error)
    return [call.tool, within_project(call.subject, signal.place.cwd)]


def telling_parts(failed: str, error: str, fix: str) -> tuple[str, str]:
    """The step that failed; and the step that replaced it, after any new one that prepared for it."""
    before = _parts(failed)
    after = _parts(fix)
    if not (before and after):
        return failed, fix
    culprit = _closest(before, " ".join(script_of(failed).culprit(error)))
    mended = _closest(after, before[culprit])
    unchanged = after[mended] == before[culprit]
    added = []
    for at, part in enumerate(after[:mended]):
        if part not in before and (unchanged or part.startswith(_SETS_UP)):
            added.append(at)
    dropped = []
    for at, part in enumerate(before[:culprit]):
        if part not in after and part.startswith(_SETS_UP):
            dropped.append(at)
    broken = _only(failed, before, [*dropped, culprit])
    working = _only(fix, after, [*added, mended])
    if broken == working and failed != fix:
        return failed, fix
    return broken, working


def _parts(command: str) -> list[str]:
    return [part.strip() for part in _PART.findall(command.removesuffix(UNSANDBOXED)) if part.strip()]


def _closest(parts: list[str], wanted: str) -> int:
    words = set(_WORD.findall(wanted))

    def shared(at: int) -> float:
        own = set(_WORD.findall(parts[at]))
        return len(own & words) / (len(own | words) or 1)

    return max(range(len(parts)), key=shared)


def _only(command: str, parts: list[str], kept: list[int]) -> str:
    """The kept parts of a long command, with an ellipsis wherever something is left out."""
    if len(command) <= _SHORT or len(kept) == len(parts):
        return command
    shown = ""
    for last, at in zip([-1, *kept], kept):
        if at > last + 1:
            shown += " … "
        elif shown:
            shown += "; "
        shown += parts[at]
    if kept[-1] < len(parts) - 1:
        shown += " …"
    if command.endswith(UNSANDBOXED):
        shown += UNSANDBOXED
    return shown.strip()
