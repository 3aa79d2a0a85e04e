"""Which guards have a say. Most calls meet none, and then need neither the engine nor a lock."""

from __future__ import annotations

from learning.activity.pauses import paused_lessons
from learning.base.switches import is_on
from learning.guards.keys import Guard
from learning.guards.triggers import Surroundings, asks_to_allow, meets
from learning.hosts.hook import HookCall


def in_force(call: HookCall, guards: list[Guard]) -> list[Guard]:
    if not guards or not is_on("guards", call.root):
        return []
    paused = paused_lessons(call.root, call.session)
    return [guard for guard in guards if guard.lesson not in paused]


def met_by(call: HookCall, guards: list[Guard]) -> list[Guard]:
    """Those in force that the call meets. A request to let a call through may be about any of them."""
    guards = in_force(call, guards)
    if not guards or asks_to_allow(call.tool_use):
        return guards
    where = Surroundings(call.root)
    return [guard for guard in guards if meets(guard, call.tool_use, where)]


def mention_unread(call: HookCall, guards: list[Guard]) -> None:
    is_unread = any(step.command.is_unread for step in call.tool_use.steps)
    if is_unread and call.decision != "deny" and in_force(call, guards):
        call.tell_user("afterword: guards checked only part of this command: it is too long or too deep.")
