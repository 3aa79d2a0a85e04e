"""Point to /aprende when a conversation holds something worth keeping. Rarely, and at no model cost."""

from __future__ import annotations

import os
import time

from learning.activity.conversation import is_marked, mark
from learning.base.clock import DAY
from learning.base.home import project_state
from learning.base.store import locked, write_private
from learning.base.switches import is_on
from learning.hosts.events import HumanTurn
from learning.hosts.tools import SHELL_TOOLS
from learning.signals.cues import wraps_up

TYPE_CHECKING = False
if TYPE_CHECKING:
    from learning.hosts.events import Event
    from learning.hosts.hook import HookCall
    from learning.signals.signals import Signal


def reason_to_remind(signals: list[Signal]) -> str:
    """What makes these signals worth a reminder, or "". A failure, a green test or one correction is not."""
    for signal in signals:
        if signal.repeated:
            return "you had to repeat a correction"
        if signal.teaches and signal.call and signal.call.tool in SHELL_TOOLS:
            return "a command failed and another way worked"
        if signal.kind == "rule" and signal.confidence == "high":
            return "you stated a rule"
    return ""


def reason_at_the_end(events: list[Event]) -> str:
    """One correction is worth a reminder only when the user wraps up, since it is then about to be lost."""
    if any(isinstance(event, HumanTurn) and wraps_up(event.text) for event in events):
        return "you corrected the agent earlier, and that is not saved"
    return ""


def remind(call: HookCall, reason: str) -> None:
    """Tell the user once in a conversation, and at most once a day in a project."""
    today = project_state(call.root, "reminded")
    if is_marked(call.session, "reminded") or not _is_wanted(call):
        return
    with locked(today + ".lock"):
        if os.path.exists(today) and abs(time.time() - os.path.getmtime(today)) < DAY:
            return
        write_private(today, b"")
        mark(call.session, "reminded")
    if "/aprende" not in call.text("last_assistant_message"):
        call.tell_user(f"afterword: {reason}. Run {_way_to_save(call)} to keep it for the next conversation.")


def suggest(call: HookCall) -> None:
    """After a repeated correction, have the model mention /aprende, once in a conversation."""
    if not is_marked(call.session, "suggested") and _is_wanted(call):
        mark(call.session, "suggested")
        call.tell_model(
            "afterword: the user has given this correction before. Do what they ask, then end with one line "
            f"saying that {_way_to_save(call)} can save it for future conversations. Do not run it yourself."
        )


def _way_to_save(call: HookCall) -> str:
    return "/aprende" if call.has_skills else "/aprende --history in Claude Code"


def _is_wanted(call: HookCall) -> bool:
    return is_on("reminders", call.root) and not is_marked(call.session, "reviewed")
