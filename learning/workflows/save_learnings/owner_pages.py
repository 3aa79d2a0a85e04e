"""An agent's `children/` and a skill's `learnings/`, and the section of its definition that lists them."""

from __future__ import annotations

import re
from contextlib import suppress
from pathlib import Path
from typing import Literal
from urllib.parse import unquote

from learning.base.errors import AfterwordError
from learning.base.git import ignored_among
from learning.base.strings import one_line
from learning.changes.workspace import Workspace
from learning.documents.links import leads_away
from learning.documents.owners import Owner
from learning.documents.reader import Document
from learning.text.frontmatter import body_start, set_key
from learning.text.inert import inert_block
from learning.text.markdown import (
    Block,
    add_entry,
    add_section,
    blocks,
    put_block,
    section_named,
    text_between,
)
from learning.text.yaml_text import BadYaml
from learning.workflows.save_learnings.page_text import (
    Lines,
    content_lines,
    gist,
    link_to,
    pages_in,
    title_of,
)
from learning.workflows.save_learnings.routing import Learning

# The only key that we write: with `name` and `description`, the client would load the page as an agent.
SUMMARY_KEY = "knowledge-base-summary"
_NEW_SUMMARY = 200
_NOTES_PAGE = "hand-written-notes.md"
_NOTES_START = (
    f"---\n{SUMMARY_KEY}: Notes from this section's author. Always read them.\n---\n\n# Hand-written Notes\n"
)
_LONGEST_SUMMARY = 2_000
_LISTED = re.compile(r"^### .*\n((?:(?!### ).*\n)*?)(?:->|→) *\[[^]]*\]\(([^)]*)\)", re.MULTILINE)
# An entry as a rebuild writes it. One that has more than a summary's line was added to by hand.
_ENTRY = re.compile(r"^### .*\n+(?:(?!### ).+\n+)?(?:->|→) *\[[^]]*\]\([^)]*\) *(?:\n+|\Z)", re.MULTILINE)


PageChange = Literal["new", "extended", "moved"]  # the last is for what was written by hand


def add_to_page(files: Workspace, path: Path, learning: Learning) -> PageChange | None:
    """Append a learning to its page, or start the page. Returns None if it has all of this already."""
    old = files.read(path) or ""
    is_new = not old.strip()
    text = f"# {title_of(learning.topic)}\n" if is_new else old
    addition = inert_block(learning.text)
    if f" {one_line(addition)} " not in f" {one_line(text[body_start(text) :])} ":
        text = add_entry(text, addition)
    page = Document(path, text)
    if learning.summary or (text != old and not _stated_summary(page)):
        summary = gist(learning.summary or page.summary or learning.text, _NEW_SUMMARY)
        with suppress(BadYaml):  # such a page is listed by its first paragraph
            text = set_key(text if body_start(text) else f"\n{text}", [SUMMARY_KEY], summary)
    files.write(path, text)
    if text == old:
        return None
    return "new" if is_new else "extended"


def keep_hand_written(files: Workspace, owner: Owner) -> Path | None:
    """Put on a page whatever a rebuild would drop from the section. Returns the page, if there was any."""
    notes = _hand_written(files.read(owner.path) or "", owner)
    path = owner.folder / _NOTES_PAGE
    if not notes or _private_pages(owner, [path]):  # what a team shares must not leave the repository
        return None
    files.write(path, add_entry(files.read(path) or _NOTES_START, notes))
    return path


def rebuild_section(files: Workspace, owner: Owner) -> None:
    """List the pages in the definition, after the section's opening paragraph."""
    text = files.read(owner.path) or ""
    start, end = _section_lines(text, owner)
    old = text_between(text, start, end)
    listed = {Path(unquote(link)).name: summary for summary, link in _LISTED.findall(old)}
    pages = pages_in(files, owner.folder)
    private = _private_pages(owner, pages)
    entries = [_entry(files, owner, page, listed) for page in pages if page not in private]
    if private:
        entries.insert(0, _unlisted_note(owner))
    if (notes := _hand_written(text, owner)) and _private_pages(owner, [owner.folder / _NOTES_PAGE]):
        entries.insert(0, notes)
    kept = _opening_block(text, start, end)
    opening = kept.text.strip() if kept else _opening(files, owner)
    body = "\n\n".join([opening, *entries])
    if section_named(text, owner.heading):
        files.write(owner.path, put_block(text, start, end, body))
    else:
        files.write(owner.path, add_section(text, f"## {owner.heading}", body))


def _hand_written(text: str, owner: Owner) -> str:
    """What the section holds besides its opening paragraph and what a rebuild wrote."""
    start, end = _section_lines(text, owner)
    if opening := _opening_block(text, start, end):
        start = opening.end
    notes = _ENTRY.sub("", text_between(text, start, end)).replace(_unlisted_note(owner), "")
    return notes.strip("\n") if notes.strip() else ""


def _private_pages(owner: Owner, pages: list[Path]) -> list[Path]:
    """Those that git ignores, if it sees the definition: a teammate would get a summary and a dead link."""
    folder = owner.definition.parent
    if ignored_among(folder, [owner.definition]):
        return []
    return ignored_among(folder, pages) or []


def _unlisted_note(owner: Owner) -> str:
    return f"Pages that git ignores are not listed. Look in `{link_to(owner.folder, owner.definition)}/` too."


def _section_lines(text: str, owner: Owner) -> Lines:
    if section := section_named(text, owner.heading):
        return content_lines(text, section.body, section.end)
    return Lines(0, 0)


def _opening_block(text: str, start: int, end: int) -> Block | None:
    """The paragraph or quotation that these lines start with, if they do."""
    for block in blocks(text):
        if block.start == start < end and block.kind in ("paragraph", "blockquote"):
            return block
    return None


def _opening(files: Workspace, owner: Owner) -> str:
    # The client tells a skill where its folder is, but not an agent.
    if owner.kind == "skill":
        place = ""
    elif owner.path.is_symlink():
        place = ", beside the file that this definition links to,"
    else:
        place = " in " + gist(f"`{files.project.show(owner.folder)}/`", 500)
    return f"Read a page{place} before you do what it covers. afterword rebuilds this list."


def _entry(files: Workspace, owner: Owner, path: Path, listed: dict[str, str]) -> str:
    """A page as the definition lists it. `listed` has the summaries that it gave so far, by file name."""
    page = Document(path, _readable_text(files, path))
    skill = owner.kind == "skill"
    summary = _stated_summary(page) or listed.get(path.name, "").strip() or gist(page.summary, _NEW_SUMMARY)
    title = title_of(path.stem) if page.title == path.stem else page.title
    lines = (
        f"### {gist(title, _NEW_SUMMARY, skill=skill)}",
        gist(summary, _LONGEST_SUMMARY, skill=skill),
        f"-> [Details]({link_to(path, owner.definition)})",
    )
    return "\n".join(filter(None, lines))


def _readable_text(files: Workspace, path: Path) -> str:
    """A page's text; nothing if it cannot be read, or is a link out of the project."""
    with suppress(AfterwordError):
        if not leads_away(path, files.project):
            return files.read(path) or ""
    return ""


def _stated_summary(page: Document) -> str:
    return page.field(SUMMARY_KEY.replace("-", "_"))
