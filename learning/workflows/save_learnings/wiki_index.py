"""The list of wiki pages in CLAUDE.md, which is how a conversation comes to know of them."""

from __future__ import annotations

import re
from pathlib import Path

from learning.base.errors import AfterwordError
from learning.base.git import git
from learning.base.strings import split_lines
from learning.changes.workspace import Workspace
from learning.documents.links import leads_away
from learning.documents.reader import Document, wiki_folder
from learning.documents.statements import instruction_files, is_generated
from learning.hosts.access import Access
from learning.text.inert import inert_line
from learning.text.markdown import add_entry, blocks, replace_lines
from learning.workflows.save_learnings.text import gist, link_to, pages_in

_EDGE = re.compile(r"\s*<!--\s*wiki:index:(start|end)\s*-->", re.IGNORECASE)
_OPENING = """<!-- wiki:index:start -->
## Wiki

What is true now, by topic. Read a page before working on its topic.

"""
_CLOSING = "<!-- wiki:index:end -->\n"
_SUMMARY_LENGTH = 120
_LOCAL = "CLAUDE.local.md"


def rebuild_index(files: Workspace) -> Path:
    """Returns the file that holds the index."""
    worktree = files.project.worktree
    path = index_file(files)
    text = files.read(path)
    span = _span(text or "", files.project.show(path))
    entries = "".join(_entry(files, page, path) for page in pages_in(files, wiki_folder(worktree)))
    index = _OPENING + entries + _CLOSING
    if span:
        files.write(path, replace_lines(text or "", *span, index))
    elif entries:
        # The client reads AGENTS.md by itself only while there is no CLAUDE.md of any kind.
        shared, agents = instruction_files(worktree)
        is_first = not (files.exists(shared) or files.exists(worktree / _LOCAL))
        opening = "@AGENTS.md\n" if is_first and files.exists(agents) else ""
        files.write(path, add_entry(text or opening, index))
    return path


def index_file(files: Workspace) -> Path:
    """The file that has the index; else CLAUDE.local.md if git ignores it and the wiki; else CLAUDE.md.

    A generated CLAUDE.md would lose it at the next sync, so then it goes among the rules.
    """
    worktree = files.project.worktree
    shared, local = instruction_files(worktree)[0], worktree / _LOCAL
    among_rules = worktree / ".claude" / "rules" / "wiki-index.md"
    if is_generated(files.read(shared) or ""):
        shared = among_rules
    for path in (shared, worktree / ".claude" / "CLAUDE.md", local, among_rules):
        if _span(files.read(path) or "", files.project.show(path)):
            return path
    is_private = all(_is_ignored(worktree, path) for path in (wiki_folder(worktree) / "page.md", local))
    return local if is_private and not _is_ignored(worktree, shared) else shared


def _is_ignored(worktree: Path, path: Path) -> bool:
    try:
        return bool(git(worktree, "check-ignore", "--", str(path)))
    except AfterwordError:
        return False


def _span(text: str, name: str) -> tuple[int, int] | None:
    if "wiki:index" not in text.lower():
        return None
    lines = split_lines(text)
    outside_code = (block for block in blocks(text) if block.kind not in ("fence", "code_block"))
    rows = (row for block in outside_code for row in range(block.start, block.end))
    edges = [(edge[1].lower(), row) for row in rows if (edge := _EDGE.match(lines[row]))]
    if not edges:
        return None
    if [kind for kind, _ in edges] != ["start", "end"]:
        raise AfterwordError(
            f"{name} does not have one wiki:index:start comment and then one wiki:index:end",
            f"Mend or delete the index near line {edges[0][1] + 1}, and run this again.",
        )
    return edges[0][1], edges[1][1] + 1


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
