"""What ties each of a project's conversations to the work, and the plans in it.

A branch or a commit is a tie, and so is writing the diff's lines. Unrelated edits share stock lines, such as
`raise NotImplementedError`, so only rare ones count: the repository did not have them before the work, and
few conversations wrote them. Time alone cannot decide, since a squash hides how long ago the work began.
"""

from __future__ import annotations

import re
import tempfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from learning.base.dates import parse_time
from learning.base.git import GitError, git
from learning.hosts.conversations import conversation_id, subagents_of
from learning.hosts.events import CarriedPlan, Command, Event, HumanTurn, Kind, ToolCall, ToolResult
from learning.hosts.fast_transcript import FastTranscript
from learning.hosts.tools import ToolUse
from learning.hosts.transcript import Transcript
from learning.shell.file_change import FileChange
from learning.workflows.learn_plan.landed_work import Diff, telling_lines

_ENOUGH = 3
_MOST_LOOKED_UP = 100  # lines of one conversation

_ACTING = (Kind.SHELL, Kind.AGENT)

_COMMIT_MADE = re.compile(r"^\[[^]\n]{1,200} ([0-9a-f]{7})[0-9a-f]*\] ", re.MULTILINE)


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
        if len(moved) >= _ENOUGH and 2 * len(moved) > len(self.lines):
            return timely
        return []


def _rare_lines(root: Path, base: str, writings: list[Writing]) -> set[str]:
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


@dataclass(frozen=True)
class ProposedPlan:
    """A plan that was put to the user."""

    text: str
    is_approved: bool
    position: int  # how many events of its conversation come before the work on it
    branch: str
    time: float


@dataclass
class TiedConversation:
    path: Path
    tie: str = ""  # what shows that it is part of the work
    deeds: list[int] = field(default_factory=list)  # the positions of its edits and commits in the work
    doubt: str = ""  # without a tie, what suggests that it may be
    writing: Writing = field(default_factory=Writing)
    last_action: int = -1  # the position of its last edit or command
    wrote_plan_at: int | None = None
    reached_branch_at: int | None = None
    started: str = ""
    proposals: list[ProposedPlan] = field(default_factory=list)

    @property
    def id(self) -> str:
        return conversation_id(self.path)

    @property
    def subagents(self) -> list[Path]:
        return [Path(path) for path in subagents_of(self.path)]

    def add_tie(self, position: int | None, reason: str) -> None:
        self.tie = self.tie or reason
        if position is not None:
            self.deeds.append(position)


@dataclass(frozen=True)
class Clues:
    """What is known of the work before any conversation is read."""

    diff: Diff | None
    branch: str
    plan_file: str  # how its path ends


def own_work(transcript: Transcript) -> Iterator[tuple[int, Event]]:
    """Numbered events, without the turns of /learn-plan itself: analysts must not read earlier reports."""
    is_learning = False
    for position, event in enumerate(transcript):
        if isinstance(event, Command) or (isinstance(event, HumanTurn) and event.via == "prompt"):
            is_learning = False
        if not is_learning:
            yield position, event
        is_learning = is_learning or _starts_learning(event)


def read_conversation(path: Path, clues: Clues) -> TiedConversation:
    conversation = TiedConversation(path)
    reader = _Reader(conversation, clues)
    for position, event in own_work(FastTranscript(path)):
        reader.take(position, event)
    if conversation.tie:
        return conversation
    for subagent in conversation.subagents:
        for event in FastTranscript(subagent):
            reader.take(None, event)
    return conversation


def tie_by_lines(conversations: list[TiedConversation], root: Path, diff: Diff) -> None:
    rare = _rare_lines(root, diff.base, [each.writing for each in conversations])
    for conversation in conversations:
        if conversation.writing.shared & rare:
            conversation.doubt = "wrote a few of the same lines"
        for edit in conversation.writing.ties(diff, rare):
            conversation.add_tie(edit.position, f"wrote lines that the diff adds to {edit.file}")


def _starts_learning(event: Event) -> bool:
    if isinstance(event, ToolCall) and event.kind is Kind.SKILL:
        return ToolUse.of(event).skill.rpartition(":")[2] == "learn-plan"
    return isinstance(event, Command) and event.name.rpartition(":")[2] == "learn-plan"


class _Reader:
    """Follows a conversation's events, and fills in its `TiedConversation`."""

    def __init__(self, conversation: TiedConversation, clues: Clues) -> None:
        self._conversation = conversation
        self._diff = clues.diff
        self._branch = clues.branch
        self._plan_file = clues.plan_file
        self._waiting: dict[str, ToolCall] = {}

    def take(self, position: int | None, event: Event) -> None:
        """Take in the next event. A subagent's events have no position in the conversation."""
        conversation = self._conversation
        conversation.started = conversation.started or event.place.time
        if _starts_learning(event):
            self._branch = ""  # learning from a branch is not working on it
        if self._branch and event.place.branch == self._branch and not conversation.tie:
            self._ran_on_the_branch(position, event)
        if isinstance(event, ToolCall) and (event.edits_files or event.kind in (*_ACTING, Kind.PLAN)):
            self._waiting[event.id] = event
        elif isinstance(event, ToolResult) and (call := self._waiting.pop(event.id, None)):
            self._finished(position, call, event)
        elif isinstance(event, CarriedPlan):
            self._proposed(event.text, True, position or 0, event)

    def _ran_on_the_branch(self, position: int | None, event: Event) -> None:
        """Tie it to the work, unless it ran too early: a name such as `fix` is used again and again."""
        time = parse_time(event.place.time)
        if self._diff and time and time < self._diff.forked:
            self._conversation.doubt = f"ran on an earlier {self._branch}"
        else:
            self._conversation.tie = f"ran on {self._branch}"
            self._conversation.reached_branch_at = position

    def _finished(self, position: int | None, call: ToolCall, result: ToolResult) -> None:
        use = ToolUse.of(call)
        if call.kind is Kind.PLAN:
            text = (result.plan or use.plan).strip()
            if text and position is not None:
                self._proposed(text, result.status == "ok", position + 1, call)
        elif call.kind in _ACTING:
            self._acted(position)
            if not self._diff or "commit" not in use.script:
                return
            if ours := self._diff.commits.intersection(_COMMIT_MADE.findall(result.text)):
                self._conversation.add_tie(position, f"made commit {min(ours)}")
        elif result.status == "ok":
            for change in use.changes:
                self._edited(position, call, change, result.original if change.whole else change.old)

    def _proposed(self, text: str, is_approved: bool, position: int, event: Event) -> None:
        time = parse_time(event.place.time) or 0
        self._conversation.proposals.append(
            ProposedPlan(text, is_approved, position, event.place.branch, time)
        )

    def _edited(self, position: int | None, call: ToolCall, change: FileChange, old: str) -> None:
        path = change.path.replace("\\", "/")
        if self._plan_file and f"/{path}".endswith(f"/{self._plan_file}"):
            if self._conversation.wrote_plan_at is None and position is not None:
                self._conversation.wrote_plan_at = position + 1
            return
        self._acted(position)
        time = parse_time(call.place.time) or 0
        if not self._diff or time > self._diff.ended:
            return
        new_lines = telling_lines(change.new) - telling_lines(old)
        self._conversation.writing.lines |= new_lines
        if not (file := _changed_file(path, self._diff)):
            return
        if shared := new_lines & self._diff.added.get(file, set()):
            self._conversation.writing.edits.append(SharedLines(position, file, shared, time))
        if time >= self._diff.forked:
            self._conversation.doubt = "edited the same files"

    def _acted(self, position: int | None) -> None:
        self._conversation.last_action = position or self._conversation.last_action


def _changed_file(path: str, diff: Diff) -> str:
    """The diff's file that a path ends in, or "". The edit may have been made in a worktree that is gone."""
    while path and path not in diff.files:
        path = path.partition("/")[2]
    return path
