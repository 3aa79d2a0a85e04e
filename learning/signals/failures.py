"""A failed call: what went wrong, and what to remember so as to know its fix."""

from __future__ import annotations

from learning.base.strings import clip, clip_middle, one_line
from learning.hosts.tools import SHELL_TOOLS
from learning.secrets.redact import redact
from learning.signals.edits import REPEATS
from learning.signals.scripts import MAX_SCRIPT, action, script_of
from learning.signals.signals import KEY_BLOCK, MEDIUM, Attempt, Signal, excerpt

TYPE_CHECKING = False
if TYPE_CHECKING:
    from learning.hosts.events import Place, ToolCall, ToolResult
    from learning.signals.memory import Failure, Memory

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
