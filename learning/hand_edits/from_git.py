"""Whether git, and not the user's hands, brought a change into a file."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path

from learning.base.clock import parse_time
from learning.base.git import GitError, git
from learning.hand_edits.compare import key, keys_in
from learning.hand_edits.tracker import Suspect

_REFLOG_ENTRIES = 500
_OWN_COMMIT = re.compile(r"commit(?: \((?:initial|amend)\))?:")


def came_from_git(suspect: Suspect) -> bool:
    path, since = Path(suspect.path), parse_time(suspect.written.time) or 0
    before, after = set(map(key, suspect.rewrite.before)), set(map(key, suspect.rewrite.after))
    try:
        for old, new in _moves(path.parent, since):
            was, became = keys_in(_text_at(old, path)), keys_in(_text_at(new, path))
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
    """`git restore` and `git checkout BRANCH -- FILE` leave no trace, but what they bring is in a commit."""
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
