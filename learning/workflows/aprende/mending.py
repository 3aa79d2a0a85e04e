"""Replace or remove the words of an instruction file that cause a mistake."""

from __future__ import annotations

from pathlib import Path

from learning.base.encoding import text_or_nothing
from learning.base.errors import AfterwordError
from learning.base.strings import clip, one_line
from learning.changes.workspace import Workspace
from learning.documents.passages import find_passages, replace_passage
from learning.documents.statements import is_generated
from learning.documents.written_rules import files_that_apply, is_note
from learning.hosts.project import Project


def files_saying(words: str, project: Project) -> list[Path]:
    """All of the project's that do, as CLAUDE.md and AGENTS.md are often alike; else the user's own."""
    notes = filter(is_note, files_that_apply(project))
    found = [path for path in notes if find_passages(text_or_nothing(path), words)]
    if not found:
        raise AfterwordError(
            f'No instruction file holds "{clip(one_line(words), 80)}"',
            "Copy `replaces` letter for letter, in whole words, with its backticks and asterisks.",
        )
    return [path for path in found if path.is_relative_to(project.worktree)] or found


def mend(files: Workspace, path: Path, old: str, new: str) -> None:
    text, name = files.read(path) or "", files.project.show(path)
    if is_generated(text):
        raise AfterwordError(f"{name} is generated, so the change would be lost", "Change its source.")
    files.write(path, replace_passage(text, old, new, name=name))
