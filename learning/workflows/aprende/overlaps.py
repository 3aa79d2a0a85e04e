"""What a candidate may repeat. It is only ever annotated: the user decides."""

from __future__ import annotations

import re
from pathlib import Path

from learning.base.encoding import text_or_nothing
from learning.documents.statements import Statements, instruction_statements, memory_statements
from learning.hosts.claude.paths import config_path
from learning.hosts.project import Project
from learning.text.similarity import closest
from learning.workflows.aprende.candidates import Candidate


def overlaps(candidates: list[Candidate], project: Project) -> list[str]:
    """For each, the name or path of what is most like it, or "". It looks first where it would be saved."""
    memories, instructions = memory_statements(project), instruction_statements(project)
    found = []
    for candidate in candidates:
        if candidate.category == "skill":
            places = [_skills(project)]
        else:
            places = (
                [instructions, memories] if candidate.category == "project-doc" else [memories, instructions]
            )
        texts = [candidate.name, candidate.title, candidate.summary]
        found.append(next(filter(None, (closest(texts, known) for known in places)), ""))
    return found


def _skills(project: Project) -> Statements:
    found = []
    for skills in (Path(config_path("skills")), project.worktree / ".claude" / "skills"):
        for folder in sorted(filter(Path.is_dir, skills.glob("*"))):
            about = re.search(r"^description:(.*)", text_or_nothing(folder / "SKILL.md"), re.MULTILINE)
            found += [(project.show(folder), text) for text in (folder.name, about[1] if about else "")]
    return found
