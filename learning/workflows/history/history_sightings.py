"""Which files are one conversation, and each piece of evidence once, with where it was seen."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from learning.hosts.roots import main_root
from learning.text.grouping import linked
from learning.workflows.history.transcript_evidence import Evidence, TranscriptEvidence

Conversation = list[tuple[str, TranscriptEvidence]]
# Such as app/.worktrees/4, app/.claude/worktrees/4, app.worktrees/4 and app-worktrees/4.
_WORKTREE = re.compile(r"(?:[/\\](?:\.\w+[/\\]|[._])?|[._-])(?:worktrees?)[/\\].*")


class Sighting(NamedTuple):
    evidence: Evidence
    conversation: int
    transcript: str
    project: str

    def as_signal(self) -> dict[str, object]:
        found = self.evidence
        signal: dict[str, object] = {
            "kind": found.kind,
            "confidence": found.confidence,
            "ref": found.ref,
            "text": found.text,
            "transcript": self.transcript,
        }
        if found.fixed_by:
            signal.update(fixed_by=found.fixed_by, teaches=found.confidence == "high")
        return signal


def conversations_of(readings: Mapping[str, TranscriptEvidence]) -> list[Conversation]:
    """Group files by conversation. A subagent shares its parent's session, and a fork its records."""
    files = [
        (path, reading)
        for path, reading in sorted(readings.items())
        if reading.first_record or reading.evidence
    ]
    return linked((file, _names(file[1])) for file in files)


def sightings_of(conversations: list[Conversation]) -> Iterator[Sighting]:
    projects = _projects({reading.cwd for conversation in conversations for _, reading in conversation})
    for number, conversation in enumerate(conversations):
        seen = set()
        for path, reading in conversation:
            for found in reading.evidence:
                if (identity := (found.kind, found.identity)) in seen:
                    continue
                seen.add(identity)
                yield Sighting(found, number, path, projects[reading.cwd])


def conversations_among(sightings: Iterable[Sighting]) -> int:
    return len({sighting.conversation for sighting in sightings})


def days_among(sightings: Iterable[Sighting]) -> int:
    return len({sighting.evidence.time[:10] for sighting in sightings})


def distinct_projects(roots: Iterable[str]) -> list[str]:
    """Each project once. A folder that is not on this machine counts as any other that has its name."""
    ordered = sorted(set(filter(None, roots)))
    here = [root for root in ordered if os.path.isdir(root)]
    names = set(map(project_name, here))
    gone = {project_name(root): root for root in ordered if project_name(root) not in names}
    return [*here, *gone.values()]


def project_name(root: str) -> str:
    return root.replace("\\", "/").rstrip("/").rpartition("/")[2]


def _names(reading: TranscriptEvidence) -> set[str]:
    return {reading.session, reading.first_record, *(found.record for found in reading.evidence)} - {""}


def _projects(cwds: set[str]) -> dict[str, str]:
    """Each folder's main root. Where the folder is gone, only names can show what it belonged to."""
    roots = {}
    for cwd in cwds:
        folder = cwd if os.path.isdir(cwd) else _WORKTREE.sub("", cwd)
        if os.path.isabs(folder) and os.path.isdir(folder):
            folder = main_root(folder)
        roots[cwd] = folder
    return roots
