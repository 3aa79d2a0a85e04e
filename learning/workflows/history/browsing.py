"""Where the reader of a history's pages can go next: another page, a prompt at length, or the draft."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from learning.base.errors import AfterwordError
from learning.base.strings import count
from learning.evidence.paging import as_data
from learning.workflows.history.prompt_pages import ONE_SITTING, day_of

_MAX_AT_LENGTH = 20


def what_next(items: list[list[dict[str, Any]]], page: int, command: str) -> list[str]:
    """`command` is how to ask for these pages again."""
    onward = f"Next page: {command} --page {page + 1}"
    if page < len(items) and page % ONE_SITTING:
        return [onward]
    longer = f"`{command} --turn N` shows more of a prompt, and what it answered."
    if page == len(items):
        return [f"That is the last page, so draft now. {longer}"]
    left = [item for later in items[page:] for item in later]
    return [
        f"That is enough for one list, so draft now. {longer}",
        f"Tell the user that {count(len(left), 'older prompt')}, from {day_of(left[0]['last_seen'])} "
        f"and before, were left out, and offer to read on afterwards. {onward}",
    ]


def items_numbered(items: list[list[dict[str, Any]]], numbers: Sequence[int]) -> list[dict[str, Any]]:
    every = [item for page in items for item in page]
    if max(numbers) > len(every) or len(numbers) > _MAX_AT_LENGTH:
        raise AfterwordError(
            f"This history's numbers end at {len(every)}", f"Ask for up to {_MAX_AT_LENGTH} of them."
        )
    return [every[number - 1] for number in numbers]


def at_length(items: list[dict[str, Any]]) -> list[str]:
    lines = []
    for item in items:
        lines += [f"{item['number']}. {item['summary']}", f"   (in reply to: {item['before'] or 'nothing'})"]
    return as_data(lines)
