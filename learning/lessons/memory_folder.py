"""Make room in MEMORY.md, of which the client loads only the start."""

from __future__ import annotations

import re
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from learning.base.encoding import text_or_nothing
from learning.base.strings import count, split_lines
from learning.changes.workspace import Workspace
from learning.documents.lessons import read_folder
from learning.documents.memory_index import INDEX, entries, entry_line, fullness
from learning.text.markdown import add_at_top, add_entry, blocks

ARCHIVE = "MEMORY-older.md"
CROWDED = 0.9
_ROOMY = 0.8
_NEARLY_FULL = 0.98  # leaves space for the line that leads to the archive


@dataclass(frozen=True)
class Room:
    """How many lines were taken out."""

    dropped: int = 0
    moved: int = 0

    def steps(self) -> str:
        dropped = f"drop {count(self.dropped, 'line')} for missing, retired or repeated pages"
        moved = f"move the {count(self.moved, 'oldest line')} to {ARCHIVE}"
        return "; ".join(step for step, number in ((dropped, self.dropped), (moved, self.moved)) if number)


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
    lines, lessons = split_lines(index), {lesson.name: lesson for lesson in read_folder(folder).lessons}
    dead, targets, age = set(), set(), dict.fromkeys(_loose_lines(index), (False, 0.0))
    for entry in entries(index):
        page, lesson = folder / entry.target.partition("#")[0], lessons.get(entry.name)
        is_page = page.parent == folder and page.suffix == ".md"
        is_gone = (is_page and not page.exists()) or (lesson and not lesson.active)
        if lines[entry.line] in staying:
            age.pop(entry.line, None)
        elif is_gone or lines[entry.line] in targets:
            dead.add(entry.line)
        elif entry.target == ARCHIVE:
            age.pop(entry.line, None)
        elif is_page and entry.line in age:
            age[entry.line] = (bool(lesson), page.stat().st_mtime)  # lessons go last
        targets.add(lines[entry.line])

    movable = sorted(age.keys() - dead, key=lambda number: (age[number], number))
    if staying and fullness(_without(lines, {*dead, *movable})) > down_to:
        return Room()  # it would not be enough
    moved: set[int] = set()
    for number in movable:
        if fullness(_without(lines, dead | moved)) <= down_to:
            break
        moved.add(number)
    index = _without(lines, dead | moved)
    if moved:
        index = _archive(files, folder / ARCHIVE, [lines[number] for number in sorted(moved)], index)
    files.write(folder / INDEX, index)
    return Room(len(dead), len(moved))


def _are_loaded(lines: list[str], index: str) -> bool:
    return all(fullness(index[: index.find(line) + len(line)]) <= 1 for line in lines)


def _loose_lines(index: str) -> list[int]:
    """List items of one line each, which can move without leaving a part behind."""
    lines = [*split_lines(index), ""]
    listed = (
        n for block in blocks(index) if block.kind == "bullet_list" for n in range(block.start, block.end)
    )
    return [n for n in listed if re.match(r"[-*+] ", lines[n]) and re.match(r"[-*+] |#|\s*$", lines[n + 1])]


def _without(lines: list[str], numbers: set[int]) -> str:
    return "".join(line for number, line in enumerate(lines) if number not in numbers)


def _archive(files: Workspace, path: Path, lines: list[str], index: str) -> str:
    older = files.read(path) or "# Older memories\n"
    files.write(path, add_entry(older, "".join(line.rstrip("\n") + "\n" for line in lines)))
    if any(entry.target == ARCHIVE for entry in entries(index)):
        return index
    return add_at_top(index, entry_line("Older memories", ARCHIVE, "look there when nothing here fits"))
