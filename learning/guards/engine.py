"""Judge the events of one conversation. The hooks, `guard test`, replay and `report` all ask here.

It writes no file and words no message: it takes events, changes the state, and returns verdicts.
"""

from __future__ import annotations

from learning.guards import triggers
from learning.guards.state import GuardState, is_commit
from learning.index.compiled import ALLOW_COMMAND

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from learning.guards.triggers import Occasion, Surroundings
    from learning.hosts.tools import ToolUse
    from learning.index.compiled import ArmedGuard

BLOCKED, ASKED, REMINDED, TOLD, SENT_BACK = SPOKEN = ("blocked", "asked", "reminded", "told", "sent back")
PUT_RIGHT = "put right"  # the guard had stopped the agent, and its needs are now met
ALLOWED = "allowed"  # the user has let this one call through, with `afterword guard allow`
QUIET = "quiet"  # it matches, but it has had its say, the user's yes still holds, or a stricter one spoke

MAX_DENIALS = 3  # by one guard; after that it asks
MAX_REMINDERS = 3  # on one call
MAX_OCCASIONS = 20  # for one guard in one call; each is judged after all the steps before it
MAX_AGENTS = 20
ASK_MARK = "# afterword: ask"  # in a command, it turns a denial into a question to the user
_ON_A_CALL = {"deny": BLOCKED, "ask": ASKED, "remind": REMINDED, "tell": TOLD}
_AT_FINISH = {"deny": SENT_BACK, "remind": REMINDED, "tell": TOLD}


class Verdict:
    """What one guard makes of an event.

    `missing` holds the keys of its `needs` that are unmet, and `files` the changes that armed it. `again`
    means that it has spoken about the same changes before, and `known` that the agent has had the lesson.
    """

    def __init__(
        self, guard: ArmedGuard, event: str, missing: Sequence[str] = (), files: Sequence[str] = ()
    ) -> None:
        self.guard, self.event, self.missing, self.files = guard, event, missing, files
        self.again = self.known = False


class Engine:
    def __init__(
        self, guards: list[ArmedGuard], where: Surroundings, state: dict[str, Any] | None = None
    ) -> None:
        self._guards, self._where = guards, where
        self._data = {} if state is None else state
        self._state = GuardState(self._data)

    def prompt(self) -> None:
        """The user has spoken."""
        data = self._data
        data.pop("damaged", None)
        data.update(turn=self._state.tick(), settled=self._state.when("commit"), sent_back=[])
        data["left_running"] = data.get("running", [])

    def compacted(self, agent: str = "") -> None:
        """The agent has lost what it was told. What it did still counts."""
        self._data.get("told", {}).pop(agent, None)

    def before(self, use: ToolUse, call_id: str = "", agent: str = "") -> list[Verdict]:
        """A call is about to run. If any guard blocks it, the milder ones keep quiet."""
        judged = (self._judge_call(guard, use) for guard in self._guards if _is_about_calls(guard))
        verdicts = [verdict for verdict in judged if verdict]
        if blocking := [verdict for verdict in verdicts if verdict.event == BLOCKED]:
            self._data["denied"] = [verdict.guard["id"] for verdict in blocking]
            for verdict in verdicts:
                if verdict in blocking:
                    self._note_spoken(verdict, call_id, agent)
                elif verdict.event != PUT_RIGHT:
                    verdict.event = QUIET
            return verdicts
        reminders = 0
        for verdict in sorted(verdicts, key=lambda verdict: verdict.event != ASKED):
            verdict.known = verdict.guard["lesson"] in self._data.get("told", {}).get(agent, [])
            if verdict.event == ALLOWED:
                self._state.update(verdict.guard, once=0)
            elif verdict.event == ASKED:
                self._note_spoken(verdict, call_id, agent)
            elif verdict.event in (REMINDED, TOLD):
                if verdict.known or reminders == MAX_REMINDERS:
                    verdict.event = QUIET
                else:
                    reminders += 1
                    self._note_spoken(verdict, call_id, agent)
        return verdicts + (self._ask_to_allow(call_id) if _asks_to_allow(use) else [])

    def after(self, use: ToolUse, ok: bool, call_id: str = "") -> None:
        """A call has run. If the user was asked about it, they said yes."""
        state = self._state
        watching = [guard for guard in self._guards if "changed" in guard or _works_in_batches(guard)]
        if watching:  # taking a call apart loads the shell parser
            for step in triggers.parts_of(use):
                state.observe(watching, use, step, self._where, ok=ok)
        for guard in watching:
            if state.record(guard).get("asked") == call_id:
                state.update(guard, allowed=state.tick(), asked=None, denials=0)
        if self._data.get("allowing") == call_id and _asks_to_allow(use):
            for guard in self._last_to_deny():
                state.update(guard, once=state.tick())
            self._data.update(allowing=None, denied=[])

    def finish(
        self, reply: str, cwd: str, continued: bool = False, tasks: Sequence[str] = ()
    ) -> list[Verdict]:
        """The agent is about to end its turn.

        `continued` means that a hook has already sent it back in this turn, and `tasks` are the background
        tasks that still run. In both cases no guard speaks, and those that were armed stay so.
        """
        data, state = self._data, self._state
        guards = [guard for guard in self._guards if "at" in guard]
        data["running"] = list(tasks)[:MAX_AGENTS]
        if continued:
            sent_back, data["sent_back"] = data.get("sent_back", []), []
            if sent_back:  # the agent has had its say on these changes, whatever it did about them
                data["finish"] = state.tick()
            held = (guard for guard in guards if guard["id"] in sent_back and "needs" in guard)
            return [Verdict(guard, PUT_RIGHT) for guard in held if not state.missing(guard, "settled")]
        # A task that outlived an earlier turn, such as a development server, is not being waited for.
        if set(data["running"]) - set(data.get("left_running", [])):
            return []
        occasion = triggers.Occasion(None, cwd, [], reply)
        verdicts = [verdict for guard in guards if (verdict := self._judge_finish(guard, occasion))]
        speaking = [verdict.guard for verdict in verdicts if verdict.event in SPOKEN]
        data.update(finish=state.tick(), sent_back=[guard["id"] for guard in speaking])
        for guard in speaking:
            state.update(guard, spoke=state.when("finish"))
        return verdicts

    def _judge_call(self, guard: ArmedGuard, use: ToolUse) -> Verdict | None:
        is_satisfied = False
        occasions = triggers.occasions(guard, use, self._where)
        for _, occasion in zip(range(MAX_OCCASIONS), occasions):
            state = self._state_at(guard, use, occasion)
            record = state.record(guard)
            if "changed" in guard and "changed" not in record:
                continue
            window = "commit" if occasion.step and is_commit(occasion.step) else ""
            missing = state.missing(guard, window)
            if "needs" in guard and not missing:
                is_satisfied = True
                continue
            start = record.get("ran", 0) if "ran" in missing else state.when(window)
            verdict = Verdict(guard, _ON_A_CALL[guard["action"]], missing, state.files_since(guard, start))
            return self._softened(verdict, state, use)
        if is_satisfied and self._state.record(guard).get("denials"):
            self._state.update(guard, denials=0)
            return Verdict(guard, PUT_RIGHT)
        return None

    def _state_at(self, guard: ArmedGuard, use: ToolUse, occasion: Occasion) -> GuardState:
        """The state as the rest of the same call leaves it, as in `make lint && git push`."""
        if "changed" not in guard and "needs" not in guard:
            return self._state
        state = self._state.supposing(guard)
        if not occasion.step:
            others = [change for change in use.changes if change.path not in occasion.files]
            state.observe_changes(guard, others, None, self._where)
            return state
        ours = triggers.wrappers_of(occasion.step)
        for earlier in use.steps[: use.steps.index(occasion.step)]:
            must_succeed = any(own.follows(its) for own in ours for its in triggers.wrappers_of(earlier))
            state.observe([guard], use, earlier, self._where, ok=must_succeed)
        return state

    def _softened(self, verdict: Verdict, state: GuardState, use: ToolUse) -> Verdict:
        """Take into account what the user has allowed, and how often the guard has denied."""
        guard = verdict.guard
        record = state.record(guard)
        if _works_in_batches(guard):
            batch = state.when("commit") if _is_about_edits(guard) else record.get("changed", 0)
            verdict.again = record.get("spoke", 0) > batch
            if record.get("allowed", 0) > batch:
                verdict.event = QUIET
        if record.get("once", 0) > state.when("turn"):
            verdict.event = ALLOWED
        if verdict.event == BLOCKED and (record.get("denials", 0) >= MAX_DENIALS or ASK_MARK in use.script):
            verdict.event = ASKED
        return verdict

    def _note_spoken(self, verdict: Verdict, call_id: str, agent: str) -> None:
        guard, state = verdict.guard, self._state
        state.update(guard, spoke=state.tick())
        if verdict.event == BLOCKED:
            state.update(guard, denials=state.record(guard).get("denials", 0) + 1, asked=None)
        elif verdict.event == ASKED:
            state.update(guard, asked=call_id)
        told = self._data.setdefault("told", {})
        told[agent] = list({*told.pop(agent, []), guard["lesson"]})
        if len(told) > MAX_AGENTS:
            del told[next(name for name in told if name)]  # the oldest subagent

    def _ask_to_allow(self, call_id: str) -> list[Verdict]:
        verdicts = [Verdict(guard, ASKED) for guard in self._last_to_deny()]
        for verdict in verdicts:
            verdict.known = verdict.again = True
            self._data["allowing"] = call_id
        return verdicts

    def _last_to_deny(self) -> list[ArmedGuard]:
        return [guard for guard in self._guards if guard["id"] in self._data.get("denied", [])]

    def _judge_finish(self, guard: ArmedGuard, occasion: Occasion) -> Verdict | None:
        state = self._state
        record = state.record(guard)
        if "changed" in guard and record.get("changed", 0) <= state.when("finish"):
            return None
        if "reply" in guard and not triggers.holds_loosely(occasion.text, guard["reply"]):
            return None
        missing = state.missing(guard, "settled")
        if ("needs" in guard and not missing) or not triggers.holds_on(guard, occasion, self._where):
            return None
        files = state.files_since(guard, state.when("finish"))
        verdict = Verdict(guard, _AT_FINISH[guard["action"]], missing, files)
        spoke = record.get("spoke", 0)
        if (spoke and guard["action"] != "deny") or (
            missing == ["changed"] and spoke > state.when("settled")
        ):
            verdict.event = QUIET
        return verdict


def _is_about_calls(guard: ArmedGuard) -> bool:
    return "at" not in guard and "error" not in guard


def _is_about_edits(guard: ArmedGuard) -> bool:
    return ("path" in guard or "text" in guard) and "command" not in guard and "tool" not in guard


def _works_in_batches(guard: ArmedGuard) -> bool:
    """Such a guard would speak on call after call for one reason, so the user's yes covers them all."""
    return "needs" in guard or ("branch" in guard and _is_about_edits(guard))


def _asks_to_allow(use: ToolUse) -> bool:
    if ALLOW_COMMAND not in use.script:
        return False
    return any(triggers.runs([ALLOW_COMMAND.split()], step) for step in use.steps)
