"""What guards remember of a conversation: for each, when the things that it cares about last happened.

Times are ticks of a counter, so "the lint ran after the last change" is a comparison of two numbers, and
the state does not grow with the conversation. It holds the names of files, and never a command.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import Any, NamedTuple

from learning.guards.keys import Guard, Need, Values, unhandled
from learning.guards.spellings import runs
from learning.guards.triggers import Occasion, Surroundings, is_exempt, tool_matches
from learning.hosts.tools import ToolUse
from learning.shell.file_change import FileChange
from learning.shell.steps import Step

MAX_GUARDS = 1000
MAX_FILES = 5  # for each guard; they only serve to name what armed it


class Record(NamedTuple):
    """What one guard remembers. Each number but `denials` is a tick, and 0 means never."""

    changed: int = 0  # a change armed it
    files: Mapping[str, int] = MappingProxyType({})  # the latest files that did, and when
    met: Mapping[Need, int] = MappingProxyType({})  # when each of its needs was last seen to
    staged: int = 0  # `git add` named the file that it needs changed
    spoke: int = 0
    allowed: int = 0  # the user said yes to its question
    once: int = 0  # the user let one call through, which has yet to be made
    denials: int = 0
    asked: str | None = None  # the call that the user is being asked about

    def files_since(self, start: int) -> list[str]:
        return [name for name, when in self.files.items() if when > start]

    def to_json(self) -> dict[str, object]:
        return {name: value for name, value in self._asdict().items() if value != self._field_defaults[name]}

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Record:
        known = {name: value for name, value in stored.items() if name in cls._fields}
        if "files" in known:
            known["files"] = dict(known["files"])
        return cls(**known)


_NO_RECORD = Record()


class GuardState:
    """The memory of all guards in one conversation."""

    def __init__(self, *, damaged: bool = False) -> None:
        self.damaged = damaged  # it was lost in this turn
        self.clock = 0
        self.turn = 0  # the user last spoke
        self.finish = 0
        self.commit = 0
        self.settled = 0  # the last commit before this turn
        self.guards: dict[str, Record] = {}  # by id, the least recently changed first
        self.told: dict[str, list[str]] = {}  # for the main agent ("") and each subagent, its lessons
        self.denied: list[str] = []  # the guards that denied the last call to be denied
        self.allowing: str | None = None  # the call of `afterword guard allow` that awaits the user
        self.sent_back: list[str] = []  # the guards that sent the agent back in this turn
        self.running: list[str] = []  # background tasks, at the last finish
        self.left_running: list[str] = []  # those that outlived an earlier turn

    def to_json(self) -> dict[str, object]:
        blank = vars(GuardState())
        stored = {name: value for name, value in vars(self).items() if value != blank[name]}
        if self.guards:
            stored["guards"] = {guard: record.to_json() for guard, record in self.guards.items()}
        return stored

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> GuardState:
        state = cls()
        for name in stored.keys() & vars(state).keys():
            setattr(state, name, stored[name])
        state.guards = {guard: Record.from_json(record) for guard, record in stored.get("guards", {}).items()}
        return state

    def tick(self) -> int:
        self.clock += 1
        return self.clock

    def record(self, guard: Guard) -> Record:
        return self.guards.get(guard.id, _NO_RECORD)

    def keep(self, guard: Guard, record: Record) -> None:
        self.guards.pop(guard.id, None)
        self.guards[guard.id] = record
        if len(self.guards) > MAX_GUARDS:
            del self.guards[next(iter(self.guards))]

    def supposing(self, guard: Guard) -> GuardState:
        """A copy on which to try out what a call would do to one guard."""
        copy = GuardState()
        vars(copy).update(vars(self))
        copy.guards = {guard.id: self.record(guard)}
        return copy

    def is_armed(self, guard: Guard, since: int = 0) -> bool:
        """Whether the guard's conditions on the past have come about since that tick."""
        return not guard.changed or self.record(guard).changed > since

    def missing(self, guard: Guard, since: int = 0, *, committing: bool = False) -> list[Need]:
        """The needs that are not met. `needs.changed` looks back to the tick `since`."""
        if self.damaged:
            return []  # what was lost may have met them
        return [need for need in guard.needs if not self._is_met(guard, need, since, committing)]

    def observe(
        self, guards: Sequence[Guard], use: ToolUse, step: Step | None, where: Surroundings, *, ok: bool
    ) -> None:
        """Take in one part of a call. A command that failed may still have changed its files."""
        if step or ok:
            changes = (step or use).changes
            for guard in guards:
                self.observe_changes(guard, changes, step, where)
        if not ok or (step and where.is_elsewhere(step)):
            return
        is_staging = step is not None and runs(["git add"], step)
        for guard in guards:
            for need, values in guard.needs.items():
                if _sees_to(need, values, use, step, where):
                    self._note_met(guard, need)
            if step and is_staging and _any_fits(guard.needs.get("changed", ()), step.named, where):
                self.keep(guard, self.record(guard)._replace(staged=self.tick()))
        if step and is_commit(step):
            self.commit = self.tick()

    def observe_changes(
        self, guard: Guard, changes: Sequence[FileChange], step: Step | None, where: Surroundings
    ) -> None:
        """Take in changes to files. One that meets the guard's need never arms it."""
        for change in changes:
            name = next(iter(where.paths.names(change.path)), change.path)
            if ".git" in name.split("/"):
                continue
            if _any_fits(guard.needs.get("changed", ()), [change.path], where):
                self._note_met(guard, "changed")
            elif _arms(guard, change, step, where):
                self._note_armed(guard, name)

    def _is_met(self, guard: Guard, need: Need, since: int, committing: bool) -> bool:
        record = self.record(guard)
        met = record.met.get(need, 0)
        if need == "ran" or need == "tool":
            return met > record.changed
        if need == "read":
            return met > 0
        if need == "changed":
            was_staged = committing and record.staged > since
            return met > since or was_staged or not self.is_armed(guard, since)
        return unhandled(need)

    def _note_met(self, guard: Guard, need: Need) -> None:
        record = self.record(guard)
        self.keep(guard, record._replace(met={**record.met, need: self.tick()}))

    def _note_armed(self, guard: Guard, name: str) -> None:
        record = self.record(guard)
        now = self.tick()
        files = [(other, when) for other, when in record.files.items() if other != name]
        files.append((name, now))
        self.keep(guard, record._replace(changed=now, files=dict(files[-MAX_FILES:])))


def is_commit(step: Step) -> bool:
    """Whether the step starts a new commit. An amendment only adds to the one before it."""
    if "--amend" in step.words or "--dry-run" in step.words:
        return False
    return runs(["git commit"], step)


def _arms(guard: Guard, change: FileChange, step: Step | None, where: Surroundings) -> bool:
    if not guard.changed or not where.paths.covers(guard.changed, change.path, change.tree):
        return False
    if "path" not in guard.unless:
        return True
    return not is_exempt(guard, Occasion.of_file(step, change.path, change.new), where, steps=[])


def _sees_to(need: Need, values: Values, use: ToolUse, step: Step | None, where: Surroundings) -> bool:
    """Whether a part of a call that has succeeded does what the need asks."""
    if need == "ran":
        return step is not None and runs(values, step, loosely=True)
    if need == "tool":
        return tool_matches(values, use)
    if need == "read":
        return _any_fits(values, (step or use).reads, where)
    if need == "changed":
        return False  # `observe_changes` takes these in, since a command can fail and still change a file
    return unhandled(need)


def _any_fits(globs: Values, paths: list[str], where: Surroundings) -> bool:
    return bool(globs) and any(where.paths.covers(globs, path) for path in paths)
