"""What guards remember of a conversation: for each, when the things that it cares about last happened.

Times are ticks of a counter, so "the lint ran after the last change" is a comparison of two numbers, and
the state does not grow with the conversation. It holds the names of files, and never a command.
"""

from __future__ import annotations

from learning.guards import triggers

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from learning.guards.triggers import Surroundings
    from learning.hosts.tools import ToolUse
    from learning.index.compiled import ArmedGuard
    from learning.shell.file_change import FileChange
    from learning.shell.steps import Step

MAX_GUARDS = 1000
MAX_FILES = 5  # for each guard; they only serve to name what armed it


class GuardState:
    """A view of `data`, which is plain JSON and is changed in place.

    The conversation has the ticks `turn`, `finish`, `commit` and `settled` (the last commit before this
    turn). A guard's record has `changed`, `spoke` and `allowed`, and one for each way of meeting its needs.
    """

    def __init__(self, data: dict[str, Any]) -> None:
        self.data = data
        self._records: dict[str, dict[str, Any]] = data.setdefault("guards", {})

    def tick(self) -> int:
        self.data["clock"] = self.when("clock") + 1
        return self.when("clock")

    def when(self, event: str) -> int:
        return int(self.data.get(event, 0))

    def record(self, guard: ArmedGuard) -> dict[str, Any]:
        return self._records.get(guard["id"], {})

    def update(self, guard: ArmedGuard, **facts: object) -> None:
        self._records[guard["id"]] = {**self._records.pop(guard["id"], {}), **facts}
        if len(self._records) > MAX_GUARDS:
            del self._records[next(iter(self._records))]

    def supposing(self, guard: ArmedGuard) -> GuardState:
        """A copy to try out what a call would do to one guard."""
        return GuardState({**self.data, "guards": {guard["id"]: self.record(guard)}})

    def observe(
        self, guards: list[ArmedGuard], use: ToolUse, step: Step | None, where: Surroundings, *, ok: bool
    ) -> None:
        """Take in one part of a call. A command that failed may still have changed its files."""
        if step or ok:
            changes = (step or use).changes
            for guard in guards:
                self.observe_changes(guard, changes, step, where)
        if not ok or (step and where.is_elsewhere(step)):
            return
        for guard in guards:
            for way in _ways_met(guard, use, step, where):
                self.update(guard, **{way: self.tick()})
        if step and is_commit(step):
            self.data["commit"] = self.tick()

    def observe_changes(
        self, guard: ArmedGuard, changes: list[FileChange], step: Step | None, where: Surroundings
    ) -> None:
        needed = guard.get("needs", {}).get("changed")
        for change in changes:
            names = where.paths.names(change.path) or [change.path]
            if ".git" in names[0].split("/"):
                continue
            if needed and where.paths.covers(needed, change.path):
                self.update(guard, needed=self.tick())
            elif _arms(guard, change, step, where):
                now = self.tick()
                others = [pair for pair in self.record(guard).get("files", []) if pair[0] != names[0]]
                self.update(guard, changed=now, files=[*others, [names[0], now]][-MAX_FILES:])

    def missing(self, guard: ArmedGuard, window: str = "") -> list[str]:
        """The keys of `needs` that are not met. `needs.changed` looks back to the event `window`."""
        if self.data.get("damaged"):
            return []  # what was lost may have met them
        record, start = self.record(guard), self.when(window)
        changed = record.get("changed", 0)
        needed = max(record.get("needed", 0), record.get("staged", 0) if window == "commit" else 0)
        is_met = {
            "ran": record.get("ran", 0) > changed,
            "tool": record.get("tool", 0) > changed,
            "read": "read" in record,
            "changed": needed > start or ("changed" in guard and changed <= start),
        }
        return [key for key in guard.get("needs", {}) if not is_met[key]]

    def files_since(self, guard: ArmedGuard, start: int) -> list[str]:
        return [name for name, when in self.record(guard).get("files", []) if when > start]


def is_commit(step: Step) -> bool:
    """An amendment adds to the commit before it, so it starts no new one."""
    if step.program != "git" or "--amend" in step.words or "--dry-run" in step.words:
        return False
    return triggers.runs([["git", "commit"]], step)


def _arms(guard: ArmedGuard, change: FileChange, step: Step | None, where: Surroundings) -> bool:
    if "changed" not in guard or not where.paths.covers(guard["changed"], change.path, change.tree):
        return False
    unless = guard.get("unless", {})
    occasion = triggers.Occasion.of_file(step, change.path, change.new)
    return "path" not in unless or not triggers.is_exempt(unless, occasion, where, None)


def _ways_met(guard: ArmedGuard, use: ToolUse, step: Step | None, where: Surroundings) -> list[str]:
    needs, ways = guard.get("needs", {}), []
    if "ran" in needs and step and triggers.runs(needs["ran"], step, loosely=True):
        ways.append("ran")
    if "tool" in needs and triggers.tool_matches(needs["tool"], use):
        ways.append("tool")
    if "read" in needs and _any_fits(needs["read"], (step or use).reads, where):
        ways.append("read")
    is_staging = "changed" in needs and step and triggers.runs([["git", "add"]], step)
    if is_staging and step and _any_fits(needs["changed"], step.named, where):
        ways.append("staged")
    return ways


def _any_fits(globs: list[str], paths: list[str], where: Surroundings) -> bool:
    return any(where.paths.covers(globs, path) for path in paths)
