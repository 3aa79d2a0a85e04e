"""Run the steps of one hook event. Whatever goes wrong is logged, and the conversation goes on."""

from __future__ import annotations

import errno
import os
import sys
import threading
import time

from learning.base.errors import AfterwordError
from learning.base.faults import describe, is_news, log_fault, take_notice, unchecked
from learning.base.home import check_format, home_path
from learning.base.store import dump_json
from learning.hosts.hook import UNKNOWN_OUTCOME, BadPayload, HookCall, read_payload
from learning.hosts.registry import read_call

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
        "outcomes.session_start",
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
MAX_LEARNED_BYTES = 8_000_000  # only guards look at a larger payload
SECONDS_TO_JUDGE = 8.5  # the client gives the whole hook ten
_JUDGED = {"PreToolUse": "this call", "Stop": "this turn"}


def main(event: str, home: str) -> None:
    """Answer the payload on standard input."""
    refusal = _refusal()
    try:
        data = read_payload()
        call = read_call("PreToolUse" if event == SUBAGENT else event, data)
    except BadPayload as error:
        _log(home, event, [("payload", error)], use_home=not refusal)
        if event == "PreToolUse":
            _send(dump_json({"systemMessage": unchecked("this call", str(error))}))
        return
    if not refusal:
        steps: Iterable[str] = ["recall.before_subagent"] if event == SUBAGENT else _steps(call)
        if len(data) > MAX_LEARNED_BYTES:
            steps = (step for step in steps if step.startswith(("guards.", "asking.")))
        _run_in_time(call, steps)
        _log(home, event, call.faults, use_home=True)
        _mention_guard_fault(call, home)
    if event == "SessionStart":
        from learning.base.retention import sweep

        if not refusal:
            sweep()
        call.tell_user(f"afterword is idle: {refusal}" if refusal else take_notice(home))
    _send(call.reply())


def run_steps(call: HookCall, steps: Iterable[str]) -> list[tuple[str, Exception]]:
    """Run each step of the event. One that fails is added to the faults of the call, which are returned."""
    for step in steps:
        if step in NEEDS_FILE and not os.path.exists(home_path(*NEEDS_FILE[step])):
            continue
        module, function = step.split(".")
        try:
            getattr(__import__(f"learning.hooks.{module}", fromlist=[function]), function)(call)
        except Exception as error:
            call.faults.append((step, error))
    return call.faults


def _run_in_time(call: HookCall, steps: Iterable[str]) -> None:
    """If a hook outlasts its limit, the client goes on as though guards had no objection."""
    if call.event not in _JUDGED:
        run_steps(call, steps)
        return
    deadline = time.monotonic() + SECONDS_TO_JUDGE
    for step in steps:
        worker = threading.Thread(target=run_steps, args=(call, [step]), daemon=True)
        worker.start()
        worker.join(deadline - time.monotonic())
        if worker.is_alive():
            call.faults.append((step, TimeoutError(errno.ETIMEDOUT, "the hook took too long")))
            return


def _mention_guard_fault(call: HookCall, home: str) -> None:
    """Each verdict that is missed is told. A fault that may cost later ones is told once."""
    causes = [describe(error) for step, error in call.faults if step.startswith("guards.")]
    if not causes or call.decision == "deny" or call.event == "SessionStart":
        return
    if call.event in _JUDGED:
        call.tell_user(unchecked(_JUDGED[call.event], causes[0]))
    elif is_news(home, f"{call.session} {causes[0]}"):
        call.tell_user(
            f"afterword: guards are behind on this conversation, and may let calls through ({causes[0]}). "
            "Run `afterword doctor`."
        )


def _send(reply: str) -> None:
    if reply:
        sys.stdout.buffer.write(reply.encode("utf-8", "replace") + b"\n")
        sys.stdout.buffer.flush()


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
    seen = set()
    for step, error in failed:
        # One full disk or read-only folder trips every step, and is still one fault.
        cause = error.errno if isinstance(error, OSError) else str(error)
        if cause not in seen:
            seen.add(cause)
            log_fault(home, event, step, error, use_home=use_home)
