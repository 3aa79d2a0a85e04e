"""Keep journals that were written on the same day, on other branches or by teammates, from conflicting."""

from __future__ import annotations

from pathlib import Path

from learning.base.errors import AfterwordError
from learning.base.git import git
from learning.base.strings import slugify
from learning.changes.workspace import Workspace

_TRUNKS = ("main", "master", "trunk")
_KEEP_BOTH = "# A journal is only added to, so a merge keeps the lines of both sides.\n*.md merge=union\n"


def branch_suffix(worktree: Path, journal: Path) -> str:
    """Each branch has files of its own. A merge driver would not do: GitHub's merge button uses none."""
    branch = _ask(worktree, "branch", "--show-current") or _ask(worktree, "rev-parse", "--short", "HEAD")
    default = _ask(worktree, "symbolic-ref", "--short", "refs/remotes/origin/HEAD").partition("/")[2]
    if not branch or branch in ([default] if default else _TRUNKS) or _is_private(worktree, journal):
        return ""
    return "." + slugify(branch, 100, fallback=branch.encode().hex()[:16])


def stage_merge_rule(files: Workspace, journal: Path) -> None:
    """Teammates on one branch write the same file, so git is told how to merge it."""
    worktree, attributes = files.project.worktree, journal / ".gitattributes"
    if not files.exists(attributes) and _ask(worktree, "remote") and not _is_private(worktree, journal):
        files.write(attributes, _KEEP_BOTH)


def _is_private(worktree: Path, journal: Path) -> bool:
    return bool(_ask(worktree, "check-ignore", "--", str(journal / "day.md")))


def _ask(worktree: Path, *arguments: str) -> str:
    """Git's answer, or nothing where there is no git, no repository or no such thing."""
    try:
        return git(worktree, *arguments).strip()
    except AfterwordError:
        return ""
