"""Give a guard that is new to a conversation the memory that it would have had.

It may just have been saved or reworded, or the conversation may be a fork. It takes over from its lesson's
earlier guard, if it only adds to that, and then learns the rest from the transcripts.
"""

from __future__ import annotations

import os
import zlib
from collections.abc import Iterator, Sequence

from learning.base.dates import parse_time
from learning.guards.engine import Engine
from learning.guards.keys import NEEDS, Given, Guard, given
from learning.guards.messages import DENIAL
from learning.guards.state import GuardState, Record
from learning.guards.triggers import Surroundings
from learning.hosts.conversations import subagents_of
from learning.hosts.events import Command, Compaction, Event, HumanTurn, TaskEnded, ToolCall, ToolResult
from learning.hosts.tools import ToolUse
from learning.hosts.transcript import Transcript

MAX_BYTES = 32 * 1024 * 1024  # of the newest records, since a hook is waiting


def adopt(
    guards: Sequence[Guard], where: Surroundings, state: GuardState, transcript: str, *, between_turns: bool
) -> None:
    """Bring the state into line with `guards`, which are all that the project has."""
    guards = [guard for guard in guards if guard.needs_memory]
    new = [guard for guard in guards if guard.id not in state.known]
    gone = sorted(state.known.keys() - {guard.id for guard in guards})
    heirs = [guard for guard in new if _inherit(guard, gone, state)]
    past = _played(new, where, transcript)
    for guard in new:
        for checkout, record in past.records(guard.id).items():
            state.keep(guard, checkout, _merged(state.record(guard, checkout), record))
    state.clock = max(state.clock, past.clock)
    state.commits = {**past.commits, **state.commits}
    state.earlier_commits = {**past.earlier_commits, **state.earlier_commits}
    state.known = {guard.id: _marks_of(guard) for guard in guards}
    if not between_turns:
        state.at_work = state.at_work or past.turn
    if not state.finish and not heirs:  # what earlier turns changed is past being sent back for
        state.finish = state.tick() if between_turns else past.turn


def _inherit(guard: Guard, gone: list[str], state: GuardState) -> bool:
    """Copy the records of the earlier guard that is most like this one, and say whether there was any."""
    own = set(_marks_of(guard))
    conditions = set(_checksums("condition", guard.conditions))
    earlier = [other for other in gone if other.rpartition(" ")[0] == guard.lesson]
    earlier = [other for other in earlier if not conditions or conditions.intersection(state.known[other])]
    if not earlier:
        return False
    closest = max(earlier, key=lambda other: len(own.intersection(state.known[other])))
    for checkout, record in state.records(closest).items():
        if not own.issuperset(state.known[closest]):  # what met its needs may no longer do
            record = record._replace(met={}, runs=())
        state.keep(guard, checkout, record)
    return True


def _marks_of(guard: Guard) -> list[int]:
    """A number for each value of its conditions and needs, by which it is known after it was added to."""
    return _checksums("condition", guard.conditions) + _checksums("need", given(NEEDS, guard.needs))


def _checksums(group: str, keys: Given) -> list[int]:
    return [zlib.crc32(f"{group} {key.name} {value}".encode()) for key, values in keys for value in values]


def _merged(kept: Record, found: Record) -> Record:
    for name, when in found.files.items():
        kept = kept.with_change(name, when)
    for key, when in found.called.items():
        kept = kept.with_call(key, when)
    lines = max(kept.lines, found.lines)
    for need, when in found.met.items():
        kept = kept.with_met(need, when)
    return kept._replace(
        lines=lines,
        counted=max(kept.counted, found.counted),
        runs=kept.runs or found.runs,
    )


def _played(guards: Sequence[Guard], where: Surroundings, transcript: str) -> GuardState:
    """The state that these guards would have, had they watched the conversation."""
    state = GuardState()
    engine = Engine(guards, where, state)
    calls: dict[str, ToolCall] = {}
    for event in sorted(_events(transcript), key=lambda event: event.place.time):
        state.set_clock(parse_time(event.place.time) or 0)
        if isinstance(event, ToolCall):
            event.place.cwd = event.place.cwd or where.root
            calls[event.id] = event
        elif isinstance(event, ToolResult):
            if event.id in calls and event.status != "rejected" and DENIAL not in event.text[:200]:
                use = ToolUse.of(calls.pop(event.id), event)
                engine.after(use, event.status == "ok", event.id, event)
        elif isinstance(event, TaskEnded):
            engine.task_ended(event)
        elif isinstance(event, Command):
            engine.prompt(f"/{event.name}", event.place.cwd)
        elif isinstance(event, HumanTurn) and event.via == "prompt":
            engine.prompt(event.text, event.place.cwd)
        elif isinstance(event, Compaction) and not event.place.subagent:
            engine.compacted()
    return state


def _events(transcript: str) -> Iterator[Event]:
    """The events of the conversation and then of its subagents, the newest of them first."""
    if not os.path.isfile(transcript):
        return
    room = MAX_BYTES
    for path in [transcript, *sorted(subagents_of(transcript), key=os.path.getmtime, reverse=True)]:
        size = os.path.getsize(path)
        if room > 0:
            yield from Transcript(path, max(size - room, 0))
        room -= size
