"""Bring a wiki page up to date. What it said before goes to the journal."""

from __future__ import annotations

import re
from pathlib import Path
from typing import Literal

from learning.base.clock import today
from learning.base.strings import one_line, split_lines
from learning.changes.workspace import Workspace
from learning.documents.reader import LAST_UPDATED, TRUTH_HEADINGS
from learning.text.frontmatter import body_start
from learning.text.inert import inert_block
from learning.text.markdown import (
    bare_title,
    blocks,
    put_block,
    replace_lines,
    section_named,
    sections,
    text_between,
)
from learning.workflows.save_learnings.journal import CREATED, Journal
from learning.workflows.save_learnings.page_text import (
    Lines,
    add_under,
    content_lines,
    link_to,
    title_of,
)
from learning.workflows.save_learnings.routing import Learning

_SOURCE_TIME = re.compile(r"^[-*+] \[journal\]\(.*\): \S+ of (\d{4}-\d\d-\d\dT[\d:]+Z)", re.MULTILINE)
# These say nothing of what is true now, so a new truth cannot contradict them.
_APPARATUS = {*TRUTH_HEADINGS, "sources", "related", "see also", "links", "references", "history"}

WikiChange = Literal["new", "replaced", "kept"]  # a page is kept if it is newer than the learning


def update_page(
    files: Workspace, path: Path, learnings: list[Learning], journal: Journal
) -> WikiChange | None:
    """Make `learnings` the page's truth. Returns None if the page says that already."""
    text = files.read(path) or ""
    last_source = max(_SOURCE_TIME.findall(text), default="")
    learnings = [each for each in learnings if each.page or each.time >= last_source]
    if not learnings:
        return "kept"  # an older conversation, saved after a newer one
    latest = learnings[-1]
    truth = "\n\n".join(map(inert_block, facts_of(learnings)))
    cited = [_source(learning, link_to(journal.path(learning.agent), path)) for learning in learnings]
    sources = "\n".join(dict.fromkeys(cited))
    link = journal.link(latest.agent, path)
    if not text.strip():
        header = f"# {title_of(latest.topic)}\n\n> Last updated: {today()}"
        files.write(path, f"{header}\n\n## Current state\n\n{truth}\n\n## Sources\n\n{sources}\n")
        journal.add(latest.agent, CREATED, f"Created {link}.")
        return "new"
    if one_line(text_between(text, *_truth_lines(text))) == one_line(truth):
        return None
    files.write(path, add_under(_dated(_with_truth(text, truth)), "Sources", sources))
    if old := current_truth(text):
        journal.add(latest.agent, CREATED, f"Replaced {link}, which said:", quote=old)
    else:
        journal.add(latest.agent, CREATED, f"Replaced {link}.")
    return "replaced"


def facts_of(learnings: list[Learning]) -> list[str]:
    """What one topic's page is to say: the draft's merged text, or else every learning.

    The newest leads, since a page's first paragraph is what recall shows.
    """
    merged = [learning.page for learning in learnings if learning.page]
    bodies = [learning.body for learning in reversed(learnings)]
    return list(dict.fromkeys(merged or bodies))


def current_state(text: str) -> str:
    """What stands under the page's heading for what is true now, if it has one."""
    if not section_named(text, *TRUTH_HEADINGS):
        return ""
    return text_between(text, *_truth_lines(text))


def current_truth(text: str) -> str:
    """What a new truth replaces: the page's current state, and a summary of that."""
    parts = []
    if summary := section_named(text, "Summary"):
        parts.append(text_between(text, *content_lines(text, summary.body, summary.end)).strip())
    parts.append(text_between(text, *_truth_lines(text)).strip())
    return "\n\n".join(filter(None, parts))


def other_sections(text: str) -> list[str]:
    """The titles of the sections that stay when the truth is replaced, and that may now be out of date."""
    return [each.title for each in sections(text) if each.level == 2 and bare_title(each) not in _APPARATUS]


def _truth_lines(text: str) -> Lines:
    """Where the page says what is true now. Without a heading, that follows the title and the date."""
    if section := section_named(text, *TRUTH_HEADINGS):
        return content_lines(text, section.body, section.end)
    lines = split_lines(text)
    start = _first_line(text)
    first = next(iter(blocks(text)), None)
    if first and first.markup == "h1":
        start = first.end
    start = _next_filled(lines, start)
    if start < len(lines) and LAST_UPDATED.match(lines[start]):
        start = _next_filled(lines, start + 1)
    later = [section.start for section in sections(text) if section.start >= start and section.level <= 2]
    end = min(later, default=len(lines))
    return Lines(start, max(start, content_lines(text, 0, end).end))


def _first_line(text: str) -> int:
    """The first line after the frontmatter."""
    return len(split_lines(text[: body_start(text)]))


def _next_filled(lines: list[str], start: int) -> int:
    return next((row for row in range(start, len(lines)) if lines[row].strip()), len(lines))


def _with_truth(text: str, truth: str) -> str:
    """The page with a new truth, and without its summary of the old one."""
    if not section_named(text, *TRUTH_HEADINGS):
        truth = f"## Current state\n\n{truth}"
    text = put_block(text, *_truth_lines(text), truth)
    if summary := section_named(text, "Summary"):
        end = content_lines(text, summary.body, summary.end).end
        text = replace_lines(text, summary.start, _next_filled(split_lines(text), end), "")
    return text


def _dated(text: str) -> str:
    """The page with today as the date of its last update."""
    heading = section_named(text, *TRUTH_HEADINGS)
    header = text_between(text, 0, heading.start if heading else 0)
    if found := LAST_UPDATED.search(header, body_start(text)):
        return text[: found.start("date")] + today() + text[found.end("date") :]
    title = next((section for section in sections(text) if section.level == 1), None)
    line = title.body if title else _first_line(text)
    return put_block(text, line, line, f"> Last updated: {today()}")


def _source(learning: Learning, link: str) -> str:
    conversation = f", conversation {learning.conversation}" if learning.conversation else ""
    return f"- [journal]({link}): {learning.kind} of {learning.time}{conversation}"
