"""The review gate's record: what the reviewers found, and what the user decided on each advisory row."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Optional, Union

from pydantic import BaseModel, ConfigDict

from learning.base.errors import AfterwordError
from learning.base.strings import clip, count, one_line
from learning.workflows.prose import tables
from learning.workflows.prose.diff.prose_edits import ProseEdit, find_edits

_COLUMNS = ("#", "Line", "Pattern", "Current", "Proposed fix")
_ADVISORIES = "## Advisories"
_UNDECIDED, _CUT = "undecided", "(cut)"


class ReviewerNote(BaseModel):
    model_config = ConfigDict(extra="forbid")

    line: Union[int, str, None] = None
    pattern: str
    current: str
    fix: Optional[str] = None


class ReviewerNotes(BaseModel):
    model_config = ConfigDict(extra="forbid")

    hard_fails: Optional[list[ReviewerNote]] = None
    advisories: Optional[list[ReviewerNote]] = None

    def renumber(self, piece: str) -> None:
        """Point each advisory at the line that has its words now, since fixing hard fails moves lines."""
        for finding in self.advisories or ():
            quote = r"\s+".join(map(re.escape, finding.current.split()))
            found = (
                [piece.count("\n", 0, at.start()) + 1 for at in re.finditer(quote, piece)] if quote else []
            )
            stated = int(str(finding.line)[:9]) if str(finding.line).isdecimal() else 0
            finding.line = min(found, key=lambda line: abs(line - stated), default=finding.line)

    def advisory_table(self) -> list[str]:
        return _table(self.advisories)

    def text(self) -> str:
        fixed, advised = _table(self.hard_fails), _table(self.advisories, Decision=_UNDECIDED)
        lines = ["# Review findings", "", "## Hard fails, fixed", "", *(fixed or ["None."])]
        return "\n".join([*lines, "", _ADVISORIES, "", *(advised or ["None."]), ""])


@dataclass(frozen=True)
class Advisory:
    """A row of the saved table."""

    line: int
    pattern: str
    current: str
    fix: str
    decision: str


def advisories(text: str) -> list[Advisory]:
    rows = []
    for _, (_, line, pattern, current, fix, decision) in _advisory_rows(text):
        number = int(line[:9]) if line.isdecimal() else 0
        rows.append(Advisory(number, pattern, current, "" if fix == _CUT else fix, decision.lower()))
    return rows


def with_decisions(text: str, decisions: Mapping[int, str]) -> str:
    lines, rows = text.split("\n"), list(_advisory_rows(text))
    if unknown := decisions.keys() - range(1, len(rows) + 1):
        raise AfterwordError(
            f"There is no advisory row {min(unknown)}: the review has {count(len(rows), 'row')}",
            "Give the numbers as the table shows them.",
        )
    for number, decision in decisions.items():
        index, cells = rows[number - 1]
        lines[index] = tables.row([*cells[:-1], decision])
    return "\n".join(lines)


def undecided(text: str) -> list[str]:
    return [cells[0] for _, cells in _advisory_rows(text) if cells[-1] == _UNDECIDED]


def summary(text: str) -> list[str]:
    """The decisions without the tables. Of findings that a model wrote freely, the lines that tell of one."""
    if _ADVISORIES in text and (rows := list(_advisory_rows(text))):
        return [f'- Advisory "{tables.escape(cells[2])}": {cells[-1]}' for _, cells in rows]
    told = re.findall(r"^.*\b(?:accepted|rejected|modified)\b.*$", text, re.I | re.M)
    return [f"- {tables.escape(clip(line.strip('-*| '), 200))}" for line in told]


def _table(findings: list[ReviewerNote] | None, **more: str) -> list[str]:
    rows = [
        tables.row([number, each.line or "", each.pattern, each.current, each.fix or _CUT, *more.values()])
        for number, each in enumerate(findings or (), 1)
    ]
    return [*tables.header([*_COLUMNS, *more]), *rows] if rows else []


def _advisory_rows(text: str) -> Iterator[tuple[int, list[str]]]:
    for index, line in enumerate(text.split("\n")):
        cells = tables.cells(line) if tables.is_row(line) else []
        if len(cells) == len(_COLUMNS) + 1 and cells[0].isdigit():
            yield index, cells


def decided_edits(findings: str, post_review: str, post_fixes: str) -> list[ProseEdit]:
    """A rejection is an edit that changes nothing: the writer chose to keep those words."""
    return [edit for row in advisories(findings) for edit in _edits(row, post_review, post_fixes)]


def _edits(row: Advisory, post_review: str, post_fixes: str) -> Iterator[ProseEdit]:
    advice = f'Advisory "{row.pattern}", {row.decision}. It proposed: {row.fix or "a cut"}'
    if row.decision == "accepted":
        yield ProseEdit("advice accepted", row.current, row.fix, advice, row.line, row.line)
    elif row.decision == "rejected":
        yield ProseEdit("advice rejected", row.current, row.current, advice, row.line, row.line)
    elif row.decision == "modified":
        # The table does not hold the writer's wording, but the snapshots do.
        for edit in find_edits(post_review, post_fixes):
            if _concerns(edit, one_line(row.current)):
                yield ProseEdit("advice reworded", edit.before, edit.after, advice, row.line, edit.line_after)


def _concerns(edit: ProseEdit, words: str) -> bool:
    before, context = one_line(edit.before), one_line(edit.context)
    return words in before or (before in words and (words in context or context in words))
