"""What is wrong with the wiki: stale pages, orphans and broken links."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Literal

from learning.base.dates import parse_day
from learning.base.encoding import read_text
from learning.base.strings import clip
from learning.changes.workspace import Workspace
from learning.doclint.references import references
from learning.doclint.stale import stale_references
from learning.documents.reader import Document, read_wiki, wiki_folder
from learning.hosts.project import Project
from learning.text.inert import visible
from learning.text.markdown import blocks
from learning.text.words import plain
from learning.workflows.save_learnings.wiki_index import index_files

STALE_DAYS = 90
_WIKILINK = re.compile(r"`[^`\n]*`|\[\[([^\[\]|#\n]+)[^\[\]\n]*\]\]")
_GONE = {
    "missing-file": "no longer exists",
    "missing-symbol": "is no longer in the code",
    "missing-task": "is no longer a task",
}


@dataclass(frozen=True)
class Finding:
    kind: Literal["stale", "orphan", "broken-link", "undated", "unreadable"]
    path: Path
    line: int | None
    message: str


def lint(project: Project, days: int) -> tuple[int, list[Finding]]:
    """How many pages there are, and the findings."""
    folder = wiki_folder(project.worktree)
    unreadable: list[str] = []
    pages = read_wiki(project, unreadable)
    indexes = index_files(Workspace(project))
    findings = [Finding("unreadable", folder, None, problem) for problem in unreadable]
    for page in pages:
        findings += _age(page, days)
    findings += _dead_ends(project, pages)
    findings += _links(pages, indexes, folder)
    return len(pages), sorted(findings, key=lambda finding: (finding.path, finding.line or 0))


def _age(page: Document, days: int) -> Iterator[Finding]:
    if not (day := parse_day(page.updated)):
        stated = clip(visible(page.updated), 40)
        cause = f'"{stated}" is not a clear date' if stated else "it has no date"
        yield Finding("undated", page.path, None, f"{cause}; write `> Last updated: YYYY-MM-DD`")
    elif (age := (date.today() - day).days) > days:
        yield Finding("stale", page.path, None, f"last updated {age:,} days ago")


def _dead_ends(project: Project, pages: list[Document]) -> Iterator[Finding]:
    """Pointers to code that is gone, and links that lead nowhere."""
    for broken in stale_references(project.worktree, [page.path for page in pages]):
        target = visible(broken.target)
        if broken.reason in _GONE:
            yield Finding("stale", broken.doc, broken.line, f"{target} {_GONE[broken.reason]}")
        else:
            yield Finding("broken-link", broken.doc, broken.line, f"{target} leads nowhere")


def _links(pages: list[Document], indexes: list[Path], folder: Path) -> Iterator[Finding]:
    """Wiki-style links, the index's entries, and the pages that nothing leads to."""
    by_name = {plain(name): page.path for page in pages for name in (page.title, page.path.stem)}
    reached = set()
    for page in pages:
        targets = {target for target, _ in _targets(page.path, page.text)}
        for name, line in _wikilinks(page.text):
            if target := by_name.get(plain(name.removesuffix(".md"))):
                targets.add(target.resolve())
            else:
                yield Finding("broken-link", page.path, line, f"[[{visible(name)}]] leads nowhere")
        reached |= targets - {page.path.resolve()}
    for contents in filter(Path.is_file, (*indexes, folder / "index.md", folder / "README.md")):
        for target, line in _targets(contents, read_text(contents)):
            reached.add(target)
            if target.parent == folder.resolve() and not target.exists():
                yield Finding("broken-link", contents, line, f"the wiki has no page {target.name}")
    for page in pages:
        if page.path.resolve() not in reached:
            yield Finding("orphan", page.path, None, "neither the index nor another page links to it")


def _targets(path: Path, text: str) -> list[tuple[Path, int]]:
    """Where each Markdown link of a file leads, with its line."""
    return [((path.parent / link.path).resolve(), link.line) for link in references(text) if link.is_link]


def _wikilinks(text: str) -> Iterator[tuple[str, int]]:
    """The name in each `[[link]]` outside code, with its line."""
    for block in blocks(text):
        if block.kind in ("fence", "code_block"):
            continue
        for link in _WIKILINK.finditer(block.text):
            if link[1]:
                yield link[1].strip(), block.start + 1 + block.text.count("\n", 0, link.start())
