"""The review gate's record: what the reviewers found, and what the user decided on each advisory row."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple, Optional, Union

from pydantic import BaseModel, ConfigDict

from learning.base.errors import AfterwordError
from learning.base.strings import clip, count, one_line
from learning.workflows.prose import tables
from learning.workflows.prose.diff.prose_edits import ProseEdit, find_edits

_COLUMNS = ("#", "Line", "Pattern", "Current", "Proposed fix")
_ADVISORIES = "## Advisories"
_UNDECIDED = "undecided"
_CUT = "(cut)"


class ReviewerNote(BaseModel):
    """What a reviewer objects to: the words that are `current`, and the `fix`, if not a cut."""

    model_config = ConfigDict(extra="forbid")

    line: Union[int, str, None] = None
    pattern: str
    current: str
    fix: Optional[str] = None


class ReviewerNotes(BaseModel):
    """The draft that holds both reviewers' findings."""

    model_config = ConfigDict(extra="forbid")

    hard_fails: Optional[list[ReviewerNote]] = None
    advisories: Optional[list[ReviewerNote]] = None

    def renumber(self, piece: str) -> None:
        """Point each advisory at the line that has its words now, since fixing hard fails moves lines."""
        for note in self.advisories or ():
            note.line = _nearest_line(piece, note.current, _line_number(note.line)) or note.line

    def advisory_table(self) -> list[str]:
        return _table(self.advisories)

    def text(self) -> str:
        """The findings as their file holds them, with no advisory decided yet."""
        fixed = _table(self.hard_fails) or ["None."]
        advised = _table(self.advisories, to_decide=True) or ["None."]
        lines = ["# Review findings", "", "## Hard fails, fixed", "", *fixed, "", _ADVISORIES, "", *advised]
        return "\n".join(lines) + "\n"


class Advisory(NamedTuple):
    """A row of the saved table, as it is written there."""

    number: str
    line: str
    pattern: str
    current: str
    fix: str
    decision: str


def with_decisions(text: str, decisions: Mapping[int, str]) -> str:
    """The findings with these decisions filled in, by the number of the row."""
    rows = list(_advisories(text).items())
    if unknown := decisions.keys() - range(1, len(rows) + 1):
        raise AfterwordError(
            f"There is no advisory row {min(unknown)}: the review has {count(len(rows), 'row')}",
            "Give the numbers as the table shows them.",
        )
    lines = text.split("\n")
    for number, decision in decisions.items():
        index, row = rows[number - 1]
        lines[index] = tables.row(row._replace(decision=decision))
    return "\n".join(lines)


def undecided(text: str) -> list[str]:
    """The numbers of the rows that have no decision."""
    return [row.number for row in _advisories(text).values() if row.decision == _UNDECIDED]


def summary(text: str) -> list[str]:
    """The decisions without the tables. Of findings that a model wrote freely, the lines that tell of one."""
    rows = _advisories(text).values()
    if rows and _ADVISORIES in text:
        return [f'- Advisory "{tables.escape(row.pattern)}": {row.decision}' for row in rows]
    told = re.findall(r"^.*\b(?:accepted|rejected|modified)\b.*$", text, re.I | re.M)
    return [f"- {tables.escape(clip(line.strip('-*| '), 200))}" for line in told]


def decided_edits(text: str, post_review: str, post_fixes: str) -> list[ProseEdit]:
    """What the writer did with each advisory, as edits that a pattern can be drawn from.

    A rejection is an edit that changes nothing: the writer chose to keep those words.
    """
    edits = []
    for row in _advisories(text).values():
        decision = row.decision.lower()
        fix = "" if row.fix == _CUT else row.fix
        line = _line_number(row.line)
        advice = f'Advisory "{row.pattern}", {decision}. It proposed: {fix or "a cut"}'
        if decision == "accepted":
            edits.append(ProseEdit("advice accepted", row.current, fix, advice, line, line))
        elif decision == "rejected":
            edits.append(ProseEdit("advice rejected", row.current, row.current, advice, line, line))
        elif decision == "modified":
            # The table does not hold the writer's wording, but the snapshots do.
            for edit in find_edits(post_review, post_fixes):
                if _concerns(edit, one_line(row.current)):
                    edits.append(replace(edit, kind="advice reworded", context=advice, line_before=line))
    return edits


def _concerns(edit: ProseEdit, words: str) -> bool:
    """Whether the edit changed these words, or a part of them."""
    before = one_line(edit.before)
    if words in before:
        return True
    context = one_line(edit.context)
    return before in words and (words in context or context in words)


def _advisories(text: str) -> dict[int, Advisory]:
    """The advisory rows, by the index of their line. Only their table has a column for the decision."""
    rows = {}
    for index, line in enumerate(text.split("\n")):
        if not tables.is_row(line):
            continue
        cells = tables.cells(line)
        if len(cells) == len(Advisory._fields) and cells[0].isdigit():
            rows[index] = Advisory(*cells)
    return rows


def _table(notes: list[ReviewerNote] | None, *, to_decide: bool = False) -> list[str]:
    if not notes:
        return []
    lines = tables.header([*_COLUMNS, "Decision"] if to_decide else _COLUMNS)
    for number, note in enumerate(notes, 1):
        cells = [number, note.line or "", note.pattern, note.current, note.fix or _CUT]
        if to_decide:
            cells.append(_UNDECIDED)
        lines.append(tables.row(cells))
    return lines


def _nearest_line(piece: str, words: str, stated: int) -> int | None:
    """Of the lines at which these words start, however wrapped, the one nearest to the stated line."""
    if not words.strip():
        return None
    pattern = r"\s+".join(map(re.escape, words.split()))
    lines = [piece.count("\n", 0, match.start()) + 1 for match in re.finditer(pattern, piece)]
    return min(lines, key=lambda line: abs(line - stated), default=None)


def _line_number(stated: int | str | None) -> int:
    """The line that a reviewer gave, or 0 for anything else, such as "throughout"."""
    digits = str(stated)
    return int(digits[:9]) if digits.isdecimal() else 0
