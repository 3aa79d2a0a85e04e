"""Replace or remove the words of an instruction file that cause a mistake."""

from __future__ import annotations

import re
from pathlib import Path

from learning.base.encoding import text_or_nothing
from learning.base.errors import AfterwordError
from learning.base.strings import clip, one_line
from learning.changes.workspace import Workspace
from learning.documents.statements import is_generated
from learning.documents.written_rules import files_that_apply
from learning.hosts.project import Project
from learning.text.inert import inert_line

# What is left of a line whose words are gone: a list's marker, emphasis, a full stop, our own comment.
_HUSK = re.compile(r"(?:[\s>*_.|+-]|\d+[.)]|<!-- /aprende [\d-]+ -->)*")


def files_saying(words: str, project: Project) -> list[Path]:
    """All of the project's that do, as CLAUDE.md and AGENTS.md are often alike; else the user's own."""
    found = [path for path in files_that_apply(project) if _pattern(words).search(text_or_nothing(path))]
    if not found:
        raise AfterwordError(
            f'No instruction file holds "{clip(words, 80)}"',
            "Copy `replaces` letter for letter, with its backticks and asterisks.",
        )
    return [path for path in found if path.is_relative_to(project.worktree)] or found


def mend(files: Workspace, path: Path, old: str, new: str) -> None:
    text, name = files.read(path) or "", files.project.show(path)
    if is_generated(text):
        raise AfterwordError(f"{name} is generated, so the change would be lost", "Change its source.")
    found = list(_pattern(old).finditer(text))
    if len(found) != 1:
        cause = f"{len(found)} times" if found else "no longer"
        raise AfterwordError(
            f'"{clip(old, 80)}" is {cause} in {name}', "Draft it again, with words that stand there once."
        )
    start, end = found[0].span()
    before, after = text[:start], text[end:]
    files.write(path, before + _replacement(new, before) + after if new else _joined(before, after))


def _pattern(words: str) -> re.Pattern[str]:
    """Whole words, however the lines are wrapped: `npm test` is not in `pnpm test`."""
    spaced = r"\s+".join(map(re.escape, words.split()))
    return re.compile(rf"(?<![A-Za-z0-9]){spaced}(?![A-Za-z0-9])" if words.isascii() else spaced)


def _replacement(new: str, before: str) -> str:
    """A heading may stay one. All else that a draft says is made harmless."""
    heading = re.match(r"#{1,6} ", new) if before[-1:] in ("", "\n") else None
    return heading[0] + inert_line(new[heading.end() :]) if heading else inert_line(new)


def _joined(before: str, after: str) -> str:
    """The text on either side of what was removed, less a line that has nothing left to say."""
    above, newline, left = before.rpartition("\n")
    right, ending, below = after.partition("\n")
    above += newline
    if not _HUSK.fullmatch(left + right):
        if one_line(right):
            return before + after.lstrip(" ") if left[-1:] in ("", " ") else before + after
        return before.rstrip(" ") + ending + below
    if above.endswith("\n\n") or not above:
        return above + below.removeprefix("\n") if below else above.removesuffix("\n")
    return above + below
