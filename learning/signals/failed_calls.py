"""A failed call: what went wrong, and what to remember so as to know its fix."""

from __future__ import annotations

from learning.base.strings import clip, clip_middle, one_line
from learning.hosts.events import Place, ToolCall, ToolResult
from learning.hosts.tools import EDIT_TOOLS, SHELL_TOOLS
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
from learning.signals.scripts import MAX_SCRIPT, Script, action, looks, script_of
from learning.signals.signals import KEY_BLOCK, MEDIUM, REPEATS, Attempt, Failure, Memory, Signal, excerpt

MAX_SUBJECT, MAX_ERROR = 400, 240
_MAX_OPEN = 12
_SCORES = {"environment": 0.4, "slip": 0.1, "probe": 0.05}

# The first cause with a phrase in the error is the one.
_CAUSES = {
    "denied": ("requires approval", "requested permissions", "was blocked", "permission to use"),
    "slip": (
        "not been read yet", "string to replace", "modified since read", "no changes to make", "eisdir",
        "exceeds maximum allowed", "inputvalidationerror", "failed to find expected lines", "invalid patch",
        "parse error near", "syntax error near unexpected", "unexpected eof while", "was deleted; shell",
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
    "error",
    "fail",
    "fatal",
    "cannot",
    "not found",
    "no such",
    "denied",
    "unknown",
    "invalid",
    "missing",
)
_TELLING_OR_CAUSE = (*_TELLING, *_CAUSES["environment"], *_CAUSES["folder"], *_CAUSES["missing"])

_CALLS_WITHIN, _TURNS_WITHIN = 30, 2
_STILL_FAILING = ("FAIL", " failed", "error:", "ERROR", "Error:", "fatal:", "Traceback", "command not found")
_NO_SCRIPT = Script("")


def after_failure(
    memory: Memory, call: ToolCall, subject: str, result: ToolResult, under_way: list[str]
) -> list[Signal]:
    opening = result.text[:200]
    if ("afterword" in opening or "Not run: " in opening) and not opening.startswith("Exit code"):
        return []  # one of our own guards stopped it
    subject, error = excerpt(subject, MAX_SCRIPT), _telling_lines(result.text)
    script = script_of(subject if call.tool in SHELL_TOOLS else "")
    failure: Failure = {
        "id": result.ref,
        "tool": call.tool,
        "subject": clip_middle(subject, MAX_SUBJECT),
        "error": error,
        "cause": cause_of(error, only_looks=script.only_looks()),
        "core": script.culprit(error),
        "setting": script.setting,
        "alongside": under_way[-20:],
        "turn": memory["turn"],
        "age": 0,
        "edited": False,
        "prepared": "",
        "tries": 1,
    }
    signals = [failure_signal(failure, "failure", _SCORES.get(failure["cause"], 0.2), call.place)]
    if failure["cause"] == "probe":
        return signals
    attempt = action(failure["core"])
    earlier = [other["tries"] for other in memory["failures"] if attempt and action(other["core"]) == attempt]
    failure["tries"] += max(earlier, default=0)
    memory["failures"] = [*memory["failures"][1 - _MAX_OPEN :], failure]
    if failure["tries"] == REPEATS:
        signals.append(failure_signal(failure, "repeated-attempt", MEDIUM, call.place))
        signals[-1].text = f"{' '.join(attempt)} failed {REPEATS} times"
    return signals


def failure_signal(failure: Failure, kind: str, score: float, place: Place) -> Signal:
    call = Attempt(failure["id"], failure["tool"], failure["subject"])
    signal = Signal(kind, score, call.id, f"{describe(call)} failed: {failure['error']}", place)
    signal.call, signal.error, signal.cause = call, failure["error"], failure["cause"]
    return signal


def describe(call: Attempt) -> str:
    subject = clip_middle(one_line(call.subject), 200)
    return f"`{subject}`" if call.tool in SHELL_TOOLS else f"{call.tool} {subject}".rstrip()


def cause_of(error: str, *, only_looks: bool) -> str:
    """denied, slip (a tool misused), environment, folder, missing, probe (nothing was found) or other."""
    lowered = error.lower()
    for cause, phrases in _CAUSES.items():
        if any(phrase in lowered for phrase in phrases):
            return cause
    complains = any(word in lowered for word in (*_TELLING, "usage", "illegal", "unrecognized"))
    return "probe" if only_looks and not complains else "other"


def _telling_lines(output: str) -> str:
    """The few lines that name the error, or else the last ones, redacted."""
    output = redact(output) if KEY_BLOCK in output else output
    lines = output.replace("<tool_use_error>", "").replace("</tool_use_error>", "").strip().split("\n")
    status = lines.pop(0)[:20] if lines[0].startswith("Exit code") else ""
    if not status and lines[0].startswith(("String to replace", "Found ")):
        del lines[1:]  # the rest quotes the file
    del lines[40:-40]
    lines = [line for line in lines if line.strip()]
    if len(lines) > 3:
        whole = "\n".join(lines).lower()
        phrases = [phrase for phrase in _TELLING_OR_CAUSE if phrase in whole]
        telling = [line for line in lines if phrases and any(map(line.lower().__contains__, phrases))]
        lines = telling[:3] or lines[-3:]
    return clip(one_line(excerpt("\n".join(lines), 2 * MAX_ERROR)), MAX_ERROR) or status or "no output"


def after_success(memory: Memory, call: ToolCall, subject: str, result: ToolResult) -> list[Signal]:
    failures = [
        failure
        for failure in memory["failures"]
        if failure["age"] < _CALLS_WITHIN and memory["turn"] - failure["turn"] <= _TURNS_WITHIN
    ]
    # Parsing is most of the detector's time, so a command that can concern no failure is spared it.
    concerned = call.tool in SHELL_TOOLS and any(_may_concern(failure, subject) for failure in failures)
    script = script_of(subject) if concerned else _NO_SCRIPT
    # A pipe hides the exit code, so the output has to say whether the command worked.
    hidden = script.is_piped and not script.only_looks() and _reports_failure(result.text)
    signals, memory["failures"] = [], []
    for failure in failures:
        if call.id not in failure["alongside"]:
            advice = memory["turns"][-1]["text"] if memory["turn"] > failure["turn"] else ""
            if not hidden and (score := _as_fix(failure, call.tool, subject, script, advice)):
                if score != DODGED:
                    signals.append(_signal(failure, call, subject, score))
                continue
            _pass_by(failure, call.tool, subject, script)
        memory["failures"].append(failure)
    return signals


def _may_concern(failure: Failure, command: str) -> bool:
    if failure["age"] < REWORK_WITHIN:
        return failure["tool"] in SHELL_TOOLS or failure["tool"] == "Read"
    if " rm " in f" {command}":
        return True
    return bool(failure["core"]) and all(word in command for word in action(failure["core"]))


def _as_fix(failure: Failure, tool: str, subject: str, script: Script, advice: str) -> float:
    """How much this call teaches as the failure's fix; 0 if it is not the fix."""
    is_recent = failure["age"] < REWORK_WITHIN
    if failure["tool"] in EDIT_TOOLS:
        return ROUTINE if tool in EDIT_TOOLS and is_recent and subject == failure["subject"] else 0
    if wanted := _wanted_path(failure):
        return _as_found_file(failure, wanted, tool, subject, script) if is_recent else 0
    if tool != failure["tool"]:
        return 0
    if tool in SHELL_TOOLS:
        return as_command_fix(failure, subject, script, advice)
    if subject == failure["subject"]:
        return ROUTINE if is_recent else 0
    return UNCLEAR if failure["age"] < 2 and overlap(parts(subject), parts(failure["subject"])) >= 0.5 else 0


def _wanted_path(failure: Failure) -> str:
    """The file that a call could not read, if that was its trouble."""
    if failure["tool"] == "Read":
        return failure["subject"]
    core = failure["core"]
    if failure["cause"] not in ("folder", "missing") or not core or core[0] not in READERS:
        return ""
    return next((word for word in reversed(core[1:]) if len(word) > 1 and word in failure["error"]), "")


def _as_found_file(failure: Failure, wanted: str, tool: str, subject: str, script: Script) -> float:
    *folders, name = _path_parts(wanted)
    if failure["cause"] in ("folder", "slip"):
        if name.replace("_", "-") not in subject.replace("_", "-") or tool in EDIT_TOOLS:
            return 0
        return TEACHES if failure["cause"] == "folder" else ROUTINE
    read = [word for step in script.steps if step[0] in READERS for word in step[1:]]
    for path in [subject] if tool == "Read" else read:
        *other_folders, other = _path_parts(path)
        if other == name:
            return ROUTINE if other_folders == folders else TEACHES
        same_kind = "." in name and other.rpartition(".")[2] == name.rpartition(".")[2]
        if other_folders == folders and (
            same_kind or other.partition(".")[0] == name.partition(".")[0] != ""
        ):
            return UNCLEAR if failure["age"] else 0  # with no search in between, it is just the next file
    return 0


def _pass_by(failure: Failure, tool: str, subject: str, script: Script) -> None:
    failure["age"] += 1
    failure["edited"] = failure["edited"] or tool in EDIT_TOOLS
    # Another run of the failed command, or of a part of it, prepares for nothing.
    working = [step for step in script.steps if not looks(step) and action(step) != action(failure["core"])]
    working = [step for step in working if destroys(step)] or working
    if working and failure["core"] and (not failure["prepared"] or destroys(working[0])):
        from learning.secrets.redact import redact

        # Out of its command a password looks like any word, so the whole command is what is checked.
        cleared = redact(subject[: 2 * MAX_SCRIPT])
        failure["prepared"] = " ".join(word for word in action(working[0]) if word in cleared)


def _signal(failure: Failure, call: ToolCall, subject: str, score: float) -> Signal:
    from learning.signals.signals import Attempt, excerpt

    signal = failure_signal(failure, "error-fix", score, call.place)
    signal.fix = Attempt(call.id, call.tool, excerpt(subject, MAX_SUBJECT))
    if signal.fix.subject != failure["subject"]:
        signal.text += f" → {describe(signal.fix)} worked"
    elif failure["edited"]:
        signal.text += " → worked after an edit"
    else:
        signal.text += (
            f" → worked after `{failure['prepared']}`" if failure["prepared"] else " → worked on a retry"
        )
    return signal


def _reports_failure(output: str) -> bool:
    ending = output[-2000:].replace(" 0 failed", "")
    return any(sign in ending for sign in _STILL_FAILING)


def _path_parts(path: str) -> list[str]:
    return path.replace("\\", "/").rstrip("/").split("/")
