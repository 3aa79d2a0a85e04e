"""The agents and skills that knowledge can belong to, in the client's layouts and in atl's."""

from __future__ import annotations

import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from learning.base.encoding import read_text
from learning.base.errors import AfterwordError
from learning.hosts.layout import OWN_FOLDER, config_path
from learning.hosts.project import Project
from learning.text.frontmatter import render_frontmatter, split_frontmatter
from learning.text.inert import inert_line
from learning.text.yaml_text import BadYaml

_AGENT_DEPTH = 3  # folders below `agents` in which a definition is looked for


@dataclass(frozen=True)
class Owner:
    kind: str  # agent or skill
    name: str
    path: Path  # its definition
    description: str = ""

    @property
    def heading(self) -> str:
        return "Knowledge Base" if self.kind == "agent" else "Accumulated Learnings"

    @property
    def folder(self) -> Path:
        """Where its pages are: beside the real definition, when that is reached through a link."""
        definition = self.definition
        if self.kind == "skill":
            return definition.parent / "learnings"
        if definition.name.lower() == "agent.md" or definition.parent.name == definition.stem:
            return definition.parent / "children"
        return definition.with_suffix("") / "children"

    @property
    def definition(self) -> Path:
        return Path(os.path.realpath(self.path)) if self.path.is_symlink() else self.path


class Owners:
    """The project's agents and skills, then the user's. Not a plugin's: an update replaces those."""

    def __init__(self, project: Project) -> None:
        self._found: dict[tuple[str, str], Owner] = {}
        for base in (project.worktree / OWN_FOLDER, Path(config_path())):
            for owner in (*_agents(base / "agents"), *_skills(base / "skills")):
                self._found.setdefault((owner.kind, owner.name.lower()), owner)

    def __iter__(self) -> Iterator[Owner]:
        return iter(self._found.values())

    def find(self, kind: str, name: str) -> Owner | None:
        """By the name that it states, or else by its file's."""
        if named := self._found.get((kind, name.lower())):
            return named
        for owner in self:
            if owner.kind == kind and _file_name(owner.path) == name:
                return owner
        return None

    def get(self, kind: str, name: str) -> Owner:
        if owner := self.find(kind, name):
            return owner
        names = ", ".join(sorted(owner.name for owner in self if owner.kind == kind))
        raise AfterwordError(
            f"There is no {kind} named {name} in this project or among your own",
            f"Name one of {names}, or use the wiki." if names else f"Use the wiki, or propose a new {kind}.",
        )


def skill_path(project: Project, name: str, *, is_global: bool) -> Path:
    base = Path(config_path()) if is_global else project.worktree / OWN_FOLDER
    return base / "skills" / name / "SKILL.md"


def definition_page(kind: str, name: str, description: str, body: str, *, stub: bool = False) -> str:
    """The file that defines a skill or an agent. `body` is already inert. No model can start a stub."""
    fields: dict[str, object] = {"name": name, "description": inert_line(description, skill=kind == "skill")}
    if stub:
        fields.update({"version": "0.0.1", "disable-model-invocation": True})
    return f"{render_frontmatter(fields)}\n{body}\n"


def _agents(folder: Path, depth: int = _AGENT_DEPTH) -> Iterator[Owner]:
    for path in _entries(folder):
        if path.is_dir() and depth and path.name != "children":
            yield from _agents(path, depth - 1)
        elif path.suffix.lower() == ".md" and path.is_file():
            fields = _fields(path)
            is_plainly_named = depth == _AGENT_DEPTH and path.stem.islower()  # unlike a README
            if "name" in fields or path.name.lower() == "agent.md" or is_plainly_named:
                yield Owner("agent", str(fields.get("name") or _file_name(path)), path, _description(fields))


def _skills(folder: Path) -> Iterator[Owner]:
    for skill in _entries(folder):
        for path in _entries(skill):
            if path.name.lower() == "skill.md" and path.is_file():
                fields = _fields(path)
                yield Owner("skill", str(fields.get("name") or skill.name), path, _description(fields))


def _file_name(path: Path) -> str:
    return path.parent.name if path.name.lower() in ("agent.md", "skill.md") else path.stem


def _description(fields: dict[str, object]) -> str:
    return str(fields.get("description") or "")


def _fields(path: Path) -> dict[str, object]:
    try:
        return split_frontmatter(read_text(path))[0]
    except (AfterwordError, BadYaml):
        return {}  # it is still found by its file name


def _entries(folder: Path) -> list[Path]:
    try:
        return sorted(folder.iterdir())
    except OSError:
        return []
