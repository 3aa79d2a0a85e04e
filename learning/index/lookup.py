"""The index of learnings, as commands read it."""

from __future__ import annotations

import json
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager

from learning.documents.learned import Learned
from learning.hosts.access import Access
from learning.hosts.conversations import inside_client
from learning.hosts.project import Project
from learning.index import catalog
from learning.index.authorship import Authorship
from learning.index.compile import refresh_if_stale
from learning.index.database import RecallIndex, in_memory, open_index, rarities
from learning.index.roster import global_roster, project_roster
from learning.index.scoring import terms_of

_SHORTLIST = 20


def all_learned(project: Project, problems: list[str] | None = None) -> list[Learned]:
    """Everything in every store, redacted. Of a repository's lessons, only those that were accepted."""
    with _current(project) as index:
        stored = [row for file in index.files for (row,) in file.execute("SELECT learned FROM entries")]
    found = sorted((catalog.learned_from(json.loads(row)) for row in stored), key=lambda each: str(each.path))
    if inside_client():
        found = _readable(project, found)
    if problems is not None:
        problems += [each.text for each in found if each.kind == catalog.UNREADABLE]
    return [each for each in found if each.kind != catalog.UNREADABLE]


def shortlists(project: Project, texts: Iterable[str]) -> list[list[Learned]]:
    """For each text, the learnings in force that share most rare words with it, the closest first."""
    found = []
    with _current(project) as index:
        for text in texts:
            best = index.best_entries(rarities(index, terms_of(text)), _SHORTLIST)
            found.append(_readable(project, [catalog.learned_from(stored) for _, stored in best]))
    return found


def _readable(project: Project, found: list[Learned]) -> list[Learned]:
    """Those that the model may read. A permission rule can be newer than the index."""
    access = Access(project.launch)
    return [each for each in found if each.kind.endswith(("lesson", "memory")) or access.allows(each.path)]


@contextmanager
def _current(project: Project) -> Iterator[RecallIndex]:
    try:
        refresh_if_stale(project)
        index = open_index(str(project.root), str(project.worktree))
    except (OSError, sqlite3.Error):  # a sandbox or a full disk must not stop a command that only reads
        index = RecallIndex([in_memory()])
        sources = catalog.page_sources(project, Authorship(project))
        for roster in (project_roster(project), global_roster()):
            sources.update(catalog.memory_sources(roster, project))
        catalog.fill(index.files[0], sources)
    with closing(index):
        yield index
