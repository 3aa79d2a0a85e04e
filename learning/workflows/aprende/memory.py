"""Memories and lessons: a page in the memory folder, and a line in its index."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterator
from pathlib import Path

from learning.base.clock import today
from learning.base.errors import AfterwordError
from learning.base.strings import clip, short_path, slugify, split_lines
from learning.changes.workspace import Workspace
from learning.documents.lessons import Lesson, parse_lesson, read_lessons
from learning.documents.memory_index import edit_around_lists, entries, entry_line, index_of, without_entry
from learning.documents.naming import find_named
from learning.documents.places import global_folder
from learning.hosts.project import Project
from learning.text.frontmatter import body_start, set_key
from learning.text.inert import inert_line
from learning.text.markdown import add_entry, add_section, find_section
from learning.text.yaml_text import BadYaml
from learning.workflows.aprende.candidates import Candidate
from learning.workflows.aprende.pages import lesson_page, memory_page

LESSONS_HEADING = "Lessons / Lecciones"


def folder_for(candidate: Candidate, project: Project) -> Path:
    return Path(global_folder()) if candidate.is_global else project.memory


def save_page(candidate: Candidate, files: Workspace, session: str) -> tuple[Path, bool]:
    """Write the page and index it. Returns its path, and whether it is new."""
    is_lesson = candidate.category == "lesson"
    render = lesson_page if is_lesson else memory_page
    own_script = "-".join(re.findall(r"[^\W_]+", candidate.title.lower()))[:40] or "untitled"
    kind = "lesson" if is_lesson else candidate.type
    stem = f"{kind}_{slugify(candidate.title, fallback=own_script)}"
    for name in numbered(stem):
        path = folder_for(candidate, files.project) / f"{name}.md"
        page = render(candidate, name, today(), session)
        is_new = not files.exists(path)
        if is_new or _says_the_same(files, path, page):
            break
    if is_new:
        files.write(path, page)
    add_to_index(files, path, candidate.title, candidate.rationale, is_lesson=is_lesson)
    return path, is_new


def numbered(stem: str) -> Iterator[str]:
    return itertools.chain([stem], (f"{stem}-{number}" for number in itertools.count(2)))


def add_to_index(files: Workspace, page: Path, title: str, hook: str, *, is_lesson: bool) -> None:
    path = index_of(page.parent)
    index = files.read(path) or "# Memory Index\n"
    if any(entry.name == page.stem for entry in entries(index)):
        return
    target = page.name if path.parent == page.parent else short_path(page).replace("\\", "/")
    line = entry_line(inert_line(title), target, inert_line(clip(hook, 160)))
    files.write(path, edit_around_lists(index, lambda text: _with_line(text, line, is_lesson=is_lesson)))


def _with_line(index: str, line: str, *, is_lesson: bool) -> str:
    lessons = find_section(index, LESSONS_HEADING)
    if is_lesson and lessons:
        return add_entry(index, line, lessons)
    if is_lesson:
        return add_section(index, f"## {LESSONS_HEADING}", line)
    if not lessons:
        return add_entry(index, line)
    lines = split_lines(index)
    above = add_entry("".join(lines[: lessons.start]), line)
    return above.rstrip("\n") + "\n\n" + "".join(lines[lessons.start :])


def set_status(files: Workspace, page: Path, status: str) -> None:
    """A lesson that is no longer active keeps its file and loses its index line."""
    files.write(page, with_metadata(page, current_text(files, page), "status", status))
    if index := files.read(index_of(page.parent)):
        files.write(index_of(page.parent), without_entry(index, page.stem))


def with_metadata(page: Path, text: str, key: str, value: str) -> str:
    try:
        return set_key(text, ("metadata", key), value)
    except BadYaml as error:
        raise AfterwordError(f"{short_path(page)}: {error}", "Tidy its frontmatter by hand.") from None


def current_text(files: Workspace, page: Path) -> str:
    text = files.read(page)
    if text is None or not parse_lesson(page, text):
        raise AfterwordError(f"{short_path(page)} is gone, or is no longer a lesson", "Start again.")
    return text


def lesson_named(words: str, project: Project) -> Lesson:
    lessons = read_lessons(project)
    return find_named(words, [lesson for lesson in lessons if lesson.active], lessons)


def _says_the_same(files: Workspace, path: Path, page: str) -> bool:
    """Dates and the conversation's id aside, so that saving a thing twice saves it once."""
    try:
        old = files.read(path) or ""
        was, now = parse_lesson(path, old), parse_lesson(path, page)
    except AfterwordError:
        return False
    same_kind = was is now or (
        was and now and (was.active, was.guard, was.description) == (True, now.guard, now.description)
    )
    return bool(same_kind) and old[body_start(old) :].strip() == page[body_start(page) :].strip()
