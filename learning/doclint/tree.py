"""The files of a project, listed once, so that a look-up costs the same in a repository of any size."""

from __future__ import annotations

import os
import posixpath
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path

from learning.base.git import GitError, git, ignored_among

_COMMITS_REMEMBERED = 2000
_NOT_OURS = {".git", ".hg", ".venv", "venv", "node_modules", "__pycache__"}
_COMMON_EXTENSIONS = """
    c cc clj cpp cs css dart erl ex exs go h hpp hs html java js json jsx kt lua md mdx mjs php pl proto py
    rb rs rst scala sh sql swift tf toml ts tsx txt vue xml yaml yml zig gif jpeg jpg pdf png svg
"""


class Tree:
    """Paths are relative to `root`, with `/` between their parts. Works outside git too."""

    def __init__(self, root: Path) -> None:
        self.root = root

    @cached_property
    def files(self) -> frozenset[str]:
        """The files on disk that git tracks or would track."""
        try:
            listed = self._git_paths("ls-files", "-z", "--cached", "--others", "--exclude-standard")
            return frozenset(listed - self._git_paths("ls-files", "-z", "--deleted"))
        except GitError:
            return frozenset(self._walk())

    def ending_in(self, tail: str) -> list[str]:
        """Files and folders that `tail` could be short for: `cart/total.py` for `src/cart/total.py`."""
        return self._by_tail.get(tail, [])

    def is_file_name(self, path: str) -> bool:
        """Whether it ends in a real extension, unlike `cmd/cli.Run` and `shop.cart`."""
        return _extension(path) in self._extensions

    def was_removed(self, path: str) -> bool:
        """Whether recent history had a file or folder at exactly this path."""
        return path in self._removed.get(path, ())

    def was_removed_somewhere(self, tail: str) -> bool:
        return tail in self._removed

    def in_submodule(self, path: str) -> bool:
        """Whether it lies in a submodule, which git lists as one file and may not have checked out."""
        return any(folder in self.files for folder in _folders(path))

    def ignored(self, paths: Iterable[str]) -> set[str]:
        """Those of `paths` that git ignores, whether or not they exist."""
        return set(ignored_among(self.root, paths, even_if_tracked=True) or ())

    @cached_property
    def _extensions(self) -> set[str]:
        used = {extension for extension in map(_extension, self.files) if extension[:1].isalpha()}
        return used.union(_COMMON_EXTENSIONS.split())

    @cached_property
    def _by_tail(self) -> dict[str, list[str]]:
        return _index_by_tail(_with_folders(self.files))

    @cached_property
    def _removed(self) -> dict[str, list[str]]:
        names = ("-z", "--name-only", "--no-renames", "--relative")
        try:
            seen = self._git_paths("log", *names, "--format=", f"--max-count={_COMMITS_REMEMBERED}")
            seen |= self._git_paths("diff", *names, "HEAD", "--")
        except GitError:
            return {}
        return _index_by_tail(_with_folders(seen - self.files) - _with_folders(self.files))

    def _git_paths(self, *arguments: str) -> set[str]:
        return {path.rstrip("/") for path in git(self.root, *arguments).split("\0") if path}

    def _walk(self) -> Iterator[str]:
        for folder, folders, names in os.walk(self.root):
            folders[:] = [name for name in folders if name not in _NOT_OURS]
            here = Path(folder).relative_to(self.root)
            yield from ((here / name).as_posix() for name in names)


def _extension(path: str) -> str:
    return posixpath.splitext(path)[1][1:]


def _folders(path: str) -> Iterator[str]:
    while path := path.rpartition("/")[0]:
        yield path


def _with_folders(files: Iterable[str]) -> set[str]:
    paths: set[str] = set()
    for file in files:
        paths.update((file, *_folders(file)))
    return paths


def _index_by_tail(paths: Iterable[str]) -> dict[str, list[str]]:
    index = defaultdict(list)
    for path in paths:
        tail = path
        while tail:
            index[tail].append(path)
            tail = tail.partition("/")[2]
    return dict(index)
