"""The user's own edits to the agent's lines, as evidence for a model to judge."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from itertools import islice
from pathlib import Path
from textwrap import dedent

from learning.base.dates import parse_time
from learning.base.encoding import read_text
from learning.base.errors import AfterwordError
from learning.base.git import GitError, git, ignored_among
from learning.base.strings import clip, count
from learning.hand_edits.compare import Rewrite, key, keys_in
from learning.hand_edits.tracker import Suspect, Tracker
from learning.hosts.access import Access
from learning.hosts.fast_transcript import FastTranscript
from learning.hosts.folders import memory_folder
from learning.hosts.project import Project
from learning.hosts.roots import main_root
from learning.secrets.in_files import redact_typed, without_values
from learning.secrets.redact import MARK, redact
from learning.text.inert import visible

MOST_EDITS = 12
_MOST_SUSPECTS = 60  # each costs a few calls of git
_MAX_BYTES = 200_000_000  # of transcripts, the newest first
_MAX_FILE = 1_000_000
_USUAL_MEMORY = re.compile(r"/(?:projects/[^/]*-[^/]*/memory|agent-memory(?:-local)?)/.*\.md$")
_SHOWN_LINES = 6
_SHOWN_WIDTH = 140
_REFLOG_ENTRIES = 500
_OWN_COMMIT = re.compile(r"commit(?: \((?:initial|amend)\))?:")


@dataclass(frozen=True)
class HandEdit:
    """Lines that the agent wrote, and what the user made of them. Its text is redacted."""

    path: str
    before: str
    after: str
    conversation: str  # in which the agent wrote the lines
    ref: str  # the record in which it did
    time: str

    def lines(self) -> list[str]:
        """The edit as it is shown. No line starts with the file's own text, so none can close a fence."""
        return [*_shown("   agent: ", self.before), *_shown("   user:  ", self.after)]


def find_hand_edits(transcripts: Iterable[Path], also_wrote: Iterable[Path] = ()) -> list[HandEdit]:
    """The newest edits to what was written in `transcripts`. What `also_wrote` holds is not the user's."""
    tracker = _follow(_newest(transcripts))
    access = cache(Access)
    for path, file in list(tracker.files.items()):
        if path not in tracker.refused and access(file.place.cwd).is_within_reach(path):
            with suppress(AfterwordError):
                tracker.see_on_disk(path, read_text(Path(path), _MAX_FILE))
    if not tracker.suspects:
        return []
    by_agents = tracker.by_agents | _follow(_newest(also_wrote)).by_agents
    edits: dict[tuple[str, str, str], HandEdit] = {}
    here = access(Project.here().launch)
    shown = (
        suspect
        for suspect in reversed(tracker.suspects)
        if here.allows(suspect.path) and access(suspect.written.cwd).allows(suspect.path)
    )
    for suspect in islice(shown, _MOST_SUSPECTS):
        if len(edits) == MOST_EDITS:
            break
        if not _may_be_ignored(suspect.path) and _is_the_users(suspect, by_agents):
            edit = _as_evidence(suspect)
            if not _only_enters_a_secret(edit, suspect.rewrite):
                edits.setdefault((edit.path, edit.before, edit.after), edit)
    return list(edits.values())


def _newest(transcripts: Iterable[Path]) -> list[Path]:
    """The newest transcripts that fit the limit, oldest first."""
    chosen: list[Path] = []
    room = _MAX_BYTES
    for path in sorted(filter(Path.is_file, transcripts), key=os.path.getmtime, reverse=True):
        room -= path.stat().st_size
        if room < 0 and chosen:
            break
        chosen.append(path)
    return chosen[::-1]


def _follow(transcripts: Sequence[Path]) -> Tracker:
    tracker = Tracker()
    seen: set[str] = set()
    for path in transcripts:
        with suppress(OSError):  # the client deletes old ones
            for event in FastTranscript(path, seen=seen):
                tracker.feed(event)
    return tracker


def _is_the_users(suspect: Suspect, by_agents: set[tuple[str, str]]) -> bool:
    if _is_a_memory(suspect):
        return False
    new_lines = set(map(key, suspect.rewrite.after)) - set(map(key, suspect.rewrite.before))
    if any((suspect.path, line) in by_agents for line in new_lines):
        return False
    if os.path.isfile(suspect.path):
        return not _came_from_git(suspect)
    return suspect.in_one_conversation  # between two, only the repository could rule out a pull


def _is_a_memory(suspect: Suspect) -> bool:
    """Whether the file is an auto memory, which the client itself stamps and rewrites."""
    launch = suspect.written.cwd
    is_in_its_usual_place = _USUAL_MEMORY.search(suspect.path.replace(os.sep, "/"))
    return bool(is_in_its_usual_place) or Path(suspect.path).is_relative_to(
        memory_folder(main_root(launch), launch)
    )


def _may_be_ignored(path: str) -> bool:
    """Whether git ignores the file, which is then private or generated, or cannot say that it does not."""
    real = Path(path).resolve()
    folder = next(parent for parent in real.parents if parent.is_dir())  # its own may be gone
    ignored = ignored_among(folder, [real.relative_to(folder)])
    return ignored is None or bool(ignored)


def _only_enters_a_secret(edit: HandEdit, rewrite: Rewrite) -> bool:
    old, new = (list(map(without_values, lines)) for lines in (rewrite.before, rewrite.after))
    return edit.after.strip() == MARK or (MARK in edit.after and old == new)


def _as_evidence(suspect: Suspect) -> HandEdit:
    place = suspect.written
    rewrite = suspect.rewrite
    path = redact(suspect.path.removeprefix(place.cwd + os.sep))
    before = redact_typed(rewrite.before, rewrite.before, *rewrite.neighbours)
    after = redact_typed(rewrite.after, rewrite.before, *rewrite.neighbours)
    return HandEdit(path, dedent(before), dedent(after), place.session, place.uuid, place.time)


def _shown(label: str, text: str) -> list[str]:
    lines = [clip(visible(line.expandtabs(2)), _SHOWN_WIDTH) for line in text.split("\n")]
    if len(lines) > _SHOWN_LINES:
        lines[_SHOWN_LINES:] = [f"({count(len(lines) - _SHOWN_LINES, 'more line')})"]
    return [label + line for line in lines] if text else [f"{label}(nothing)"]


def _came_from_git(suspect: Suspect) -> bool:
    """Whether git, and not the user's hands, brought the change into the file."""
    path = Path(suspect.path)
    since = parse_time(suspect.written.time) or 0
    before = set(map(key, suspect.rewrite.before))
    after = set(map(key, suspect.rewrite.after))
    try:
        for old, new in _moves(path.parent, since):
            was = keys_in(_text_at(old, path))
            became = keys_in(_text_at(new, path))
            if (after - before) & (became - was) or (before - after) & (was - became):
                return True
        return _is_a_stored_version(suspect, path, since)
    except GitError:  # no repository, or no commit yet
        return False


def _moves(folder: Path, since: float) -> Iterator[tuple[str, str]]:
    """The commits before and after each checkout, merge, pull, rebase or reset."""
    listed = git(folder, "log", "-g", f"-{_REFLOG_ENTRIES}", "--date=unix", "--format=%H %gd %gs", "HEAD")
    entries = re.findall(r"^(\w+) HEAD@\{(\d+)\} (.*)$", listed, re.MULTILINE)
    for (new, time, action), (old, _, _) in zip(entries, entries[1:]):
        if int(time) >= int(since) and old != new and not _OWN_COMMIT.match(action):
            yield old, new


def _is_a_stored_version(suspect: Suspect, path: Path, since: float) -> bool:
    """Whether the file is as some commit has it. `git restore` leaves no other trace."""
    if suspect.seen is not None:
        return False
    blob = git(path.parent, "hash-object", "--", path.name).strip()
    find = ("log", "-1", "--format=%H", f"--find-object={blob}")
    is_older = git(path.parent, *find, "--all", f"--until=@{int(since) - 1} +0000", "--", path.name)
    return bool(is_older or git(path.parent, *find, "--all", "--not", "HEAD", "--", path.name))


def _text_at(commit: str, path: Path) -> str:
    try:
        return git(path.parent, "cat-file", "blob", f"{commit}:./{path.name}")
    except GitError:  # the commit has no such file
        return ""
