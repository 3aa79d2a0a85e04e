"""Where a path leads. A link in a cloned repository must not lead a write somewhere else."""

from __future__ import annotations

import os
import re
import shlex
from pathlib import Path

from learning.base.encoding import text_or_nothing
from learning.base.errors import AfterwordError
from learning.base.home import home_path
from learning.base.preferences import load_config
from learning.base.strings import short_path
from learning.hosts.layout import config_path
from learning.hosts.project import Project

_LONGEST_LINK = 260


def resolve(path: Path) -> Path:
    """`path` with links followed, also those that git has checked out as a file that holds the target.

    It does that on Windows, and wherever `core.symlinks` is false.
    """
    real = Path(os.path.realpath(path))
    for _ in range(8):  # links may form a loop
        found = next(place for place in (real, *real.parents) if os.path.lexists(place))
        target = _written_link(found, is_folder=found != real)
        if not target:
            break
        real = Path(os.path.realpath(found.parent / target / real.relative_to(found)))
    return real


def _written_link(path: Path, *, is_folder: bool) -> str:
    """The target that a file holds in place of being a link, or "".

    Such a file has no line end, which is what tells it from a note that names another page.
    """
    if not (is_folder or path.suffix.lower() == ".md") or not os.path.isfile(path):
        return ""
    if path.stat().st_size > _LONGEST_LINK:
        return ""
    target = text_or_nothing(path)
    if not target.isprintable():
        return ""
    if is_folder:
        return target if os.path.isdir(path.parent / target) else ""
    is_path = re.fullmatch(r"[\w./-]+\.md", target, re.IGNORECASE)
    return target if is_path or os.path.isfile(path.parent / target) else ""


def real_target(path: Path, project: Project) -> Path:
    """Where a write to `path` lands. Links in the user's own folders, as for dotfiles, are theirs."""
    named = Path(os.path.abspath(path))
    real = resolve(path)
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


def leads_away(path: Path, project: Project) -> bool:
    """Whether it is a link that a clone could have planted, to have a private file quoted."""
    try:
        real_target(path, project)
    except AfterwordError:
        return True
    return False


def _under(path: Path, *folders: Path) -> bool:
    return any(path.is_relative_to(folder) for folder in folders)


def _is_harmless(named: Path, real: Path) -> bool:
    """Whether a link inside the project leaves a note a note, and makes it no git hook or script."""
    if ".git" in real.parts:
        return False
    return real.suffix.lower() in (named.suffix.lower(), ".md", ".mdc", ".txt") or real.name.endswith("rules")
