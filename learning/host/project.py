"""The project that a command works on. Hooks use `roots` and `paths` directly, which import faster."""

from __future__ import annotations

import os
from dataclasses import dataclass
from pathlib import Path

from learning.base.home import project_state
from learning.base.text import short_path
from learning.host import paths, settings
from learning.host.roots import is_within, main_root, worktree_root


@dataclass(frozen=True)
class Project:
    root: Path  # the main git root, which names the project: memory and state hang on it
    worktree: Path  # the checkout in use, where repository files go

    @classmethod
    def at(cls, folder: str | os.PathLike[str]) -> Project:
        return cls(Path(main_root(folder)), Path(worktree_root(folder)))

    @classmethod
    def here(cls) -> Project:
        """The project of the current folder, unless the model only stepped into it from the launch folder."""
        project = cls.at(os.getcwd())
        transcript = paths.live_transcript()
        launch = paths.launch_folder(transcript) if transcript else ""
        if launch and is_within(project.worktree, launch) and not (project.worktree / ".git").exists():
            return cls.at(launch)
        return project

    @property
    def memory(self) -> Path:
        return Path(settings.memory_folder(self.root))

    def state(self, *parts: str) -> Path:
        return Path(project_state(self.root, *parts))

    def transcripts(self, *, subagents: bool = False) -> list[Path]:
        return [
            Path(path)
            for folder in paths.transcript_folders(self.root)
            for path in paths.transcripts_in(folder, subagents=subagents)
        ]

    def show(self, path: Path) -> str:
        """A path for people to read: `./x` in the project, `~/x` in their home."""
        if path.is_relative_to(self.worktree) and self.worktree != Path.home():
            return "./" + path.relative_to(self.worktree).as_posix()
        return short_path(path)
