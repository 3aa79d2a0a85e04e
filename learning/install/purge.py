"""Delete our home. A writer's registers and rules are learnings that live there, so they are moved out."""

from __future__ import annotations

import shutil
from contextlib import suppress
from pathlib import Path

from learning.base.errors import AfterwordError
from learning.base.faults import log_paths
from learning.base.home import home_path
from learning.base.text import short_path
from learning.host.paths import config_path
from learning.host.project import Project
from learning.install.client_settings import enabled_state


def describe(project: Project) -> str:
    _refuse_a_shared_folder(project)
    moved = f" Your prose registers and rules move to {short_path(_refuge())}." if _prose_learnings() else ""
    return f"Its drafts, undo records, caches and settings go. Lessons, memory and the wiki stay.{moved}"


def delete_home(project: Project) -> list[str]:
    _refuse_a_shared_folder(project)
    home, refuge, notes = Path(home_path()), _refuge(), []
    if enabled_state(project):
        notes.append("The plugin's hooks will start a new one, until: claude plugin uninstall afterword")
    if learnings := _prose_learnings():
        for path in learnings:
            kept = refuge / path.relative_to(home / "prose")
            kept.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            shutil.copy2(path, kept)
        notes.append(f"Your prose registers and rules are now in {short_path(refuge)}.")
    for log in log_paths(str(home)):
        with suppress(OSError):
            Path(log).unlink()
    shutil.rmtree(home.resolve(), ignore_errors=True)
    if home.exists():  # Windows keeps the libraries that this very process has loaded
        notes.append(f"Some of {short_path(home)} is in use or protected: delete the rest yourself.")
    elif home.is_symlink():
        home.unlink()
    return notes


def _prose_learnings() -> list[Path]:
    prose = Path(home_path("prose"))
    return [path for path in prose.rglob("*.md") if "snapshots" not in path.relative_to(prose).parts]


def _refuge() -> Path:
    path, number = Path.home() / "afterword-prose", 1
    while path.exists():
        number += 1
        path = path.with_name(f"afterword-prose-{number}")
    return path


def _refuse_a_shared_folder(project: Project) -> None:
    """AFTERWORD_HOME can name any folder, and this deletes all of it."""
    home = Path(home_path()).resolve()
    theirs = (Path.home(), Path(config_path()), project.root, project.memory)
    if (home / ".git").exists() or any(folder.resolve().is_relative_to(home) for folder in theirs):
        raise AfterwordError(
            f"{short_path(home)} holds more than afterword's own files", "Delete those by hand instead."
        )
