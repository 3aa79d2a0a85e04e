"""A link in a cloned repository must not lead a write somewhere else."""

from __future__ import annotations

import os
import shlex
from pathlib import Path

from learning.base.config import load_config
from learning.base.errors import AfterwordError
from learning.base.home import home_path
from learning.base.text import short_path
from learning.host.paths import config_path
from learning.host.project import Project


def real_target(path: Path, project: Project) -> Path:
    """Where a write to `path` lands. Links in the user's own folders, as for dotfiles, are theirs."""
    named, real = Path(os.path.abspath(path)), Path(os.path.realpath(path))
    if named == real or _under(named, Path(home_path()), Path(config_path())):
        return real
    config = load_config()
    if _under(real, *config.allowed_links, *config.team_repos) and ".git" not in real.parts:
        return real
    checkouts = (project.worktree, project.root, *config.team_repos)
    if not _under(named, *checkouts) or (_under(real, *checkouts) and _is_harmless(named, real)):
        return real
    raise AfterwordError(
        f"{project.show(named)} leads through a link to {short_path(real)}, so nothing was written",
        f"If you want it written there, run: afterword config allowed-link {shlex.quote(str(real))}",
    )


def _under(path: Path, *folders: Path) -> bool:
    return any(path.is_relative_to(folder) for folder in folders)


def _is_harmless(named: Path, real: Path) -> bool:
    """Inside the project, a link may not turn a note into a git hook or a script."""
    if ".git" in real.parts:
        return False
    return real.suffix.lower() in (named.suffix.lower(), ".md", ".mdc", ".txt") or real.name.endswith("rules")
