"""The one kind of plan about lessons: its items, how a reply amends one, and how it is carried out."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated, Any, TypeVar, Union

from pydantic import Field, TypeAdapter

from learning.base.strings import short_path
from learning.changes.applying import Change
from learning.changes.workspace import Workspace
from learning.consent.choices import Amendment
from learning.consent.kinds import PlanKind
from learning.consent.plans import Choice, Item, Plan
from learning.documents.memory_index import index_of
from learning.documents.places import global_folder
from learning.guards.checks import checks_of
from learning.guards.language import parse_guards
from learning.index.accepting import accept_checks
from learning.lessons.actions import Action, Recheck, Revise, stage_rechecks
from learning.lessons.candidate import Candidate, Scope
from learning.lessons.instruction_entries import global_names
from learning.lessons.saving import Run, save_chosen, start_counting
from learning.lessons.written_guards import guard_lines, with_action

LessonItem = Union[Candidate, Recheck, Action]
LessonPlan = Plan[LessonItem, Run]
Part = TypeVar("Part")


def _stage(plan: LessonPlan, choice: Choice[LessonItem], files: Workspace) -> list[str]:
    lines = []
    if candidates := _about(Candidate, choice):
        lines += save_chosen(candidates, files, plan.session, plan.data)
    if rechecks := _about(Recheck, choice):
        lines += stage_rechecks(rechecks, files)
    for decision in choice:
        action = decision.item.data
        if decision.accepted and not isinstance(action, (Candidate, Recheck)):
            lines += action.stage(files)
            if isinstance(action, Revise) and action.revision.guard:
                lines += accept_checks(files, checks_of(parse_guards(action.revision.guard)), decision.shown)
    return lines


def _finish(plan: LessonPlan, choice: Choice[LessonItem], change: Change) -> list[str]:
    start_counting(_about(Candidate, choice), plan.project, change)
    return []


def _about(kind: type[Part], choice: Choice[Any]) -> Choice[Part]:
    return [decision for decision in choice if isinstance(decision.item.data, kind)]


def second_question(candidate: Candidate) -> str:
    """What to ask before a global file is written. A skill stub does nothing until it is finished."""
    if not candidate.is_global or candidate.category == "skill":
        return ""
    if candidate.mends:
        names = " and ".join(short_path(edit.path) for edit in candidate.mends)
    elif candidate.category == "project-doc":
        names = global_names()
    else:
        names = short_path(index_of(Path(global_folder())))
    return f"Write to the global {names}? That affects every project on this machine."


def _rescoped(scope: Scope, item: Item[LessonItem]) -> Item[LessonItem] | None:
    if not isinstance(item.data, Candidate) or item.data.mends:  # words to replace are where they are
        return None
    candidate = replace(item.data, scope=scope)
    return replace(item, data=candidate, second_yes=second_question(candidate))


def _now_global(item: Item[LessonItem]) -> str:
    if isinstance(item.data, Candidate) and item.data.guard:
        return "now global, so its guard acts in every project"
    return "now global"


def _with_action(action: str, item: Item[LessonItem]) -> Item[LessonItem] | None:
    data = item.data
    if isinstance(data, (Candidate, Recheck)):
        guard = with_action(data.guard, action)
        data = replace(data, guard=guard)
    elif isinstance(data, Revise):
        guard = with_action(data.revision.guard, action)
        data = replace(data, revision=replace(data.revision, guard=guard))
    else:
        return None
    if not guard:
        return None
    return replace(item, data=data, if_shown=" ".join(guard_lines(guard)))


def _without_guard(item: Item[LessonItem]) -> Item[LessonItem] | None:
    if not isinstance(item.data, Candidate) or not item.data.guard or item.data.revises:
        return None
    return replace(item, data=replace(item.data, guard=None), if_shown="")


def guard_described(item: Item[object]) -> str:
    return item.if_shown or "now with no guard"


GUARD_AMENDMENTS: list[Amendment[LessonItem]] = [
    *(Amendment(name, partial(_with_action, name), guard_described) for name in ("deny", "ask", "remind")),
    Amendment("unguarded", _without_guard, guard_described),
]

KIND: PlanKind[LessonItem, Run] = PlanKind(
    "lessons",
    item=TypeAdapter(Annotated[LessonItem, Field(discriminator="change")]),
    shared=Run,
    stage=_stage,
    finish=_finish,
    amendments=[
        Amendment("global", partial(_rescoped, "global"), _now_global),
        Amendment("local", partial(_rescoped, "project"), lambda _: "now for this project only"),
        *GUARD_AMENDMENTS,
    ],
)
