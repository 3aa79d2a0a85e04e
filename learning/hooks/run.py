"""Run the steps of one hook event. Whatever goes wrong is logged, and the conversation goes on."""

from __future__ import annotations

import errno
import sys
import time
from collections.abc import Iterable

from learning.base.errors import AfterwordError
from learning.base.faults import describe, is_news, log_fault, take_notice, unchecked
from learning.base.home import check_format
from learning.base.store import dump_json
from learning.hooks import features
from learning.hooks.features import Step
from learning.hosts.hook import BadPayload, HookCall, UnknownHost, read_payload
from learning.hosts.registry import read_call

# PreToolUse on two tools. They are registered apart, since the launcher skips PreToolUse with no guards.
APART = {"Subagent": features.recall, "Picker": features.picker}
MAX_LEARNED_BYTES = 8_000_000  # only guards look at a larger payload
SECONDS_TO_JUDGE = 8.5  # most hooks get ten; the time that a check takes is added
_JUDGED = {"PreToolUse": "this call", "Stop": "this turn"}


def main(event: str, home: str) -> None:
    """Answer the payload on standard input."""
    refusal = _refusal()
    try:
        data = read_payload()
        call = read_call("PreToolUse" if event in APART else event, data)
    except UnknownHost as title:
        if event == "SessionStart":
            _send(dump_json({"systemMessage": f"afterword is idle: no guard or lesson acts in {title}."}))
        return
    except BadPayload as error:
        _log(home, event, [("payload", error)], use_home=not refusal)
        if event == "PreToolUse":
            _send(dump_json({"systemMessage": unchecked("this call", str(error))}))
        return
    if not refusal:
        steps = [APART[event]] if event in APART else list(features.steps_of(call))
        if len(data) > MAX_LEARNED_BYTES:
            steps = list(filter(features.is_for_guards, steps))
        run_in_time(call, steps)
        _log(home, event, call.faults, use_home=True)
        _mention_guard_fault(call, home)
    if event == "SessionStart":
        call.tell_user(f"afterword is idle: {refusal}" if refusal else take_notice(home))
    _send(call.reply())


def run_steps(call: HookCall, steps: Iterable[Step]) -> list[tuple[str, Exception]]:
    """Run each step of the event. One that fails is added to the faults of the call, which are returned."""
    for step in steps:
        try:
            step(call)
        except Exception as error:
            call.faults.append((_name(step), error))
    return call.faults


def _name(step: Step) -> str:
    """A step as the fault log names it, such as `guards.before_tool`."""
    return f"{step.__module__.rpartition('.')[2]}.{step.__name__}"


def run_in_time(call: HookCall, steps: Iterable[Step]) -> None:
    """Run the steps, and give up in time to say so.

    If a hook outlasts its limit, the client goes on as though guards had no objection.
    """
    if call.event not in _JUDGED:
        run_steps(call, steps)
        return
    import threading  # only a verdict has a deadline

    deadline = time.monotonic() + SECONDS_TO_JUDGE
    for step in steps:
        worker = threading.Thread(target=run_steps, args=(call, [step]), daemon=True)
        worker.start()
        while worker.is_alive() and (left := deadline + call.extra_seconds - time.monotonic()) > 0:
            worker.join(min(left, 1))
        if worker.is_alive():
            call.faults.append((_name(step), TimeoutError(errno.ETIMEDOUT, "the hook took too long")))
            return


def _mention_guard_fault(call: HookCall, home: str) -> None:
    """Tell the user of each verdict that is missed, and once of a fault that may cost later ones."""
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


def _refusal() -> str:
    """Why our home must be left alone, if it must: a newer version may have written it."""
    try:
        check_format()
    except AfterwordError as error:
        return str(error)
    return ""


def _log(home: str, event: str, failed: list[tuple[str, Exception]], *, use_home: bool) -> None:
    """Log each cause once: one full disk or read-only folder trips every step."""
    seen = set()
    for step, error in failed:
        cause = error.errno if isinstance(error, OSError) else str(error)
        if cause not in seen:
            seen.add(cause)
            log_fault(home, event, step, error, use_home=use_home)
