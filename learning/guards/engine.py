"""Judge the events of one conversation. The hooks, `guard test`, replay and `report` all ask here.

It writes no file and words no message: it takes events, changes the state, and returns verdicts.
"""

from __future__ import annotations

from collections.abc import Sequence

from learning.guards import triggers
from learning.guards.keys import CHECK, Guard, Need
from learning.guards.observing import RUN, Ending, Observer, is_armed, is_commit, unmet
from learning.guards.state import GuardState, Record, record_key
from learning.guards.triggers import Occasion, Surroundings, asks_to_allow
from learning.hosts.events import TaskEnded, ToolResult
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

MAX_DENIALS = 3  # of one agent by one guard; after that it asks
MAX_REMINDERS = 3  # on one call
MAX_TRACED = 20  # places in one call that are each judged after just the steps before them
MAX_AGENTS = 20
ASK_MARK = "# afterword: ask"  # in a command, it turns a denial into a question to the user
_ON_A_CALL = {"deny": BLOCKED, "ask": ASKED, "remind": REMINDED, "tell": TOLD}
_AT_FINISH = {"deny": SENT_BACK, "remind": REMINDED, "tell": TOLD}


class Verdict:
    """What one guard makes of an event."""

    def __init__(self, guard: Guard, event: str, worktree: str, missing: Sequence[Need] = ()) -> None:
        self.guard = guard
        self.event = event
        self.worktree = worktree  # the linked worktree that it is about, or "" for the main checkout
        self.missing = missing  # its needs that are unmet
        self.files: Sequence[str] = ()  # the changes that armed it
        self.failure = ""  # the end of its check's output, if afterword has just seen that fail
        self.again = False  # it has spoken about the same changes before
        self.known = False  # the agent has had the lesson

    @property
    def is_check_due(self) -> bool:
        """Whether the guard's check has not passed since what it covers last changed."""
        return CHECK in self.missing

    @property
    def record_key(self) -> str:
        return record_key(self.guard.id, self.worktree)


class Engine:
    """Some guards, and their memory of one conversation."""

    def __init__(self, guards: Sequence[Guard], where: Surroundings, state: GuardState | None = None) -> None:
        self._guards = guards
        self._where = where
        self._state = state or GuardState()
        self._observer = Observer([guard for guard in guards if guard.remembers_calls], where, self._state)

    def prompt(self, text: str = "", cwd: str = "") -> list[Verdict]:
        """The user has spoken. A slash command that they type counts as a use of that skill."""
        state = self._state
        cwd = cwd or self._where.root
        state.damaged = False
        state.turn = state.tick()
        state.earlier_commits = dict(state.commits)
        state.sent_back = []
        state.has_sent_back = False
        state.left_running = state.running
        state.hushed = [each.id for each in self._guards if triggers.is_rested(each, text, cwd, self._where)]
        if text.startswith("/"):
            self._observer.call(ToolUse.skill_call(text.split()[0][1:], cwd), Ending(ok=True))
        verdicts = []
        for guard in self._in_this_turn():
            if guard.is_on_a_prompt and triggers.meets_words(guard, text, cwd, self._where):
                worktree = self._where.checkout_of(cwd)
                if is_armed(state, guard, worktree):
                    verdicts.append(Verdict(guard, _ON_A_CALL[guard.action], worktree))
        return verdicts

    def compacted(self, agent: str = "") -> None:
        """The agent has lost what it was told, and what it read. What it did still counts."""
        state = self._state
        state.told.pop(agent, None)
        if not agent:
            state.guards = {key: record.without_met("read") for key, record in state.guards.items()}

    def before(self, use: ToolUse, call_id: str = "", agent: str = "") -> list[Verdict]:
        """A call is about to run. If any guard blocks it, the milder ones keep quiet."""
        verdicts = []
        for guard in self._in_this_turn():
            if guard.is_before_a_call and (verdict := self._judge_call(guard, use, agent)):
                verdicts.append(verdict)
        if any(verdict.event == BLOCKED for verdict in verdicts):
            self._block(verdicts, call_id, agent)
            return verdicts
        self._let_run(verdicts, call_id, agent)
        if asks_to_allow(use):
            verdicts += self._ask_to_allow(call_id)
        return verdicts

    def after(
        self,
        use: ToolUse,
        ok: bool | None,
        call_id: str = "",
        result: ToolResult | None = None,
        began: int = 0,
    ) -> None:
        """A call has run, as `Ending` describes. If the user was asked about it, they said yes."""
        state = self._state
        watching = [guard for guard in self._guards if guard.remembers_calls]
        if watching:
            self._observer.call(use, Ending(ok, result, began))
        if any(record.asked == call_id for record in state.guards.values()):
            for guard, worktree, record in self._records(watching):
                if record.asked == call_id:
                    state.keep(guard, worktree, record._replace(allowed=state.tick(), asked=None, denied={}))
        if state.allowing == call_id and asks_to_allow(use):
            for guard, worktree, record in self._named(state.denied):
                state.keep(guard, worktree, record._replace(once=state.tick()))
            state.allowing = None
            state.denied = []

    def task_ended(self, ended: TaskEnded) -> None:
        self._observer.task_ended(ended)

    def checked(self, guard: Guard, worktree: str, passed: bool) -> None:
        """afterword has run the guard's check in that checkout."""
        state = self._state
        state.keep(guard, worktree, state.record(guard, worktree)._replace(is_guessed=False))
        when = state.tick() if passed else None
        self._observer.result(guard, worktree, CHECK, when)

    def finish(
        self,
        reply: str,
        cwd: str,
        continued: bool = False,
        tasks: Sequence[str] = (),
        commands: Sequence[str] = (),
    ) -> list[Verdict]:
        """The agent is about to end its turn.

        `continued` means that some hook has already sent it back in this turn. `tasks` are the background
        tasks that still run, and `commands` those of them that are commands. While the agent may be waiting
        for one, no guard speaks, and those that were armed stay so.
        """
        state = self._state
        state.running = list(tasks)[:MAX_AGENTS]
        if continued and (state.has_sent_back or state.damaged):
            return self._finish_again()
        state.has_sent_back = False
        # Nobody waits for a server, or for a task that has outlived an earlier turn.
        servers = set(commands) - state.awaited_tasks()
        if set(state.running) - servers - set(state.left_running):
            return []
        verdicts = []
        for guard in self._in_this_turn():
            if guard.at_finish:
                verdicts += self._judge_finish(guard, reply, cwd)
        speaking = [verdict for verdict in verdicts if verdict.event in SPOKEN]
        state.finish = state.tick()
        state.sent_back = [verdict.record_key for verdict in speaking]
        state.has_sent_back = bool(speaking)
        for verdict in speaking:
            record = state.record(verdict.guard, verdict.worktree)
            state.keep(verdict.guard, verdict.worktree, record._replace(spoke=state.finish, lines=0))
        return verdicts

    def _in_this_turn(self) -> list[Guard]:
        """The guards, less those whose `unless` the user's last message fits."""
        return [guard for guard in self._guards if guard.id not in self._state.hushed]

    def _records(self, guards: Sequence[Guard]) -> list[tuple[Guard, str, Record]]:
        found = []
        for guard in guards:
            found += [(guard, *its) for its in self._state.records(guard.id).items()]
        return found

    def _judge_call(self, guard: Guard, use: ToolUse, agent: str) -> Verdict | None:
        """The guard's verdict on the first place in the call where it is armed and its needs are unmet."""
        satisfied_in = None
        state = self._state
        for number, occasion in enumerate(triggers.occasions(guard, use, self._where)):
            if number < MAX_TRACED:
                state = self._state_at(guard, use, occasion)
            elif number == MAX_TRACED:  # tracing takes quadratic time, so the rest share the strictest state
                state = self._state.copy()
                Observer([guard], self._where, state).changes(use, use.changes, None)
            worktree = self._where.checkout_of(occasion.folder or use.cwd)
            if not is_armed(state, guard, worktree):
                continue
            committing = occasion.step is not None and is_commit(occasion.step)
            since = state.commits.get(worktree, 0) if committing else 0
            missing = unmet(state, guard, worktree, since, committing=committing)
            if guard.needs and not missing:
                satisfied_in = worktree
                continue
            record = state.record(guard, worktree)
            if any(need in RUN for need in missing):
                since = max(record.met.get(need, 0) for need in RUN)
            verdict = Verdict(guard, _ON_A_CALL[guard.action], worktree, missing)
            verdict.files = record.files_since(since)
            _soften(verdict, state, use, agent)
            return verdict
        if satisfied_in is not None and (record := self._state.record(guard, satisfied_in)).denied:
            self._state.keep(guard, satisfied_in, record._replace(denied={}))
            return Verdict(guard, PUT_RIGHT, satisfied_in)
        return None

    def _state_at(self, guard: Guard, use: ToolUse, occasion: Occasion) -> GuardState:
        """The state as the rest of the same call leaves it, as in `make lint && git push`."""
        if not guard.needs_memory:
            return self._state
        state = self._state.copy()
        observer = Observer([guard], self._where, state)
        if not occasion.step:
            others = [change for change in use.changes if change.path not in occasion.files]
            observer.changes(use, others, None)
            return state
        for earlier in use.steps[: use.steps.index(occasion.step)]:
            observer.part(use, earlier, Ending(ok=occasion.step.follows(earlier) or None))
        return state

    def _block(self, verdicts: list[Verdict], call_id: str, agent: str) -> None:
        self._state.denied = []
        for verdict in verdicts:
            if verdict.event == BLOCKED:
                self._state.denied.append(verdict.record_key)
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
                state.keep(guard, verdict.worktree, state.record(guard, verdict.worktree)._replace(once=0))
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
        record = state.record(guard, verdict.worktree)._replace(spoke=state.tick(), lines=0)
        if verdict.event == BLOCKED:
            denied = dict(record.denied)
            denied[agent] = denied.pop(agent, 0) + 1
            record = record._replace(denied=dict(list(denied.items())[-MAX_AGENTS:]), asked=None)
        elif verdict.event == ASKED:
            record = record._replace(asked=call_id)
        state.keep(guard, verdict.worktree, record)
        state.told[agent] = sorted({*state.told.pop(agent, []), guard.lesson})
        if len(state.told) > MAX_AGENTS:
            del state.told[next(name for name in state.told if name)]  # the oldest subagent

    def _ask_to_allow(self, call_id: str) -> list[Verdict]:
        verdicts = [Verdict(guard, ASKED, worktree) for guard, worktree, _ in self._named(self._state.denied)]
        for verdict in verdicts:
            verdict.known = True
            verdict.again = True
            self._state.allowing = call_id
        return verdicts

    def _named(self, keys: list[str]) -> list[tuple[Guard, str, Record]]:
        """The records that have these keys, each with its guard and its worktree."""
        if not keys:
            return []
        records = self._records(self._guards)
        return [(guard, tree, its) for guard, tree, its in records if record_key(guard.id, tree) in keys]

    def _judge_finish(self, guard: Guard, reply: str, cwd: str) -> list[Verdict]:
        """The guard's verdict on each checkout in which it is armed."""
        state = self._state
        here = self._where.checkout_of(cwd)
        records = state.records(guard.id)
        has_reminded = guard.action != "deny" and any(record.spoke for record in records.values())
        verdicts = []
        for worktree in records if guard.precedents else [here]:
            is_removed = self._where.checkout_of(worktree or self._where.root) != worktree
            if is_removed or not is_armed(state, guard, worktree, since=state.finish):
                continue
            settled = state.earlier_commits.get(worktree, 0)
            missing = unmet(state, guard, worktree, since=settled)
            folder = cwd if worktree == here else worktree or self._where.root
            if (guard.needs and not missing) or not triggers.meets_words(guard, reply, folder, self._where):
                continue
            record = state.record(guard, worktree)
            has_asked_in_this_commit = missing == ["changed"] and record.spoke > settled
            event = QUIET if has_reminded or has_asked_in_this_commit else _AT_FINISH[guard.action]
            verdict = Verdict(guard, event, worktree, missing)
            verdict.files = record.files_since(state.finish)
            verdicts.append(verdict)
        return verdicts

    def _finish_again(self) -> list[Verdict]:
        """How the guards that sent the agent back now stand: put right, or quiet with needs still unmet."""
        state = self._state
        verdicts = []
        for guard, worktree, _ in self._named(state.sent_back):
            if guard.needs:
                missing = unmet(state, guard, worktree, since=state.earlier_commits.get(worktree, 0))
                verdicts.append(Verdict(guard, QUIET if missing else PUT_RIGHT, worktree, missing))
        if state.sent_back:  # the agent has had its say on these changes, whatever it did about them
            state.finish = state.tick()
        state.sent_back = []
        return verdicts


def _soften(verdict: Verdict, state: GuardState, use: ToolUse, agent: str) -> None:
    """Take into account what the user has allowed, and how often the guard has denied this agent."""
    guard = verdict.guard
    record = state.record(guard, verdict.worktree)
    if guard.works_in_batches:
        batch = state.commits.get(verdict.worktree, 0) if guard.is_about_edits else record.armed
        verdict.again = record.spoke > batch
        if record.allowed > batch:
            verdict.event = QUIET
    if record.once > state.turn:
        verdict.event = ALLOWED
    if verdict.event == BLOCKED and (record.denied.get(agent, 0) >= MAX_DENIALS or ASK_MARK in use.script):
        verdict.event = ASKED
