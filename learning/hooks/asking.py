"""Put a guard's question to the user in a host whose hooks cannot ask.

The call is denied and the agent is told to ask. If the user's whole next message is a yes, that same call
runs once. Any other reply leaves it denied.
"""

from __future__ import annotations

from learning.activity.conversation import is_marked, saved_state
from learning.base.store import dump_json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from learning.hosts.hook import HookCall

STATE = "asking"
_MAX_WAITING = 20
ASK_THE_USER = (
    "Not run: the user must allow this call. Do not work around it. Tell them what you want to run and why, "
    'ask them to reply "yes" or "no", and end your turn. After a yes, send exactly this call again.'
)


def before_tool(call: HookCall) -> None:
    """Until this lets it through, a question counts as a denial: see `HookCall.reply`."""
    from zlib import crc32

    call.decide("ask", ASK_THE_USER)
    arguments = call.payload.get("tool_input")
    key = crc32(dump_json([call.text("tool_name"), call.cwd, arguments]).encode())
    with saved_state(call.session, STATE) as state:
        is_allowed = key in state.get("allowed", [])
        if is_allowed:
            state["allowed"].remove(key)
        else:
            state["waiting"] = list({*state.get("waiting", [])[:_MAX_WAITING], key})
    if is_allowed:
        call.withdraw_question()


def prompt(call: HookCall) -> None:
    if not is_marked(call.session, f"{STATE}.json") or not call.prompt:
        return
    with saved_state(call.session, STATE) as state:
        waiting, state["allowed"] = state.pop("waiting", []), []
        if waiting:
            from learning.consent.replies import parse_confirmation

            if parse_confirmation(call.prompt):
                state["allowed"] = waiting
