"""Whether the lines that a conversation wrote show that it was part of the work.

Unrelated edits share stock lines, such as `raise NotImplementedError`. A line is rare if the repository did
not have it before the work, and few conversations wrote it. Time alone cannot decide: a squash hides
how long ago the work began.
"""

from __future__ import annotations

import tempfile
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from learning.base.git import GitError, git
from learning.workflows.learn_plan.diff import Diff

_ENOUGH = 3
_MOST_LOOKED_UP = 100  # lines of one conversation


@dataclass(frozen=True)
class SharedLines:
    """One edit's lines that the diff adds to the same file."""

    position: int | None
    file: str
    lines: set[str]
    time: float


@dataclass
class Writing:
    """What one conversation wrote."""

    lines: set[str] = field(default_factory=set)
    edits: list[SharedLines] = field(default_factory=list)

    @property
    def shared(self) -> set[str]:
        return {line for edit in self.edits for line in edit.lines}

    def ties(self, diff: Diff, rare: set[str]) -> list[SharedLines]:
        """The edits that are part of the work; none, if the likeness could be chance."""
        telling = [edit for edit in self.edits if edit.lines & rare]
        if any(edit.time >= diff.began for edit in telling):
            return telling
        # Earlier than the commits say, so it takes more: several lines, or most of a small change.
        own = len(self.shared & rare)
        if own >= _ENOUGH or 2 * own > sum(map(len, diff.added.values())):
            return telling
        # Moving code writes no new line, but most of what it writes is in the diff.
        timely = [edit for edit in self.edits if edit.time >= diff.began]
        moved = {line for edit in timely for line in edit.lines}
        return timely if len(moved) >= _ENOUGH and 2 * len(moved) > len(self.lines) else []


def rare_lines(root: Path, base: str, writings: list[Writing]) -> set[str]:
    """Of the shared lines, those that few conversations wrote and no file had at `base`."""
    writers = Counter(line for each in writings for line in each.lines)
    longest = (line for each in writings for line in sorted(each.shared, key=len)[-_MOST_LOOKED_UP:])
    lines = {line for line in longest if writers[line] < _ENOUGH}
    if not lines:
        return set()
    with tempfile.TemporaryDirectory() as folder:
        patterns = Path(folder, "lines")
        patterns.write_bytes("\n".join(lines).encode(errors="replace"))
        plain = ("--no-color", "--no-line-number", "--no-column", "--no-recurse-submodules", "-h", "-I")
        try:
            found = git(root, "grep", *plain, "--fixed-strings", "-f", str(patterns), base, "--")
        except GitError:  # it found none
            return lines
    return lines - {line.strip() for line in found.split("\n")}
