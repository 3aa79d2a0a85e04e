"""Copies of lessons and memories inside the repository, for teammates and for other tools.

Teammates edit these too. So each copy that is written here is noted, and only such a one is written over.
"""

from __future__ import annotations

import hashlib
import json
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from learning.base.errors import AfterwordError
from learning.base.strings import clip, one_line, short_path, split_lines
from learning.changes.workspace import Workspace
from learning.documents.lesson_pages import Lesson, for_others, parse_lesson
from learning.documents.memory_index import entries, entry_line, without_entry
from learning.documents.places import team_folder
from learning.documents.reader import Document
from learning.documents.written_rules import with_rule_placed
from learning.index.roster import untitled_digest
from learning.lessons.memory_folder import lesson_in, numbered, read_lesson
from learning.text.inert import as_typed, inert_line, visible
from learning.text.markdown import add_entry

_WRITTEN = "shared-copies.json"
_QUOTES = re.compile(r"""["“”„«「]|(?<!\w)['‘]|^\s*>""")


def mirror(files: Workspace, page: Path) -> Path:
    """Copy a page into the repository. A memory goes apart, as only lessons are offered to teammates."""
    text = _as_shared(files, page)
    folder = Path(team_folder(files.project.worktree))
    if not parse_lesson(page, text):
        folder = folder.with_name("memories")
    copies = (folder / f"{name}.md" for name in numbered(page.stem))
    copy = next(path for path in copies if not files.exists(path) or _holds(files, path, text))
    _write_copy(files, copy, text)
    return copy


def share(files: Workspace, page: Path, *, replaces: str = "") -> Path:
    """Make the copy, or bring it up to date. `replaces` is the `version` of one that may be written over."""
    copy = copy_of(files, page)
    if not copy:
        return mirror(files, page)
    if not _is_untouched(files, copy, page) and version(files, copy) != replaces:
        raise AfterwordError(
            f"{files.project.show(copy)} has an edit that was not shared from here, and it would be lost",
            f"Compare it with {short_path(page)}. "
            f"To write over it: afterword lessons share {page.stem} --replace",
        )
    _write_copy(files, copy, _as_shared(files, page))
    return copy


def copy_of(files: Workspace, page: Path) -> Path | None:
    """The lesson's copy in the repository. It has a number if a teammate's lesson has the same name."""
    mine = read_lesson(files, page)
    for path in files.glob(Path(team_folder(files.project.worktree)), "*.md"):
        if not re.fullmatch(rf"{re.escape(page.stem)}(-\d+)?", path.stem):
            continue
        theirs = lesson_in(files, path)
        is_twin = theirs and (mine.created, mine.session) == (theirs.created, theirs.session)
        if path.name == page.name and (is_twin or path.name in _written(files)):
            return path
        if is_twin and not files.exists(page.with_name(path.name)):
            return path
    return None


def following_copy(files: Workspace, page: Path) -> Path | None:
    """The copy, if nobody has made it differ from the lesson, nor the lesson from it."""
    copy = copy_of(files, page)
    if not (copy and _is_untouched(files, copy, page)):
        return None
    theirs = parse_lesson(page, files.read(copy) or "")
    if theirs and untitled_digest(theirs) == untitled_digest(read_lesson(files, page)):
        return copy
    return None


@contextmanager
def mirror_follows(files: Workspace, page: Path, *, to_the_end: bool = False) -> Iterator[None]:
    """Change a lesson's copy along with it. A lesson ends for the whole team only with `to_the_end`."""
    copy = following_copy(files, page)
    yield
    lesson = lesson_in(files, page)
    if copy and lesson and (lesson.active or to_the_end):
        _write_copy(files, copy, _as_shared(files, page))


def what_becomes_of_copy(files: Workspace, page: Path) -> list[str]:
    """What to say of the team's copy before a lesson is changed."""
    if copy := following_copy(files, page):
        return [f"The team's copy, {files.project.show(copy)}, changes too."]
    if copy := copy_of(files, page):
        return [f"The team's copy, {files.project.show(copy)}, differs from yours and stays as it is."]
    return []


def copy_in_force(files: Workspace, page: Path) -> Path | None:
    """The team's copy, if it is active."""
    copy = copy_of(files, page)
    if copy and (theirs := lesson_in(files, copy)) and theirs.active:
        return copy
    return None


def copy_stays(files: Workspace, page: Path) -> list[str]:
    """What to say of the team's copy when a lesson is retired or superseded for this user alone."""
    copy = copy_in_force(files, page)
    if not copy:
        return []
    line = f"The team's copy, {files.project.show(copy)}, stays."
    if following_copy(files, page):
        line += f" To retire it too: afterword lessons retire {page.stem} --team"
    return [line]


def quotations(lesson: Lesson) -> list[str]:
    """What may still be the user's own words in a copy, which has no `Source:`."""
    lines = [lesson.description, *split_lines(for_others(lesson.body))]
    quoting = [line for line in lines if _QUOTES.search(re.sub("`[^`]*`", "", line))]
    shown = [f"It quotes: {re.sub(r'^[*]{2}[^*]+[*]{2}', '', line)}" for line in quoting]
    if lesson.applies_when:
        shown.append(f"Comes back on: {'; '.join(lesson.applies_when)}")
    return [as_typed(one_line(visible(line))) for line in shown]


def version(files: Workspace, copy: Path) -> str:
    """A digest of the copy's words. Line ends and spacing, which git and editors change, do not count."""
    return hashlib.sha256(one_line(files.read(copy) or "").encode(errors="replace")).hexdigest()


def _as_shared(files: Workspace, page: Path) -> str:
    return with_rule_placed(for_others(files.read(page) or ""), files.project, is_global=False)


def _holds(files: Workspace, copy: Path, text: str) -> bool:
    return for_others(files.read(copy) or "").split() == text.split()


def _is_untouched(files: Workspace, copy: Path, page: Path) -> bool:
    is_as_written = _written(files).get(copy.name) == version(files, copy)
    return is_as_written or _holds(files, copy, _as_shared(files, page))


def _written(files: Workspace) -> dict[str, str]:
    """The `version` in which each copy was last written."""
    with suppress(ValueError, TypeError):
        return dict(json.loads(files.read_bytes(files.project.state(_WRITTEN)) or b"{}"))
    return {}


def _write_copy(files: Workspace, copy: Path, text: str) -> None:
    if files.read(copy) != text:
        files.write(copy, text)
        written = {**_written(files), copy.name: version(files, copy)}
        files.write_bytes(files.project.state(_WRITTEN), json.dumps(written).encode(), undo="if-untouched")
    lesson = parse_lesson(copy, text)
    path = copy.parent.parent / "index.md"
    index = files.read(path) or "# Lessons / Lecciones\n"
    if lesson and not lesson.active:
        index = without_entry(index, copy.stem)
    elif all(entry.name != copy.stem for entry in entries(index)):
        title, _, hook = Document(copy, text).field("description").partition(" — ")
        if lesson:
            title = lesson.title
            hook = lesson.avoid
        target = f"{copy.parent.name}/{copy.name}"
        index = add_entry(index, entry_line(inert_line(title), target, inert_line(clip(hook, 160))))
    files.write(path, index)
