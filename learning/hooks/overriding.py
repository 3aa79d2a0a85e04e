"""Offer an exception once the user has let a call past a guard that denies it.

The permission prompt has the same hint, but it vanishes with the answer.
"""

from __future__ import annotations

from learning.activity.conversation import AFTER_A_CALL, bookkeeping, is_marked, saved_state
from learning.guards import messages
from learning.guards.engine import ASKED, Verdict
from learning.hosts.hook import HookCall

_PART = "overriding"


def note_question(call: HookCall, verdicts: list[Verdict]) -> None:
    """Remember which call the user is asked about. A yes to a guard that only asks is no override."""
    overruled = [each.guard for each in verdicts if each.event == ASKED and each.guard.action == "deny"]
    if overruled:
        with bookkeeping(call), saved_state(call.session, _PART) as state:
            for guard in overruled:
                state.setdefault("asked", {})[guard.lesson] = call.call_id


def offer_exception(call: HookCall) -> None:
    """If this call was asked about, the answer was yes. Each lesson gets one offer in a conversation."""
    if not is_marked(call.session, f"{_PART}.json"):
        return
    with bookkeeping(call), saved_state(call.session, _PART, AFTER_A_CALL) as state:
        offered = state.setdefault("offered", [])
        for lesson, call_id in state.get("asked", {}).items():
            if call_id == call.call_id and lesson not in offered:
                offered.append(lesson)
                call.tell_user(messages.exception_offer(lesson))
