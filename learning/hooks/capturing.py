"""Capture a conversation's signals, and point to /aprende when it holds something worth keeping.

Each step turns its payload into events for the detector. Reminders are rare, and cost no model turn.
"""

from __future__ import annotations

import os
import time
from typing import Any, NamedTuple

from learning.activity.conversation import AFTER_A_CALL, is_marked, mark, saved_state
from learning.base.clock import DAY
from learning.base.home import project_state
from learning.base.store import BRIEF_WAIT, locked, write_private
from learning.base.switches import is_on
from learning.hosts.events import Command, Event, HumanTurn, Interrupt, Place
from learning.hosts.hook import HookCall
from learning.signals import signal_file
from learning.signals.cues import wraps_up
from learning.signals.detect import Detector
from learning.signals.refusals import refusals_since
from learning.signals.signals import Memory, Signal

_REVIEW_SKILLS = ("aprende", "learn")
_REVIEW_COMMANDS = ("afterword digest", "afterword propose")


class _Progress(NamedTuple):
    """How far capture has come in a conversation."""

    memory: dict[str, Any] | None = None  # the detector's
    cursor: int = 0  # how many bytes of the transcript have been searched for refusals
    corrected: bool = False  # the user has corrected the agent
    worth: str = ""  # why the user should be reminded


def prompt(call: HookCall) -> None:
    text = call.prompt
    if not text:
        return
    place = Place(call.prompt_id, "", call.session, call.cwd)
    first_word = text.split(None, 1)[0]
    if first_word.startswith("/") and first_word.count("/") == 1:
        if first_word[1:].rpartition(":")[2] in _REVIEW_SKILLS:
            mark(call.session, "reviewed")
        _observe(call, [Command(place, first_word[1:])])
        return
    signals, _ = _observe(call, [HumanTurn(place, text)])
    if any(signal.repeated for signal in signals):
        _suggest(call)


def after_tool(call: HookCall) -> None:
    # These commands record the review themselves, except when the sandbox keeps them out of our home.
    if call.tool_use.script.startswith(_REVIEW_COMMANDS):
        mark(call.session, "reviewed")
    _observe(call, [call.tool_call, call.tool_result])


def after_failure(call: HookCall) -> None:
    if call.was_interrupted:
        _observe(call, [Interrupt(call.tool_call.place)])
    else:
        _observe(call, [call.tool_call, call.tool_result])


def stop(call: HookCall) -> None:
    if call.was_sent_back:
        return
    _, reason = _observe(call, [])
    if reason:
        _remind(call, reason)


STEPS = {
    "UserPromptSubmit": prompt,
    "PostToolUse": after_tool,
    "PostToolUseFailure": after_failure,
    "Stop": stop,
}


def _observe(call: HookCall, events: list[Event]) -> tuple[list[Signal], str]:
    """Resume the conversation's detector, feed it, and record what it finds.

    Returns the new signals, and the reason to remind the user if the conversation has given one.
    """
    is_between_turns = call.event in ("UserPromptSubmit", "Stop")
    with saved_state(call.session, "capture", BRIEF_WAIT if is_between_turns else AFTER_A_CALL) as stored:
        progress = _Progress(**{key: stored[key] for key in _Progress._fields if key in stored})
        cursor = progress.cursor
        if is_between_turns:
            refusals, cursor = refusals_since(call.transcript, cursor)
            events = [*refusals, *events]

        detector = Detector(Memory.from_json(progress.memory) if progress.memory else None)
        signals = list(detector.signals_in(events))
        if signals:
            signal_file.append(call.root, call.session, signals)

        corrected = progress.corrected or any(signal.kind == "correction" for signal in signals)
        worth = progress.worth or _reason_to_remind(signals)
        # One correction is worth a reminder only when the user wraps up, since it is then about to be lost.
        is_ending = any(isinstance(event, HumanTurn) and wraps_up(event.text) for event in events)
        if corrected and is_ending and not worth:
            worth = "you corrected the agent earlier, and that is not saved"
        stored.update(_Progress(detector.memory.as_json(), cursor, corrected, worth)._asdict())
    return signals, worth


def _reason_to_remind(signals: list[Signal]) -> str:
    """What makes these signals worth a reminder, or "". A failure, a green test or one correction is not."""
    for signal in signals:
        if signal.repeated:
            return "you had to repeat a correction"
        if signal.teaches and signal.call and signal.call.is_command:
            return "a command failed and another way worked"
        if signal.kind == "rule" and signal.confidence == "high":
            return "you stated a rule"
    return ""


def _remind(call: HookCall, reason: str) -> None:
    """Tell the user once in a conversation, and at most once a day in a project."""
    today = project_state(call.root, "reminded")
    if is_marked(call.session, "reminded") or not _is_wanted(call):
        return
    with locked(today + ".lock"):
        if os.path.exists(today) and abs(time.time() - os.path.getmtime(today)) < DAY:
            return
        write_private(today, b"")
        mark(call.session, "reminded")
    if call.save_command not in call.last_reply:
        call.tell_user(f"afterword: {reason}. Run {call.save_command} to keep it for the next conversation.")


def _suggest(call: HookCall) -> None:
    """After a repeated correction, have the model mention /aprende, once in a conversation."""
    if not is_marked(call.session, "suggested") and _is_wanted(call):
        mark(call.session, "suggested")
        call.tell_model(
            "afterword: the user has given this correction before. Do what they ask, then end with one line "
            f"saying that {call.save_command} can save it for future conversations. Do not run it yourself."
        )


def _is_wanted(call: HookCall) -> bool:
    return is_on("reminders", call.root) and not is_marked(call.session, "reviewed")
