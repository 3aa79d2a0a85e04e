"""Run the steps of one hook event. Whatever goes wrong is logged, and the conversation goes on."""

from __future__ import annotations

import os
import sys

from learning.base.errors import AfterwordError
from learning.base.home import check_format, home_path
from learning.hosts.hook import UNKNOWN_OUTCOME, BadPayload, HookCall, hook_call, read_payload

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

# Each step is "module.function" in this package. A module is imported only when its step runs.
STEPS = {
    "SessionStart": (
        "health.session_start",
        "markers.session_start",
        "guards.session_start",
        "recall.session_start",
    ),
    "UserPromptSubmit": (
        "signals.prompt",
        "guards.new_turn",
        "guards.prompt",
        "recall.prompt",
        "prose.prompt",
    ),
    "PreToolUse": ("guards.before_tool",),
    "PostToolUse": ("signals.after_tool", "guards.after_tool", "prose.after_write"),
    "PostToolUseFailure": ("signals.after_failure", "guards.after_tool", "recall.after_failure"),
    "Stop": ("guards.stop", "signals.stop", "markers.stop"),
}
# PreToolUse on the Agent tool. It is registered apart, since the launcher skips PreToolUse with no guards.
SUBAGENT = "Subagent"
# A step that has nothing to do until this file exists in our home is not even imported before then.
NEEDS_FILE = {
    "prose.prompt": ("prose", "learning", "snapshots", "manifest.json"),
    "prose.after_write": ("prose", "learning", "snapshots", "manifest.json"),
    "guards.after_tool": ("any-guards",),
    "guards.stop": ("any-guards",),
}


def main(event: str, home: str) -> None:
    """Answer the payload on standard input."""
    refusal = _refusal()
    try:
        call = hook_call("PreToolUse" if event == SUBAGENT else event, read_payload())
    except BadPayload as error:
        _log(home, event, [("payload", error)], use_home=not refusal)
        return
    if not refusal:
        steps = ["recall.before_subagent"] if event == SUBAGENT else _steps(call)
        _log(home, event, run_steps(call, steps), use_home=True)
    if event == "SessionStart":
        from learning.base.faults import take_notice
        from learning.base.retention import sweep

        if not refusal:
            sweep()
        call.tell_user(f"afterword is idle: {refusal}" if refusal else take_notice(home))
    if reply := call.reply():
        sys.stdout.buffer.write(reply.encode("utf-8", "replace") + b"\n")
        sys.stdout.buffer.flush()


def run_steps(call: HookCall, steps: Iterable[str]) -> list[tuple[str, Exception]]:
    """Run each step of the event. Returns those that failed."""
    failed = []
    for step in steps:
        if step in NEEDS_FILE and not os.path.exists(home_path(*NEEDS_FILE[step])):
            continue
        module, function = step.split(".")
        try:
            getattr(__import__(f"learning.hooks.{module}", fromlist=[function]), function)(call)
        except Exception as error:
            failed.append((step, error))
    return failed


def _steps(call: HookCall) -> Iterator[str]:
    yield from STEPS.get(call.event, ())
    if call.event == UNKNOWN_OUTCOME:
        yield "guards.after_tool"
    if not call.loads_memory and call.event in ("SessionStart", "SubagentStart"):
        yield "titles.start"
    if not call.can_ask and call.decision == "ask":
        yield "asking.before_tool"
    elif not call.can_ask and call.event == "UserPromptSubmit":
        yield "asking.prompt"


def _refusal() -> str:
    """Why our home must be left alone, if it must: a newer version may have written it."""
    try:
        check_format()
    except AfterwordError as error:
        return str(error)
    return ""


def _log(home: str, event: str, failed: list[tuple[str, Exception]], *, use_home: bool) -> None:
    if not failed:
        return
    from learning.base.faults import log_fault

    seen = set()
    for step, error in failed:
        # One full disk or read-only folder trips every step, and is still one fault.
        cause = error.errno if isinstance(error, OSError) else str(error)
        if cause not in seen:
            seen.add(cause)
            log_fault(home, event, step, error, use_home=use_home)
