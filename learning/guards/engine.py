"""Judge the events of one conversation. The hooks, `guard test`, replay and `report` all ask here.

It writes no file and words no message: it takes events, changes the state, and returns verdicts.
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import islice

from learning.guards import triggers
from learning.guards.keys import Guard, Need
from learning.guards.spellings import runs
from learning.guards.state import GuardState, is_commit
from learning.guards.triggers import Occasion, Surroundings
from learning.hosts.tools import ToolUse

BLOCKED = "blocked"
ASKED = "asked"
REMINDED = "reminded"
TOLD = "told"
SENT_BACK = "sent back"
SPOKEN = (BLOCKED, ASKED, REMINDED, TOLD, SENT_BACK)
PUT_RIGHT = "put right"  # the guard had stopped the agent, and its needs are now met
ALLOWED = "allowed"  # the user has let this one call through, with `afterword guard allow`
QUIET = "quiet"  # it matches, but it has had its say, the user's yes still holds, or a stricter one spoke

MAX_DENIALS = 3  # by one guard; after that it asks
MAX_REMINDERS = 3  # on one call
MAX_OCCASIONS = 20  # for one guard in one call; each is judged after all the steps before it
MAX_AGENTS = 20
ASK_MARK = "# afterword: ask"  # in a command, it turns a denial into a question to the user
ALLOW_COMMAND = "afterword guard allow"  # does the same for any other call
_ON_A_CALL = {"deny": BLOCKED, "ask": ASKED, "remind": REMINDED, "tell": TOLD}
_AT_FINISH = {"deny": SENT_BACK, "remind": REMINDED, "tell": TOLD}


class Verdict:
    """What one guard makes of an event."""

    def __init__(
        self, guard: Guard, event: str, missing: Sequence[Need] = (), files: Sequence[str] = ()
    ) -> None:
        self.guard = guard
        self.event = event
        self.missing = missing  # its needs that are unmet
        self.files = files  # the changes that armed it
        self.again = False  # it has spoken about the same changes before
        self.known = False  # the agent has had the lesson


class Engine:
    """Some guards, and their memory of one conversation."""

    def __init__(self, guards: Sequence[Guard], where: Surroundings, state: GuardState | None = None) -> None:
        self._guards = guards
        self._where = where
        self._state = state or GuardState()

    def prompt(self) -> None:
        """The user has spoken."""
        state = self._state
        state.damaged = False
        state.turn = state.tick()
        state.settled = state.commit
        state.sent_back = []
        state.left_running = state.running

    def compacted(self, agent: str = "") -> None:
        """The agent has lost what it was told. What it did still counts."""
        self._state.told.pop(agent, None)

    def before(self, use: ToolUse, call_id: str = "", agent: str = "") -> list[Verdict]:
        """A call is about to run. If any guard blocks it, the milder ones keep quiet."""
        verdicts = []
        for guard in self._guards:
            if guard.is_before_a_call and (verdict := self._judge_call(guard, use)):
                verdicts.append(verdict)
        if any(verdict.event == BLOCKED for verdict in verdicts):
            self._block(verdicts, call_id, agent)
            return verdicts
        self._let_run(verdicts, call_id, agent)
        if asks_to_allow(use):
            verdicts += self._ask_to_allow(call_id)
        return verdicts

    def after(self, use: ToolUse, ok: bool, call_id: str = "") -> None:
        """A call has run. If the user was asked about it, they said yes."""
        state = self._state
        watching = [guard for guard in self._guards if guard.remembers_calls]
        if watching:
            for step in triggers.parts_of(use):
                state.observe(watching, use, step, self._where, ok=ok)
        for guard in watching:
            record = state.record(guard)
            if record.asked == call_id:
                state.keep(guard, record._replace(allowed=state.tick(), asked=None, denials=0))
        if state.allowing == call_id and asks_to_allow(use):
            for guard in self._last_to_deny():
                state.keep(guard, state.record(guard)._replace(once=state.tick()))
            state.allowing = None
            state.denied = []

    def finish(
        self, reply: str, cwd: str, continued: bool = False, tasks: Sequence[str] = ()
    ) -> list[Verdict]:
        """The agent is about to end its turn.

        `continued` means that a hook has already sent it back in this turn, and `tasks` are the background
        tasks that still run. In both cases no guard speaks, and those that were armed stay so.
        """
        state = self._state
        state.running = list(tasks)[:MAX_AGENTS]
        if continued:
            return self._finish_again()
        # A task that outlived an earlier turn, such as a development server, is not being waited for.
        if set(state.running) - set(state.left_running):
            return []
        verdicts = []
        for guard in self._guards:
            if guard.at_finish and (verdict := self._judge_finish(guard, reply, cwd)):
                verdicts.append(verdict)
        speaking = [verdict.guard for verdict in verdicts if verdict.event in SPOKEN]
        state.finish = state.tick()
        state.sent_back = [guard.id for guard in speaking]
        for guard in speaking:
            state.keep(guard, state.record(guard)._replace(spoke=state.finish))
        return verdicts

    def _judge_call(self, guard: Guard, use: ToolUse) -> Verdict | None:
        """The guard's verdict on the first place in the call where it is armed and its needs are unmet."""
        is_satisfied = False
        for occasion in islice(triggers.occasions(guard, use, self._where), MAX_OCCASIONS):
            state = self._state_at(guard, use, occasion)
            if not state.is_armed(guard):
                continue
            committing = occasion.step is not None and is_commit(occasion.step)
            since = state.commit if committing else 0
            missing = state.missing(guard, since, committing=committing)
            if guard.needs and not missing:
                is_satisfied = True
                continue
            record = state.record(guard)
            if "ran" in missing:
                since = record.met.get("ran", 0)
            verdict = Verdict(guard, _ON_A_CALL[guard.action], missing, record.files_since(since))
            _soften(verdict, state, use)
            return verdict
        record = self._state.record(guard)
        if is_satisfied and record.denials:
            self._state.keep(guard, record._replace(denials=0))
            return Verdict(guard, PUT_RIGHT)
        return None

    def _state_at(self, guard: Guard, use: ToolUse, occasion: Occasion) -> GuardState:
        """The state as the rest of the same call leaves it, as in `make lint && git push`."""
        if not guard.needs_memory:
            return self._state
        state = self._state.supposing(guard)
        if not occasion.step:
            others = [change for change in use.changes if change.path not in occasion.files]
            state.observe_changes(guard, others, None, self._where)
            return state
        for earlier in use.steps[: use.steps.index(occasion.step)]:
            state.observe([guard], use, earlier, self._where, ok=occasion.step.follows(earlier))
        return state

    def _block(self, verdicts: list[Verdict], call_id: str, agent: str) -> None:
        self._state.denied = []
        for verdict in verdicts:
            if verdict.event == BLOCKED:
                self._state.denied.append(verdict.guard.id)
                self._note_spoken(verdict, call_id, agent)
            elif verdict.event != PUT_RIGHT:
                verdict.event = QUIET

    def _let_run(self, verdicts: list[Verdict], call_id: str, agent: str) -> None:
        """Put the questions, and then give the first few reminders that are news to the agent."""
        state = self._state
        reminders = 0
        for verdict in sorted(verdicts, key=lambda verdict: verdict.event != ASKED):
            guard = verdict.guard
            verdict.known = guard.lesson in state.told.get(agent, [])
            if verdict.event == ALLOWED:
                state.keep(guard, state.record(guard)._replace(once=0))
            elif verdict.event == ASKED:
                self._note_spoken(verdict, call_id, agent)
            elif verdict.event in (REMINDED, TOLD):
                if verdict.known or reminders == MAX_REMINDERS:
                    verdict.event = QUIET
                else:
                    reminders += 1
                    self._note_spoken(verdict, call_id, agent)

    def _note_spoken(self, verdict: Verdict, call_id: str, agent: str) -> None:
        state = self._state
        guard = verdict.guard
        record = state.record(guard)._replace(spoke=state.tick())
        if verdict.event == BLOCKED:
            record = record._replace(denials=record.denials + 1, asked=None)
        elif verdict.event == ASKED:
            record = record._replace(asked=call_id)
        state.keep(guard, record)
        state.told[agent] = sorted({*state.told.pop(agent, []), guard.lesson})
        if len(state.told) > MAX_AGENTS:
            del state.told[next(name for name in state.told if name)]  # the oldest subagent

    def _ask_to_allow(self, call_id: str) -> list[Verdict]:
        verdicts = [Verdict(guard, ASKED) for guard in self._last_to_deny()]
        for verdict in verdicts:
            verdict.known = True
            verdict.again = True
            self._state.allowing = call_id
        return verdicts

    def _last_to_deny(self) -> list[Guard]:
        return [guard for guard in self._guards if guard.id in self._state.denied]

    def _judge_finish(self, guard: Guard, reply: str, cwd: str) -> Verdict | None:
        state = self._state
        if not state.is_armed(guard, since=state.finish):
            return None
        missing = state.missing(guard, since=state.settled)
        if (guard.needs and not missing) or not triggers.meets_finish(guard, reply, cwd, self._where):
            return None
        record = state.record(guard)
        verdict = Verdict(guard, _AT_FINISH[guard.action], missing, record.files_since(state.finish))
        has_reminded = record.spoke > 0 and guard.action != "deny"
        has_asked_in_this_commit = missing == ["changed"] and record.spoke > state.settled
        if has_reminded or has_asked_in_this_commit:
            verdict.event = QUIET
        return verdict

    def _finish_again(self) -> list[Verdict]:
        """The verdicts of the guards that sent the agent back, and whose needs it has now met."""
        state = self._state
        verdicts = []
        for guard in self._guards:
            if guard.id in state.sent_back and guard.needs and not state.missing(guard, since=state.settled):
                verdicts.append(Verdict(guard, PUT_RIGHT))
        if state.sent_back:  # the agent has had its say on these changes, whatever it did about them
            state.finish = state.tick()
        state.sent_back = []
        return verdicts


def asks_to_allow(use: ToolUse) -> bool:
    return ALLOW_COMMAND in use.script and any(runs([ALLOW_COMMAND], step) for step in use.steps)


def _soften(verdict: Verdict, state: GuardState, use: ToolUse) -> None:
    """Take into account what the user has allowed, and how often the guard has denied."""
    guard = verdict.guard
    record = state.record(guard)
    if guard.works_in_batches:
        batch = state.commit if guard.is_about_edits else record.changed
        verdict.again = record.spoke > batch
        if record.allowed > batch:
            verdict.event = QUIET
    if record.once > state.turn:
        verdict.event = ALLOWED
    if verdict.event == BLOCKED and (record.denials >= MAX_DENIALS or ASK_MARK in use.script):
        verdict.event = ASKED
