"""What a candidate may repeat. It is only ever annotated: the user decides."""

from __future__ import annotations

from learning.documents.owners import Owners
from learning.documents.statements import Statements, instruction_statements, memory_statements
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
        elif candidate.rule or candidate.replaces:  # its likeness to an instruction is the point
            places = [memories] if candidate.rule else []
        else:
            places = (
                [instructions, memories] if candidate.category == "project-doc" else [memories, instructions]
            )
        texts = [candidate.name, candidate.title, candidate.summary]
        found.append(next(filter(None, (closest(texts, known) for known in places)), ""))
    return found


def _skills(project: Project) -> Statements:
    skills = (owner for owner in Owners(project) if owner.kind == "skill")
    return [(project.show(x.path.parent), text) for x in skills for text in (x.name, x.description)]
