"""Reading a history a page at a time, or a few of its prompts at length, as /aprende --history does."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from learning.activity.backlog import open_backlog
from learning.base.errors import AfterwordError
from learning.base.strings import count
from learning.evidence.numbered import save_sources
from learning.evidence.paging import as_data
from learning.hand_edits.find import find_hand_edits
from learning.hosts.conversations import session_id
from learning.hosts.project import Project
from learning.workflows.history.catching_up import note_read, read_elsewhere
from learning.workflows.history.history_cache import open_cache
from learning.workflows.history.known import Known
from learning.workflows.history.prompt_pages import ONE_SITTING, PageItem, day_of, lay_out
from learning.workflows.history.scan_report import skipped_files
from learning.workflows.history.scanning import Scan

_MAX_AT_LENGTH = 20
_SKIPS_NAMED = 3  # a page has no room for more


@dataclass
class Reading:
    """A history as its first page numbered it."""

    conversations: int
    skipped: list[str]  # lines on the files that could not be read
    pages: list[str]
    items: list[list[PageItem]]  # for each page
    unnumbered: list[str] = field(default_factory=list)  # the refs of whatever else the first page covers
    read_before: int = 0  # how many prompts an earlier run has read


def number_history(
    project: Project,
    found: Scan,
    transcripts: list[str],
    *,
    were_named: bool,
    everywhere: bool,
    in_full: bool,
) -> Reading:
    """Lay out a scan of `transcripts`, and remember its numbers for the draft that will cite them.

    In a conversation it leaves out what earlier ones have read, unless it is wanted `in_full`.
    """
    skipped = skipped_files(found)
    if len(skipped) > _SKIPS_NAMED:
        skipped = [f"Skipped {count(len(found.skipped), 'file')}; `afterword scan` says which, and why."]
    read: set[str] = set()
    if session_id() and not in_full:
        read = read_elsewhere(project, session_id())
    known = Known(project, adopt=were_named or not everywhere)  # the project may have moved
    edits = find_hand_edits(map(Path, transcripts))
    layout = lay_out(found, known, edits, read, is_chosen=not everywhere)
    save_sources(project, "prompts", layout.sources._replace(transcripts=transcripts if were_named else None))
    return Reading(
        found.conversations, skipped, layout.pages, layout.items, list(layout.unnumbered), layout.read_before
    )


def note_page(project: Project, reading: Reading, page: int, *, were_named: bool) -> None:
    """Record that the model has been given this page. A look from a terminal is no reading."""
    if not session_id():
        return
    if reading.items:
        refs = [ref for item in reading.items[page - 1] for ref in item["refs"]]
        note_read(project, session_id(), [*reading.unnumbered, *refs])
    if not were_named:
        with suppress(OSError), open_backlog(project.root) as backlog:
            backlog.read_history()


def held_reading(project: Project, command: str, read: Callable[[], Reading], *, afresh: bool) -> Reading:
    """The reading that this conversation began with `command`, or else a new one.

    The first page fixes the numbers, or a prompt typed meanwhile would shift them under the reader.
    """
    key = f"pages {session_id()} {project.root}"
    with open_cache() as cache:
        if not afresh and (stored := cache.get(key, command)):
            return Reading(**stored)
        reading = read()
        cache.put([(key, command, vars(reading))])
    return reading


def page_lines(reading: Reading, page: int, command: str, draft: Path | None) -> list[str]:
    """One page, and where to go from it."""
    scanned = count(reading.conversations, "conversation")
    total = len(reading.pages)
    lines = list(reading.skipped) if page == 1 else []
    if reading.read_before and page == 1:
        lines.append(
            f"Earlier runs have read {count(reading.read_before, 'prompt')}. "
            f"`{command} --full` shows them all again."
        )
        if not total:
            return [*lines, "There is nothing new to judge."]
        lines.append(
            "These are the new ones. An indented prompt is an earlier one that is like the one above."
        )
    if not total or not reading.items[page - 1]:
        return [*lines, f"There is nothing to judge in {scanned}. --all covers every project."]
    lines += [f"Page {page} of {total}, from {scanned}.", reading.pages[page - 1]]
    lines += _what_next(reading.items, page, command)
    if draft and page >= min(total, ONE_SITTING):
        lines.append(f"Write the draft to {draft}")
    return lines


def _what_next(items: list[list[PageItem]], page: int, command: str) -> list[str]:
    """What to do after a page. `command` is how to ask for these pages again."""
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


def items_numbered(items: list[list[PageItem]], numbers: Sequence[int]) -> list[PageItem]:
    every = [item for page in items for item in page]
    if max(numbers) > len(every) or len(numbers) > _MAX_AT_LENGTH:
        raise AfterwordError(
            f"This history's numbers end at {len(every)}", f"Ask for up to {_MAX_AT_LENGTH} of them."
        )
    return [every[number - 1] for number in numbers]


def at_length(items: list[PageItem]) -> list[str]:
    lines = []
    for item in items:
        lines += [f"{item['number']}. {item['summary']}", f"   (in reply to: {item['before'] or 'nothing'})"]
    return as_data(lines)
