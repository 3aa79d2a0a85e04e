"""Follow which lines the agent wrote, and notice when they differ after the user has had the floor."""

from __future__ import annotations

import os
from dataclasses import dataclass, field
from itertools import product

from learning.hand_edits.compare import Rewrite, key, keys_in, rewrites
from learning.hosts import views
from learning.hosts.events import Command, Event, FileChanged, HumanTurn, Kind, Place, ToolCall, ToolResult
from learning.hosts.tools import ToolUse
from learning.hosts.views import Excerpt
from learning.shell.file_change import FileChange
from learning.shell.steps import Step

_MOVES_THE_TREE = {
    "am", "apply", "checkout", "cherry-pick", "merge", "pull", "rebase", "reset", "restore", "revert",
    "stash", "switch",
}  # fmt: skip
_INTERPRETERS = ("python", "node", "perl", "ruby")


@dataclass(frozen=True)
class Suspect:
    """A change that the agent did not make, as far as the conversations show."""

    path: str
    rewrite: Rewrite
    written: Place  # the agent's last write to the file
    seen: Place | None  # None if it was seen on disk

    @property
    def in_one_conversation(self) -> bool:
        return self.seen is not None and self.seen.session == self.written.session


@dataclass
class Written:
    """A file as the agent last knew it."""

    place: Place
    turn: int
    excerpts: list[Excerpt] = field(default_factory=list)
    own: set[str] = field(default_factory=set)  # the keys of the lines that it wrote
    replaced: set[str] = field(default_factory=set)  # and of those that it took out

    def replace(self, old: str, new: str) -> None:
        """Make an edit of the agent's in the excerpts. It may name only a part of each line."""
        edited = []
        for was in self.excerpts:
            now = was._replace(text=was.text.replace(old, new))
            before = keys_in(was.text)
            after = keys_in(now.text)
            self.own |= after - before
            self.replaced |= before - after
            edited.append(now)
        self.excerpts = edited


class Tracker:
    """Finds the suspects. Feed it conversations, oldest first, and then the files as they are now."""

    def __init__(self) -> None:
        self.files: dict[str, Written] = {}
        self.suspects: list[Suspect] = []
        self.by_agents: set[tuple[str, str]] = set()  # every path and line that any agent wrote
        self.refused: set[str] = set()  # the files that the agent tried to read, and could not
        self._turn = 0
        self._branch = ""
        self._calls: dict[str, ToolCall] = {}

    def feed(self, event: Event) -> None:
        if event.place.branch and event.place.branch != self._branch:
            self._branch = event.place.branch
            self.files.clear()
        if isinstance(event, (HumanTurn, Command)):
            self._turn += 1
        elif isinstance(event, ToolCall):
            self._calls[event.id] = event
        elif isinstance(event, ToolResult) and event.id in self._calls:
            self._ran(self._calls.pop(event.id), event)
        elif isinstance(event, FileChanged) and event.path in self.files:
            self._see(event.path, views.numbered(event.listing), event.place)

    def see_on_disk(self, path: str, text: str) -> None:
        self._turn += 1
        self._see(path, [Excerpt.whole(text)], None)

    def _ran(self, call: ToolCall, result: ToolResult) -> None:
        use = ToolUse.of(call, result)
        if use.script:  # even a command that failed may have changed files
            self._run(use, call.place)
        elif use.kind is Kind.AGENT:
            self.files.clear()
        elif result.status == "ok" and use.kind is Kind.READ:
            self.refused.discard(use.path)
            if use.path in self.files:
                self._see(use.path, views.read_in(result), result.place)
        elif use.kind is Kind.READ:  # perhaps by a rule from the command line, which no settings file shows
            self.refused.add(use.path)
        elif result.status == "ok" and use.edits_files and use.changes:
            original = views.before_edit(result)
            self._see(use.changes[0].path, original, result.place)
            everywhere = any(replacement.everywhere for replacement in views.replacements(use))
            for change in use.changes:
                self._write(change, original, views.after_edit(result), call.place, everywhere=everywhere)
                original = []

    def _run(self, use: ToolUse, place: Place) -> None:
        """Forget the files that the command may have changed in ways that it does not show."""
        if any(map(_may_change_any_file, use.steps)):
            self.files.clear()
        if any(step.program.startswith(_INTERPRETERS) for step in use.steps):
            for path in list(self.files):
                if os.path.basename(path) in use.script:
                    del self.files[path]
        for change in use.changes:
            self.files.pop(change.path, None)
            self.by_agents.update((change.path, line) for line in keys_in(change.new))
            if change.whole and change.new:
                self._write(change, [], [], place)

    def _write(
        self,
        change: FileChange,
        original: list[Excerpt],
        patched: list[Excerpt],
        place: Place,
        *,
        everywhere: bool = False,
    ) -> None:
        file = self.files.setdefault(change.path, Written(place, self._turn))
        file.place = place
        file.turn = self._turn
        file.excerpts = original or file.excerpts
        old = keys_in(original[0].text if change.whole and original else change.old)
        new = keys_in(change.new)
        file.own = (file.own | (new - old)) - (old - new)
        file.replaced |= old - new
        self.by_agents.update((change.path, line) for line in new - old)
        if change.whole:
            file.excerpts = [Excerpt.whole(change.new)]
        elif change.old and _is_found(change.old, file.excerpts, everywhere=everywhere):
            file.replace(change.old, change.new)
        else:
            # The old text may be a part of a line, which has another key than the line.
            untouched = [each for each in file.excerpts if not any(line in key(each.text) for line in old)]
            file.excerpts = untouched + (patched or [Excerpt(change.new)])

    def _see(self, path: str, shown: list[Excerpt], place: Place | None) -> None:
        file = self.files.get(path)
        if file is None:
            return
        found: list[Rewrite] = []
        for old, new in product(file.excerpts, shown):
            found += rewrites(old, new)
        for rewrite in found:
            # What changes within the agent's own turn is the work of its commands, or of hooks.
            if self._turn > file.turn and _is_of_own_lines(rewrite, file):
                self.suspects.append(Suspect(path, rewrite, file.place, place))
            file.own -= set(map(key, rewrite.before or rewrite.neighbours))
        if len(shown) == 1 and shown[0].is_whole:
            file.excerpts = shown


def _is_found(text: str, excerpts: list[Excerpt], *, everywhere: bool) -> bool:
    """Whether replacing it in the excerpts does what the edit did."""
    places = sum(excerpt.text.count(text) for excerpt in excerpts)
    return places == 1 or (everywhere and places > 1)


def _may_change_any_file(step: Step) -> bool:
    if step.git:
        return step.git[0] in _MOVES_THE_TREE
    return any(word in ("--fix", "fix", "generate") or word.endswith(":fix") for word in step.words)


def _is_of_own_lines(rewrite: Rewrite, file: Written) -> bool:
    after = set(map(key, rewrite.after))
    if after and after <= file.replaced:  # as after a stash or a restore
        return False
    if rewrite.before:
        return not file.own.isdisjoint(map(key, rewrite.before))
    return file.own.issuperset(map(key, rewrite.neighbours))
