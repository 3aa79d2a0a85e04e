"""Codex's config.toml, and which instruction file it has Codex read: one in each folder, and no import."""

from __future__ import annotations

import sys
from pathlib import Path

from learning.base.encoding import read_text, text_or_nothing
from learning.base.errors import AfterwordError
from learning.base.strings import short_path
from learning.hosts.codex import TITLE
from learning.hosts.codex.rollout_files import codex_home
from learning.hosts.installation import AgentsFiles
from learning.hosts.layout import AGENTS, OVERRIDE
from learning.hosts.loose_json import Json, table
from learning.hosts.project import Project

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

_FALLBACKS = "project_doc_fallback_filenames"
_LIMIT = "project_doc_max_bytes"
_DEFAULT_LIMIT = 32 * 1024


def user_config_path() -> Path:
    return Path(codex_home("config.toml"))


def read_config(path: Path) -> Json:
    try:
        return tomllib.loads(read_text(path)) if path.exists() else {}
    except tomllib.TOMLDecodeError as error:
        raise AfterwordError(f"{short_path(path)} is not valid TOML ({error})", "Correct it.") from None


def files_in_project(project: Project) -> AgentsFiles:
    """The instruction files that Codex reads at the top of a checkout."""
    worktree = project.worktree
    users = _config(user_config_path())
    projects = _config(worktree / ".codex" / "config.toml")
    # Even if this user has not trusted the repository's config, a teammate may have.
    names = [AGENTS, *_fallbacks(projects), *_fallbacks(users)]
    shared = next((worktree / name for name in names if (worktree / name).is_file()), worktree / AGENTS)
    others = (worktree / OVERRIDE,) if (worktree / OVERRIDE).is_file() else ()
    in_force = {**users, **projects} if _is_trusted(project, users) else users
    limit = in_force.get(_LIMIT)
    if not isinstance(limit, int):
        limit = _DEFAULT_LIMIT
    return AgentsFiles(shared, others, limit, TITLE, f"raise {_LIMIT} in its config.toml")


def files_in_home() -> AgentsFiles | None:
    """The global ones, if the user has Codex. Here it passes over an empty override, and has no limit."""
    folder = Path(codex_home())
    if not folder.is_dir():
        return None
    if text_or_nothing(folder / OVERRIDE).strip():
        return AgentsFiles(folder / AGENTS, (folder / OVERRIDE,))
    return AgentsFiles(folder / AGENTS)


def _config(path: Path) -> Json:
    try:
        return read_config(path)
    except AfterwordError:
        return {}  # Codex says so itself, and does not start


def _fallbacks(config: Json) -> list[str]:
    names = config.get(_FALLBACKS)
    return [name for name in names if _is_note(name)] if isinstance(names, list) else []


def _is_note(name: object) -> bool:
    """Whether it names a page in the project. A cloned config must not lead a write anywhere else."""
    if not isinstance(name, str) or not name.isprintable():
        return False
    path = Path(name)
    if path.anchor or {"..", ".git"} & set(path.parts):
        return False
    return path.suffix.lower() in (".md", ".mdc", ".txt") or (name[:1] == "." and name.endswith("rules"))


def _is_trusted(project: Project, users: Json) -> bool:
    known = table(users, "projects")
    levels = (table(known, str(folder)).get("trust_level") for folder in (project.worktree, project.root))
    return next(filter(None, levels), None) == "trusted"
