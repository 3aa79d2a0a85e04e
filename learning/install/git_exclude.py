"""Keeping a project's journal and wiki out of git, in a way that is not itself committed."""

from __future__ import annotations

import re
from pathlib import Path

from learning.base.git import GitError, git, ignored_among
from learning.documents.reader import journal_folder, wiki_folder
from learning.hosts.layout import LOCAL_INSTRUCTIONS
from learning.hosts.project import Project

_BEGIN = "# afterword: begin\n"
_END = "# afterword: end\n"
_BLOCK = re.compile(f"^{_BEGIN}.*?^{_END}", re.DOTALL | re.MULTILINE)


def exclude_file(project: Project) -> Path | None:
    """The list of private patterns that all of a repository's worktrees share; None outside git."""
    try:
        named = git(project.worktree, "rev-parse", "--git-path", "info/exclude").rstrip("\n")
    except GitError:
        return None
    return project.worktree / named


def would_be_shared(project: Project) -> bool:
    folders = _folders(project)
    if ignored_among(project.worktree, folders, even_if_tracked=True) == folders:
        return False
    return exclude_file(project) is not None


def already_tracked(project: Project) -> list[str]:
    """The folders with committed files, on which an exclusion has no effect."""
    return [folder for folder in _folders(project) if git(project.worktree, "ls-files", "--", folder)]


def with_block(text: str, project: Project) -> str:
    """The text with our patterns first, so that its last line needs no ending and its `!` patterns win."""
    # With the wiki private, its index goes to CLAUDE.local.md.
    patterns = "".join(f"/{name}\n" for name in (*_folders(project), LOCAL_INSTRUCTIONS))
    return _BEGIN + patterns + _END + without_block(text)


def without_block(text: str) -> str:
    return _BLOCK.sub("", text)


def _folders(project: Project) -> list[str]:
    folders = (journal_folder(project.worktree), wiki_folder(project.worktree))
    return [f"{folder.relative_to(project.worktree).as_posix()}/" for folder in folders]
