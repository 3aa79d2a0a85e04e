"""Which structural changes are worth the user's attention."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from pydantic import TypeAdapter

from learning.base.errors import AfterwordError
from learning.base.strings import one_line
from learning.changes.workspace import Workspace
from learning.consent.declined import Declined
from learning.hosts.project import Project
from learning.markers.comments import digest
from learning.text.inert import visible
from learning.text.words import plain
from learning.workflows.save_learnings.draft import CoreEdit, NewOwner, NewRule, Proposal
from learning.workflows.save_learnings.routing import Learning
from learning.workflows.save_learnings.structure import new_description, new_text, stage_proposal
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
    screening, seen = Screening(), set[str]()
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
        elif stage_proposal(Workspace(project), proposal):
            screening.ask.append(proposal)
        else:
            screening.dropped.append(f"{title_of(proposal)}: it is already there")
    return screening


def keys_of(proposal: Proposal) -> list[str]:
    """What a refusal is remembered by. Neither a new name nor new wording alone makes a new proposal."""
    wording = plain(proposal.rule if isinstance(proposal, NewRule) else proposal.text)
    if isinstance(proposal, CoreEdit):
        return [digest(proposal.change, proposal.name, wording)]
    return [digest(proposal.change, proposal.name), digest(proposal.change, "", wording)]


def title_of(proposal: Proposal) -> str:
    return f"{_TITLES[proposal.change]}: {proposal.name}"


def substance_of(proposal: Proposal) -> str:
    """What the user has to have seen before their yes counts."""
    if isinstance(proposal, NewRule):
        when = f" Apply when: {proposal.apply_when}" if proposal.apply_when else ""
        where = f" Only for: {', '.join(proposal.paths)}." if proposal.paths else ""
        return one_line(proposal.rule + when + where)
    if isinstance(proposal, NewOwner):
        return new_description(proposal)
    new = new_text(proposal)
    if proposal.replace:
        edit = f"Replace “{visible(proposal.replace)}” with “{new}”."
    elif proposal.section:
        edit = f"Under “{one_line(proposal.section)}”, add “{new}”."
    else:
        edit = f"Add “{new}”."
    return edit + (f" Describe it as “{new_description(proposal)}”." if proposal.description else "")


def _is_still_possible(project: Project, proposal: Proposal) -> bool:
    try:
        return stage_proposal(Workspace(project), proposal) is not None
    except AfterwordError:
        return False
