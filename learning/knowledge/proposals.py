"""Which structural changes are worth the user's attention, and the one question that asks about them."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from pydantic import TypeAdapter

from learning.base.errors import AfterwordError
from learning.base.inert import visible
from learning.base.text import clip, count, one_line
from learning.capture.marker_syntax import digest
from learning.changes.plans import Item, Plan, save_plan
from learning.changes.workspace import Workspace
from learning.host.paths import inside_client
from learning.host.project import Project
from learning.knowledge.draft import CoreEdit, NewOwner, NewRule, Proposal
from learning.knowledge.journal import Journal
from learning.knowledge.routing import Learning
from learning.knowledge.rules import rule_named
from learning.knowledge.structure import stage_proposal
from learning.knowledge.text import words
from learning.knowledge.thresholds import split_reason, why_not_a_rule, why_not_a_skill

QUESTIONS = OPTIONS = 4  # the most that AskUserQuestion takes
NONE = "None of these"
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
    """Why there is too little evidence for it, or ''."""
    if isinstance(proposal, NewRule):
        return why_not_a_rule(proposal.rule)
    if isinstance(proposal, NewOwner) and proposal.kind == "skill":
        return why_not_a_skill(proposal.instances)
    return ""


def rules_from(learnings: Sequence[Learning]) -> Iterator[NewRule]:
    """The latest convention on each topic, if it says always or never and the draft did not place it."""
    for learning in {each.topic: each for each in learnings}.values():
        body = visible(learning.body)
        if learning.kind == "convention" and not learning.routed and not why_not_a_rule(body):
            rule, why = split_reason(one_line(body))
            yield NewRule(name=learning.topic, rule=rule, why=why or f"Settled on {learning.time[:10]}.")


def screen(
    project: Project, proposals: Sequence[Proposal], journal: Journal, earlier: Sequence[Proposal]
) -> Screening:
    """Try each on the files as they are. If a new one cannot be made, the draft has to be corrected."""
    screening, seen = Screening(), set[str]()
    for proposal in (*proposals, *filter(partial(_is_still_possible, project), earlier)):
        keys = keys_of(proposal)
        if seen.intersection(keys):
            continue
        seen.update(keys)
        if any(key in journal.declined for key in keys):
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
    wording = words(proposal.rule if isinstance(proposal, NewRule) else proposal.text)
    if isinstance(proposal, CoreEdit):
        return [digest(proposal.change, proposal.name, wording)]
    return [digest(proposal.change, proposal.name), digest(proposal.change, "", wording)]


def title_of(proposal: Proposal) -> str:
    return f"{_TITLES[proposal.change]}: {proposal.name}"


def substance_of(proposal: Proposal) -> str:
    if isinstance(proposal, NewRule):
        return one_line(proposal.rule)
    if isinstance(proposal, NewOwner):
        return clip(one_line(proposal.description), 300)
    old = f"Replace “{clip(one_line(proposal.replace), 150)}” with" if proposal.replace else "Add"
    described = (
        f" Describe it as “{clip(one_line(proposal.description), 300)}”" if proposal.description else ""
    )
    return f"{old} “{clip(one_line(proposal.text), 300)}”{described}"


def make_plan(project: Project, proposals: Sequence[Proposal], agent: str) -> Plan:
    items: list[Item] = []
    for proposal in proposals:
        item = _item(project, proposal)
        if any(other.title == item.title for other in items):
            item = replace(item, title=f"{item.title} (change {len(items) + 1})")
        items.append(item)
    return save_plan(
        "knowledge", project, items, label="structural changes", data={"agent": agent}, editable=False
    )


def questions_for(plan: Plan) -> list[dict[str, Any]]:
    """The input of one AskUserQuestion call. Each question offers "none" too, while there is room."""
    total = len(plan.items)
    parts = min(QUESTIONS, -(-total // (OPTIONS - 1)))
    questions = []
    for part in range(parts):
        items = plan.items[total * part // parts : total * (part + 1) // parts]
        options = [{"label": item.title, "description": item.detail} for item in items]
        none = {"label": NONE, "description": "Decline them. You will not be asked again."}
        numbering = f" ({part + 1} of {parts})" if parts > 1 else ""
        hint = " Type none to decline them all." if len(options) == OPTIONS else ""
        questions.append(
            {
                "question": f"Which of these changes should be made?{numbering}{hint}",
                "header": "Structure",
                "multiSelect": True,
                "options": [*options, none][:OPTIONS],
            }
        )
    return questions


def how_to_ask(plan: Plan) -> list[str]:
    waiting = f"Plan {plan.id} holds {count(len(plan.items), 'structural change')} for approval."
    if inside_client():
        question = json.dumps({"questions": questions_for(plan)}, ensure_ascii=False)
        return [
            f"{waiting} Call AskUserQuestion with this input:",
            question,
            f"Then run: afterword apply {plan.id}",
        ]
    listed = (f"  {number}. {item.title} — {item.detail}" for number, item in enumerate(plan.items, 1))
    return [
        waiting,
        *listed,
        f"See the edits with `afterword diff {plan.id}`, and choose with `afterword apply {plan.id}`.",
    ]


def _is_still_possible(project: Project, proposal: Proposal) -> bool:
    try:
        return stage_proposal(Workspace(project), proposal) is not None
    except AfterwordError:
        return False


def _item(project: Project, proposal: Proposal) -> Item:
    substance, detail = substance_of(proposal), f"Why: {clip(one_line(proposal.why), 200)}"
    if isinstance(proposal, NewRule) and (old := rule_named(Workspace(project), proposal.name)):
        detail += f" It replaces “{clip(old.wording, 200)}”"
    data = proposal.model_dump(exclude_none=True)
    return Item(title_of(proposal), data, must_show=[substance], detail=f"{substance} {detail}")
