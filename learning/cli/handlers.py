"""The module that declares each kind of plan, as its `KIND`. Only the one that is needed is imported."""

from __future__ import annotations

import importlib
from typing import Any

from learning.base.errors import AfterwordError
from learning.consent.kinds import PlanKind
from learning.consent.menu import Menu
from learning.consent.plans import Plan, load_plan

_MODULES = {
    "lessons": "learning.lessons.lesson_plans",
    "knowledge": "learning.workflows.save_learnings.question",
    "contribute": "learning.workflows.save_learnings.pull_request",
    "prose": "learning.workflows.prose.adoption",
    "analyst": "learning.workflows.learn_plan.doc_edits",
    "install": "learning.install.setting_up",
    "trust": "learning.index.accepting",
}


def kind_of(plan: Plan) -> PlanKind[Any, Any]:
    if plan.kind not in _MODULES:
        raise AfterwordError(
            f"Plan {plan.id} is of a kind that this version does not know", "Make a new one."
        )
    module = importlib.import_module(_MODULES[plan.kind])
    kind: PlanKind[Any, Any] = module.KIND
    return kind


def open_plan(plan_id: str) -> Plan:
    """A stored plan of any kind, with the types of that kind."""
    return kind_of(load_plan(plan_id)).load(plan_id)


def menu_of(plan: Plan) -> Menu:
    return Menu(plan.items, kind_of(plan).amendments, plan.editable)
