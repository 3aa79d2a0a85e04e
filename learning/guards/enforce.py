"""Run the engine from a hook: load the conversation's state, judge, answer the client, and keep count."""

from __future__ import annotations

from learning.activity.conversation import AFTER_A_CALL, Conversation, saved_state
from learning.base.faults import describe, unchecked
from learning.base.switches import is_on
from learning.guards.engine import ALLOWED, ASKED, BLOCKED, QUIET, SPOKEN, Engine
from learning.guards.triggers import Surroundings
from learning.index.compiled import ALLOW_COMMAND, paused_lessons

TYPE_CHECKING = False
if TYPE_CHECKING:
    from learning.guards.engine import Verdict
    from learning.hosts.hook import HookCall
    from learning.hosts.tools import ToolUse
    from learning.index.compiled import ArmedGuard

STATE = "guards"
_LOST = "their record of what was changed and run is damaged"


def before(call: HookCall, use: ToolUse, candidates: list[ArmedGuard], where: Surroundings) -> None:
    if not (guards := in_force(call, candidates)):
        return
    verdicts = None
    try:
        with saved_state(call.session, STATE) as state:
            engine = Engine(guards, where, state)
            verdicts = engine.before(use, call.text("tool_use_id"), call.text("agent_id"))
        trouble = _LOST if state.get("damaged") else ""
    except Exception as error:
        call.faults.append(("bookkeeping", error))
        trouble = describe(error)
    if verdicts is None:  # a full disk must not disarm the guards that need no memory
        verdicts = Engine(guards, where, {"damaged": True}).before(use)
    _answer(call, use, verdicts)
    if trouble and call.decision != "deny" and any(map(_needs_memory, guards)):
        call.tell_user(unchecked("this call", trouble))
    if ALLOW_COMMAND not in use.script:  # that question is counted with the call that it lets through
        _count(call, verdicts)


def after(call: HookCall, use: ToolUse, candidates: list[ArmedGuard]) -> None:
    """A paused guard keeps watching, so that it is not behind the times when it is resumed."""
    if is_on("guards", call.root):
        ok = call.event == "PostToolUse"
        with saved_state(call.session, STATE, AFTER_A_CALL) as state:
            Engine(candidates, Surroundings(call.root), state).after(use, ok, call.text("tool_use_id"))


def finish(call: HookCall, candidates: list[ArmedGuard]) -> None:
    if not (guards := in_force(call, candidates)):
        return
    reply, continued = call.text("last_assistant_message"), bool(call.payload.get("stop_hook_active"))
    with saved_state(call.session, STATE) as state:
        engine = Engine(guards, Surroundings(call.root), state)
        verdicts = engine.finish(reply, call.cwd, continued, _running_tasks(call))
    if state.get("damaged") and any(map(_needs_memory, guards)):
        call.tell_user(unchecked("this turn", _LOST))
    if speaking := [verdict for verdict in verdicts if verdict.event in SPOKEN]:
        from learning.guards.messages import send_back

        call.send_back(send_back(speaking))
    _count(call, verdicts)


def prompt(call: HookCall) -> None:
    with saved_state(call.session, STATE) as state:
        if state.get("damaged"):
            call.tell_user(f"afterword: guards start afresh in this conversation, since {_LOST}.")
        Engine([], Surroundings(call.root), state).prompt()


def compacted(call: HookCall) -> None:
    with saved_state(call.session, STATE) as state:
        Engine([], Surroundings(call.root), state).compacted(call.text("agent_id"))


def _needs_memory(guard: ArmedGuard) -> bool:
    return "needs" in guard or "changed" in guard


def in_force(call: HookCall, guards: list[ArmedGuard]) -> list[ArmedGuard]:
    if not guards or not is_on("guards", call.root):
        return []
    paused = paused_lessons(call.root)
    return [guard for guard in guards if guard["lesson"] not in paused]


def _answer(call: HookCall, use: ToolUse, verdicts: list[Verdict]) -> None:
    from learning.guards import messages

    if blocking := [verdict for verdict in verdicts if verdict.event == BLOCKED]:
        call.decide("deny", messages.denial(blocking, use))
        return
    if asking := [verdict for verdict in verdicts if verdict.event == ASKED]:
        call.decide("ask", messages.question(asking, use))
    # The model never sees the reason for a question, so it gets that lesson as context too.
    for verdict in verdicts:
        if verdict.event in SPOKEN and not verdict.known:
            call.tell_model(messages.reminder(verdict))


def _count(call: HookCall, verdicts: list[Verdict]) -> None:
    if acts := [verdict for verdict in verdicts if verdict.event != QUIET]:
        with Conversation(call) as conversation:
            for verdict in acts:
                event = ASKED if verdict.event == ALLOWED else verdict.event
                conversation.note(event, verdict.guard["lesson"])


def _running_tasks(call: HookCall) -> list[str]:
    tasks = call.payload.get("background_tasks")
    if not isinstance(tasks, list):
        return []
    running = (
        task for task in tasks if isinstance(task, dict) and task.get("status", "running") == "running"
    )
    return [str(task.get("id"))[:80] for task in running]
