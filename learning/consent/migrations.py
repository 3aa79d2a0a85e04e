"""Bring a plan that an earlier release stored, and that still waits, to today's shape.

Each function here rewrites the JSON of one kind of plan, in place. Nothing else knows the earlier shapes.
"""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import Any

from learning.changes.edits import (
    AddEntry,
    AddNotice,
    DocumentEdit,
    RemovePage,
    ReplacePassage,
    WritePage,
    WriteRule,
    is_skill_file,
)
from learning.documents.learned import learned_page
from learning.text.inert import inert_block, inert_line

VERSION = 2  # the first releases stored no number

Stored = dict[str, Any]


def migrate(plan: Stored) -> Stored:
    """The stored plan in today's shape, less its version."""
    if plan.pop("version", 1) == 1 and (step := _FROM_VERSION_1.get(plan["kind"])):
        step(plan)
    return plan


def _analyst(plan: Stored) -> None:
    """An item of /learn-plan held an action and its words. Now it holds the edits that they came to."""
    for item in plan["items"]:
        old = item["data"]
        item["data"] = {"action": old["action"], "path": old["path"], "edits": _analyst_edits(old)}


def _analyst_edits(old: Stored) -> list[DocumentEdit]:
    path = Path(old["path"])
    skill = is_skill_file(path)
    if old["action"] == "remove":
        return [RemovePage(path)]
    if old["action"] == "flag":
        return [AddNotice(path, "Stale", inert_line(old["why"], skill=skill))]
    title = inert_line(old["title"], skill=skill)
    if old["action"] == "rule":
        return [WriteRule(path, title, inert_line(old["body"]))]
    if old["action"] == "follow-ups":
        tasks = map(inert_line, old["tasks"])
        return [
            AddEntry(path, f"- [ ] {task}", title, unless_it_says=task, new_file="# Follow-ups\n")
            for task in tasks
        ]
    entry = AddEntry(path, inert_block(old["body"], skill=skill), title, new_file=None)
    if old["action"] == "write":
        text = learned_page(title, inert_line(old["read_when"], skill=skill), entry.text)
        return [WritePage(path, text, otherwise=entry)]
    edits: list[DocumentEdit] = [ReplacePassage(path, each["old"], each["new"]) for each in old["replace"]]
    if entry.text:
        edits.append(entry)
    return edits


def _lessons(plan: Stored) -> None:
    """Items about lessons came in four kinds of plan. Now there is one, and each item names its `change`."""
    for item in plan["items"]:
        item["data"] = _LESSON_ITEMS[plan["kind"]](item["data"])
    plan["kind"] = "lessons"


def _review_item(old: Stored) -> Stored:
    if "path" not in old:
        return {"change": "make room"}
    return {"guard": None, **old, "change": "recheck"}  # the first release stored no guard


def _manage_item(old: Stored) -> Stored:
    if old["verb"] == "share":
        return {**old, "change": "share", "path": old["revision"]["path"]}
    return {**old, "change": "revise"}


_LESSON_ITEMS: dict[str, Callable[[Stored], Stored]] = {
    "lessons": lambda old: {**old, "change": "save"},
    "review": _review_item,
    "manage": _manage_item,
    "retiring": lambda old: {**old, "change": old["verb"]},
}


def _guarded_rule(plan: Stored) -> None:
    """A rule with a guard had a kind of its own. Its item is as it was."""
    plan["kind"] = "knowledge"


_FROM_VERSION_1: dict[str, Callable[[Stored], None]] = {
    "analyst": _analyst,
    "guarded rule": _guarded_rule,
    **dict.fromkeys(_LESSON_ITEMS, _lessons),
}
