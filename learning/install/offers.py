"""What `afterword setup` can add to a user's machine, and take back. The hosts' own offers are theirs."""

from __future__ import annotations

import os
import shutil
from pathlib import Path

from learning.base.strings import short_path
from learning.changes.workspace import Workspace
from learning.hosts import plugin_copies
from learning.hosts.installation import Offer
from learning.hosts.layout import INSTRUCTIONS, LOCAL_INSTRUCTIONS, config_path
from learning.hosts.project import Project
from learning.install import git_exclude
from learning.install.receipt import Receipt

LAUNCHER_MARK = b"# Written by `afterword setup`."
_KEEP_PRIVATE = "Keep this project's journal and wiki out of git"


def own_offers(project: Project) -> list[Offer]:
    return [_command(), _markers(), _private(project)]


def own_removals(receipt: Receipt, files: Workspace) -> list[Offer]:
    """Those of `own_offers` that are in place."""
    removals = []
    if launcher_is_ours():
        detail = f"Deletes {short_path(launcher_path())}."
        removals.append(Offer("command", "Take the afterword command off your PATH", detail))
    if rule_path().is_file():
        detail = f"Deletes {short_path(rule_path())}."
        removals.append(Offer("markers", "Stop asking the model to mark what it learns", detail))
    edited = []
    for path in receipt.exclude_files:
        text = files.read(Path(path)) or ""
        if git_exclude.without_block(text) != text:
            edited.append(short_path(path))
    if edited:
        detail = f"Takes our lines out of {', '.join(edited)}."
        removals.append(Offer("private", "Let git see the journal and wiki again", detail))
    return removals


def launcher_path() -> Path:
    return Path.home() / ".local" / "bin" / "afterword"


def launcher_text() -> bytes:
    return Path(__file__).with_name("launcher.sh").read_bytes()


def launcher_is_ours() -> bool:
    """Whether setup wrote that file. pipx and uv put their own `afterword` in the same place."""
    path = launcher_path()
    return path.is_file() and not path.is_symlink() and LAUNCHER_MARK in path.read_bytes()[:200]


def rule_path() -> Path:
    return Path(config_path("rules", "afterword-markers.md"))


def rule_text() -> str:
    return (plugin_copies.PACKAGE / "markers" / "rule.md").read_text(encoding="utf-8")


def _command() -> Offer:
    path = launcher_path()
    if launcher_is_ours():
        wanted = path.read_bytes() != launcher_text()
    else:
        wanted = not os.path.lexists(path) and not (plugin_copies.is_wheel() and shutil.which("afterword"))
    return Offer(
        "command",
        "Put the afterword command on your PATH",
        f"Writes {short_path(path)}, a few lines that find afterword again after each update.",
        wanted,
    )


def _markers() -> Offer:
    return Offer(
        "markers",
        "Ask the model to mark what it learns, for /save-learnings",
        f"Writes the short rule {short_path(rule_path())}, which every conversation loads. "
        "You will see the markers at the end of some replies. The model later saves them without asking, in "
        f"every project, to the journal, the wiki and an index in {INSTRUCTIONS}. To keep those out of git, "
        f'run setup in that project and choose "{_KEEP_PRIVATE}".',
        not os.path.lexists(rule_path()),
        is_optional=True,
    )


def _private(project: Project) -> Offer:
    return Offer(
        "private",
        _KEEP_PRIVATE,
        f"Lists them in .git/info/exclude, and the wiki's index goes to {LOCAL_INSTRUCTIONS}. "
        "Leave this out to share them with your team, like any other file.",
        git_exclude.would_be_shared(project) and not plugin_copies.is_afterword(project.worktree),
        is_optional=True,
    )
