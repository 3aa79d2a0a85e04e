"""Which instruction file Codex reads, and how much of it. It reads one in each folder, and no import."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from learning.base.encoding import text_or_nothing
from learning.base.errors import AfterwordError
from learning.hosts.codex.config import read_config, table, user_config_path
from learning.hosts.codex.rollout_files import codex_home
from learning.hosts.project import Project

AGENTS, OVERRIDE = "AGENTS.md", "AGENTS.override.md"
_FALLBACKS, _LIMIT = "project_doc_fallback_filenames", "project_doc_max_bytes"
_DEFAULT_LIMIT = 32 * 1024


@dataclass(frozen=True)
class AgentsFiles:
    shared: Path  # AGENTS.md, or the file that stands in for it and that a new AGENTS.md would hide
    override: Path | None = None  # read in its place; often one person's, so both need a line
    limit: int | None = None  # in bytes

    @property
    def paths(self) -> list[Path]:
        return [self.shared, self.override] if self.override else [self.shared]

    @property
    def read(self) -> Path:
        return self.override or self.shared


def project_agents_files(project: Project) -> AgentsFiles:
    worktree = project.worktree
    users, projects = _config(user_config_path()), _config(worktree / ".codex" / "config.toml")
    # Even if this user has not trusted the repository's config, a teammate may have.
    names = [AGENTS, *_fallbacks(projects), *_fallbacks(users)]
    shared = next((worktree / name for name in names if (worktree / name).is_file()), worktree / AGENTS)
    in_force = {**users, **projects} if _is_trusted(project, users) else users
    limit = in_force.get(_LIMIT)
    override = worktree / OVERRIDE
    return AgentsFiles(
        shared, override if override.is_file() else None, limit if isinstance(limit, int) else _DEFAULT_LIMIT
    )


def global_agents_files() -> AgentsFiles | None:
    """None for someone who has no Codex. Here it passes over an empty override, and has no limit."""
    folder = Path(codex_home())
    if not folder.is_dir():
        return None
    is_overridden = bool(text_or_nothing(folder / OVERRIDE).strip())
    return AgentsFiles(folder / AGENTS, folder / OVERRIDE if is_overridden else None)


def _config(path: Path) -> dict[str, Any]:
    try:
        return read_config(path)
    except AfterwordError:
        return {}  # Codex says so itself, and does not start


def _fallbacks(config: dict[str, Any]) -> list[str]:
    names = config.get(_FALLBACKS)
    return [name for name in names if _is_note(name)] if isinstance(names, list) else []


def _is_note(name: object) -> bool:
    """A cloned config must not lead a write to a script, or out of the project."""
    if not isinstance(name, str) or not name.isprintable():
        return False
    path = Path(name)
    if path.anchor or {"..", ".git"} & set(path.parts):
        return False
    return path.suffix.lower() in (".md", ".mdc", ".txt") or (name[:1] == "." and name.endswith("rules"))


def _is_trusted(project: Project, users: dict[str, Any]) -> bool:
    known = table(users, "projects")
    levels = (table(known, str(folder)).get("trust_level") for folder in (project.worktree, project.root))
    return next(filter(None, levels), None) == "trusted"
