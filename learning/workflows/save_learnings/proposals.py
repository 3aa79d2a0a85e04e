"""Which structural changes are worth the user's attention, the edits that each comes to, and its words."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from pydantic import TypeAdapter

from learning.base.errors import AfterwordError
from learning.base.strings import one_line
from learning.changes.edits import AddEntry, DocumentEdit, Effect, ReplacePassage, SetField, stage_edits
from learning.changes.structure import core_edits, definition_edit, rule_edit, written_description
from learning.changes.workspace import Workspace
from learning.consent.declined import Declined
from learning.documents.owners import Owners
from learning.hosts.project import Project
from learning.markers.comments import digest
from learning.text.inert import visible
from learning.text.words import plain
from learning.workflows.save_learnings.draft import CoreEdit, NewOwner, NewRule, Proposal
from learning.workflows.save_learnings.routing import Learning
from learning.workflows.save_learnings.thresholds import is_plainly_a_rule, split_reason, why_not_a_skill

PROPOSALS: TypeAdapter[list[Proposal]] = TypeAdapter(list[Proposal])

_TITLES = {
    "new-skill": "New skill",
    "new-rule": "New rule",
    "new-agent": "New agent",
    "agent-identity": "Agent identity",
    "skill-core": "Skill core",
}


@dataclass
class Screening:
    ask: list[Proposal] = field(default_factory=list)
    dropped: list[str] = field(default_factory=list)  # a line for each of the others, with the reason


def shortfall(proposal: Proposal) -> str:
    """Why there is too little evidence for it, or ''. Whether a rule is firm is for the model to judge."""
    if isinstance(proposal, NewOwner) and proposal.kind == "skill":
        return why_not_a_skill(proposal.instances)
    return ""


def rules_from(learnings: Sequence[Learning]) -> Iterator[NewRule]:
    """The latest convention on each topic, if it says always or never and the draft did not place it."""
    for learning in {each.topic: each for each in learnings}.values():
        body = visible(learning.body)
        if learning.kind == "convention" and not learning.routed and is_plainly_a_rule(body):
            rule, why = split_reason(one_line(body))
            yield NewRule(name=learning.topic, rule=rule, why=why or f"Settled on {learning.time[:10]}.")


def screen(
    project: Project, proposals: Sequence[Proposal], declined: Declined, earlier: Sequence[Proposal]
) -> Screening:
    """Try each on the files as they are. If a new one cannot be made, the draft has to be corrected."""
    screening = Screening()
    seen: set[str] = set()
    still_open = [proposal for proposal in earlier if _is_still_possible(project, proposal)]
    for proposal in (*proposals, *still_open):
        keys = keys_of(proposal)
        if seen.intersection(keys):
            continue
        seen.update(keys)
        if declined.refs.intersection(keys):
            screening.dropped.append(f"{title_of(proposal)}: you declined it before")
        elif reason := shortfall(proposal):
            screening.dropped.append(f"{title_of(proposal)}: {reason}")
        elif changes_something(project, proposal):
            screening.ask.append(proposal)
        else:
            screening.dropped.append(f"{title_of(proposal)}: it is already there")
    return screening


def edits_for(project: Project, proposal: Proposal) -> list[DocumentEdit]:
    """The edits that make the change, all to one file. A new skill or agent has none if its name is taken."""
    if isinstance(proposal, NewRule):
        return [
            rule_edit(
                project, proposal.name, proposal.rule, proposal.why, proposal.apply_when, proposal.paths
            )
        ]
    owners = Owners(project)
    if isinstance(proposal, CoreEdit):
        owner = owners.get(proposal.kind, proposal.name)
        return core_edits(
            project, owner, proposal.text, proposal.replace, proposal.section, proposal.description
        )
    if owners.find(proposal.kind, proposal.name):
        return []
    return [definition_edit(proposal.kind, proposal.name, proposal.description, proposal.text)]


def changes_something(project: Project, proposal: Proposal) -> bool:
    """Try it on the files as they are. Raises if it cannot be made."""
    return stage_edits(Workspace(project), edits_for(project, proposal)) is not Effect.NONE


def keys_of(proposal: Proposal) -> list[str]:
    """What a refusal is remembered by. Neither a new name nor new wording alone makes a new proposal."""
    wording = plain(proposal.rule if isinstance(proposal, NewRule) else proposal.text)
    if isinstance(proposal, CoreEdit):
        return [digest(proposal.change, proposal.name, wording)]
    return [digest(proposal.change, proposal.name), digest(proposal.change, "", wording)]


def title_of(proposal: Proposal) -> str:
    return f"{_TITLES[proposal.change]}: {proposal.name}"


def substance_of(proposal: Proposal, edits: list[DocumentEdit]) -> str:
    """What the user has to have seen before their yes counts."""
    if isinstance(proposal, NewRule):
        when = f" Apply when: {proposal.apply_when}" if proposal.apply_when else ""
        where = f" Only for: {', '.join(proposal.paths)}." if proposal.paths else ""
        return one_line(proposal.rule + when + where)
    if isinstance(proposal, NewOwner):
        return written_description(proposal.kind, proposal.description)
    sentences = []
    for edit in edits:
        if isinstance(edit, ReplacePassage):
            sentences.append(edit.describe())
        elif isinstance(edit, AddEntry) and edit.section:
            sentences.append(f'Under "{edit.section}", add "{edit.text}"')
        elif isinstance(edit, AddEntry):
            sentences.append(f'Add "{edit.text}"')
        elif isinstance(edit, SetField):
            sentences.append(f'Describe it as "{edit.value}"')
    return "\n".join(sentences)


def _is_still_possible(project: Project, proposal: Proposal) -> bool:
    try:
        return changes_something(project, proposal)
    except AfterwordError:
        return False
