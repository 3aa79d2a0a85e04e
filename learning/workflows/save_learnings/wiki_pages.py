"""Bring a wiki page up to date, and the list of pages in CLAUDE.md by which a conversation knows of it.

What a page said before goes to the journal.
"""

from __future__ import annotations

import re
from pathlib import Path
from typing import Literal

from learning.base.clock import today
from learning.base.errors import AfterwordError
from learning.base.git import is_ignored
from learning.base.strings import one_line, split_lines
from learning.changes.workspace import Workspace
from learning.documents.links import leads_away
from learning.documents.reader import LAST_UPDATED, TRUTH_HEADINGS, Document, wiki_folder
from learning.documents.statements import instruction_files, is_generated
from learning.hosts.access import Access
from learning.text.frontmatter import body_start
from learning.text.inert import inert_block, inert_line
from learning.text.markdown import (
    add_entry,
    blocks,
    put_block,
    replace_lines,
    sections,
    text_between,
)
from learning.workflows.save_learnings.journal import CREATED, Journal
from learning.workflows.save_learnings.page_text import (
    Lines,
    add_under,
    bare_title,
    content_lines,
    gist,
    link_to,
    pages_in,
    section_named,
    title_of,
)
from learning.workflows.save_learnings.routing import Learning

_SOURCE_TIME = re.compile(r"^[-*+] \[journal\]\(.*\): \S+ of (\d{4}-\d\d-\d\dT[\d:]+Z)", re.MULTILINE)
# These say nothing of what is true now, so a new truth cannot contradict them.
_APPARATUS = {*TRUTH_HEADINGS, "sources", "related", "see also", "links", "references", "history"}


_EDGE = re.compile(r"\s*<!--\s*wiki:index:(start|end)\s*-->", re.IGNORECASE)
_OPENING = """<!-- wiki:index:start -->
## Wiki

What is true now, by topic. Read a page before working on its topic.

"""
_CLOSING = "<!-- wiki:index:end -->\n"
_SUMMARY_LENGTH = 120
_LOCAL = "CLAUDE.local.md"

WikiChange = Literal["new", "replaced", "kept"]  # a page is kept if it is newer than the learning


def update_page(
    files: Workspace, path: Path, learnings: list[Learning], journal: Journal
) -> WikiChange | None:
    """Make the latest of `learnings` the page's truth. Returns None if the page says that already."""
    drafted = [learning for learning in learnings if learning.page]
    latest = (drafted or learnings)[-1]
    truth = inert_block(latest.text)
    text = files.read(path) or ""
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
    if not latest.page and latest.time < max(_SOURCE_TIME.findall(text), default=""):
        return "kept"  # an older conversation, saved after a newer one
    files.write(path, add_under(_dated(_with_truth(text, truth)), "Sources", sources))
    if old := current_truth(text):
        journal.add(latest.agent, CREATED, f"Replaced {link}, which said:", quote=old)
    else:
        journal.add(latest.agent, CREATED, f"Replaced {link}.")
    return "replaced"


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
    end = next((s.start for s in sections(text) if s.start >= start and s.level <= 2), len(lines))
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


def rebuild_index(files: Workspace) -> Path:
    """List every page in the index, and return the file that holds it."""
    worktree = files.project.worktree
    path = index_file(files)
    text = files.read(path) or ""
    entries = "".join(_entry(files, page, path) for page in pages_in(files, wiki_folder(worktree)))
    index = _OPENING + entries + _CLOSING
    if lines := _index_lines(text, files.project.show(path)):
        files.write(path, replace_lines(text, *lines, index))
    elif entries:
        # The client reads AGENTS.md by itself only while there is no CLAUDE.md of any kind.
        shared, agents = instruction_files(worktree)
        is_first = not (files.exists(shared) or files.exists(worktree / _LOCAL))
        if not text and is_first and files.exists(agents):
            text = "@AGENTS.md\n"
        files.write(path, add_entry(text, index))
    return path


def index_file(files: Workspace) -> Path:
    """The file that has the index; else CLAUDE.local.md if git ignores it and the wiki; else CLAUDE.md.

    A generated CLAUDE.md would lose it at the next sync, so then it goes among the rules.
    """
    worktree = files.project.worktree
    shared, _ = instruction_files(worktree)
    local = worktree / _LOCAL
    among_rules = worktree / ".claude" / "rules" / "wiki-index.md"
    if is_generated(files.read(shared) or ""):
        shared = among_rules
    for path in (shared, worktree / ".claude" / "CLAUDE.md", local, among_rules):
        if _index_lines(files.read(path) or "", files.project.show(path)):
            return path
    is_private = is_ignored(worktree, wiki_folder(worktree) / "page.md") and is_ignored(worktree, local)
    if is_private and not is_ignored(worktree, shared):
        return local
    return shared


def _index_lines(text: str, name: str) -> Lines | None:
    """Where the index is, with the comments at its edges. One that is quoted as code is not it."""
    if "wiki:index" not in text.lower():
        return None
    lines = split_lines(text)
    edges = {}  # "start" or "end", by line
    for block in blocks(text):
        if block.kind in ("fence", "code_block"):
            continue
        for row in range(block.start, block.end):
            if edge := _EDGE.match(lines[row]):
                edges[row] = edge[1].lower()
    if not edges:
        return None
    if list(edges.values()) != ["start", "end"]:
        raise AfterwordError(
            f"{name} does not have one wiki:index:start comment and then one wiki:index:end",
            f"Mend or delete the index near line {min(edges) + 1}, and run this again.",
        )
    return Lines(min(edges), max(edges) + 1)


def _summary(files: Workspace, page: Path) -> str:
    if leads_away(page, files.project):
        return "(a link out of the project)"
    if not Access(files.project.launch).allows(page):  # the client loads the index into every conversation
        return "(not for the model to read)"
    try:
        parsed = Document(page, files.read(page) or "")
    except AfterwordError:
        return "(not readable as text)"
    return gist(parsed.summary or parsed.title, _SUMMARY_LENGTH)


def _entry(files: Workspace, page: Path, index: Path) -> str:
    label = re.sub(r"[\[\]]", "", inert_line(page.stem))
    return f"- [{label}]({link_to(page, index)}) — {_summary(files, page)}\n"
