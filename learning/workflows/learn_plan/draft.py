"""The decision as the model writes it."""

from __future__ import annotations

from typing import Annotated, Optional, Union

from pydantic import AfterValidator, BaseModel, ConfigDict, StringConstraints

from learning.base.errors import AfterwordError
from learning.text.inert import visible
from learning.workflows.learn_plan.reports import Decision

Words = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=2000)]


class _DraftPart(BaseModel):
    model_config = ConfigDict(extra="forbid")


class Replacement(_DraftPart):
    old: Annotated[Words, AfterValidator(visible)]
    new: Annotated[str, StringConstraints(strip_whitespace=True), AfterValidator(visible)]


class Doc(_DraftPart):
    """A new doc, or an update of `target`. In an update, `title` names the section that `body` goes in."""

    title: Annotated[str, StringConstraints(strip_whitespace=True, max_length=120)] = ""
    read_when: Union[str, list[str], None] = None
    body: Annotated[str, StringConstraints(strip_whitespace=True, max_length=20_000)] = ""
    target: Optional[str] = None
    replace: list[Replacement] = []


class DecisionDraft(_DraftPart):
    bundle: Words
    decision: Decision
    rationale: Words
    drop: list[int] = []
    docs: list[Doc] = []


def fault(cause: str) -> AfterwordError:
    return AfterwordError(f"The draft cannot be used: {cause}", "Correct it and run this again.")
