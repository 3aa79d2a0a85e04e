"""What only git can tell a guard: changes that no call showed, and files that are ignored.

Git says which files differ, and their dates say when they changed. So nothing is noted when a turn starts,
and a change still falls in its place before or after a check.
"""

import os
import zlib
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple, Optional

from learning.base.errors import AfterwordError
from learning.base.git import git, ignored_among
from learning.guards.keys import CHECK, Guard
from learning.guards.observing import Observer, least_lines
from learning.guards.state import TICKS_A_SECOND, GuardState, ticks
from learning.guards.triggers import Surroundings
from learning.shell.file_change import FileChange

_PATIENCE = 2  # seconds for each question to git
_UNTIL_NOTED = 5 * TICKS_A_SECOND  # from an edit to the hook that follows it, at most
_MAX_DELETED = 200
_MAX_MEASURED = 100  # files whose added lines are counted
_MAX_COMPARED = 2000  # files, before and after one command
_STATUS = ("status", "--porcelain", "-z", "--untracked-files=all", "--no-renames")
_MAX_READ = 1_000_000


class Touched(NamedTuple):
    """A file that differs from the last commit, or that a recent commit holds."""

    name: str
    when: int
    status: str  # as `git status --porcelain` gives it, or "" once it is committed

    @property
    def is_deleted(self) -> bool:
        return "D" in self.status


class DiskView:
    """One checkout as git sees it. It asks git when it is made, so that `apply` is quick under a lock."""

    def __init__(
        self, guards: Sequence[Guard], where: Surroundings, state: GuardState, worktree: str
    ) -> None:
        self._guards = guards
        self._where = where
        self._worktree = worktree
        self._folder = worktree or where.root
        starts = [start for guard in guards if (start := self._start(guard, state))]
        self._touched = self._differing() + self._committed(min(starts)) if starts else []
        self._touched.sort(key=lambda file: file.when)
        passes = [start for guard in guards if _covers_all(guard) and (start := self._start(guard, state))]
        self._arrived = self._brought_by_git(min(passes)) if passes else []
        self._ignored = self._ignored_among_those_that_armed(state)

    def apply(self, state: GuardState, until: int, others: Sequence[GuardState]) -> None:
        """Take in what changed up to that tick. `others` are the conversations that ran meanwhile."""
        for guard in self._guards:
            observer = Observer([guard], self._where, state)
            for name in self._ignored:
                if name not in guard.changed:  # a guard that spells out an ignored file means it
                    observer.forget(self._path(name))
            start = self._start(guard, state)
            if _covers_all(guard):
                files = self._touched + self._arrived
            else:
                files = [file for file in self._touched if not self._is_anothers(file, guard, others)]
            files = [file for file in files if start and start < file.when <= until]
            files = [file for file in files if self._is_news(file, guard, state)]
            lines = self._added_lines(files, guard, observer, state) if least_lines(guard) else {}
            for file in files:
                change = FileChange(self._path(file.name))
                observer.change(guard, change, file.when, lines.get(file.name, 0), None)

    def deletions(self) -> list[int]:
        """The checksums of the deleted files' paths, for `GuardState.deleted`."""
        return [self._checksum(file) for file in self._touched if file.is_deleted][:_MAX_DELETED]

    def _start(self, guard: Guard, state: GuardState) -> int:
        """From when a change counts, or 0. Anyone's change outdates a check of the whole project."""
        if _covers_all(guard):
            return state.record(guard, self._worktree).met.get(CHECK, 0)
        return state.at_work

    def _is_news(self, file: Touched, guard: Guard, state: GuardState) -> bool:
        """A deleted file has only its folder's date, which later work moves on. So it counts just once."""
        if not file.is_deleted:
            return True
        is_known = self._checksum(file) in state.deleted or len(state.deleted) >= _MAX_DELETED
        return not is_known and state.record(guard, self._worktree).changed < state.at_work

    def _is_anothers(self, file: Touched, guard: Guard, others: Sequence[GuardState]) -> bool:
        """Whether another conversation's call named the file. Its hook then noted it, just afterwards."""
        noted = [other.record(guard, self._worktree).files.get(file.name, 0) for other in others]
        return any(0 < when - file.when < _UNTIL_NOTED for when in noted)

    def _differing(self) -> list[Touched]:
        entries = self._ask(*_STATUS)
        return [
            Touched(entry[3:], self._date(entry[3:]), entry[:2]) for entry in entries.split("\0") if entry
        ]

    def _committed(self, since: int) -> list[Touched]:
        """The files of the commits made here since then. A pull or a switch is nobody's change."""
        recent = ("-g", f"--since=@{since // TICKS_A_SECOND} +0000", "--grep-reflog=^commit")
        files = []
        newest = ""
        committed = 0
        log = self._ask("log", *recent, "--format=/%ct %H", "--no-show-signature", "--name-only", "-z")
        for entry in log.split("\0"):
            name = entry.lstrip("\n")
            if name.startswith("/"):
                second, commit = name[1:].split()
                committed = ticks(int(second) + 1)
                newest = newest or commit
            elif name and os.path.lexists(self._path(name)) and (when := self._date(name)) < committed:
                files.append(Touched(name, when, ""))
        if not files:
            return []
        rewritten = self._ask("diff", "--name-only", "-z", newest, "HEAD", "--").split("\0")
        return [file for file in files if file.name not in rewritten]

    def _brought_by_git(self, since: int) -> list[Touched]:
        """The files that a pull, a merge or a switch may have changed since then."""
        earlier = f"HEAD@{{{since // TICKS_A_SECOND - 1}}}"
        names = self._ask("diff", "--name-only", "-z", "--no-renames", earlier, "HEAD", "--").split("\0")
        return [Touched(name, self._date(name), "") for name in names if name]

    def _ignored_among_those_that_armed(self, state: GuardState) -> list[str]:
        names = {name for guard in self._guards for name in state.record(guard, self._worktree).files}
        names -= {file.name for file in self._touched}
        inside = sorted(name for name in names if name and not os.path.isabs(name))
        return ignored_among(self._folder, inside, seconds=_PATIENCE) or []

    def _added_lines(
        self, files: list[Touched], guard: Guard, observer: Observer, state: GuardState
    ) -> dict[str, int]:
        """How many lines each uncounted file has gained since the last commit."""
        record = state.record(guard, self._worktree)
        counted = max(record.counted, record.spoke, *record.met.values())
        covered = [file for file in files if observer.arms(guard, FileChange(self._path(file.name)))]
        uncounted = [file for file in covered if file.when > counted][:_MAX_MEASURED]
        added = {file.name: self._lines_in(file.name) for file in uncounted if file.status == "??"}
        if tracked := [file.name for file in uncounted if file.status != "??"]:
            diff = self._ask("diff", "-U0", "--no-color", "--no-ext-diff", "HEAD", "--", *tracked)
            lines = [line for line in diff.splitlines() if line[:1] == "+" and not line.startswith("+++ ")]
            added[tracked[-1]] = sum(bool(line[1:].strip()) for line in lines)
        return added

    def _lines_in(self, name: str) -> int:
        if not os.path.isfile(self._path(name)):
            return 0
        with open(self._path(name), "rb") as file:
            return sum(bool(line.strip()) for line in file.readlines(_MAX_READ))

    def _date(self, name: str) -> int:
        """When the file was last written or moved, or when the nearest folder that is left of it was."""
        path = self._path(name)
        while not os.path.lexists(path):
            path = os.path.dirname(path)
        status = os.lstat(path)
        return ticks(status.st_mtime if os.name == "nt" else status.st_ctime)

    def _checksum(self, file: Touched) -> int:
        return zlib.crc32(os.fsencode(self._path(file.name)))

    def _path(self, name: str) -> str:
        return os.path.normpath(os.path.join(self._folder, name))

    def _ask(self, *arguments: str) -> str:
        """Git's answer, or nothing if it has none or is slow: guards then go by the calls alone."""
        try:
            return git(self._folder, *arguments, seconds=_PATIENCE)
        except AfterwordError:
            return ""


def _covers_all(guard: Guard) -> bool:
    return bool(guard.check) and not guard.changed


def fingerprints(checkouts: Iterable[str], is_wanted: Callable[[str], bool]) -> Optional[dict[str, int]]:
    """A checksum of each wanted file that differs from the last commit, or None if that is slow to tell."""
    paths = []
    for checkout in checkouts:
        try:
            entries = git(checkout, *_STATUS, seconds=_PATIENCE).split("\0")
        except AfterwordError:
            return None
        paths += [os.path.normpath(os.path.join(checkout, entry[3:])) for entry in entries if entry]
    if len(paths) > _MAX_COMPARED:
        return None
    return {path: fingerprint(path) for path in paths if is_wanted(path)}


def fingerprint(path: str) -> int:
    if not os.path.isfile(path):
        return -1
    with open(path, "rb") as file:
        return zlib.crc32(file.read(_MAX_READ)) + os.path.getsize(path)
