"""A plan is a numbered list that waits for the user's choice.

Its items hold intent, not finished text, so each edit is made on the files as they are when it is applied.
"""

from __future__ import annotations

import os
import secrets
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Generic, Literal

from typing_extensions import TypeVar

from learning.base.clock import timestamp
from learning.base.errors import AfterwordError
from learning.base.home import ensure_home, home_path
from learning.base.retention import KEEP_DAYS
from learning.base.store import read_json, write_json
from learning.consent.migrations import VERSION, migrate
from learning.consent.replies import Verdict
from learning.hosts.conversations import live_transcript, session_id
from learning.hosts.project import Project
from learning.secrets.redact import redact_all

# What an item holds, and what a plan's items share. Each kind of plan names its own types: see `kinds.py`.
# To the code that only asks the user, they are opaque.
Data = TypeVar("Data", default=object, covariant=True)
Shared = TypeVar("Shared", default=object, covariant=True)
Other = TypeVar("Other")


@dataclass(frozen=True)
class Item(Generic[Data]):
    title: str  # must be shown to the user before their reply counts
    data: Data  # what choosing it would do
    confidence: str = ""  # for "drop low"
    must_show: list[str] = field(default_factory=list)  # other words that they must have seen
    if_shown: str = ""  # words about an optional part, such as a guard; see `Decision.saw_it`
    on_yes: bool = False  # the list is put as one question, and a bare yes takes this item
    second_yes: str = ""  # a further question, asked only if the item is chosen; name the files in it
    detail: str = ""  # printed under the title when a terminal asks
    if_edited: str = ""  # what new wording would leave as it is; the user is shown both, and asked
    asks: str = "go"  # the picker's question when it is shown alone: a key in `languages.json`

    def holding(self, data: Other) -> Item[Other]:
        """The same item, with other data."""
        return Item(**{**vars(self), "data": data})

    def describe(self, number: int) -> str:
        return "\n    ".join([f"{number:2}. {self.title}", *filter(None, self.detail.split("\n"))])


@dataclass(frozen=True)
class Decision(Generic[Data]):
    item: Item[Data]
    verdict: Verdict  # an item left out of a list is rejected; skip means "not now"
    text: str = ""  # the user's wording, redacted, for edit
    saw_it: bool = True  # False if the list was shown without the item's `if_shown` words
    changes: tuple[str, ...] = ()  # how the reply amended `item`, in words for the user
    shown: str = ""  # the list as the user saw it, for words that count only if every sign was there

    @property
    def accepted(self) -> bool:
        return self.verdict in ("accept", "edit")


Choice = list[Decision[Data]]  # one for each item, in order


@dataclass(frozen=True)
class Plan(Generic[Data, Shared]):
    id: str
    kind: str  # the name of its `PlanKind`
    label: str  # for `afterword log`
    mode: Literal["list", "each"]  # one reply for all the items, or one for each
    items: Sequence[Item[Data]]
    data: Shared
    listing: str  # what a terminal shows before it asks, if not just the titles
    command: str  # if set, only this command may carry it out, because `apply` is pre-approved
    editable: bool
    root: str
    worktree: str
    created: str
    session: str
    offset: int  # the transcript's length when the plan was made: a reply comes after it
    bare_listing: str = ""  # the listing less its lines on how to type a reply, if the details are not enough

    @property
    def project(self) -> Project:
        return Project(Path(self.root), Path(self.worktree))

    @property
    def apply_command(self) -> str:
        return f"{self.command or 'afterword apply'} {self.id}"


def save_plan(
    kind: str,
    project: Project,
    items: list[Item],
    *,
    mode: Literal["list", "each"] = "list",
    label: str = "",
    data: object = None,
    listing: str = "",
    bare_listing: str = "",
    command: str = "",
    editable: bool = True,
) -> Plan:
    """Store a plan whose data is plain JSON, redacted. Workflows call `PlanKind.save`."""
    transcript = live_transcript()
    offset = os.path.getsize(transcript) if transcript else 0
    content = {
        "label": label or kind,
        "items": list(map(asdict, items)),
        "data": data or {},
        "listing": listing,
        "bare_listing": bare_listing,
    }
    stored = {
        "id": secrets.token_hex(4),
        "version": VERSION,
        "kind": kind,
        "mode": mode,
        **redact_all(content),
        "command": command,
        "editable": editable,
        "root": str(project.root),
        "worktree": str(project.worktree),
        "created": timestamp(),
        "session": session_id(),
        "offset": offset,
    }
    ensure_home()
    write_json(_path(stored["id"]), stored)
    return load_plan(stored["id"])


def load_plan(plan_id: str) -> Plan:
    """A stored plan, with its data as plain JSON. `PlanKind.load` gives that its types."""
    if not (plan_id.isalnum() and len(plan_id) < 100 and _path(plan_id).exists()):
        raise AfterwordError(
            f"There is no plan {plan_id[:100]}", f"Plans last {KEEP_DAYS} days; make a new one."
        )
    try:
        stored = migrate(read_json(_path(plan_id), {}))
        return Plan(**{**stored, "items": [Item(**item) for item in stored["items"]]})
    except (AttributeError, KeyError, TypeError):
        raise AfterwordError(f"Plan {plan_id} is damaged", "Make a new one.") from None


def used_mark(name: str) -> Path:
    """The file whose presence says that a plan, or a reply, has been acted on."""
    return Path(home_path("plans", "".join(filter(str.isalnum, name))[:100] + ".used"))


def readings_path(plan: Plan) -> Path:
    """Where the model's readings of unclear replies to this plan are kept."""
    return _path(plan.id).with_suffix(".readings")


def _path(plan_id: str) -> Path:
    return Path(home_path("plans", f"{plan_id}.json"))
