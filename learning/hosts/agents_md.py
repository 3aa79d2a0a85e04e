"""The instruction files that hosts read in place of CLAUDE.md, taken together."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace

from learning.hosts.installation import AgentsFiles, installations
from learning.hosts.layout import AGENTS
from learning.hosts.project import Project


def project_agents_files(project: Project) -> AgentsFiles:
    """Those of a project. They are kept whichever hosts this user has, since a teammate may have others."""
    found = _together(host.agents_files(project) for host in installations().values())
    return found or AgentsFiles(project.worktree / AGENTS)


def global_agents_files() -> AgentsFiles | None:
    """Those for all projects, or None if no host on this machine has any."""
    return _together(host.global_agents_files() for host in installations().values())


def _together(each: Iterable[AgentsFiles | None]) -> AgentsFiles | None:
    """The files of the host that reads least, with those that only the other hosts read."""
    found = sorted(filter(None, each), key=lambda files: files.limit or float("inf"))
    if not found:
        return None
    shared, *others = dict.fromkeys(path for files in found for path in files.paths)
    return replace(found[0], shared=shared, others=tuple(others))
