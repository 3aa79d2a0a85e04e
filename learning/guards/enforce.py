"""What happens when a tool call meets a guard."""

from __future__ import annotations

from learning.base.store import parse_json
from learning.guards.matching import meets
from learning.guards.paths import ProjectPaths
from learning.hosts.tools import ToolUse
from learning.index.compiled import paused_lessons

TYPE_CHECKING = False
if TYPE_CHECKING:
    from learning.hosts.hook import HookCall
    from learning.index.compiled import ArmedGuard

MAX_DENIALS = 3  # by one guard in one conversation; after that it asks
MAX_AT_ONCE = 3
BLOCKED = "Not run: a lesson that the user saved"


def _guards_met(use: ToolUse, candidates: list[str], root: str) -> list[ArmedGuard]:
    """Those of the index's `candidates` that match and are not paused, strictest first."""
    paths = ProjectPaths(root)
    met: list[ArmedGuard] = [guard for guard in map(parse_json, candidates) if meets(guard, use, paths)]
    paused = paused_lessons(root) if met else []
    met.sort(key=lambda guard: ("deny", "ask", "remind").index(guard["action"]))
    strictest: dict[str, ArmedGuard] = {}
    for guard in met:
        if guard["lesson"] not in paused:
            strictest.setdefault(guard["lesson"], guard)
    return list(strictest.values())


def enforce(call: HookCall, candidates: list[str]) -> None:
    use = ToolUse(call.text("tool_name"), call.payload["tool_input"], call.cwd)
    if met := _guards_met(use, candidates, call.root):
        _act(call, met)


def _act(call: HookCall, met: list[ArmedGuard]) -> None:
    from learning.activity.conversation import Conversation
    from learning.base.switches import is_on

    if not is_on("guards", call.root):
        return
    denying = [guard for guard in met if guard["action"] == "deny"]
    try:
        with Conversation(call) as conversation:
            denying = [g for g in denying if conversation.times("blocked", g["lesson"]) < MAX_DENIALS]
            told = conversation.in_context("blocked", "asked", "reminded")
            acting = denying or [g for g in met if g["action"] != "remind" or g["lesson"] not in told]
            for guard in acting[:MAX_AT_ONCE]:
                event = "blocked" if denying else "reminded" if guard["action"] == "remind" else "asked"
                _answer(call, guard, event, guard["lesson"] in told)
                conversation.note(event, guard["lesson"])
    except OSError:
        # A full disk must not disarm a guard: it acts, though nothing can be counted.
        if met[0]["action"] != "remind" and not call.reply():
            _answer(call, met[0], "blocked" if denying else "asked", told=False)
        raise


def _answer(call: HookCall, guard: ArmedGuard, event: str, told: bool) -> None:
    lesson, card = guard["lesson"], guard["card"]
    if event == "blocked":
        call.decide(
            "deny",
            f"{BLOCKED} says to {guard['summary']}.\n{card}\n"
            "Follow the lesson. If it does not fit this case, ask the user; do not work around it.",
        )
        return
    if event == "asked":
        reason = f"afterword: {card}"
        if guard["action"] == "deny":
            reason += (
                f"\nThis guard has blocked {MAX_DENIALS} calls in this conversation, so now you decide. "
                f"`afterword guard off {lesson}` pauses it."
            )
        call.decide("ask", reason)
    # The model never sees the reason for a question, so it gets the lesson as context.
    if not told:
        call.tell_model(f"afterword: a lesson that the user saved applies to this call.\n{card}")
