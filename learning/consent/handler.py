"""What carries out one kind of plan. Each is a module of its workflow, and `cli/handlers.py` lists them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Protocol

from learning.changes.apply import Change
from learning.changes.workspace import Workspace
from learning.consent.choices import Amendment
from learning.consent.plans import Choice, Plan


class Handler(Protocol):
    @property
    def AMENDMENTS(self) -> Sequence[Amendment]:
        """The ways in which a reply can change an item, besides its wording."""

    def stage(self, plan: Plan, choice: Choice, files: Workspace) -> list[str]:
        """Make the edits, and return lines to print. A preview runs this too, so it does nothing else."""

    def finish(self, plan: Plan, choice: Choice, change: Change) -> list[str]:
        """Do what has to wait until the files are written, and return lines to print."""


def nothing_to_finish(plan: Plan, choice: Choice, change: Change) -> list[str]:
    return []
