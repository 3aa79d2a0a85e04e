"""The learning agent's report, and the checks that tie it to the real edits and the real rules."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Annotated, Literal, Optional

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from learning.base.errors import AfterwordError
from learning.base.strings import clip, one_line
from learning.documents.passages import find_passages
from learning.workflows.prose.accumulator import name_key
from learning.workflows.prose.bundles import Case
from learning.workflows.prose.diff.prose_edits import ProseEdit
from learning.workflows.prose.diff.tokens import Tokens
from learning.workflows.prose.style_rules import (
    REVIEW,
    WRITING,
    Override,
    Text,
    changed_text,
    defused,
    register_target,
    resolve_target,
    target_text,
)

Category = Literal[
    "hedging", "register shift", "structural rework", "redundancy", "tone", "formatting",
    "attribution", "concession", "emphasis", "specificity", "cut", "addition",
]  # fmt: skip


class Quote(BaseModel):
    model_config = ConfigDict(extra="forbid")

    before: Text
    after: Text
    context: Text = ""  # allowed but not trusted: the edit's own is used


class Pattern(BaseModel):
    model_config = ConfigDict(extra="forbid")

    name: Annotated[str, Field(alias="pattern", pattern=r"\w", max_length=120)]
    target: str
    category: Annotated[Category, BeforeValidator(lambda value: str(value).strip().lower())]
    reason: Text = ""
    instances: list[Quote] = Field(min_length=1)
    dramatic: bool = False
    old_text: Text = ""
    new_text: Optional[str] = None


class PatternReport(BaseModel):
    model_config = ConfigDict(extra="forbid")

    summary: str
    apply: list[Pattern] = []
    hold: list[Pattern] = []
    reinforce: list[Pattern] = []
    contradictions: list[Pattern] = []

    def patterns(self) -> list[Pattern]:
        return [*self.apply, *self.contradictions, *self.hold, *self.reinforce]


class QuoteFinder:
    """The edits of a case, ready to look quotes up in."""

    def __init__(self, edits: list[ProseEdit]) -> None:
        self._edits = [(edit, _words(edit.before), _words(edit.after)) for edit in edits]

    def edits_for(self, quotes: list[Quote]) -> list[tuple[Quote, ProseEdit]]:
        """Each quote with an edit of its own, so that one edit quoted three times is one instance."""
        found: dict[ProseEdit, Quote] = {}
        for quote in quotes:
            if edit := next((edit for edit in self.matches(quote) if edit not in found), None):
                found[edit] = quote
        return [(quote, edit) for edit, quote in found.items()]

    def matches(self, quote: Quote) -> list[ProseEdit]:
        before, after = _words(quote.before), _words(quote.after)
        exact = [edit for edit, old, new in self._edits if (old, new) == (before, after)]
        return exact or [
            edit
            for edit, old, new in self._edits
            if _is_part(_bare(before), _bare(after), old, new, edit)
            or _is_wider(before, after, old, new, edit)
        ]


def verify(report: PatternReport, case: Case, evidence: QuoteFinder) -> None:
    """Refuse a report with any fault, and name them all, so that one more try can mend it."""
    problems = []
    names: set[str] = set()
    for pattern in report.patterns():
        pattern.name = one_line(pattern.name)
        faults = list(_faults(pattern, report, case, evidence))
        if name_key(pattern.name) in names:
            faults.append("it is listed twice")
        names.add(name_key(pattern.name))
        problems += [f'"{pattern.name}": {fault}' for fault in faults]
    problems = problems or list(
        _clashes([each for each in report.patterns() if _changes_a_rule(each, report)])
    )
    if problems:
        raise AfterwordError(
            f"The report was not accepted. {'; '.join(problems[:12])}",
            "Have the agent correct these, and run this again.",
        )


def _faults(pattern: Pattern, report: PatternReport, case: Case, evidence: QuoteFinder) -> Iterator[str]:
    for quote in pattern.instances:
        if not evidence.matches(quote):
            yield f'"{clip(quote.before, 50)}" → "{clip(quote.after, 50)}" is not one of the aligned edits'
    target = resolve_target(pattern.target, case.voice)
    if target is None:
        yield f"its target must be {register_target(case.voice)}, {WRITING} or {REVIEW}"
        return
    pattern.target = target
    if not _changes_a_rule(pattern, report):
        return
    if not pattern.old_text.strip() or pattern.new_text is None:
        yield "it needs old_text and new_text"
    elif (times := len(find_passages(target_text(target), pattern.old_text))) != 1:
        yield f"its old_text is in {target} {times} times, and must be there exactly once, in whole words"
    elif pattern.new_text.strip() == pattern.old_text.strip():
        yield "its new_text changes nothing"
    else:
        try:
            _changed_target(pattern)
        except AfterwordError as error:
            yield str(error)


def _changed_target(pattern: Pattern) -> str:
    new = defused(pattern.new_text or "", pattern.target)
    change = Override(target=pattern.target, old=pattern.old_text, new=new)
    return changed_text(target_text(pattern.target), change)


def _changes_a_rule(pattern: Pattern, report: PatternReport) -> bool:
    has_fix = bool(pattern.old_text) and pattern.new_text is not None
    return pattern in report.apply or (pattern in report.contradictions and has_fix)


def _clashes(changes: list[Pattern]) -> Iterator[str]:
    """The user may approve any of the changes, so none may undo the place of a later one."""
    for index, first in enumerate(changes):
        changed = _changed_target(first)
        for second in changes[index + 1 :]:
            if second.target == first.target and len(find_passages(changed, second.old_text)) != 1:
                yield f'"{first.name}" and "{second.name}" change the same text'


def _words(text: str) -> str:
    """Tokens between spaces, so that `in` finds whole words whatever the wrapping."""
    return "".join(f" {key}" for key in Tokens(text).keys) + " "


def _bare(words: str) -> str:
    """A quote may end on a mark that the edit left alone."""
    return words.rstrip(".,;:!? ") + " " if words.strip(".,;:!? ") else words


def _is_part(before: str, after: str, old: str, new: str, edit: ProseEdit) -> bool:
    """The quote is the telling part of a longer edit."""
    if before not in old or after not in new or not (before + after).strip():
        return False
    return edit.kind == "move" or before not in new or after not in old


def _is_wider(before: str, after: str, old: str, new: str, edit: ProseEdit) -> bool:
    """The quote is the edit with some of the unchanged words around it."""
    if not before.strip() or before not in _words(edit.context):
        return False
    starts = (start for start in range(len(before)) if before.startswith(old, start))
    return any(before[:start] + new + before[start + len(old) :] == after for start in starts)
