"""What the user's memory and instruction files already say, one statement at a time."""

from __future__ import annotations

import os
import re
from pathlib import Path

from learning.base.encoding import text_or_nothing
from learning.documents.lesson_pages import read_lessons
from learning.documents.links import resolve
from learning.documents.memory_index import INDEX, entries, index_of
from learning.documents.places import global_folder
from learning.hosts.folders import memory_folders
from learning.hosts.layout import AGENTS, INSTRUCTIONS, NESTED_INSTRUCTIONS, config_path
from learning.hosts.project import Project
from learning.text.frontmatter import body_start

Statements = list[tuple[str, str]]  # a name or path, and one thing that it says

_GENERATED = re.compile(
    r"^[\W_]*(?:(?:note|warning|important)\W+)?(?:this (?:file|document) (?:is|was|has been) )?"
    r"(?:auto(?:matically)?[- ]?)?generated\W*(?:$|(?:by|from|with|using|file|automatically)\b|do not)"
    r"|^[\W_]*(?:do not|don't) (?:edit|modify)"
    r"(?: this file| directly| manually| by hand|\W*$| ?[.:,—–-].*generated)"
    r"|@generated\b",
    re.IGNORECASE,
)
_HEAD_LINES = 8


def is_generated(text: str) -> bool:
    """Whether the file opens by saying that a tool writes all of it, as Ruler and rulesync do."""
    head = [line for line in text[body_start(text) :].split("\n") if line.strip()][:_HEAD_LINES]
    for line in head:
        if line.startswith(("## ", "- ", "* ")):  # from here on, it is talking about other files
            break
        if _GENERATED.search(line[:300]) and not re.search(r"\b(section|block)\b", line, re.IGNORECASE):
            return True
    return False


def instruction_files(folder: Path) -> tuple[Path, Path]:
    """CLAUDE.md, wherever this project keeps it, and AGENTS.md."""
    top = folder / INSTRUCTIONS
    nested = folder / NESTED_INSTRUCTIONS
    is_users = os.path.realpath(nested) == os.path.realpath(config_path(INSTRUCTIONS))
    keeps_it_nested = nested.is_file() and not is_users and not os.path.lexists(top)
    return nested if keeps_it_nested else top, folder / AGENTS


def memory_statements(project: Project) -> Statements:
    """What the active lessons say, and the lines of their indexes."""
    found = []
    for lesson in read_lessons(project):
        if lesson.active:
            found += [
                (lesson.name, text) for text in (lesson.title, lesson.description, lesson.what, lesson.avoid)
            ]
    return found + index_statements(project)


def index_statements(project: Project) -> Statements:
    """The lines of MEMORY.md, and of the global index."""
    found = []
    for folder in (*memory_folders(project.root), global_folder()):
        index = text_or_nothing(index_of(Path(folder)))
        linked = entries(index)
        for entry in linked:
            found += [(entry.name, entry.title), (entry.name, f"{entry.title} {entry.hook}")]
        numbers = {entry.line for entry in linked}
        found += [(INDEX, line) for n, line in enumerate(index.split("\n")) if n not in numbers]
    return found


def instruction_statements(project: Project) -> Statements:
    """The sentences of CLAUDE.md and AGENTS.md, and of the user's own CLAUDE.md."""
    found = []
    for path in (*instruction_files(project.worktree), Path(config_path(INSTRUCTIONS))):
        sentences = re.split(r"\n|(?<=\.) |<!-- /aprende [\d-]+ -->", text_or_nothing(resolve(path)))
        found += [(project.show(path), sentence) for sentence in sentences if not sentence.startswith("#")]
    return found
