"""The handler of each kind of plan. Only the one that is needed is imported."""

from __future__ import annotations

import importlib

from learning.base.errors import AfterwordError
from learning.consent.handler import Handler
from learning.consent.menu import Menu
from learning.consent.plans import Plan

_MODULES = {
    "lessons": "learning.lessons.saving",
    "review": "learning.workflows.aprende.review_apply",
    "manage": "learning.lessons.managing",
    "retiring": "learning.lessons.retiring",
    "guarded rule": "learning.cli.guarded_rule",
    "knowledge": "learning.workflows.save_learnings.apply",
    "contribute": "learning.workflows.save_learnings.pull_request",
    "prose": "learning.workflows.prose.adoption",
    "analyst": "learning.workflows.learn_plan.apply",
    "install": "learning.install.apply",
    "trust": "learning.index.accepting",
}


def handler_of(plan: Plan) -> Handler:
    if plan.kind not in _MODULES:
        raise AfterwordError(
            f"Plan {plan.id} is of a kind that this version does not know", "Make a new one."
        )
    handler: Handler = importlib.import_module(_MODULES[plan.kind])
    return handler


def menu_of(plan: Plan) -> Menu:
    return Menu(plan.items, handler_of(plan).AMENDMENTS, plan.editable)
