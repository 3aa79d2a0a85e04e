"""Copies of lessons and memories inside the repository, for teammates and for other tools."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from learning.base.strings import clip
from learning.changes.workspace import Workspace
from learning.documents.lessons import parse_lesson
from learning.documents.memory_index import entries, entry_line, without_entry
from learning.documents.places import team_folder
from learning.documents.reader import Document
from learning.text.inert import inert_line
from learning.text.markdown import add_entry
from learning.workflows.aprende.memory import current_text, numbered


def mirror(files: Workspace, page: Path) -> Path:
    """A memory goes beside the lessons, since only they are offered to a teammate to accept."""
    text, folder = files.read(page) or "", Path(team_folder(files.project.worktree))
    if not parse_lesson(page, text):
        folder = folder.with_name("memories")
    copies = (folder / f"{name}.md" for name in numbered(page.stem))
    copy = next(path for path in copies if not files.exists(path) or files.read(path) == text)
    _write_copy(files, copy, text)
    return copy


def share(files: Workspace, page: Path) -> Path:
    """A copy from before the lesson was edited by hand is brought up to date, and not joined by another."""
    text, copy = current_text(files, page), Path(team_folder(files.project.worktree)) / page.name
    mine, theirs = parse_lesson(page, text), files.exists(copy) and parse_lesson(copy, files.read(copy) or "")
    if mine and theirs and (mine.created, mine.session) == (theirs.created, theirs.session):
        _write_copy(files, copy, text)
        return copy
    return mirror(files, page)


@contextmanager
def mirror_follows(files: Workspace, page: Path) -> Iterator[None]:
    """Change a lesson's copy along with it, unless someone has made the copy differ."""
    folder, before = Path(team_folder(files.project.worktree)), current_text(files, page)
    copies = [
        path
        for path in files.glob(folder, "*.md")
        if path.stem.startswith(page.stem) and files.read(path) == before
    ]
    yield
    for copy in copies:
        _write_copy(files, copy, current_text(files, page))


def _write_copy(files: Workspace, copy: Path, text: str) -> None:
    files.write(copy, text)
    lesson, path = parse_lesson(copy, text), copy.parent.parent / "index.md"
    index = files.read(path) or "# Lessons / Lecciones\n"
    if lesson and not lesson.active:
        index = without_entry(index, copy.stem)
    elif all(entry.name != copy.stem for entry in entries(index)):
        title, _, hook = Document(copy, text).field("description").partition(" — ")
        if lesson:
            title, hook = lesson.title, lesson.avoid
        target = f"{copy.parent.name}/{copy.name}"
        index = add_entry(index, entry_line(inert_line(title), target, inert_line(clip(hook, 160))))
    files.write(path, index)
