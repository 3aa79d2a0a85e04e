"""A rule and the guard that enforces it are approved together, though two workflows write them."""

from __future__ import annotations

from dataclasses import asdict, replace
from typing import Any

from learning.base.strings import one_line
from learning.changes.apply import Change
from learning.changes.workspace import Workspace
from learning.consent.plans import Choice, Decision, Item, Plan, save_plan
from learning.documents.written_rules import WrittenRule
from learning.hosts.project import Project
from learning.lessons import amendments
from learning.lessons import saving as lessons
from learning.lessons.managing import as_lesson, tried
from learning.lessons.phrases import Phrases
from learning.text.inert import inert_line
from learning.workflows.save_learnings.draft import NewRule
from learning.workflows.save_learnings.question import item_for, stage_answers
from learning.workflows.save_learnings.routing import MAIN_AGENT
from learning.workflows.save_learnings.structure import stage_proposal

AMENDMENTS = amendments.OF_A_GUARD


def plan_guarded_rule(project: Project, rule: NewRule, guard: Any, applies_when: list[str]) -> Plan:
    say, item = Phrases(), item_for(project, rule)
    lesson = as_lesson(rule.rule.rstrip("."), rule.rule, ".claude/rules", guard, say)
    lesson = replace(lesson, applies_when=list(map(one_line, applies_when)), rule=_pointer(project, rule))
    if rule.why:
        lesson = replace(lesson, rationale=rule.why, why=rule.why)
    sentence = lesson.guard_sentence(say)
    replayed = [line for line in tried(guard, project) if not line.startswith(" ")]  # without the examples
    guarded = replace(
        item.holding({"rule": rule.model_dump(), "lesson": asdict(lesson), "guard": guard}),
        if_shown=sentence,
        detail=" ".join(
            [item.detail, "It is also saved as a lesson, to enforce it.", f"{sentence}.", *replayed]
        ),
    )
    data = {"agent": MAIN_AGENT, "portable": False, "signals": []}
    return save_plan("guarded rule", project, [guarded], label="/rule", data=data, editable=False)


def _pointer(project: Project, rule: NewRule) -> dict[str, str] | None:
    """With this, the user hears if the rule is reworded or deleted while its guard goes on."""
    files, says = Workspace(project), f"**Rule:** {inert_line(rule.rule)}"
    path = stage_proposal(files, rule)
    if not path or says not in (files.read(path) or "").split("\n\n"):
        return None
    return WrittenRule(path, 0, says).pointer(project)


def stage(plan: Plan, choice: Choice, files: Workspace) -> list[str]:
    (decision,) = choice
    rule = decision.item.holding(NewRule(**decision.item.data["rule"]))
    lines = stage_answers([replace(decision, item=rule)], MAIN_AGENT, files)
    if decision.accepted and not decision.saw_it:
        lines.append("Its guard was left out, because the question was shown without it.")
    return lines + lessons.stage(plan, _about_the_lesson(decision), files)


def finish(plan: Plan, choice: Choice, change: Change) -> list[str]:
    return lessons.finish(plan, _about_the_lesson(choice[0]), change)


def _about_the_lesson(decision: Decision) -> Choice:
    guard, item = decision.item.data["guard"], _part(decision, "lesson")
    if not (decision.accepted and decision.saw_it and guard):
        return []
    return [Decision(replace(item, data={**item.data, "guard": guard}), "accept")]


def _part(decision: Decision, name: str) -> Item:
    return replace(decision.item, data=decision.item.data[name])
