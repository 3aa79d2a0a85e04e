"""What afterword needs from a coding agent between conversations: setup, doctor and its instruction files.

Only commands load this part of a host, so it may use any library. It says what should be written, and
`install` writes it.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

from learning.base.errors import AfterwordError
from learning.hosts.layout import AGENTS
from learning.hosts.project import Project
from learning.hosts.registry import HOST_NAMES, load
from learning.hosts.settings_file import Setting, SettingsFile

Status = Literal["ok", "warn", "fail"]
Findings = Iterator[tuple[Status, str]]
Check = Callable[[Project], Findings]
Entries = dict[str, list[Setting]]  # by the name of their offer


@dataclass(frozen=True)
class Offer:
    """One thing that setup can add, or take back."""

    name: str
    title: str
    detail: str
    open: bool = True  # False if it is in place already, or does not apply here
    entries: list[Setting] = field(default_factory=list)  # for the host's settings file
    obstacle: AfterwordError | None = None  # why it cannot be offered, if the user can mend that
    is_optional: bool = False  # a plain yes to setup leaves it out


@dataclass(frozen=True)
class AgentsFiles:
    """The files in which a host reads instructions, besides the CLAUDE.md that afterword always writes."""

    shared: Path  # AGENTS.md, or the file that stands in for it and that a new AGENTS.md would hide
    others: tuple[Path, ...] = ()  # read in its place; often one person's, so each needs a line too
    limit: int | None = None  # the bytes that it reads of `read`
    reader: str = ""  # the title of the host with that limit
    remedy: str = ""  # how to raise it

    @property
    def paths(self) -> list[Path]:
        return [self.shared, *self.others]

    @property
    def read(self) -> Path:
        return self.others[0] if self.others else self.shared


class Installation(ABC):
    """How afterword is fitted into one host. `hosts/NAME/NAME_setup.py` has it as `INSTALLATION`."""

    offer_names: tuple[str, ...] = ()  # each is unique among all hosts, and is stored in plans
    home_files: tuple[str, ...] = ()  # what its offers put directly in afterword's folder

    # Setup

    def settings_file(self) -> SettingsFile:
        """The file that its offers' entries go in. It is asked for only if they have any."""
        raise NotImplementedError

    def offers(self, project: Project) -> list[Offer]:
        """One for each of `offer_names`."""
        return []

    def files(self, offer: str) -> dict[Path, str]:
        """The files that an offer writes whole, and that taking it back deletes."""
        return {}

    def finish(self, chosen: list[str], project: Project) -> list[str]:
        """Do what has to wait until the chosen offers are written. Returns what the user must do next."""
        return []

    def tidy(self, removed: list[str]) -> None:
        """Do what has to wait until the files of these offers are deleted."""
        return

    def usual_entries(self) -> Entries:
        """What setup would have added, for when the record of it has been deleted."""
        return {}

    def removals(self, added: Entries) -> list[Offer]:
        """The offers that are in place and can be taken back."""
        return []

    def after_purge(self, project: Project) -> list[str]:
        """What the user should know once afterword's folder is deleted."""
        return []

    # Doctor

    @abstractmethod
    def checks(self) -> dict[str, Check]:
        """Its checks by name. One that is named as one of doctor's own adds to that."""

    # Instruction files

    def agents_files(self, project: Project) -> AgentsFiles | None:
        """Those of a project, or None if CLAUDE.md is enough."""
        return None

    def global_agents_files(self) -> AgentsFiles | None:
        """Those for all projects, or None if it has none on this machine."""
        return None


def installations() -> dict[str, Installation]:
    """Each host's, by its name."""
    return {name: load(name, "setup").INSTALLATION for name in HOST_NAMES}


def project_agents_files(project: Project) -> AgentsFiles:
    """A project's, of all hosts together. A teammate may have a host that this user lacks."""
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
