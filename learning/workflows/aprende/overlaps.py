"""What a candidate may repeat. It is only ever annotated: the user decides."""

from __future__ import annotations

from learning.documents.learned import Learned
from learning.documents.owners import Owners
from learning.documents.statements import Statements, index_statements, instruction_statements
from learning.hosts.project import Project
from learning.index.lookup import shortlists
from learning.text.similarity import closest
from learning.workflows.aprende.candidates import Candidate

_PARAGRAPHS = 2


def overlaps(candidates: list[Candidate], project: Project) -> list[str]:
    """For each, the name or path of what is most like it, or "". It looks first where it would be saved."""
    instructions = instruction_statements(project)
    listed = [(name, text) for name, text in index_statements(project) if not name.startswith("lesson_")]
    nearest = shortlists(project, (f"{candidate.title} {candidate.summary}" for candidate in candidates))
    found = []
    for candidate, shortlist in zip(candidates, nearest):
        if candidate.rule:  # its likeness to the rule that it enforces is the point
            shortlist = [learned for learned in shortlist if learned.kind != "rule"]
        memories = [statement for learned in shortlist for statement in _said(learned, project)] + listed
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


def _said(learned: Learned, project: Project) -> Statements:
    name = learned.name if learned.kind in ("lesson", "memory") else project.show(learned.path)
    reason, *paragraphs = learned.text.strip().split("\n\n")[:_PARAGRAPHS]
    return [(name, text) for text in (learned.title, learned.gist, f"{learned.title} {reason}", *paragraphs)]


def _skills(project: Project) -> Statements:
    skills = (owner for owner in Owners(project) if owner.kind == "skill")
    return [(project.show(x.path.parent), text) for x in skills for text in (x.name, x.description)]
