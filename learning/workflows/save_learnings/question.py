"""The one batched question about structural changes, and the proposals that still wait for its answer."""

from __future__ import annotations

import json
import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from learning.base.errors import AfterwordError
from learning.base.store import read_json, write_json
from learning.base.strings import clip, count, one_line
from learning.changes.workspace import Workspace
from learning.consent.plans import Item, Plan, load_plan, save_plan, used_mark
from learning.hosts.conversations import inside_client
from learning.hosts.project import Project
from learning.workflows.save_learnings.draft import NewRule, Proposal
from learning.workflows.save_learnings.proposals import PROPOSALS, substance_of, title_of
from learning.workflows.save_learnings.rules import rule_named

_QUESTIONS = _OPTIONS = 4  # the most that AskUserQuestion takes
AT_ONCE = _QUESTIONS * _OPTIONS
_HEADER = "Structure"
_FINAL = "/save-learnings will not propose"
_QUEUE = "proposals.json"
_MOST_QUEUED = 500


def unanswered(project: Project) -> list[Proposal]:
    with suppress(ValueError):  # a damaged queue costs only its questions: the learnings are in the journal
        return PROPOSALS.validate_python(read_json(project.state(_QUEUE), []))
    return []


def stage_unanswered(files: Workspace, proposals: list[Proposal]) -> None:
    path = files.project.state(_QUEUE)
    if proposals:
        queue = PROPOSALS.dump_json(proposals[:_MOST_QUEUED], exclude_none=True)
        files.write_bytes(path, queue, undo="if-untouched")
    elif files.exists(path):
        files.delete(path, undo="if-untouched")


def make_plan(project: Project, proposals: Sequence[Proposal], agent: str) -> Plan:
    """A plan for the first that fit in one question. Asking the same again uses the same plan."""
    items: list[Item] = []
    for proposal in proposals[:AT_ONCE]:
        item = item_for(project, proposal)
        if any(other.title == item.title for other in items):
            item = replace(item, title=f"{item.title} (change {len(items) + 1})")
        items.append(item)
    latest = project.state("proposals-plan.json")
    with suppress(AfterwordError):
        plan = load_plan(read_json(latest, ""))
        if plan.items == items and plan.project == project and not used_mark(plan.id).exists():
            return plan
    plan = save_plan(
        "knowledge", project, items, label="structural changes", data={"agent": agent}, editable=False
    )
    write_json(latest, plan.id)
    return plan


def questions_for(plan: Plan) -> list[dict[str, Any]]:
    """The input of one AskUserQuestion call. Each question offers "none" too, while there is room."""
    total = len(plan.items)
    if total == 1:
        options = [_option(plan.items[0]), {"label": "No", "description": f"Decline it. {_FINAL} it again."}]
        return [
            {"question": "Make this change?", "header": _HEADER, "multiSelect": False, "options": options}
        ]
    parts = min(_QUESTIONS, math.ceil(total / (_OPTIONS - 1)))
    questions = []
    for part in range(parts):
        items = plan.items[total * part // parts : total * (part + 1) // parts]
        options = list(map(_option, items))
        none = {"label": "None", "description": f"Decline them. {_FINAL} them again."}
        numbering = f" ({part + 1} of {parts})" if parts > 1 else ""
        hint = " Type none to decline them all." if len(options) == _OPTIONS else ""
        questions.append(
            {
                "question": f"Which of these changes should be made?{numbering}{hint}",
                "header": _HEADER,
                "multiSelect": True,
                "options": [*options, none][:_OPTIONS],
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
            f"Then run this, which reads the answer itself: afterword apply {plan.id}",
        ]
    listed = (f"  {number}. {item.title} — {item.detail}" for number, item in enumerate(plan.items, 1))
    return [
        waiting,
        *listed,
        f"See the edits with `afterword diff {plan.id}`, and choose with `afterword apply {plan.id}`.",
    ]


def _option(item: Item) -> dict[str, str]:
    return {"label": item.title, "description": item.detail}


def item_for(project: Project, proposal: Proposal) -> Item:
    substance = substance_of(proposal)
    detail = f" Why: {clip(one_line(proposal.why), 200)}" if proposal.why else ""
    if isinstance(proposal, NewRule) and (old := rule_named(Workspace(project), proposal.name)):
        detail += f" It replaces “{clip(old.wording, 200)}”"
    data = proposal.model_dump(exclude_none=True)
    return Item(title_of(proposal), data, must_show=[substance], detail=substance + detail)
