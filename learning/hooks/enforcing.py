"""Run the guards' engine from a hook: load the conversation's state, judge, answer, and keep count."""

from __future__ import annotations

from collections.abc import Callable

from learning.activity.conversation import AFTER_A_CALL, bookkeeping, is_marked, saved_state
from learning.activity.given import GivenLessons
from learning.base.faults import describe, unchecked
from learning.base.switches import is_on
from learning.guards import messages
from learning.guards.engine import ALLOWED, ASKED, BLOCKED, QUIET, SPOKEN, Engine, Verdict
from learning.guards.keys import Guard
from learning.guards.state import GuardState, ticks
from learning.guards.triggers import Surroundings, asks_to_allow
from learning.hooks.remembering import catch_up, guard_state
from learning.hooks.screening import in_force
from learning.hosts.hook import UNKNOWN_OUTCOME, HookCall
from learning.hosts.tools import ToolUse

_OVERRIDES = "overriding"  # a part of the conversation's state
_LOST = "their record of what was changed and run is damaged"


def before(call: HookCall, guards: list[Guard]) -> None:
    """Judge a call that is about to run, by the guards that it meets."""
    catch_up(call, guards)
    use = call.tool_use
    where = Surroundings(call.root)
    failed = _failed_checks(call, guards, lambda engine: engine.before(use, call.call_id, call.agent_id))
    verdicts = None
    trouble = ""
    try:
        with guard_state(call) as state:
            verdicts = Engine(guards, where, state).before(use, call.call_id, call.agent_id)
        if state.damaged:
            trouble = _LOST
    except Exception as error:
        call.faults.append(("bookkeeping", error))
        trouble = describe(error)
    if verdicts is None:  # a full disk must not disarm the guards that need no memory
        verdicts = Engine(guards, where, GuardState(damaged=True)).before(use)
    _add_failures(verdicts, failed)
    _answer(call, verdicts)
    _note_question(call, verdicts)
    if trouble and call.decision != "deny" and any(guard.needs_memory for guard in guards):
        call.tell_user(unchecked("this call", trouble))
    if not asks_to_allow(use):  # that question is counted with the call that it lets through
        _count(call, verdicts)


def after(call: HookCall, guards: list[Guard]) -> None:
    """Take in a call that has run. A paused guard keeps watching, so that it is current when resumed."""
    _offer_exception(call)
    use = call.tool_use
    is_wanted = asks_to_allow(use) or any(guard.remembers_calls for guard in guards)
    if is_wanted and is_on("guards", call.root):
        with guard_state(call, guards, AFTER_A_CALL) as state:
            engine = Engine(guards, Surroundings(call.root), state)
            result = call.tool_result
            if use.edits_files:  # what a write replaced is now only in its result
                use = ToolUse.of(call.tool_call, result)
            ok = None if call.event == UNKNOWN_OUTCOME else result.status == "ok"
            began = state.clock - ticks(call.duration_ms / 1000) if call.duration_ms else 0
            engine.after(use, ok, call.call_id, result, began)


def finish(call: HookCall, guards: list[Guard]) -> None:
    """Judge the end of a turn, and send the agent back if a guard speaks."""
    guards = in_force(call, guards)
    if not guards:
        return

    def judge(engine: Engine) -> list[Verdict]:
        return engine.finish(
            call.last_reply, call.cwd, call.was_sent_back, call.background_tasks, call.background_commands
        )

    if failed := _failed_checks(call, guards, judge):
        from learning.hooks.checking import without_old_failures

        guards = without_old_failures(call, guards, failed)
    with guard_state(call) as state:
        verdicts = judge(Engine(guards, Surroundings(call.root), state))
    _add_failures(verdicts, failed)
    if state.damaged and any(guard.needs_memory for guard in guards):
        call.tell_user(unchecked("this turn", _LOST))
    if speaking := [verdict for verdict in verdicts if verdict.event in SPOKEN]:
        call.send_back(messages.send_back(speaking))
    _count(call, verdicts)


def prompt(call: HookCall, guards: list[Guard]) -> None:
    """Start a turn, and give the lessons that the user's words call for."""
    with guard_state(call) as state:
        if state.damaged:
            call.tell_user(f"afterword: guards start afresh in this conversation, since {_LOST}.")
        verdicts = Engine(guards, Surroundings(call.root), state).prompt(call.prompt, call.cwd)
    acting = {guard.id for guard in in_force(call, guards)}
    by_lesson = {verdict.guard.lesson: verdict for verdict in verdicts if verdict.guard.id in acting}
    if riders := list(by_lesson.values()):
        call.tell_model(messages.rider(riders))
        call.tell_user(messages.rider_notice(riders))
        _count(call, riders)


def compacted(call: HookCall) -> None:
    with guard_state(call) as state:
        Engine([], Surroundings(call.root), state).compacted(call.agent_id)


def _failed_checks(
    call: HookCall, guards: list[Guard], judge: Callable[[Engine], list[Verdict]]
) -> list[Verdict]:
    """Run the checks that are due. The verdicts that come back hold the output of those that failed."""
    if any(guard.check for guard in guards):
        from learning.hooks.checking import run_due

        with bookkeeping(call):
            return run_due(call, guards, judge)
    return []


def _add_failures(verdicts: list[Verdict], failed: list[Verdict]) -> None:
    outputs = {verdict.record_key: verdict.failure for verdict in failed}
    for verdict in verdicts:
        verdict.failure = outputs.get(verdict.record_key, "")


def _answer(call: HookCall, verdicts: list[Verdict]) -> None:
    if blocking := [verdict for verdict in verdicts if verdict.event == BLOCKED]:
        call.decide("deny", messages.denial(blocking, call.tool_use))
        return
    if asking := [verdict for verdict in verdicts if verdict.event == ASKED]:
        call.decide("ask", messages.question(asking, call.tool_use))
    # The model never sees the reason for a question, so it gets that lesson as context too.
    for verdict in verdicts:
        if verdict.event in SPOKEN and not verdict.known:
            call.tell_model(messages.reminder(verdict))


def _count(call: HookCall, verdicts: list[Verdict]) -> None:
    if acts := [verdict for verdict in verdicts if verdict.event != QUIET]:
        with GivenLessons(call) as given:
            for verdict in acts:
                event = ASKED if verdict.event == ALLOWED else verdict.event
                given.note(event, verdict.guard.lesson)


def _note_question(call: HookCall, verdicts: list[Verdict]) -> None:
    """Remember which call the user is asked about. A yes to a guard that only asks is no override."""
    overruled = [each.guard for each in verdicts if each.event == ASKED and each.guard.action == "deny"]
    if overruled:
        with bookkeeping(call), saved_state(call.session, _OVERRIDES) as state:
            for guard in overruled:
                state.setdefault("asked", {})[guard.lesson] = call.call_id


def _offer_exception(call: HookCall) -> None:
    """Offer an exception, once for each lesson, after the user has let a call past a guard that denies it.

    The permission prompt has the same hint, but it vanishes with the answer.
    """
    if not is_marked(call.session, f"{_OVERRIDES}.json"):
        return
    with bookkeeping(call), saved_state(call.session, _OVERRIDES, AFTER_A_CALL) as state:
        offered = state.setdefault("offered", [])
        for lesson, call_id in state.get("asked", {}).items():
            if call_id == call.call_id and lesson not in offered:
                offered.append(lesson)
                call.tell_user(messages.exception_offer(lesson))
