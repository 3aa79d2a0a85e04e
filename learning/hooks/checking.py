"""Run the checks that are due, before the engine judges. Only hooks run one, and only here.

A check that is not run stays due, so its guard asks the agent to run it.
"""

from __future__ import annotations

import time
from collections.abc import Callable

from learning.activity.conversation import bookkeeping, is_marked, mark, saved_state
from learning.base.notices import unheard
from learning.guards.checks import check_id, is_accepted
from learning.guards.engine import QUIET, SPOKEN, Engine, Verdict
from learning.guards.keys import CHECK, Guard
from learning.guards.state import GuardState
from learning.guards.triggers import Surroundings
from learning.hooks.check_process import NoResult, Result, run_check
from learning.hooks.remembering import guard_state
from learning.hosts.events import Kind
from learning.hosts.hook import HookCall
from learning.index.compiled import compiled_guards

SECONDS_TO_CHECK = 300  # for all the checks of one hook; hooks.json gives those hooks a little more


def run_due(call: HookCall, guards: list[Guard], judge: Callable[[Engine], list[Verdict]]) -> list[Verdict]:
    """Run the checks for want of which a guard would speak, and return the verdicts of those that fail.

    `judge` is tried on a copy of the state, so no lock is held while a check runs.
    """
    where = Surroundings(call.root)
    with guard_state(call, guards) as state:
        earlier = state.copy()
    _forget_old_failures(call, earlier)
    runner = _Runner(call)
    failed = []
    for verdict in judge(Engine(guards, where, earlier.copy())):
        guard = verdict.guard
        would_speak = verdict.event in SPOKEN or (verdict.event == QUIET and call.was_sent_back)
        if not (verdict.is_check_due and would_speak):
            continue
        result = runner.result(guard.check, verdict.checkout)
        if result is None:
            continue
        _keep(call, verdict, result.passed, earlier.clock)
        if not result.passed:
            verdict.failure = result.output
            failed.append(verdict)
    return failed


def without_old_failures(call: HookCall, guards: list[Guard], failed: list[Verdict]) -> list[Guard]:
    """The guards at a finish, less the checks that the agent was sent back for and did not mend.

    Those may be red for reasons that are older than this conversation, so they are left to the user.
    """
    with saved_state(call.session, "checks") as old:
        for verdict in failed:
            if verdict.event == QUIET and verdict.record_key not in old:
                old[verdict.record_key] = True
                call.tell_user(_still_red(verdict.guard.check))
    left = []
    for guard in guards:
        its = [verdict.record_key for verdict in failed if verdict.guard.id == guard.id]
        if not its or not all(key in old for key in its):
            left.append(guard)
        elif len(guard.needs) > 1:
            left.append(guard.without_check())
    return left


def _keep(call: HookCall, verdict: Verdict, passed: bool, began: int) -> None:
    """Give the result to every guard with that check, as one at the finish and one before a push may have."""
    guards = [guard for guard in compiled_guards(call.root) if guard.check == verdict.guard.check]
    with guard_state(call, guards) as state:
        engine = Engine(guards, Surroundings(call.root), state)
        for guard in guards:
            # A subagent may have edited meanwhile, and a pass does not vouch for that.
            armed = state.record(guard, verdict.worktree).armed
            engine.checked(guard, verdict.checkout, passed and armed <= began)


def _forget_old_failures(call: HookCall, state: GuardState) -> None:
    """A check that has passed since it was left to the user can send the agent back again."""
    with saved_state(call.session, "checks") as old:
        for key, record in state.guards.items():
            if CHECK in record.met:
                old.pop(key, None)


class _Runner:
    """Runs the checks of one hook, those that may be run, within one deadline."""

    def __init__(self, call: HookCall) -> None:
        self._call = call
        self._deadline = time.monotonic() + SECONDS_TO_CHECK
        self._results: dict[tuple[str, str], Result | None] = {}

    def result(self, command: str, checkout: str) -> Result | None:
        """How the check went, or None if it was not run to its end. Guards that share one run it once."""
        if (command, checkout) not in self._results:
            self._results[command, checkout] = (
                self._run(command, checkout) if self._may_run(command) else None
            )
        return self._results[command, checkout]

    def _may_run(self, command: str) -> bool:
        call = self._call
        # The hooks before an edit or a read keep their short limit.
        if call.tool_use.edits_files or call.tool_use.kind is Kind.READ or call.is_sandboxed:
            return False
        if not is_accepted(call.root, command):
            self._tell_once(command, "is not accepted in this project", " To accept it: afterword trust")
            return False
        return time.monotonic() < self._deadline and not is_marked(call.session, _too_slow(command))

    def _run(self, command: str, checkout: str) -> Result | None:
        call = self._call
        began = time.monotonic()
        seconds = self._deadline - began
        call.extra_seconds += seconds
        try:
            result = run_check(command, checkout, seconds)
        except NoResult as cause:
            self._tell_once(command, str(cause))
            if time.monotonic() >= self._deadline:
                mark(call.session, _too_slow(command))
            return None
        finally:
            call.extra_seconds += time.monotonic() - began - seconds  # what it did not use is taken back
        with bookkeeping(call):
            unheard(call.root, _topic(command), [])
        return result

    def _tell_once(self, command: str, trouble: str, remedy: str = "") -> None:
        with bookkeeping(self._call):
            if unheard(self._call.root, _topic(command), [trouble]):
                self._call.tell_user(
                    f"afterword: the check `{command}` {trouble}, so the agent is asked to run it.{remedy}"
                )


def _still_red(command: str) -> str:
    return (
        f"afterword: `{command}` still fails. Until it has passed, "
        "the agent will not be sent back for it again in this conversation."
    )


def _topic(command: str) -> str:
    return f"check-{check_id(command)[:16]}"


def _too_slow(command: str) -> str:
    """The mark that spares the rest of the conversation the same wait."""
    return f"{_topic(command)}-slow"
