"""Which pages git ignores."""

from __future__ import annotations

from pathlib import Path

from learning.base.git import ask_git


def is_ignored(root: Path, path: Path) -> bool:
    return bool(ask_git(root, "check-ignore", "--", str(path)))


def ignored_among(root: Path, folder: Path, paths: list[Path]) -> list[Path]:
    """Those of a folder's files that git ignores. It is asked once about all that are on disk."""
    query = ("ls-files", "-z", "--others", "--ignored", "--exclude-standard")
    on_disk = {root / name for name in ask_git(root, *query, "--", str(folder)).split("\0")}
    return [path for path in paths if path in on_disk or (not path.exists() and is_ignored(root, path))]
