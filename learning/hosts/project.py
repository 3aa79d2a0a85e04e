"""The project that a command works on. Hooks use `roots`, `layout` and `folders`, which load faster."""

from __future__ import annotations

import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from learning.base.home import project_state
from learning.base.strings import short_path
from learning.hosts import conversations, folders
from learning.hosts.roots import main_root, worktree_root


@dataclass(frozen=True)
class Project:
    root: Path  # the main git root, which names the project: memory and state hang on it
    worktree: Path  # the checkout in use, where repository files go

    @classmethod
    def at(cls, folder: str | os.PathLike[str]) -> Project:
        return cls(Path(main_root(folder)), Path(worktree_root(folder)))

    @classmethod
    def here(cls) -> Project:
        """The project of the current folder or, in a conversation, of its launch folder, as for the hooks."""
        current = cls.at(os.getcwd())
        launch = conversations.live_launch_folder()
        if not os.path.isdir(launch) or (launched := cls.at(launch)).root == current.root:
            return current
        if current.is_repository and not launched.is_repository:  # as in a folder of several clones
            return cls(launched.root, current.worktree)
        return launched

    @property
    def is_repository(self) -> bool:
        return (self.worktree / ".git").exists()

    @cached_property
    def launch(self) -> Path:
        """The folder whose settings the client reads. In a terminal, that is taken to be the checkout."""
        launch = conversations.live_launch_folder()
        return Path(launch) if launch and Path(main_root(launch)) == self.root else self.worktree

    @property
    def memory(self) -> Path:
        return Path(folders.memory_folder(self.root, self.launch))

    def state(self, *parts: str) -> Path:
        return Path(project_state(self.root, *parts))

    def transcripts(self, *, subagents: bool = False) -> list[Path]:
        return list(map(Path, conversations.transcripts_of(self.root, subagents=subagents)))

    def show(self, path: Path) -> str:
        """A path for people to read: `./x` in the project, `~/x` in their home."""
        if path.is_relative_to(self.worktree) and self.worktree != Path.home():
            return "./" + path.relative_to(self.worktree).as_posix()
        return short_path(path)
