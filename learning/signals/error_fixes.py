"""Calls that went badly: what went wrong, which later call did the job, and what was tried over and over."""

from __future__ import annotations

import re

from learning.base.strings import clip, clip_middle, one_line
from learning.hosts.events import Kind, Place, ToolCall, ToolResult, kind_of
from learning.secrets.redact import redact
from learning.shell.programs import READERS
from learning.signals.command_fixes import (
    DODGED,
    REWORK_WITHIN,
    ROUTINE,
    TEACHES,
    UNCLEAR,
    as_command_fix,
    destroys,
    overlap,
    parts,
)
from learning.signals.excerpts import KEY_BLOCK, excerpt
from learning.signals.scripts import MAX_SCRIPT, Script, action, looks, script_of, shows_failure
from learning.signals.signals import MEDIUM, REPEATS, Attempt, Failure, Memory, Signal

MAX_SUBJECT = 400
MAX_ERROR = 240
_MAX_OPEN = 12
_SCORES = {"environment": 0.4, "slip": 0.1, "probe": 0.05}

# The first cause with a phrase in the error is the one.
_CAUSES = {
    "denied": ("requires approval", "requested permissions", "was blocked", "permission to use"),
    "slip": (
        "not been read yet", "string to replace", "modified since read", "no changes to make", "eisdir",
        "exceeds maximum allowed", "inputvalidationerror", "failed to find expected lines", "invalid patch",
        "parse error near", "syntax error near unexpected", "unexpected eof while", "was deleted; shell",
        "sibling tool call errored",
    ),
    "environment": (
        "command not found", ": not found", "is not recognized as", "no module named", "cannot find module",
        "missing script", "no rule to make target", "connection refused", "econnrefused", "permission denied",
        "operation not permitted", "could not resolve host", "no such host", "address already in use",
        "externally-managed", "is not set", "not installed", "is the docker daemon", "no matches found",
    ),
    "folder": ("is a directory",),
    "missing": ("no such file", "does not exist", "cannot find the path"),
}  # fmt: skip
_TELLING = (
    "error", "fail", "fatal", "cannot", "not found", "no such", "denied", "unknown", "invalid", "missing",
)  # fmt: skip
_TELLING_OR_CAUSE = (*_TELLING, *_CAUSES["environment"], *_CAUSES["folder"], *_CAUSES["missing"])

_CALLS_WITHIN = 30
_TURNS_WITHIN = 2
_NO_SCRIPT = Script("")


def after_failure(
    memory: Memory, call: ToolCall, subject: str, result: ToolResult, under_way: list[str]
) -> list[Signal]:
    """Return the signals of a failed call, and remember it so as to know its fix."""
    opening = result.text[:200]
    if ("afterword" in opening or "Not run: " in opening) and not opening.startswith("Exit code"):
        return []  # one of our own guards stopped it
    subject = excerpt(subject, MAX_SCRIPT)
    error = _telling_lines(result.text)
    script = script_of(subject) if call.kind is Kind.SHELL else _NO_SCRIPT
    core = script.culprit(error)
    attempt = action(core)
    earlier_tries = [other.tries for other in memory.failures if attempt and action(other.core) == attempt]
    failure = Failure(
        id=result.ref,
        tool=call.tool,
        subject=clip_middle(subject, MAX_SUBJECT),
        error=error,
        cause=cause_of(error, only_looks=script.only_looks()),
        core=core,
        setting=script.setting,
        alongside=under_way[-20:],
        turn=memory.turn,
        tries=1 + max(earlier_tries, default=0),
    )
    signal = _failure_signal(failure, call.place)
    if failure.cause == "probe":
        return [signal]
    memory.failures.append(failure)
    del memory.failures[:-_MAX_OPEN]
    if failure.tries != REPEATS:
        return [signal]
    text = f"{' '.join(attempt)} failed {REPEATS} times"
    return [signal, signal._replace(kind="repeated-attempt", score=MEDIUM, text=text)]


def repeated_edit(call: ToolCall, path: str) -> Signal:
    """The signal of the edit that makes a run of them to one file a repeated attempt."""
    attempt = Attempt(call.id, call.tool, redact(path))
    text = f"{attempt.subject} edited {REPEATS} times in a row"
    return Signal("repeated-attempt", MEDIUM, call.id, text, call.place, call=attempt)


def _failure_signal(failure: Failure, place: Place) -> Signal:
    call = Attempt(failure.id, failure.tool, failure.subject)
    text = f"{describe(call)} failed: {failure.error}"
    score = _SCORES.get(failure.cause, 0.2)
    return Signal("failure", score, call.id, text, place, call=call, error=failure.error, cause=failure.cause)


def describe(call: Attempt) -> str:
    subject = clip_middle(one_line(call.subject), 200)
    if call.is_command:
        return f"`{subject}`"
    return f"{call.tool} {subject}".rstrip()


def cause_of(error: str, *, only_looks: bool) -> str:
    """Why a call failed: denied, slip (a tool misused), environment, folder, missing, probe or other.

    A probe is a search that found nothing.
    """
    lowered = error.lower()
    for cause, phrases in _CAUSES.items():
        if any(phrase in lowered for phrase in phrases):
            return cause
    complains = any(word in lowered for word in (*_TELLING, "usage", "illegal", "unrecognized"))
    return "probe" if only_looks and not complains else "other"


def _telling_lines(output: str) -> str:
    """The few lines that name the error, or else the last ones, redacted."""
    if KEY_BLOCK in output:
        output = redact(output)
    lines = re.sub("</?tool_use_error>", "", output).strip().split("\n")
    status = ""
    if lines[0].startswith("Exit code"):
        status = lines.pop(0)[:20]
    elif lines[0].startswith(("String to replace", "Found ")):
        del lines[1:]  # the rest quotes the file
    del lines[40:-40]
    lines = [line for line in lines if line.strip()]
    if len(lines) > 3:
        telling = [line for line in lines if _is_telling(line.lower())]
        lines = telling[:3] or lines[-3:]
    return clip(one_line(excerpt("\n".join(lines), 2 * MAX_ERROR)), MAX_ERROR) or status or "no output"


def _is_telling(line: str) -> bool:
    return any(phrase in line for phrase in _TELLING_OR_CAUSE)


def after_success(memory: Memory, call: ToolCall, subject: str, result: ToolResult) -> list[Signal]:
    """Return a signal for each open failure that this call fixes. The others grow older."""
    failures = [
        failure
        for failure in memory.failures
        if failure.age < _CALLS_WITHIN and memory.turn - failure.turn <= _TURNS_WITHIN
    ]
    script = _NO_SCRIPT
    # Parsing is most of the detector's time, so a command that can concern no failure is spared it.
    if call.kind is Kind.SHELL and any(_may_concern(failure, subject) for failure in failures):
        script = script_of(subject)
    # A pipe hides the exit code, so the output has to say whether the command worked.
    failed_too = script.is_piped and not script.only_looks() and shows_failure(result.text)
    signals = []
    memory.failures = []
    for failure in failures:
        if call.id in failure.alongside:
            memory.failures.append(failure)
            continue
        advice = memory.turns[-1].text if memory.turn > failure.turn else ""
        score = _as_fix(failure, call, subject, script, advice)
        if failed_too or not score:
            memory.failures.append(_passed_by(failure, call, subject, script))
        elif score != DODGED:
            signals.append(_fix_signal(failure, call, subject, score))
    return signals


def _may_concern(failure: Failure, command: str) -> bool:
    if failure.age < REWORK_WITHIN:
        return kind_of(failure.tool) in (Kind.SHELL, Kind.READ)
    if " rm " in f" {command}":
        return True
    return bool(failure.core) and all(word in command for word in action(failure.core))


def _as_fix(failure: Failure, call: ToolCall, subject: str, script: Script, advice: str) -> float:
    """How much this call teaches as the failure's fix; 0 if it is not the fix."""
    is_recent = failure.age < REWORK_WITHIN
    is_retry = is_recent and subject == failure.subject
    if kind_of(failure.tool).edits_files:
        return ROUTINE if is_retry and call.edits_files else 0
    if wanted := _wanted_path(failure):
        return _as_found_file(failure, wanted, call, subject, script) if is_recent else 0
    if call.tool != failure.tool:
        return 0
    if call.kind is Kind.SHELL:
        return as_command_fix(failure, subject, script, advice)
    if is_retry:
        return ROUTINE
    if failure.age < 2 and overlap(parts(subject), parts(failure.subject)) >= 0.5:
        return UNCLEAR
    return 0


def _wanted_path(failure: Failure) -> str:
    """The file that a call could not read, if that was its trouble."""
    if kind_of(failure.tool) is Kind.READ:
        return failure.subject
    core = failure.core
    if failure.cause not in ("folder", "missing") or not core or core[0] not in READERS:
        return ""
    return next((word for word in reversed(core[1:]) if len(word) > 1 and word in failure.error), "")


def _as_found_file(failure: Failure, wanted: str, call: ToolCall, subject: str, script: Script) -> float:
    """How much this call teaches about where the wanted file really is."""
    *folders, name = _path_parts(wanted)
    if failure.cause in ("folder", "slip"):
        if name.replace("_", "-") not in subject.replace("_", "-") or call.edits_files:
            return 0
        return TEACHES if failure.cause == "folder" else ROUTINE
    paths = [subject] if call.kind is Kind.READ else []
    for step in script.steps:
        if step[0] in READERS:
            paths += step[1:]
    for path in paths:
        *other_folders, other = _path_parts(path)
        if other == name:
            return ROUTINE if other_folders == folders else TEACHES
        same_ending = "." in name and other.rpartition(".")[2] == name.rpartition(".")[2]
        same_stem = other.partition(".")[0] == name.partition(".")[0] != ""
        if other_folders == folders and (same_ending or same_stem):
            return UNCLEAR if failure.age else 0  # with no search in between, it is just the next file
    return 0


def _passed_by(failure: Failure, call: ToolCall, subject: str, script: Script) -> Failure:
    """The failure after a call that did not fix it, but may have prepared the fix."""
    prepared = failure.prepared
    # Another run of the failed command, or of a part of it, prepares for nothing.
    working = [step for step in script.steps if not looks(step) and action(step) != action(failure.core)]
    working = [step for step in working if destroys(step)] or working
    if working and failure.core and (not prepared or destroys(working[0])):
        # Out of its command a password looks like any word, so the whole command is what is checked.
        cleared = redact(subject[: 2 * MAX_SCRIPT])
        prepared = " ".join(word for word in action(working[0]) if word in cleared)
    return failure._replace(age=failure.age + 1, edited=failure.edited or call.edits_files, prepared=prepared)


def _fix_signal(failure: Failure, call: ToolCall, subject: str, score: float) -> Signal:
    fix = Attempt(call.id, call.tool, excerpt(subject, MAX_SUBJECT))
    if fix.subject != failure.subject:
        outcome = f"{describe(fix)} worked"
    elif failure.edited:
        outcome = "worked after an edit"
    elif failure.prepared:
        outcome = f"worked after `{failure.prepared}`"
    else:
        outcome = "worked on a retry"
    signal = _failure_signal(failure, call.place)
    return signal._replace(kind="error-fix", score=score, text=f"{signal.text} → {outcome}", fix=fix)


def _path_parts(path: str) -> list[str]:
    return path.replace("\\", "/").rstrip("/").split("/")
