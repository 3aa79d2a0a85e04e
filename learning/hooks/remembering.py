"""Keep the guards' state true to the work: through a new guard, `/clear`, and what no hook was shown.

Transcripts and git are slow to load and to ask. So they are used only for a guard that is new to the
conversation, at a finish, and before a call that some guard is about.
"""

from __future__ import annotations

import os
import time
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

from learning.activity.conversation import bookkeeping, saved_state, session_file, session_name
from learning.base.home import home_path
from learning.base.store import BRIEF_WAIT, dump_json, read_json, write_private
from learning.base.switches import is_on
from learning.guards.engine import Engine
from learning.guards.keys import Guard
from learning.guards.state import GuardState, ticks
from learning.guards.triggers import Surroundings
from learning.hosts.events import TaskEnded
from learning.hosts.hook import HookCall
from learning.index.compiled import compiled_guards

_BETWEEN_TURNS = ("SessionStart", "UserPromptSubmit")
_RECENT = 4 * 1024 * 1024  # bytes of a transcript in which to look for the end of a task


@contextmanager
def guard_state(
    call: HookCall, guards: Sequence[Guard] = (), seconds: float = BRIEF_WAIT
) -> Iterator[GuardState]:
    """The guards' state in this conversation, to change under its lock. It covers these guards."""
    with saved_state(call.session, "guards", seconds) as stored:
        state = GuardState.from_json(stored)
        if call.event.startswith("PostToolUse"):  # some hook may have sent the agent on after a finish
            state.at_work = state.at_work or state.clock
        state.set_clock(time.time())
        if any(guard.needs_memory and guard.id not in state.known for guard in guards):
            _adopt(call, state)
        yield state
        stored.clear()
        stored.update(state.to_json())


def start(call: HookCall) -> None:
    """Go on from the conversation that this one has replaced. Its files are as they were."""
    previous = read_json(_last_conversation(call), "")
    if not previous:
        return
    state = _stored(previous).for_a_new_conversation()
    if call.source == "fork":
        state.known = {}  # so that each guard also learns from the transcript that the fork has copied
    with saved_state(call.session, "guards") as own:
        if not own:
            own.update(state.to_json())
    _note_as_last(call)


def back_to_work(call: HookCall, guards: list[Guard]) -> None:
    """A prompt has come, from the user or from the host."""
    stored = _stored(call.session)
    if stored.at_work and stored.clock > stored.turn:
        # The last turn had no finish. What changed after its last call is not the agent's doing.
        catch_up(call, guards, until=stored.clock)
    with guard_state(call, guards) as state:
        state.at_work = state.tick()
        for ended in call.ended_tasks:
            Engine(guards, Surroundings(call.root), state).task_ended(ended)
    _note_as_last(call)


def catch_up(call: HookCall, guards: list[Guard], until: int = 0) -> None:
    """Take in the background commands that have ended, and what has changed on disk up to a tick, or now."""
    guards = [guard for guard in guards if guard.needs_memory]
    if not guards or not is_on("guards", call.root):
        return
    try:
        _catch_up(call, guards, until)
    except Exception as error:  # the guards must still judge, by what they do know
        call.faults.append(("bookkeeping", error))


def _catch_up(call: HookCall, guards: list[Guard], until: int) -> None:
    where = Surroundings(call.root)
    with guard_state(call, guards) as state:
        if state.awaited_tasks():
            for ended in _ended_tasks(call.transcript):
                Engine(compiled_guards(call.root), where, state).task_ended(ended)
    if watching := [guard for guard in guards if guard.watches_files]:
        _look_at_the_disk(call, watching, where, state, until)


def _look_at_the_disk(
    call: HookCall, guards: list[Guard], where: Surroundings, known: GuardState, until: int
) -> None:
    folders = [call.cwd, *(step.folder for step in call.tool_use.steps if step.folder)]
    worktrees = {where.checkout_of(folder) for folder in folders if where.paths.names(folder)}
    for guard in guards:
        worktrees.update(worktree for worktree, record in known.records(guard.id).items() if record.changed)
    in_git = [tree for tree in worktrees if os.path.exists(os.path.join(tree or call.root, ".git"))]
    if not in_git:
        return
    from learning.guards.on_disk import DiskView

    views = [DiskView(guards, where, known, worktree) for worktree in in_git]
    others = _others_at_work(call, known.at_work) if known.at_work else []
    with guard_state(call) as state:
        for view in views:
            view.apply(state, until or state.clock, others)
        if call.event == "Stop" and state.at_work:
            state.deleted = [checksum for view in views for checksum in view.deletions()]
            state.at_work = 0


def _others_at_work(call: HookCall, since: int) -> list[GuardState]:
    """The states of the other conversations that have done something since that tick."""
    others = []
    for name in os.listdir(home_path("sessions")):
        session, _, part = name.partition(".")
        if part == "guards.json" and session != session_name(call.session):
            with suppress(FileNotFoundError):  # old ones are cleared away at any time
                if ticks(os.path.getmtime(session_file(session, part))) >= since:
                    others.append(_stored(session))
    return others


def _adopt(call: HookCall, state: GuardState) -> None:
    from learning.guards.adopting import adopt

    with bookkeeping(call):
        _note_as_last(call)
        where = Surroundings(call.root)
        between_turns = call.event in _BETWEEN_TURNS
        adopt(compiled_guards(call.root), where, state, call.transcript, between_turns=between_turns)


def _ended_tasks(transcript: str) -> list[TaskEnded]:
    """The notices in the transcript. One that reaches the agent in mid-turn need not reach a hook."""
    if not os.path.isfile(transcript):
        return []
    from learning.hosts.transcript import Transcript

    events = Transcript(transcript, max(os.path.getsize(transcript) - _RECENT, 0))
    return [event for event in events if isinstance(event, TaskEnded)]


def _stored(session: str) -> GuardState:
    return GuardState.from_json(read_json(session_file(session, "guards.json"), {}))


def _note_as_last(call: HookCall) -> None:
    if read_json(_last_conversation(call), "") != call.session:
        write_private(_last_conversation(call), dump_json(call.session).encode())


def _last_conversation(call: HookCall) -> str:
    """The file that names the latest conversation of this client in this folder. `/clear` names none."""
    checksum = zlib.crc32(os.fsencode(f"{call.client_process} {call.launch}"))
    return home_path("sessions", f"last-{checksum:08x}.json")
