"""Delete our home, but nothing in it that the user made: that moves out, or stays where it is."""

from __future__ import annotations

import shutil
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

from learning.base.errors import AfterwordError
from learning.base.faults import log_paths
from learning.base.home import home_path
from learning.base.store import write_private
from learning.base.strings import short_path
from learning.hosts.installation import installations
from learning.hosts.layout import config_path
from learning.hosts.project import Project
from learning.index import last_good
from learning.lessons.forgetting import forgotten_in
from learning.lessons.memory_folder import numbered

# All that afterword puts directly in its home. A name that is missing here is left behind, never lost.
_OURS = (
    "any-guards", "bundles", "cache", "changes", "declined.jsonl", "drafts", "envs",
    "faults.log*", "format", "index", "last-error.log", "last-sweep", "locks", "no-hooks", "no-python",
    "pending-change", "places.json", "plans", "plugin", "plugin-root", "projects", "prose", "python*",
    "sessions", "settings.json", "setup.json", "switches", "team-commits.json", "unwatched", "welcomed",
    "last-good.json", "*.lock", "*.tmp", ".*.afterword-new", ".DS_Store",
)  # fmt: skip


def describe(project: Project) -> str:
    """What deleting our home would do."""
    _refuse_a_shared_folder(project)
    parts = ["Its drafts, undo records, caches and settings go. Lessons, memory and the wiki stay."]
    if _has_prose_data():
        parts.append(f"Your prose registers and rules move to {short_path(_refuge('prose'))}.")
    if _only_copies():
        parts.append(
            f"Retired rules and memories, and lost lessons, move to {short_path(_refuge('retired'))}."
        )
    if foreign := _foreign_files():
        parts.append(f"What afterword did not put there stays too: {_names(foreign)}.")
    return " ".join(parts)


def delete_home(project: Project) -> list[str]:
    """Delete it, and return what the user should know."""
    _refuse_a_shared_folder(project)
    home = Path(home_path())
    foreign = _foreign_files()
    notes = []
    for installation in installations().values():
        notes += installation.after_purge(project)
    if _has_prose_data():
        notes.append(f"Your prose registers and rules are now in {short_path(_rescue_prose_data())}.")
    if copies := _only_copies():
        notes.append(
            f"Retired rules and memories, and lost lessons, are now in {short_path(_rescue(copies))}."
        )
    for path in {*home.iterdir(), *map(Path, log_paths(str(home)))}.difference(foreign):
        _delete(path)
    if foreign:
        notes.append(f"{short_path(home)} still holds what afterword did not put there: {_names(foreign)}.")
    if set(home.iterdir()).difference(foreign):  # Windows keeps the libraries that this process has loaded
        notes.append(f"Some of {short_path(home)} is in use or protected: delete the rest yourself.")
    elif not foreign:
        _delete(home.resolve())
        _delete(home)  # if it was a link
    return notes


def _delete(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path, ignore_errors=True)
    else:
        with suppress(OSError):
            path.unlink()


def _foreign_files() -> list[Path]:
    ours = list(_OURS)
    for installation in installations().values():
        ours += installation.home_files
    return sorted(path for path in Path(home_path()).iterdir() if not any(map(path.match, ours)))


def _names(paths: list[Path]) -> str:
    return ", ".join(path.name for path in paths)


def _is_worth_keeping(path: Path) -> bool:
    snapshots = Path(home_path("prose", "learning", "snapshots"))  # of pieces that the writer has elsewhere
    return path.exists() and path != snapshots and path.suffix not in (".lock", ".tmp")


def _has_prose_data(*folder: str) -> bool:
    for path in Path(home_path("prose", *folder)).glob("*"):
        if _is_worth_keeping(path) and (not path.is_dir() or _has_prose_data(*folder, path.name)):
            return True
    return False


def _rescue_prose_data() -> Path:
    def working_files(folder: str, names: list[str]) -> list[str]:
        return [name for name in names if not _is_worth_keeping(Path(folder, name))]

    refuge = _refuge("prose")
    try:
        shutil.copytree(home_path("prose"), refuge, ignore=working_files)
        refuge.chmod(0o700)
    except OSError:
        _give_up("Your prose data", refuge)
    return refuge


def _only_copies() -> list[tuple[Path, str]]:
    """The files that stand nowhere else, each as PROJECT/NAME with its bytes as Latin-1."""
    home = Path(home_path())
    copies = []
    for state in (home, *sorted(home.glob("projects/*"))):
        folder = Path("global" if state == home else state.name)
        copies += [(folder / gone.path.name, gone.was) for gone in forgotten_in(state)]
        for kept in last_good.read_kept(state / last_good.FILE):
            if kept.lost_at or not kept.path.exists():
                copies.append((folder / kept.path.name, kept.was))
    return copies


def _rescue(copies: list[tuple[Path, str]]) -> Path:
    refuge = _refuge("retired")
    try:
        for name, content in copies:
            paths = (refuge / name.with_stem(stem) for stem in numbered(name.stem))
            write_private(next(path for path in paths if not path.exists()), content.encode("latin-1"))
    except OSError:
        _give_up("What you retired", refuge)
    return refuge


def _give_up(what: str, refuge: Path) -> NoReturn:
    shutil.rmtree(refuge, ignore_errors=True)
    raise AfterwordError(
        f"{what} could not be copied to {short_path(refuge)}, so the folder stays",
        "Check the free space and the permissions of both, then run `afterword setup --purge` again.",
    ) from None


def _refuge(kind: str) -> Path:
    """A new folder in the user's home."""
    path = Path.home() / f"afterword-{kind}"
    number = 1
    while path.exists():
        number += 1
        path = path.with_name(f"afterword-{kind}-{number}")
    return path


def _refuse_a_shared_folder(project: Project) -> None:
    """Refuse a home that is also something else, where names such as `projects` are the user's own."""
    home = Path(home_path()).resolve()
    theirs = (Path.home(), Path(config_path()), project.root, project.memory)
    if (home / ".git").exists() or any(folder.resolve().is_relative_to(home) for folder in theirs):
        raise AfterwordError(
            f"{short_path(home)} holds more than afterword's own files", "Delete those by hand instead."
        )
