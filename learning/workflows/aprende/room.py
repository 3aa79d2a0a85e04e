"""Make room in MEMORY.md, of which the client loads only the start."""

from __future__ import annotations

import re
from pathlib import Path

from learning.base.strings import count, split_lines
from learning.changes.workspace import Workspace
from learning.documents.lessons import read_folder
from learning.documents.memory_index import INDEX, entries, entry_line, fullness
from learning.text.markdown import add_at_top, add_entry, blocks

ARCHIVE = "MEMORY-older.md"
CROWDED = 0.9
_ROOMY = 0.8


def make_room(files: Workspace) -> str:
    """Drop lines that lead nowhere, then move the oldest to a linked page. Says what it did, if anything."""
    folder = files.project.memory
    index = files.read(folder / INDEX) or ""
    lines, lessons = split_lines(index), {lesson.name: lesson for lesson in read_folder(folder).lessons}
    dead, targets, age = set(), set(), dict.fromkeys(_loose_lines(index), (False, 0.0))
    for entry in entries(index):
        page, lesson = folder / entry.target.partition("#")[0], lessons.get(entry.name)
        is_page = page.parent == folder and page.suffix == ".md"
        if (is_page and not page.exists()) or (lesson and not lesson.active) or lines[entry.line] in targets:
            dead.add(entry.line)
        elif entry.target == ARCHIVE:
            age.pop(entry.line, None)
        elif is_page and entry.line in age:
            age[entry.line] = (bool(lesson), page.stat().st_mtime)  # lessons go last
        targets.add(lines[entry.line])

    moved: set[int] = set()
    for number in sorted(age.keys() - dead, key=lambda number: (age[number], number)):
        if fullness(_without(lines, dead | moved)) <= _ROOMY:
            break
        moved.add(number)
    index = _without(lines, dead | moved)
    if moved:
        index = _archive(files, folder / ARCHIVE, [lines[number] for number in sorted(moved)], index)
    files.write(folder / INDEX, index)
    done = [f"drop {count(len(dead), 'line')} for missing, retired or repeated pages"] if dead else []
    return "; ".join(done + ([f"move the {count(len(moved), 'oldest line')} to {ARCHIVE}"] if moved else []))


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
