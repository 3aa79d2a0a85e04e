"""Bring a wiki page up to date. What it said before goes to the journal."""

from __future__ import annotations

import re
from pathlib import Path

from learning.base.clock import today
from learning.base.strings import one_line, split_lines
from learning.changes.workspace import Workspace
from learning.documents.reader import LAST_UPDATED, TRUTH_HEADINGS
from learning.text.frontmatter import body_start
from learning.text.inert import inert_block
from learning.text.markdown import (
    add_entry,
    add_section,
    blocks,
    put_block,
    replace_lines,
    sections,
    text_between,
)
from learning.text.words import plain
from learning.workflows.save_learnings.journal import CREATED, Journal
from learning.workflows.save_learnings.routing import Learning
from learning.workflows.save_learnings.text import content_lines, link_to, section_named, title_of

_SOURCE_TIME = re.compile(r"^[-*+] \[journal\]\(.*\): \S+ of (\d{4}-\d\d-\d\dT[\d:]+Z)", re.MULTILINE)
# These say nothing of what is true now, so a new truth cannot contradict them.
_APPARATUS = {*TRUTH_HEADINGS, "sources", "related", "see also", "links", "references", "history"}


def update_page(files: Workspace, path: Path, learnings: list[Learning], journal: Journal) -> str:
    """The latest of `learnings` becomes the page's truth. Returns "new", "replaced", "kept" or ""."""
    latest = next((each for each in reversed(learnings) if each.page), learnings[-1])
    truth, text = inert_block(latest.text), files.read(path) or ""
    sources = "\n".join(
        dict.fromkeys(_source(each, link_to(journal.path(each.agent), path)) for each in learnings)
    )
    link = journal.link(latest.agent, path)
    if not text.strip():
        header = f"# {title_of(latest.topic)}\n\n> Last updated: {today()}"
        files.write(path, f"{header}\n\n## Current state\n\n{truth}\n\n## Sources\n\n{sources}\n")
        journal.add(latest.agent, CREATED, f"Created {link}.")
        return "new"
    start, end, _ = _truth_lines(text)
    if one_line(text_between(text, start, end)) == one_line(truth):
        return ""
    if not latest.page and latest.time < max(_SOURCE_TIME.findall(text), default=""):
        return "kept"  # an older conversation, saved after a newer one
    old = current_truth(text)
    files.write(path, _with_sources(_dated(_with_truth(text, truth)), sources))
    journal.add(latest.agent, CREATED, f"Replaced {link}{', which said:' if old else '.'}", quote=old)
    return "replaced"


def current_truth(text: str) -> str:
    """What a new truth replaces: the page's current state, and a summary of that."""
    spans = (_summary_lines(text)[1:], _truth_lines(text)[:2])
    return "\n\n".join(filter(None, (text_between(text, start, end).strip() for start, end in spans)))


def other_sections(text: str) -> list[str]:
    """The titles of the sections that stay when the truth is replaced, and that may now be out of date."""
    titles = (section.title for section in sections(text) if section.level == 2)
    return [title for title in titles if plain(title.partition("(")[0]) not in _APPARATUS]


def _summary_lines(text: str) -> tuple[int, int, int]:
    """Where a Summary section's heading is, and where its text starts and ends."""
    section = section_named(text, "Summary")
    return (section.start, *content_lines(text, section.body, section.end)) if section else (0, 0, 0)


def _truth_lines(text: str) -> tuple[int, int, bool]:
    """Where the truth is, and whether it has a heading. Without one, it follows the title and date."""
    if section := section_named(text, *TRUTH_HEADINGS):
        return (*content_lines(text, section.body, section.end), True)
    lines, start = split_lines(text), _first_line(text)
    first = next(iter(blocks(text)), None)
    start = first.end if first and first.markup == "h1" else start
    start = _next_filled(lines, start)
    if start < len(lines) and LAST_UPDATED.match(lines[start]):
        start = _next_filled(lines, start + 1)
    end = next((s.start for s in sections(text) if s.start >= start and s.level <= 2), len(lines))
    return start, max(start, content_lines(text, 0, end)[1]), False


def _first_line(text: str) -> int:
    return len(split_lines(text[: body_start(text)]))


def _next_filled(lines: list[str], start: int) -> int:
    return next((row for row in range(start, len(lines)) if lines[row].strip()), len(lines))


def _with_truth(text: str, truth: str) -> str:
    start, end, has_heading = _truth_lines(text)
    text = put_block(text, start, end, truth if has_heading else f"## Current state\n\n{truth}")
    heading, _, end = _summary_lines(text)
    return replace_lines(text, heading, _next_filled(split_lines(text), end), "") if end else text


def _dated(text: str) -> str:
    heading = section_named(text, *TRUTH_HEADINGS)
    header = text_between(text, 0, heading.start if heading else 0)
    if found := LAST_UPDATED.search(header, body_start(text)):
        return text[: found.start("date")] + today() + text[found.end("date") :]
    title = next((section for section in sections(text) if section.level == 1), None)
    line = title.body if title else _first_line(text)
    return put_block(text, line, line, f"> Last updated: {today()}")


def _with_sources(text: str, sources: str) -> str:
    section = section_named(text, "Sources")
    return add_entry(text, sources, section) if section else add_section(text, "## Sources", sources)


def _source(learning: Learning, link: str) -> str:
    conversation = f", conversation {learning.conversation}" if learning.conversation else ""
    return f"- [journal]({link}): {learning.kind} of {learning.time}{conversation}"
