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
from learning.changes.structure import core_edits, definition_edit, definition_path, rule_edit
from learning.documents.learned import learned_page
from learning.documents.owners import Owner, Owners
from learning.hosts.project import Project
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


def _candidate(old: Stored) -> Stored:
    mends = [ReplacePassage(Path(path), old["replaces"], old["replacement"]) for path in old.get("mends", [])]
    return {**old, "mends": mends, "change": "save"}


def _review_item(old: Stored) -> Stored:
    if "path" not in old:
        return {"change": "make room"}
    return {"guard": None, **old, "change": "recheck"}  # the first release stored no guard


def _manage_item(old: Stored) -> Stored:
    if old["verb"] == "share":
        return {**old, "change": "share", "path": old["revision"]["path"]}
    return {**old, "change": "revise"}


_LESSON_ITEMS: dict[str, Callable[[Stored], Stored]] = {
    "lessons": _candidate,
    "review": _review_item,
    "manage": _manage_item,
    "retiring": lambda old: {**old, "change": old["verb"]},
}


def _knowledge(plan: Stored) -> None:
    """A structural change was stored as drafted, and a rule with a guard had a kind of its own.

    Now each item also holds its edits.
    """
    project = Project(Path(plan["root"]), Path(plan["worktree"]))
    for item in plan["items"]:
        proposal = item["data"]
        lesson = None
        if plan["kind"] == "guarded rule":
            lesson = proposal["lesson"]
            proposal = proposal["rule"]
        item["data"] = {"proposal": proposal, "edits": _structural_edits(project, proposal), "lesson": lesson}
    plan["kind"] = "knowledge"


def _structural_edits(project: Project, old: Stored) -> list[DocumentEdit]:
    name = old["name"]
    if old["change"] == "new-rule":
        return [
            rule_edit(project, name, old["rule"], old.get("why"), old.get("apply_when"), old.get("paths", []))
        ]
    kind = "skill" if "skill" in old["change"] else "agent"
    owner = Owners(project).find(kind, name)
    if old["change"] == f"new-{kind}":
        return [] if owner else [definition_edit(kind, name, old["description"], old["text"])]
    # The plan still opens if its owner is gone, and the edit is then refused.
    owner = owner or Owner(kind, name, definition_path(kind, name))
    return core_edits(
        project, owner, old["text"], old.get("replace"), old.get("section"), old.get("description")
    )


def _prose(plan: Stored) -> None:
    """A change to a style rule held its old and its new words. Now it holds the edit."""
    for item in plan["items"]:
        old = item["data"]
        new = old["head"] + old.pop("wording") + old["tail"]
        old["edit"] = ReplacePassage(Path(old["sighting"]["target"]), old.pop("old"), new)


_FROM_VERSION_1: dict[str, Callable[[Stored], None]] = {
    "analyst": _analyst,
    "guarded rule": _knowledge,
    "knowledge": _knowledge,
    "prose": _prose,
    **dict.fromkeys(_LESSON_ITEMS, _lessons),
}
