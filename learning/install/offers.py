"""What `afterword setup` can add to a user's machine."""

from __future__ import annotations

import os
import shutil
from dataclasses import dataclass, field
from pathlib import Path

from learning import __version__
from learning.base.errors import AfterwordError
from learning.base.strings import count, short_path
from learning.hosts.claude.paths import config_path
from learning.hosts.project import Project
from learning.install import codex, copies, git_exclude
from learning.install.client_settings import (
    Setting,
    enabled_state,
    holds,
    lookup,
    read_settings,
    settings_path,
)
from learning.install.permissions import allow_rules

LAUNCHER_MARK = b"# Written by `afterword setup`."
_MARKETPLACE = ("extraKnownMarketplaces", "afterword")


@dataclass(frozen=True)
class Offer:
    name: str
    title: str
    detail: str
    open: bool  # False if it is in place already, or does not apply here
    entries: list[Setting] = field(default_factory=list)  # for the client's settings
    obstacle: str = ""  # why it cannot be offered, if the user can do something about that


def offers(project: Project) -> dict[str, Offer]:
    every = (_plugin(project), permissions(), sandbox(), _command(), _markers(), _private(project), _codex())
    return {offer.name: offer for offer in every}


def launcher_path() -> Path:
    return Path.home() / ".local" / "bin" / "afterword"


def launcher_text() -> bytes:
    return Path(__file__).with_name("launcher.sh").read_bytes()


def launcher_is_ours() -> bool:
    """pipx and uv put their own `afterword` in the same place."""
    path = launcher_path()
    return path.is_file() and not path.is_symlink() and LAUNCHER_MARK in path.read_bytes()[:200]


def rule_path() -> Path:
    return Path(config_path("rules", "afterword-markers.md"))


def rule_text() -> str:
    return (copies.PACKAGE / "markers" / "rule.md").read_text(encoding="utf-8")


def permissions() -> Offer:
    entries = [Setting(keys=("permissions", "allow"), value=rule, listed=True) for rule in allow_rules()]
    missing = _missing(entries)
    return Offer(
        "permissions",
        "Let the skills run without permission prompts",
        f"Adds {count(len(missing), 'allow rule')} to {short_path(settings_path())}, for named "
        "subcommands, the skills, drafts and bundles. Setup, undo and trusting a guard still prompt.",
        bool(missing),
        entries,
    )


def sandbox() -> Offer:
    entries = [Setting(keys=("sandbox", "excludedCommands"), value="afterword *", listed=True)]
    return Offer(
        "sandbox",
        "Run the afterword command outside the sandbox",
        "The sandbox, when it is on, keeps afterword from writing memory and its own folder. "
        "This does not turn it on or off.",
        bool(_missing(entries)),
        entries,
    )


def _plugin(project: Project) -> Offer:
    root = copies.own_root()
    source = {"source": {"source": "directory", "path": str(root)}}
    known = lookup(read_settings(), _MARKETPLACE)
    entries = [Setting(keys=_MARKETPLACE, value=source)] if known in (None, source) else []
    entries.append(Setting(keys=("enabledPlugins", "afterword@afterword"), value=True))
    if enabled_state(project) is None:
        origin = short_path(root) if known in (None, source) else "the marketplace that you added"
        return Offer(
            "plugin",
            "Register the plugin with Claude Code",
            f"New conversations load its skills and hooks from {origin}.",
            not root.is_relative_to(os.path.realpath(config_path("plugins"))),
            entries,
        )
    return Offer(
        "plugin",
        "Update the plugin that Claude Code loads",
        f"Replaces {short_path(root)} with version {__version__}.",
        known == source and copies.is_wheel() and copies.version_of(root) != __version__,
    )


def _command() -> Offer:
    path = launcher_path()
    if launcher_is_ours():
        wanted = path.read_bytes() != launcher_text()
    else:
        wanted = not os.path.lexists(path) and not (copies.is_wheel() and shutil.which("afterword"))
    return Offer(
        "command",
        "Put the afterword command on your PATH",
        f"Writes {short_path(path)}, a few lines that find the plugin again after each update.",
        wanted,
    )


def _markers() -> Offer:
    return Offer(
        "markers",
        "Ask the model to mark what it learns, for /save-learnings",
        f"Writes the short rule {short_path(rule_path())}, which every conversation loads. "
        "You will see the markers at the end of some replies.",
        not os.path.lexists(rule_path()),
    )


def _private(project: Project) -> Offer:
    return Offer(
        "private",
        "Keep this project's journal and wiki out of git",
        "Lists them in .git/info/exclude. Leave this out to share them with your team, like any other file.",
        git_exclude.would_be_shared(project) and not copies.is_afterword(project.worktree),
    )


def _codex() -> Offer:
    try:
        wanted, obstacle = codex.is_installed() and not codex.is_set_up(), ""
    except AfterwordError as error:  # a broken file must not hold up the rest of setup
        wanted, obstacle = False, f"Codex is left out. {error}"
    return Offer(
        "codex",
        "Make your lessons and guards act in Codex too",
        f"Adds {count(len(codex.EVENTS), 'hook')} to {short_path(codex.hooks_path())}, after your own. "
        "Codex runs them once you have trusted them in its /hooks.",
        wanted,
        obstacle=obstacle,
    )


def _missing(entries: list[Setting]) -> list[Setting]:
    settings = read_settings()
    return [entry for entry in entries if not holds(settings, entry)]
