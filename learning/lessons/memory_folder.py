"""The pages of a memory folder, and its index, MEMORY.md, of which the client loads only the start."""

from __future__ import annotations

import itertools
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from learning.base.encoding import text_or_nothing
from learning.base.errors import AfterwordError
from learning.base.strings import clip, count, short_path, split_lines
from learning.changes.workspace import Workspace
from learning.documents.lesson_pages import Lesson, parse_lesson, read_folder
from learning.documents.memory_index import (
    INDEX,
    IndexLine,
    edit_around_lists,
    entries,
    entry_line,
    fullness,
    index_of,
    without_entry,
)
from learning.text.inert import inert_line
from learning.text.markdown import add_at_top, add_entry, add_section, blocks, find_section

LESSONS_HEADING = "Lessons / Lecciones"
ARCHIVE = "MEMORY-older.md"
CROWDED = 0.9
_ROOMY = 0.8
_NEARLY_FULL = 0.98  # leaves space for the line that leads to the archive


def read_lesson(files: Workspace, page: Path) -> Lesson:
    """The lesson that a plan is about, as it is by now."""
    text = files.read(page)
    if text is not None and (lesson := parse_lesson(page, text)):
        return lesson
    raise AfterwordError(f"{short_path(page)} is gone, or is no longer a lesson", "Start again.")


def lesson_in(files: Workspace, path: Path) -> Lesson | None:
    """The lesson in a file, or None for one that someone has left unreadable."""
    with suppress(AfterwordError):
        return parse_lesson(path, files.read(path) or "")
    return None


def index_line(files: Workspace, page: Path) -> IndexLine | None:
    for entry in entries(files.read(index_of(page.parent)) or ""):
        if entry.name == page.stem:
            return entry
    return None


def remove_from_index(files: Workspace, page: Path) -> None:
    if index := files.read(index_of(page.parent)):
        files.write(index_of(page.parent), without_entry(index, page.stem))


def numbered(stem: str) -> Iterator[str]:
    """The names to try for a new page: `stem`, `stem-2`, and so on."""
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


@dataclass(frozen=True)
class Room:
    """How many lines were taken out."""

    dropped: int = 0
    moved: int = 0

    def steps(self) -> str:
        steps = []
        if self.dropped:
            steps.append(f"drop {count(self.dropped, 'line')} for missing, retired or repeated pages")
        if self.moved:
            steps.append(f"move the {count(self.moved, 'oldest line')} to {ARCHIVE}")
        return "; ".join(steps)


def keep_loaded(files: Workspace) -> Room:
    """See that the client loads the lines that this change adds, and move no more than that takes."""
    path = files.project.memory / INDEX
    before = set(split_lines(text_or_nothing(path)))
    new = [line for line in split_lines(files.read(path) or "") if line not in before and entries(line)]
    if _are_loaded(new, files.read(path) or ""):
        return Room()
    room = make_room(files, down_to=_NEARLY_FULL, staying=new)
    index = files.read(path) or ""
    if not _are_loaded(new, index):  # the rest is prose, which cannot be moved a line at a time
        rest = "".join(line for line in split_lines(index) if line not in new)
        files.write(path, add_at_top(rest, "".join(new)))
    return room


def make_room(files: Workspace, down_to: float = _ROOMY, staying: Collection[str] = ()) -> Room:
    """Drop lines that lead nowhere, then move the oldest to a linked page."""
    folder = files.project.memory
    index = files.read(folder / INDEX) or ""
    lines = split_lines(index)
    dead, movable = _lines_that_can_go(folder, index, staying)
    if staying and fullness(_without(lines, {*dead, *movable})) > down_to:
        return Room()  # it would not be enough
    fewest = 0
    most = len(movable)
    while fewest < most:  # halve the range, since each try reads the whole index
        middle = (fewest + most) // 2
        if fullness(_without(lines, dead.union(movable[:middle]))) <= down_to:
            most = middle
        else:
            fewest = middle + 1
    moved = set(movable[:fewest])
    index = _without(lines, dead | moved)
    if moved:
        index = _archive(files, folder / ARCHIVE, [lines[number] for number in sorted(moved)], index)
    files.write(folder / INDEX, index)
    return Room(len(dead), len(moved))


def _lines_that_can_go(folder: Path, index: str, staying: Collection[str]) -> tuple[set[int], list[int]]:
    """The numbers of the lines that are dead or repeated, and of those that can move, the oldest first."""
    lines = split_lines(index)
    lessons = {lesson.name: lesson for lesson in read_folder(folder).lessons}
    age = dict.fromkeys(_loose_lines(index), (False, 0.0))
    dead = set()
    seen = set()
    for entry in entries(index):
        page = folder / entry.target.partition("#")[0]
        lesson = lessons.get(entry.name)
        is_page = page.parent == folder and page.suffix == ".md"
        is_gone = (is_page and not page.exists()) or (lesson and not lesson.active)
        if lines[entry.line] in staying:
            age.pop(entry.line, None)
        elif is_gone or lines[entry.line] in seen:
            dead.add(entry.line)
        elif entry.target == ARCHIVE:
            age.pop(entry.line, None)
        elif is_page and entry.line in age:
            age[entry.line] = (bool(lesson), page.stat().st_mtime)  # lessons go last
        seen.add(lines[entry.line])
    return dead, sorted(age.keys() - dead, key=lambda number: (age[number], number))


def _are_loaded(lines: list[str], index: str) -> bool:
    return all(fullness(index[: index.find(line) + len(line)]) <= 1 for line in lines)


def _loose_lines(index: str) -> list[int]:
    """List items of one line each, which can move without leaving a part behind."""
    lines = [*split_lines(index), ""]
    loose = []
    for block in blocks(index):
        if block.kind != "bullet_list":
            continue
        for number in range(block.start, block.end):
            if re.match(r"[-*+] ", lines[number]) and re.match(r"[-*+] |#|\s*$", lines[number + 1]):
                loose.append(number)
    return loose


def _without(lines: list[str], numbers: set[int]) -> str:
    return "".join(line for number, line in enumerate(lines) if number not in numbers)


def _archive(files: Workspace, path: Path, lines: list[str], index: str) -> str:
    older = files.read(path) or "# Older memories\n"
    files.write(path, add_entry(older, "".join(line.rstrip("\n") + "\n" for line in lines)))
    if any(entry.target == ARCHIVE for entry in entries(index)):
        return index
    return add_at_top(index, entry_line("Older memories", ARCHIVE, "look there when nothing here fits"))
