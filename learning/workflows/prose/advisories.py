"""What the writer did with the reviewers' advice, as edits that a pattern can be drawn from."""

from __future__ import annotations

from collections.abc import Iterator

from learning.base.strings import one_line
from learning.workflows.prose.diff import ProseEdit, find_edits
from learning.workflows.prose.findings import Advisory, advisories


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
