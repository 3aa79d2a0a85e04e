"""What the user turned down, so that no workflow offers it again.

A refusal is a record in our home. One that teammates should know of is a line in the project's journal
instead, where deleting the line takes it back. Whoever asks is told of both.
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from learning.base.encoding import text_or_nothing
from learning.base.home import home_path
from learning.base.store import dump_json, read_records
from learning.changes.workspace import Workspace
from learning.documents.reader import journal_folder
from learning.hosts.project import Project

KEPT = 5000

_JOURNAL_LINE = re.compile(r"^[-*+] Declined: (.*?) *<!-- declined ([0-9a-f ]+) -->", re.MULTILINE)


@dataclass(frozen=True)
class Declined:
    refs: frozenset[str]  # of the signals or wordings behind them, from any project
    titles: list[str]  # of those that were turned down in this project


def read_declined(project: Project) -> Declined:
    records = _records()
    refs: set[str] = set()
    titles = []
    for record in records:
        refs.update(record["refs"])
        if record["root"] == str(project.root):
            titles.append(record["title"])
    for page in sorted(journal_folder(project.worktree).glob("*.md")):
        for title, keys in _JOURNAL_LINE.findall(text_or_nothing(page)):
            refs.update(keys.split())
            titles.append(title)
    return Declined(frozenset(refs), list(dict.fromkeys(titles)))


def journal_line(title: str, refs: list[str]) -> str:
    return f"Declined: {title} <!-- declined {' '.join(refs)} -->"


def stage_declined(files: Workspace, candidates: Iterable[tuple[str, list[str]]]) -> None:
    """Remember that each title was turned down, with the refs behind it."""
    known = _records()
    new = ({"root": str(files.project.root), "title": title, "refs": refs} for title, refs in candidates)
    if added := [record for record in new if record not in known]:
        lines = (dump_json(record) + "\n" for record in (known + added)[-KEPT:])
        files.write(_path(), "".join(lines), undo="if-untouched")


def _records() -> list[dict[str, Any]]:
    return [record for record in read_records(_path()) if record.keys() >= {"root", "title", "refs"}]


def _path() -> Path:
    return Path(home_path("declined.jsonl"))
