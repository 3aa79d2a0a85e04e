"""The steps that capture signals. Each turns its payload into events for the detector."""

from __future__ import annotations

from learning.activity.conversation import mark, saved_state, session_file
from learning.base.store import read_json
from learning.base.switches import is_on
from learning.hosts.tools import EDIT_TOOLS, SHELL_TOOLS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from learning.hosts.events import Event, Place
    from learning.hosts.hook import HookCall
    from learning.signals.signals import Signal

_CAPTURED = ("Bash", "PowerShell", *EDIT_TOOLS)  # after other tools, the hook runs only for guards
_REVIEW_SKILLS = ("aprende", "learn")
_REVIEW_COMMANDS = ("afterword digest", "afterword propose")
_NOTABLE = ("afterword", ".aprende", "git restore", "git checkout")  # even to an idle detector


def prompt(call: HookCall) -> None:
    from learning.hosts.events import Command, HumanTurn

    text = call.prompt
    if not text or not is_on("capture", call.root):
        return
    place = _place(call, call.text("prompt_id"))
    first_word = text.split(None, 1)[0]
    if first_word.startswith("/") and first_word.count("/") == 1:
        if first_word[1:].rpartition(":")[2] in _REVIEW_SKILLS:
            mark(call.session, "reviewed")
        _observe(call, [Command(place, first_word[1:])], catch_up=True)
    elif any(signal.repeated for signal in _observe(call, [HumanTurn(place, text)], catch_up=True)):
        from learning.hooks.reminder import suggest

        suggest(call)


def after_tool(call: HookCall) -> None:
    if call.text("tool_name") not in _CAPTURED or not is_on("capture", call.root):
        return
    if _is_uneventful(call) or _took_quiet_edit(call):
        return
    # These commands record the review themselves, except when the sandbox keeps them out of our home.
    if str(call.tool_use.arguments.get("command")).startswith(_REVIEW_COMMANDS):
        mark(call.session, "reviewed")
    response = call.payload.get("tool_response")
    streams = (response.get("stdout"), response.get("stderr")) if isinstance(response, dict) else ()
    _observe(call, _call_events(call, "\n".join(text for text in streams if isinstance(text, str)), "ok"))


def after_failure(call: HookCall) -> None:
    if not is_on("capture", call.root):
        return
    if call.payload.get("is_interrupt"):
        from learning.hosts.events import Interrupt

        _observe(call, [Interrupt(_place(call, ""))])
    else:
        _observe(call, _call_events(call, call.text("error"), "failed"))


def stop(call: HookCall) -> None:
    if call.payload.get("stop_hook_active") or not is_on("capture", call.root):
        return
    _observe(call, [], catch_up=True)
    with saved_state(call.session, "capture") as state:
        worth = state.get("worth")
    if worth:
        from learning.hooks.reminder import remind

        remind(call, worth)


def _is_uneventful(call: HookCall) -> bool:
    """A command went well, and nothing was waiting for one. The commonest event of all loads no detector."""
    command = str(call.tool_use.arguments.get("command"))
    if call.text("tool_name") not in SHELL_TOOLS or any(word in command for word in _NOTABLE):
        return False
    return bool(read_json(session_file(call.session, "capture.json"), {}).get("idle"))


def _took_quiet_edit(call: HookCall) -> bool:
    """The same for an edit, which has only to be remembered unless it gives a signal."""
    use = call.tool_use
    if use.tool not in EDIT_TOOLS or any(word in use.subject for word in _NOTABLE):
        return False
    from learning.signals.detect import after_quiet_edit

    with saved_state(call.session, "capture") as state:
        memory = after_quiet_edit(state["memory"], use) if state.get("idle") else None
        if memory:
            state["memory"] = memory
    return memory is not None


def _observe(call: HookCall, events: list[Event], *, catch_up: bool = False) -> list[Signal]:
    """Resume the conversation's detector, feed it, and record what it finds.

    `memory` is the detector's, `cursor` is how far the transcript has been read, `worth` is why to remind,
    and `corrected` says that the user has corrected the agent.
    """
    from learning.signals.detect import Detector  # before the lock, since loading it is most of the work

    with saved_state(call.session, "capture") as state:
        if catch_up:
            from learning.signals.refusals import refusals_since

            refusals, state["cursor"] = refusals_since(call.text("transcript_path"), state.get("cursor", 0))
            events = [*refusals, *events]
        if not events:
            return []
        detector = Detector(state.get("memory"))
        signals = [signal for event in events for signal in detector.feed(event) if signal.kind != "remark"]
        state.update(memory=detector.memory, idle=detector.is_idle)
        if signals:
            from learning.hooks.reminder import reason_to_remind
            from learning.signals.signal_file import append

            append(call.root, call.session, signals)
            state["worth"] = state.get("worth") or reason_to_remind(signals)
            state["corrected"] = state.get("corrected") or any(s.kind == "correction" for s in signals)
        if catch_up and state.get("corrected") and not state.get("worth"):
            from learning.hooks.reminder import reason_at_the_end

            state["worth"] = reason_at_the_end(events)
    return signals


def _call_events(call: HookCall, output: str, status: str) -> list[Event]:
    from learning.hosts.events import ToolCall, ToolResult

    place, call_id = _place(call, ""), call.text("tool_use_id")
    return [
        ToolCall(place, call_id, call.text("tool_name"), call.tool_use.arguments),
        ToolResult(place, call_id, output, status),
    ]


def _place(call: HookCall, ref: str) -> Place:
    from learning.hosts.events import Place

    return Place(ref, "", call.session, call.cwd)
