"""The one reader of Markdown documents: lessons, memories, rules, pages, the journal and instructions."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

from learning.base.encoding import read_text
from learning.base.errors import AfterwordError
from learning.base.strings import one_line
from learning.documents.links import leads_away
from learning.documents.places import page_folders
from learning.hosts.access import Access
from learning.hosts.conversations import inside_client
from learning.hosts.layout import AGENTS, INSTRUCTION_FILES
from learning.hosts.project import Project
from learning.text.frontmatter import body_start, split_frontmatter
from learning.text.markdown import blocks, parse
from learning.text.yaml_text import BadYaml

# Where letter case is ignored, a host would load a page with one of these names as its instructions.
_LOADED = {name.lower() for name in (*INSTRUCTION_FILES, AGENTS, "agent.md", "SKILL.md")}
_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)\..*")  # Windows reserves these

MAX_PAGE_BYTES = 2 * 1024 * 1024
_NOT_PAGES = ("index.md", "readme.md")
_OPENING = 4000  # characters in which the title and the first paragraph are looked for
LAST_UPDATED = re.compile(
    r"^[>*_ \t]*last[ -]updated[*_]*[ \t]*:[*_]*[ \t]*(?P<date>(?:.*[^*_ \t\n])?).*", re.I | re.M
)
TRUTH_HEADINGS = ("current state", "current truth")


class Document:
    """A file's text, and what it says of itself. It need have no frontmatter, title or sections."""

    def __init__(self, path: Path, text: str) -> None:
        self.path = path
        self.text = text
        self.fields: dict[str, Any] = {}  # the frontmatter; see `plain_keys`
        self.body = text
        self.problem = ""  # what is wrong with the frontmatter
        try:
            fields, self.body = split_frontmatter(text)
            self.fields = plain_keys(fields)
        except BadYaml as error:
            self.problem = str(error)

    def field(self, key: str) -> str:
        """A key's text on one line, or "". The items of a list are joined."""
        return "; ".join(texts_of(self.fields.get(key)))

    @cached_property
    def stated_title(self) -> str:
        first = blocks(self.text[: body_start(self.text) + _OPENING])
        heading = next((block.text for block in first if block.markup == "h1"), "")
        return self.field("title") or heading or self.field("name")

    @property
    def title(self) -> str:
        return self.stated_title or self.path.stem

    @property
    def purpose(self) -> str:
        """A few words on what it is for."""
        return self.field("read_when") or self.field("description") or _gist(self.body[:_OPENING])

    @cached_property
    def summary(self) -> str:
        return _gist(self.text)

    @property
    def updated(self) -> str:
        """The date as the page spells it, or ""."""
        found = LAST_UPDATED.search(self.text)
        return found["date"] if found else ""


def read_documents(
    paths: Iterable[Path], project: Project, problems: list[str], *, for_model: bool = False
) -> Iterator[Document]:
    """Read each file. One that cannot be read, or that the model may not read, is noted in `problems`."""
    access = Access(project.launch)
    for path in paths:
        try:
            if for_model:
                access.require(path)
            if leads_away(path, project):
                raise AfterwordError(
                    f"{project.show(path)} is a link out of the project, and was not read",
                    "If you trust it, name its target with `afterword config allowed-link`.",
                )
            yield Document(path, read_text(path, MAX_PAGE_BYTES))
        except AfterwordError as error:
            problems.append(str(error))


def read_wiki(project: Project, problems: list[str]) -> list[Document]:
    paths = markdown_files(wiki_folder(project.worktree))
    return list(read_documents(paths, project, problems, for_model=inside_client()))


def markdown_files(folder: Path) -> list[Path]:
    """The pages in a folder, by file name."""
    return sorted(path for path in folder.glob("*") if is_page(path) and path.is_file())


def is_page(path: Path) -> bool:
    """Whether the file is a Markdown page. A table of contents is not."""
    name = path.name.lower()
    return name.endswith(".md") and not name.startswith(".") and name not in _NOT_PAGES


def plain_keys(mapping: object) -> dict[str, Any]:
    """The mapping with its keys in one spelling, since people write `Read-When` for `read_when`."""
    if not isinstance(mapping, dict):
        return {}
    return {key.lower().replace("-", "_"): value for key, value in mapping.items()}


def texts_of(value: object) -> list[str]:
    """The lines that a key holds, whether it has one or a list of them."""
    items = value if isinstance(value, list) else [value]
    return [one_line(item) for item in items if isinstance(item, str) and item.strip()]


def _gist(text: str) -> str:
    """The first paragraph of the current state or the summary or, failing those, of the text."""
    heading = ""
    opening: dict[str, str] = {}
    tokens = parse(text)
    for before, token in zip(tokens, tokens[1:]):
        if before.type == "heading_open":
            heading = token.content.lower().rstrip(":")
        elif before.type == "paragraph_open" and (words := one_line(LAST_UPDATED.sub("", token.content))):
            opening.setdefault(heading, words)
    for name in (*TRUTH_HEADINGS, "summary", *opening):
        if name in opening:
            return opening[name]
    return ""


def file_name(topic: str) -> str:
    """The name of a new page on a topic. It is never one that has a meaning of its own."""
    name = f"{topic}.md"
    if name in _LOADED or name in _NOT_PAGES or _DEVICE.fullmatch(name):
        return f"about-{name}"
    return name


def wiki_folder(worktree: Path) -> Path:
    return Path(page_folders(worktree)["wiki"])


def journal_folder(worktree: Path) -> Path:
    return Path(page_folders(worktree)["journal"])
