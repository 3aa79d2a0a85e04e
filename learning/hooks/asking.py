"""Put a guard's question to the user in a host whose hooks cannot ask.

The call is denied and the agent is told to ask. If the user's whole next message is a yes, that same call
runs once. Any other reply leaves it denied.
"""

from __future__ import annotations

from zlib import crc32

from learning.activity.conversation import is_marked, saved_state
from learning.base.store import dump_json
from learning.consent.replies import parse_confirmation
from learning.hosts.hook import HookCall

STATE = "asking"
_MAX_WAITING = 20
ASK_THE_USER = (
    "Not run: the user must allow this call. Do not work around it. Tell them what you want to run and why, "
    'ask them to reply "yes" or "no", and end your turn. After a yes, send exactly this call again.'
)


def before_tool(call: HookCall) -> None:
    """Let a call through if the user has said yes to it. Otherwise the question counts as a denial."""
    call.decide("ask", ASK_THE_USER)
    key = crc32(dump_json([call.tool_use.tool, call.cwd, call.tool_use.arguments]).encode())
    with saved_state(call.session, STATE) as state:
        is_allowed = key in state.get("allowed", [])
        if is_allowed:
            state["allowed"].remove(key)
        else:
            state["waiting"] = list({*state.get("waiting", [])[:_MAX_WAITING], key})
    if is_allowed:
        call.withdraw_question()


def prompt(call: HookCall) -> None:
    """Take the user's next message as their answer to the calls that wait."""
    if not is_marked(call.session, f"{STATE}.json") or not call.prompt:
        return
    with saved_state(call.session, STATE) as state:
        waiting = state.pop("waiting", [])
        state["allowed"] = []
        if waiting and parse_confirmation(call.prompt):
            state["allowed"] = waiting


STEPS = {"PreToolUse": before_tool, "UserPromptSubmit": prompt}
