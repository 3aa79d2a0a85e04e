"""What guards remember: for each guard in each checkout, when the things that it cares about last happened.

Times are ticks of a clock that never repeats itself, so "the lint ran after the last change" is a comparison
of two numbers, and the state does not grow with the conversation. Hooks set the clock to the microsecond, so
a tick also compares with a file's date or a transcript's. The state holds names of files, and never a
command or a prompt.

A checkout is named by its folder, and the project's main one by "".
"""

from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import Any, NamedTuple, Optional

from learning.guards.keys import Guard, Need, Precedent

MAX_RECORDS = 1000
MAX_FILES = 5  # for each guard; they serve to name what armed it
TICKS_A_SECOND = 1_000_000


class Run(NamedTuple):
    """A command that may meet a need, and that is still running in the background."""

    need: Need
    task: str
    began: int
    hides_exit_code: bool


class Record(NamedTuple):
    """What one guard remembers of one checkout. Each number is a tick unless it says, and 0 means never."""

    changed: int = 0  # a change armed it
    files: Mapping[str, int] = MappingProxyType({})  # the latest files that did, and when
    unnamed: int = 0  # the last change that has dropped out of `files`
    lines: int = 0  # how many have been added since it was last armed, met or spoke
    counted: int = 0  # the last change whose lines were counted
    called: Mapping[Precedent, int] = MappingProxyType({})  # when a call last brought each about
    met: Mapping[Need, int] = MappingProxyType({})  # when each of its needs was last seen to
    is_guessed: bool = False  # its check counts as passed only by a run of the agent's that was not quite it
    runs: Sequence[Run] = ()
    staged: int = 0  # `git add` named the file that it needs changed
    spoke: int = 0
    allowed: int = 0  # the user said yes to its question
    once: int = 0  # the user let one call through, which has yet to be made
    denied: Mapping[str, int] = MappingProxyType({})  # how many calls of each agent it has denied
    asked: Optional[str] = None  # the call that the user is being asked about

    @property
    def armed(self) -> int:
        return max([self.changed, *self.called.values()])

    def files_since(self, start: int) -> list[str]:
        return [name for name, when in self.files.items() if when > start]

    def with_change(self, name: str, when: int) -> "Record":
        changes = {**self.files, name: max(when, self.files.get(name, 0))}
        files = sorted(changes.items(), key=lambda file: file[1])
        unnamed = max([self.unnamed, *(tick for _, tick in files[:-MAX_FILES])])
        return self._replace(changed=max(self.changed, when), files=dict(files[-MAX_FILES:]), unnamed=unnamed)

    def without_file(self, name: str) -> "Record":
        """The record as if that file had never changed."""
        if name not in self.files:
            return self
        files = {other: when for other, when in self.files.items() if other != name}
        return self._replace(files=files, changed=max([self.unnamed, *files.values()]))

    def with_call(self, key: Precedent, when: int) -> "Record":
        return self._replace(called={**self.called, key: max(when, self.called.get(key, 0))})

    def with_met(self, need: Need, when: int) -> "Record":
        return self._replace(met={**self.met, need: max(when, self.met.get(need, 0))}, lines=0)

    def without_met(self, need: Need) -> "Record":
        return self._replace(met={other: when for other, when in self.met.items() if other != need})

    def to_json(self) -> dict[str, object]:
        return {name: value for name, value in self._asdict().items() if value != self._field_defaults[name]}

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> "Record":
        known = {name: value for name, value in stored.items() if name in cls._fields}
        known["files"] = dict(known.get("files", {}))
        known["called"] = dict(known.get("called", {}))
        known["runs"] = tuple(Run(*run) for run in known.get("runs", ()))
        return cls(**known)


_NO_RECORD = Record()


class GuardState:
    """The memory of all guards in one conversation."""

    def __init__(self, *, damaged: bool = False) -> None:
        self.damaged = damaged  # it was lost in this turn
        self.clock = 0
        self.turn = 0  # the user last spoke
        self.finish = 0
        self.at_work = 0  # since when the agent has been working, or 0 while it waits
        self.commits: dict[str, int] = {}  # the last in each checkout
        self.earlier_commits: dict[str, int] = {}  # the last before this turn
        self.made: list[str] = []  # the latest files that the agent has made, and not yet committed
        self.deleted: list[int] = []  # checksums of the files that git showed as deleted at the last finish
        self.guards: dict[str, Record] = {}  # by `record_key`, the least recently changed first
        self.known: dict[str, list[int]] = {}  # the guards that it covers, with `adopting`'s checksums
        self.hushed: list[str] = []  # the guards whose `unless` the user's last message fits
        self.told: dict[str, list[str]] = {}  # for the main agent ("") and each subagent, its lessons
        self.denied: list[str] = []  # the records of the guards that denied the last call to be denied
        self.allowing: Optional[str] = None  # the call of `afterword guard allow` that awaits the user
        self.sent_back: list[str] = []  # the records of the guards that have just sent the agent back
        self.has_sent_back = False  # in this turn
        self.running: list[str] = []  # background tasks, at the last finish
        self.left_running: list[str] = []  # those that outlived an earlier turn

    def to_json(self) -> dict[str, object]:
        blank = vars(GuardState())
        stored = {name: value for name, value in vars(self).items() if value != blank[name]}
        if self.guards:
            stored["guards"] = {key: record.to_json() for key, record in self.guards.items()}
        return stored

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> "GuardState":
        state = cls()
        for name in stored.keys() & vars(state).keys():
            setattr(state, name, stored[name])
        state.guards = {key: Record.from_json(record) for key, record in stored.get("guards", {}).items()}
        return state

    def copy(self) -> "GuardState":
        """A copy on which to try something out."""
        other = GuardState()
        for name, value in vars(self).items():
            setattr(other, name, value.copy() if isinstance(value, (dict, list)) else value)
        return other

    def for_a_new_conversation(self) -> "GuardState":
        """What is still true of the work, without what the last agent was told, read or allowed."""
        state = GuardState()
        for name in ("clock", "finish", "commits", "made", "deleted", "known"):
            setattr(state, name, getattr(self, name))
        for key, record in self.guards.items():
            state.guards[key] = record.without_met("read")._replace(
                spoke=0, allowed=0, once=0, denied={}, asked=None
            )
        return state

    def tick(self) -> int:
        self.clock += 1
        return self.clock

    def set_clock(self, seconds: float) -> None:
        """Move the clock on to this time. It never goes back."""
        self.clock = max(self.clock, ticks(seconds))

    def record(self, guard: Guard, checkout: str = "") -> Record:
        return self.guards.get(record_key(guard.id, checkout), _NO_RECORD)

    def records(self, guard_id: str) -> dict[str, Record]:
        """A guard's record for each checkout in which it has one."""
        found = {}
        for key, record in self.guards.items():
            owner, _, checkout = key.partition("\t")
            if owner == guard_id:
                found[checkout] = record
        return found

    def keep(self, guard: Guard, checkout: str, record: Record) -> None:
        key = record_key(guard.id, checkout)
        self.guards.pop(key, None)
        self.guards[key] = record
        if len(self.guards) > MAX_RECORDS:
            del self.guards[next(iter(self.guards))]

    def awaited_tasks(self) -> set[str]:
        """The background tasks whose result some guard is waiting for."""
        return {run.task for record in self.guards.values() for run in record.runs}


def record_key(guard_id: str, checkout: str) -> str:
    return f"{guard_id}\t{checkout}" if checkout else guard_id


def ticks(seconds: float) -> int:
    return int(seconds * TICKS_A_SECOND)
