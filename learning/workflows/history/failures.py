"""When two mended failures are the same one, though their paths, line numbers and machines differ."""

from __future__ import annotations

import re

from learning.hosts.tools import SHELL_TOOLS
from learning.signals.scripts import Script, action, looks
from learning.signals.signals import MEDIUM, Attempt, Signal

_VARYING = re.compile(r"\b[0-9a-f]{7,}\b|\d+|/(?:tmp|var/folders)/\S+|['\"`]")
_PATH = re.compile(r"(?<!\S)[^\s/\\]*[/\\]\S*")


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
    mended = failed if signal.fix.subject == signal.call.subject else _step(signal.fix, signal)
    before, after = action(failed), action(mended)
    change = [word for word in after if word not in failed]
    program = before[:1] if signal.call.tool in SHELL_TOOLS else failed
    keys.append(f"{program} {error} {change}")
    return [*keys, f"{before} {after}"] if change else keys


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
        return Script(call.subject).culprit(signal.error)
    return [call.tool, within_project(call.subject, signal.place.cwd)]
