"""Which project a folder belongs to. It reads `.git` itself: starting git is too slow for a hook."""

from __future__ import annotations

import os
import sys
import unicodedata


def composed(path: str) -> str:
    """The path as the client spells it. On macOS `é` may be one character or two, and it takes one."""
    if sys.platform != "darwin" or path.isascii():
        return path
    return unicodedata.normalize("NFC", path)


def folded(path: str) -> str:
    """The path as the file system compares it. macOS and Windows take `Src` and `src` for one name."""
    if sys.platform in ("darwin", "win32"):
        return composed(path).lower()
    return path


def worktree_root(folder: str | os.PathLike[str]) -> str:
    """The top of the checkout that holds `folder`; outside git, the folder itself."""
    start = current = composed(os.path.realpath(folder))
    while not os.path.exists(os.path.join(current, ".git")):
        parent = os.path.dirname(current)
        if parent == current:
            return start
        current = parent
    return current


def main_root(folder: str | os.PathLike[str]) -> str:
    """The root that a project's subfolders and worktrees share. A submodule is its own project."""
    root = worktree_root(folder)
    git_dir = _pointer(os.path.join(root, ".git"), "gitdir:")
    common = git_dir and _pointer(os.path.join(git_dir, "commondir"))
    # Git links a worktree both ways. Without the link back, an archive could claim to be any project.
    if not common or folded(spelled_by_git(root)) != folded(root):
        return root
    return os.path.dirname(common) if os.path.basename(common) == ".git" else common


def spelled_by_git(worktree: str) -> str:
    """A linked worktree's path as its repository has it, which is one spelling of it; "" if it has none."""
    return os.path.dirname(_pointer(os.path.join(git_folder(worktree), "gitdir")))


def is_stray_worktree(checkout: str) -> bool:
    """Whether this worktree has lost its repository, because one of the two was moved without git."""
    git_dir = _pointer(os.path.join(checkout, ".git"), "gitdir:")
    return os.path.basename(os.path.dirname(git_dir)) == "worktrees" and main_root(checkout) == checkout


def git_folder(checkout: str) -> str:
    """Where git keeps this checkout's HEAD."""
    git = os.path.join(checkout, ".git")
    return _pointer(git, "gitdir:") or git


def current_branch(folder: str) -> str:
    """The branch that is checked out where `folder` is, or "" if there is none."""
    checkout = worktree_root(folder)
    try:
        with open(os.path.join(git_folder(checkout), "HEAD"), "rb") as file:
            branch = os.fsdecode(file.readline(4096)).strip().partition("ref: refs/heads/")[2]
    except OSError:
        return ""
    if branch != ".invalid":
        return branch
    # A repository in the reftable format has this stub, and keeps its real HEAD in binary tables.
    from learning.base.git import ask_git

    return ask_git(checkout, "branch", "--show-current")


def linked_worktrees(root: str | os.PathLike[str]) -> list[str]:
    """The other checkouts that git knows for this main root. Some may have been deleted."""
    git_dir = os.path.join(root, ".git")
    registry = os.path.join(git_dir if os.path.isdir(git_dir) else root, "worktrees")
    names = sorted(os.listdir(registry)) if os.path.isdir(registry) else []
    links = (_pointer(os.path.join(registry, name, "gitdir")) for name in names)
    return [os.path.dirname(link) for link in links if link]


def is_within(path: str | os.PathLike[str], folder: str | os.PathLike[str]) -> bool:
    """Whether the path is in the folder, by name alone: resolve links first where they matter."""
    inner = composed(os.path.normcase(path))
    outer = composed(os.path.normcase(folder)).rstrip(os.sep)
    return inner == outer or inner.startswith(outer + os.sep)


def _pointer(file_path: str, prefix: str = "") -> str:
    """The path that one of git's one-line files names, or ""."""
    try:
        with open(file_path, "rb") as file:
            line = os.fsdecode(file.readline(4096)).strip()
    except OSError:
        return ""
    if not line or not line.startswith(prefix):
        return ""
    return composed(os.path.realpath(os.path.join(os.path.dirname(file_path), line[len(prefix) :].strip())))
