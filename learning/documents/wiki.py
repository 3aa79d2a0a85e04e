"""Where a project's wiki and journal are, and what a wiki page says."""

from __future__ import annotations

import re
from dataclasses import dataclass
from pathlib import Path

from learning.base.encoding import read_text
from learning.base.errors import AfterwordError
from learning.base.strings import one_line
from learning.documents.links import real_target
from learning.hosts.project import Project
from learning.text.markdown import parse

MAX_PAGE_BYTES = 2 * 1024 * 1024
LAST_UPDATED = re.compile(
    r"^[>*_ \t]*last[ -]updated[*_]*[ \t]*:[*_]*[ \t]*(?P<date>(?:.*[^*_ \t\n])?).*", re.I | re.M
)
TRUTH_HEADINGS = ("current state", "current truth")

_NOT_PAGES = ("index.md", "readme.md")


@dataclass(frozen=True)
class Page:
    path: Path
    title: str
    summary: str  # the first paragraph of its current state, on one line
    updated: str  # as the page spells it, or ""
    text: str

    @property
    def topic(self) -> str:
        return self.path.stem


def wiki_folder(worktree: Path) -> Path:
    return _knowledge_home(worktree) / "wiki"


def journal_folder(worktree: Path) -> Path:
    return _knowledge_home(worktree) / "journal"


def is_page(path: Path) -> bool:
    """A table of contents is not a page."""
    name = path.name.lower()
    return name.endswith(".md") and not name.startswith(".") and name not in _NOT_PAGES


def markdown_files(folder: Path) -> list[Path]:
    """The pages in a folder, by file name."""
    return sorted(path for path in folder.glob("*") if is_page(path) and path.is_file())


def leads_away(path: Path, project: Project) -> bool:
    """Whether it is a link that a clone could have planted, to have a private file quoted."""
    try:
        real_target(path, project)
    except AfterwordError:
        return True
    return False


def read_pages(project: Project, problems: list[str] | None = None) -> list[Page]:
    """The wiki's pages. One that cannot be read is left out, and explained in `problems`."""
    pages = []
    for path in markdown_files(wiki_folder(project.worktree)):
        try:
            if leads_away(path, project):
                raise AfterwordError(
                    f"{project.show(path)} is a link out of the project, and was not read",
                    "If you trust it, name its target with `afterword config allowed-link`.",
                )
            pages.append(parse_page(path, read_text(path, MAX_PAGE_BYTES)))
        except AfterwordError as error:
            if problems is not None:
                problems.append(str(error))
    return pages


def parse_page(path: Path, text: str) -> Page:
    """Also reads an agent's or a skill's pages, and one that has no title, date or sections."""
    title, heading = "", ""
    opening: dict[str, str] = {}  # each section's first paragraph
    tokens = parse(text)
    for before, token in zip(tokens, tokens[1:]):
        if before.type == "heading_open":
            heading = token.content.lower().rstrip(":")
            title = title or (token.content if before.tag == "h1" else "")
        elif before.type == "paragraph_open" and (words := one_line(LAST_UPDATED.sub("", token.content))):
            opening.setdefault(heading, words)
    preferred = [opening[name] for name in (*TRUTH_HEADINGS, "summary") if name in opening]
    updated = LAST_UPDATED.search(text)
    summary = next(iter([*preferred, *opening.values()]), "")
    return Page(path, title or path.stem, summary, updated["date"] if updated else "", text)


def _knowledge_home(worktree: Path) -> Path:
    """`.claude`, unless the project keeps them only in `.atl`, as later releases of atl do."""
    in_use = (
        worktree / name
        for name in (".claude", ".atl")
        if (worktree / name / "wiki").is_dir() or (worktree / name / "journal").is_dir()
    )
    return next(in_use, worktree / ".claude")
