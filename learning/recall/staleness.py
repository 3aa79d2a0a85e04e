"""A learning that names what the repository has lost is recalled with a warning.

Finding that out takes git and the command, so it is done only for what is about to be recalled, and once
for each commit, or when a file that it names comes or goes.
"""

from __future__ import annotations

import os
from typing import Any

from learning.base.store import read_json
from learning.documents.places import file_stamp
from learning.hosts.roots import git_folder
from learning.index.compiled import pages_index

_SECONDS_TO_CHECK = 3


def findings_path(root: str, worktree: str) -> str:
    """Holds, for each file that was checked, its `check_stamp`, what is gone, and which named paths exist."""
    return pages_index(root, worktree) + ".gone"


def check_stamp(worktree: str, path: str) -> int:
    """It changes when the file does, or HEAD moves. It is 0 where there is no history to ask."""
    head = file_stamp(os.path.join(git_folder(worktree), "logs", "HEAD"))
    return head and head + file_stamp(path)


def what_is_gone(root: str, worktree: str, paths: list[str]) -> dict[str, list[str]]:
    stamps = {path: stamp for path in paths if (stamp := check_stamp(worktree, path))}
    known = read_json(findings_path(root, worktree), {}) if stamps else {}
    if unchecked := [path for path in stamps if not _holds(known.get(path), stamps[path], worktree)]:
        from learning.base.store import write_json
        from learning.index.refresh import run_command

        # Noted first, so that a check which fails or is too slow is not made again at this commit.
        known.update({path: [stamps[path], [], {}] for path in unchecked})
        write_json(findings_path(root, worktree), known)
        run_command(["recheck", *unchecked], worktree, _SECONDS_TO_CHECK)
        known = read_json(findings_path(root, worktree), {})
    return {path: known[path][1] for path in stamps if path in known}


def _holds(finding: list[Any] | None, stamp: int, worktree: str) -> bool:
    if not finding or len(finding) < 3 or finding[0] != stamp:
        return False
    return all(
        os.path.exists(os.path.join(worktree, name)) == existed for name, existed in finding[2].items()
    )
