"""The ranked evidence in pages of a bounded size, for the conversation's own model to judge."""

from __future__ import annotations

from typing import NamedTuple

from learning.base.strings import clip, count, one_line
from learning.text.inert import visible
from learning.text.pages import as_data, page_at, paginate
from learning.workflows.history.items import HistoryItem
from learning.workflows.history.known import Known
from learning.workflows.history.report import fields, heading, project_names, shown_path
from learning.workflows.history.scan import Scan

PAGE = 12_000  # characters; the client cuts output at 30,000, and counts an emoji as two
_LABELS = 130  # about what an item's ref and labels take


class HistoryPage(NamedTuple):
    number: int
    pages: int
    conversations: int
    items: list[HistoryItem]
    later: int  # how many items the later pages hold


def to_judge(found: Scan, known: Known) -> list[HistoryItem]:
    """Everything but routine fixes and what the user has declined."""
    return [item for item in found.items if not item.routine and not known.declined(item)]


def page_of(found: Scan, known: Known, number: int) -> HistoryPage:
    pages = list(paginate(to_judge(found, known), _size, PAGE))
    items = page_at(pages, number, "history")
    return HistoryPage(number, len(pages), found.conversations, items, sum(map(len, pages[number:])))


def _size(item: HistoryItem) -> int:
    return _LABELS + sum(map(len, (item.text, item.before, *item.wordings)))


def as_text(page: HistoryPage, known: Known, command: str) -> list[str]:
    """`command` is how to ask for these pages again."""
    scanned = count(page.conversations, "conversation")
    if not page.items:
        return [f"There is nothing to judge in {scanned}. --all covers every project."]
    onward = f"{count(page.later, 'item')} left. Next page: {command} --page {page.number + 1}"
    return [
        f"Page {page.number} of {page.pages}, from {scanned}, the likeliest items first.",
        *as_data([line for item in page.items for line in _entry(item, known)]),
        onward if page.later else "That is the last page.",
    ]


def as_json(page: HistoryPage, known: Known) -> dict[str, object]:
    items = [{**fields(item, known.covering(item)), "before": item.before} for item in page.items]
    return {"conversations": page.conversations, "page": page.number, "pages": page.pages, "items": items}


def _entry(item: HistoryItem, known: Known) -> list[str]:
    notes = [heading(item, hour=True)]
    if item.conversations == 1:
        notes.append(f"conversation {shown_path(item.transcripts[0].rpartition('.')[0])[-6:]}")
    if item.troubles:
        notes.append(f'trouble with "{item.subject}" in {item.troubles} conversations')
    if item.scope == "global" and item.recurs:
        notes.append(f"in several projects: {project_names(item.projects)}")
    elif known.is_elsewhere(item.projects):
        notes.append(f"from another project: {project_names(item.projects)}")
    if lesson := known.covering(item):
        notes.append(f"covered by {lesson}")
    lines = [f"ref {one_line(visible(item.refs[0]))[:80]} [{clip('; '.join(notes), 300)}]"]
    if item.before:
        lines.append(f"  agent: {item.before}")
    lines.append(f"  {'calls' if item.fix else 'user'}: {item.text}")
    return lines + [f"  also: {wording}" for wording in item.wordings]
