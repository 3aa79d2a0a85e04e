"""What the keys that take memory mean: which calls arm a guard, and which meet or fail its needs."""

import os
from collections.abc import Sequence
from typing import NamedTuple, Optional

from learning.guards.globs import name_matches
from learning.guards.keys import CHECK, Guard, Need, Precedent, Values, names_a_tool, unhandled
from learning.guards.spellings import runs, written_words
from learning.guards.state import GuardState, Record, Run
from learning.guards.triggers import Occasion, Surroundings, is_exempt, parts_of, tool_matches
from learning.hosts.events import Kind, TaskEnded, ToolResult
from learning.hosts.tools import ToolUse
from learning.shell.file_change import FileChange
from learning.shell.steps import Step

_MAX_MADE = 5
RUN: tuple[Need, ...] = ("ran", CHECK)  # the needs that a command meets, by passing
# What the agent has read or used is true wherever it works, so the main checkout's record holds it.
_ANYWHERE: tuple[Need, ...] = ("read", "tool")
_BY_A_CHANGE: tuple[Precedent, ...] = ("changed", "min_lines")
_VERBOSITY = ("-q", "--quiet", "-v", "--verbose")
_SHELL_SYNTAX = frozenset("!|&;<>()`\n")


class Ending(NamedTuple):
    """How a call ended. `ok` is None if that is not known, and `began` is a tick, or 0."""

    ok: Optional[bool]
    result: Optional[ToolResult] = None
    began: int = 0


class Observer:
    """Writes what happens into the records of some guards."""

    def __init__(self, guards: Sequence[Guard], where: Surroundings, state: GuardState) -> None:
        self._guards = guards
        self._where = where
        self._state = state
        self._start = state.clock  # what is later than this was done by the call in hand

    def call(self, use: ToolUse, ending: Ending) -> None:
        """Take in a call that has run."""
        self._start = self._state.clock
        for step in parts_of(use):
            self.part(use, step, ending)

    def part(self, use: ToolUse, step: Optional[Step], ending: Ending) -> None:
        """Take in one part of a call. A command that failed may still have changed its files."""
        if step or ending.ok:
            self.changes(use, (step or use).changes, step)
        if ending.ok is None or (step and self._where.is_elsewhere(step)):
            return
        checkout = self._where.checkout_of((step and step.folder) or use.cwd)
        for guard in self._guards:
            for key, values in guard.precedents.items():
                if self._brings_about(key, values, use, step, ending):
                    record = self._state.record(guard, checkout)
                    self._state.keep(guard, checkout, record.with_call(key, self._state.tick()))
            if step:
                self._command(guard, checkout, use, step, ending)
            if ending.ok:
                self._success(guard, checkout, use, step)
        if ending.ok and step and is_commit(step):
            self._state.commits[checkout] = self._state.tick()
            self._state.made = []

    def changes(self, use: ToolUse, changes: Sequence[FileChange], step: Optional[Step]) -> None:
        """Take in a call's changes to files. A file that the agent made and then removed is no change."""
        state = self._state
        for change in changes:
            scratch = [path for path in state.made if step and _removes(step, change, path)]
            for path in scratch:
                state.made.remove(path)
                self.forget(path)
            if change.path in scratch or (scratch and not change.tree):
                continue
            if _makes(use, step, change) and not self._has_changed(change.path):
                state.made = [*state.made, change.path][-_MAX_MADE:]
            when = state.tick()
            for guard in self._guards:
                lines = use.added_lines(change) if least_lines(guard) else 0
                self.change(guard, change, when, lines, step)

    def change(self, guard: Guard, change: FileChange, when: int, lines: int, step: Optional[Step]) -> None:
        """Take in one change, made at that tick. One that meets the guard's need never arms it."""
        name = self._name(change.path)
        if ".git" in name.split("/"):
            return
        checkout = self._where.checkout_of(change.path)
        record = self._state.record(guard, checkout)
        if self._any_fits(guard.needs.get("changed", ()), [change.path]):
            record = record.with_met("changed", when)
        elif not self.arms(guard, change, step):
            return
        elif not least_lines(guard):
            record = record.with_change(name, when)
        elif step and not lines:
            return  # the command does not show its text, so git will count it
        elif record.lines + lines < least_lines(guard):
            record = record._replace(lines=record.lines + lines, counted=max(when, record.counted))
        else:
            record = record.with_change(name, when)._replace(lines=0, counted=max(when, record.counted))
        self._state.keep(guard, checkout, record)

    def arms(self, guard: Guard, change: FileChange, step: Optional[Step] = None) -> bool:
        """Whether the guard covers the change. A check with no `changed` covers the whole project."""
        if not guard.watches_files or not self._where.paths.covers(guard.changed, change.path, change.tree):
            return False
        if "path" not in guard.unless:
            return True
        return not is_exempt(guard, Occasion.of_file(step, change.path, change.new), self._where, steps=[])

    def forget(self, path: str) -> None:
        """Take back the changes to a file that turns out not to be part of the work."""
        checkout = self._where.checkout_of(path)
        name = self._name(path)
        for guard in self._guards:
            record = self._state.record(guard, checkout)
            if name in record.files:
                self._state.keep(guard, checkout, record.without_file(name))

    def task_ended(self, ended: TaskEnded) -> None:
        """Take in the result of a background command. It vouches only for what changed before it began."""
        for guard in self._guards:
            for checkout, record in self._state.records(guard.id).items():
                for run in record.runs:
                    if run.task != ended.id:
                        continue
                    passed = ended.ok and not (run.hides_exit_code and _shows_failure(ended.output()))
                    self.result(guard, checkout, run.need, run.began if passed else None)

    def result(self, guard: Guard, checkout: str, need: Need, passed_at: Optional[int]) -> None:
        """Keep the latest result of a command that the guard needs. None means that it failed."""
        record = self._without_run(guard, checkout, need)
        record = record.without_met(need) if passed_at is None else record.with_met(need, passed_at)
        self._state.keep(guard, checkout, record)

    def _brings_about(
        self, key: Precedent, values: Values, use: ToolUse, step: Optional[Step], ending: Ending
    ) -> bool:
        """What each precedent means: whether this part of a call, now that it has run, arms the guard."""
        if key == "changed" or key == "min_lines":
            return False  # `change` counts each file by itself, since git tells of some
        if key == "after":
            tools = tuple(filter(names_a_tool, values))
            commands = [value for value in values if value not in tools]
            if step and commands and self._where.runs(commands, step) and _has_passed(step, ending):
                return True
            return bool(ending.ok and tools) and tool_matches(tools, use)
        return unhandled(key)

    def _command(self, guard: Guard, checkout: str, use: ToolUse, step: Step, ending: Ending) -> None:
        state = self._state
        task = ending.result.background_task if ending.result else ""
        if step.in_background or (use.in_background and not task):
            return  # nothing will say how it ends
        for need in RUN:
            if need not in guard.needs or not _is_run_of(guard, need, use, step):
                continue
            is_overtaken = 0 < ending.began < state.record(guard, checkout).armed <= self._start
            began = ending.began if is_overtaken else state.tick()
            if need == CHECK:
                is_guessed = not _proves(guard.check, use, step, checkout or self._where.root)
                state.keep(guard, checkout, state.record(guard, checkout)._replace(is_guessed=is_guessed))
            if task:
                record = self._without_run(guard, checkout, need)
                run = Run(need, task, began, step.hides_exit_code)
                state.keep(guard, checkout, record._replace(runs=(*record.runs, run)))
            else:
                # Only the whole line says how a check of several commands went.
                is_whole = need == CHECK and not _is_one_command(guard.check)
                passed = ending.ok if is_whole else _has_passed(step, ending)
                self.result(guard, checkout, need, began if passed else None)

    def _success(self, guard: Guard, checkout: str, use: ToolUse, step: Optional[Step]) -> None:
        state = self._state
        for need, values in guard.needs.items():
            if self._sees_to(need, values, use, step):
                home = _home_of(need, checkout)
                state.keep(guard, home, state.record(guard, home).with_met(need, state.tick()))
        wanted = guard.needs.get("changed", ())
        if wanted and step and runs(["git add"], step) and self._any_fits(wanted, step.named):
            state.keep(guard, checkout, state.record(guard, checkout)._replace(staged=state.tick()))

    def _sees_to(self, need: Need, values: Values, use: ToolUse, step: Optional[Step]) -> bool:
        """Whether this part of a call meets the need, just by succeeding."""
        if need == "tool":
            return tool_matches(values, use)
        if need == "read":
            return self._any_fits(values, (step or use).reads)
        if need == "ran" or need == "check" or need == "changed":
            return False  # `_command` and `change` take those in
        return unhandled(need)

    def _without_run(self, guard: Guard, checkout: str, need: Need) -> Record:
        record = self._state.record(guard, checkout)
        return record._replace(runs=tuple(run for run in record.runs if run.need != need))

    def _has_changed(self, path: str) -> bool:
        checkout = self._where.checkout_of(path)
        return any(self._name(path) in self._state.record(guard, checkout).files for guard in self._guards)

    def _name(self, path: str) -> str:
        return next(iter(self._where.paths.names(path)), path)

    def _any_fits(self, globs: Values, paths: list[str]) -> bool:
        return bool(globs) and any(self._where.paths.covers(globs, path) for path in paths)


def is_armed(state: GuardState, guard: Guard, checkout: str, since: int = 0) -> bool:
    """Whether the guard's precedents have all come about, the last since that tick."""
    record = state.record(guard, checkout)
    times = [record.changed if key in _BY_A_CHANGE else record.called.get(key, 0) for key in guard.precedents]
    return not times or (all(times) and max(times) > since)


def unmet(
    state: GuardState, guard: Guard, checkout: str, since: int = 0, *, committing: bool = False
) -> list[Need]:
    """The needs that are not met. `needs.changed` looks back to the tick `since`."""
    if state.damaged:
        return []  # what was lost may have met them
    record = state.record(guard, checkout)

    def is_met(need: Need) -> bool:
        met = state.record(guard, _home_of(need, checkout)).met.get(need, 0)
        if need == "ran" or need == "check" or need == "tool":
            return met > record.armed
        if need == "read":
            return met > 0
        if need == "changed":
            was_staged = committing and record.staged > since
            return met > since or was_staged or not is_armed(state, guard, checkout, since)
        return unhandled(need)

    return [need for need in guard.needs if not is_met(need)]


def least_lines(guard: Guard) -> int:
    """How many added lines it takes to arm the guard, or 0 if any change does."""
    (number,) = guard.precedents.get("min_lines", ("0",))
    return int(number)


def _home_of(need: Need, checkout: str) -> str:
    """The checkout whose record says when the need was met."""
    return "" if need in _ANYWHERE else checkout


def is_commit(step: Step) -> bool:
    """Whether the step starts a new commit. An amendment only adds to the one before it."""
    if "--amend" in step.words or "--dry-run" in step.words:
        return False
    return runs(["git commit"], step)


def _is_run_of(guard: Guard, need: Need, use: ToolUse, step: Step) -> bool:
    """Whether the step runs what is needed. A check of several commands has to end the line as written."""
    if need == "ran" or _is_one_command(guard.check):
        return runs(guard.needs[need], step, loosely=True)
    return step is use.steps[-1] and " ".join(use.script.split()).endswith(" ".join(guard.check.split()))


def _proves(check: str, use: ToolUse, step: Step, top: str) -> bool:
    """Whether a run is as good as afterword's own: all of the check, at the top, with its exit code shown."""
    if use.script.split() == check.split():
        return use.cwd == top
    wanted = [word for word in written_words(check).words if word not in _VERBOSITY]
    words = [word for word in step.words if word not in _VERBOSITY]
    return words[-len(wanted) :] == wanted and step.folder == top and not step.hides_exit_code


def _is_one_command(script: str) -> bool:
    return _SHELL_SYNTAX.isdisjoint(script)


def _has_passed(step: Step, ending: Ending) -> bool:
    """Whether a step succeeded. Where the line hides its exit code, the output has to show a failure."""
    if not ending.ok and not step.command.is_passed_over:
        return False
    return not (step.hides_exit_code and ending.result and _shows_failure(ending.result.text))


def _shows_failure(output: str) -> bool:
    from learning.signals.scripts import shows_failure  # most calls never need it

    return shows_failure(output)


def _makes(use: ToolUse, step: Optional[Step], change: FileChange) -> bool:
    """Whether the change seems to make a new file. If a command overwrote one, git shows it as deleted."""
    if use.kind is Kind.WRITE:
        return not use.replaced(change)
    if change.whole or not step:
        return change.whole
    return not step.command.appends and change.path in step.locate_all(step.command.writes)


def _removes(step: Step, change: FileChange, path: str) -> bool:
    if step.program not in ("rm", "unlink"):
        return False
    if change.tree and path.startswith(change.path + os.sep):
        return True
    folder, name = os.path.split(change.path)
    return os.path.dirname(path) == folder and name_matches(name, os.path.basename(path))
