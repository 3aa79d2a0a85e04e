"""A kind of plan: the types of what it stores, and how a choice among its items is carried out.

A workflow declares one as `KIND` in some module, and `cli/handlers.py` lists that module.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Generic, Literal, TypeVar, cast

from pydantic import TypeAdapter, ValidationError

from learning.base.errors import AfterwordError
from learning.changes.applying import Change, apply_change
from learning.changes.workspace import Workspace
from learning.consent.choices import Amendment, Consent, NoConsent
from learning.consent.plans import Choice, Item, Plan, load_plan, save_plan, used_mark
from learning.hosts.project import Project

Data = TypeVar("Data")
Shared = TypeVar("Shared")


def accepted(choice: Choice[Data]) -> list[Data]:
    """What the chosen items hold."""
    return [decision.item.data for decision in choice if decision.accepted]


class PlanKind(Generic[Data, Shared]):
    """`item` is the type of each `Item.data`, and `shared` that of `Plan.data`.

    Either is a dataclass or a pydantic model; give a union as a `TypeAdapter`. `stage` makes the edits, and
    does nothing else, since a preview runs it too. `finish` does what has to wait until the files are
    written. Both return lines to print. `amendments` are how a reply can change an item, besides its wording.
    """

    def __init__(
        self,
        name: str,
        *,
        item: type[Data] | TypeAdapter[Data],
        shared: type[Shared],
        stage: Callable[[Plan[Data, Shared], Choice[Data], Workspace], list[str]] | None = None,
        finish: Callable[[Plan[Data, Shared], Choice[Data], Change], list[str]] | None = None,
        amendments: Sequence[Amendment[Data]] = (),
    ) -> None:
        self.name = name
        self.amendments = amendments
        self._item = item if isinstance(item, TypeAdapter) else TypeAdapter(item)
        self._shared = TypeAdapter(shared)
        self._stage = stage
        self._finish = finish

    def stage(self, plan: Plan[Data, Shared], choice: Choice[Data], files: Workspace) -> list[str]:
        lines = self._stage(plan, choice, files) if self._stage else []
        if files.left_out and len(files.left_out) == len(accepted(choice)):
            raise files.left_out[0]  # the plan stays open, since there is nothing to write
        return [*lines, *map(str, files.left_out)]

    def apply(self, plan: Plan[Data, Shared], consent: Consent) -> tuple[Change, list[str]]:
        """Write what was chosen. The same change marks the plan and the reply as spent."""
        choice = cast(Choice[Data], consent.choice)  # its items are the plan's, whatever asked about them
        lines: list[str] = []

        def stage(files: Workspace) -> None:
            marks = [used_mark(name) for name in (plan.id, *consent.reply_ids) if name]
            if any(map(files.exists, marks)):
                raise NoConsent("another command has just acted on this reply", "See `afterword log`.")
            lines.extend(self.stage(plan, choice, files))
            for mark in marks:
                files.write_bytes(mark, b"", undo="never")

        return apply_change(plan.label, plan.project, stage), lines

    def finish(self, plan: Plan[Data, Shared], choice: Choice[Data], change: Change) -> list[str]:
        return self._finish(plan, choice, change) if self._finish else []

    def save(
        self,
        project: Project,
        items: Sequence[Item[Data]],
        shared: Shared,
        *,
        mode: Literal["list", "each"] = "list",
        label: str = "",
        listing: str = "",
        bare_listing: str = "",
        command: str = "",
        editable: bool = True,
    ) -> Plan[Data, Shared]:
        """Store a plan, redacted. `command` is how to carry out a privileged one, less the plan's id."""
        stored = save_plan(
            self.name,
            project,
            [item.holding(self._item.dump_python(item.data, mode="json")) for item in items],
            data=self._shared.dump_python(shared, mode="json"),
            mode=mode,
            label=label,
            listing=listing,
            bare_listing=bare_listing,
            command=command,
            editable=editable,
        )
        return self.load(stored.id)

    def load(self, plan_id: str) -> Plan[Data, Shared]:
        """A stored plan of this kind, with its types."""
        plan = load_plan(plan_id)
        if plan.kind != self.name:
            raise AfterwordError(f"Plan {plan.id} is not for this command", f"Run: {plan.apply_command}")
        try:
            items = [item.holding(self._item.validate_python(item.data)) for item in plan.items]
            shared = self._shared.validate_python(plan.data)
        except ValidationError:
            raise AfterwordError(f"Plan {plan_id} is damaged", "Make a new one.") from None
        return Plan(**{**vars(plan), "items": items, "data": shared})


@dataclass(frozen=True)
class Nothing:
    """The `shared` of a kind whose items have nothing in common."""
