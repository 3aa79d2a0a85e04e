"""The list of wiki pages in CLAUDE.md, by which a conversation knows of them.

A file that git sees lists no page that git ignores: a teammate would get the summary of a private page, and
a link that leads nowhere. Those pages are listed in a file that git ignores too.
"""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from pathlib import Path

from learning.base.errors import AfterwordError
from learning.base.git import ignored_among
from learning.base.strings import count, split_lines
from learning.changes.applying import apply_change
from learning.changes.workspace import Workspace
from learning.documents.links import leads_away
from learning.documents.reader import Document, wiki_folder
from learning.documents.statements import instruction_files, is_generated
from learning.hosts.access import Access
from learning.hosts.layout import LOCAL_INSTRUCTIONS, NESTED_INSTRUCTIONS, RULES_FOLDER
from learning.hosts.project import Project
from learning.text.inert import inert_line
from learning.text.markdown import add_entry, blocks, replace_lines
from learning.workflows.save_learnings.page_text import Lines, gist, link_to, pages_in
from learning.workflows.save_learnings.wiki_pages import current_state

_EDGE = re.compile(r"\s*<!--\s*wiki:index:(start|end)\s*-->", re.IGNORECASE)
_OPENING = """<!-- wiki:index:start -->
## Wiki

What is true now, by topic. Read a page before working on its topic.

"""
_CLOSING = "<!-- wiki:index:end -->\n"
_SUMMARY_LENGTH = 120
_MERGED_LENGTH = 240  # shared by the facts of a page that has several
_MOST_FACTS = 4
_AMONG_RULES = f"{RULES_FOLDER}/wiki-index.md"


@dataclass
class Listing:
    """Where the wiki's pages are listed."""

    files: list[Path] = field(default_factory=list)
    note: str = ""  # on the pages that no file can list


def rebuild_index(files: Workspace) -> Listing:
    worktree = files.project.worktree
    pages = pages_in(files, wiki_folder(worktree))
    existing = index_files(files)
    main = existing[0] if existing else _usual_place(files)
    if _is_private(worktree, main):
        _write_index(files, main, pages)
        return Listing([main])

    ignored = ignored_among(worktree, pages) or []
    listing = Listing()
    if public := [page for page in pages if page not in ignored]:
        listing.files.append(main)
    _write_index(files, main, public)
    places = (*existing[1:], worktree / LOCAL_INSTRUCTIONS, worktree / _AMONG_RULES)
    private = next((path for path in places if _is_private(worktree, path)), None)
    if private:
        _write_index(files, private, ignored)
    if private and ignored:
        listing.files.append(private)
    elif ignored:
        listing.note = (
            f"No index lists the {count(len(ignored), 'wiki page')} that git ignores. "
            f"Have git ignore {LOCAL_INSTRUCTIONS} too, and run `afterword wiki index`."
        )
    return listing


def unlist_ignored_pages(project: Project) -> str:
    """Move pages that git now ignores out of an index that it sees. Returns what to say of that."""
    if not index_files(Workspace(project)):
        return ""
    change = apply_change("rebuild the wiki index", project, rebuild_index)
    if not change.id:
        return ""
    written = ", ".join(map(project.show, change.written))
    return f"Rebuilt the wiki's index in {written}. To take that back: afterword undo {change.id}"


def index_files(files: Workspace) -> list[Path]:
    """The files that hold an index, the shared one first."""
    worktree = files.project.worktree
    places = (
        _usual_place(files),
        worktree / NESTED_INSTRUCTIONS,
        worktree / LOCAL_INSTRUCTIONS,
        worktree / _AMONG_RULES,
    )
    return [
        path
        for path in dict.fromkeys(places)
        if _index_lines(files.read(path) or "", files.project.show(path))
    ]


def _usual_place(files: Workspace) -> Path:
    """CLAUDE.md. A generated one would lose the index at the next sync, so then it goes among the rules."""
    shared, _ = instruction_files(files.project.worktree)
    if is_generated(files.read(shared) or ""):
        return files.project.worktree / _AMONG_RULES
    return shared


def _is_private(worktree: Path, path: Path) -> bool:
    """Whether git ignores what is written there. It may be a link to a tracked AGENTS.md."""
    return bool(ignored_among(worktree, [path.resolve()]))


def _write_index(files: Workspace, path: Path, pages: list[Path]) -> None:
    """List these pages in a file. With none, it has no index."""
    text = files.read(path) or ""
    entries = "".join(_entry(files, page, path) for page in pages)
    index = _OPENING + entries + _CLOSING if pages else ""
    if lines := _index_lines(text, files.project.show(path)):
        text = replace_lines(text, *lines, index)
        if text.strip() or path.is_symlink():
            files.write(path, text)
        else:
            files.delete(path)
    elif pages:
        # The client reads AGENTS.md by itself only while there is no CLAUDE.md of any kind.
        worktree = files.project.worktree
        shared, agents = instruction_files(worktree)
        is_first = not (files.exists(shared) or files.exists(worktree / LOCAL_INSTRUCTIONS))
        if not text and is_first and files.exists(agents) and path != worktree / _AMONG_RULES:
            text = "@AGENTS.md\n"
        files.write(path, add_entry(text, index))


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
    """What the index says of a page. It starts each fact, since the page is opened only if this line fits."""
    if leads_away(page, files.project):
        return "(a link out of the project)"
    if not Access(files.project.launch).allows(page):  # the client loads the index into every conversation
        return "(not for the model to read)"
    try:
        parsed = Document(page, files.read(page) or "")
    except AfterwordError:
        return "(not readable as text)"
    facts = [each for each in blocks(current_state(parsed.text)) if each.kind == "paragraph"][:_MOST_FACTS]
    if len(facts) > 1:
        return " · ".join(gist(fact.text, _MERGED_LENGTH // len(facts)) for fact in facts)
    return gist(parsed.summary or parsed.title, _SUMMARY_LENGTH)


def _entry(files: Workspace, page: Path, index: Path) -> str:
    label = re.sub(r"[\[\]]", "", inert_line(page.stem))
    return f"- [{label}]({link_to(page, index)}) — {_summary(files, page)}\n"
