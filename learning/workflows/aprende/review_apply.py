"""Carry out the answers to a review."""

from __future__ import annotations

from collections import Counter
from pathlib import Path

from learning.changes.workspace import Workspace
from learning.consent.handler import nothing_to_finish
from learning.consent.plans import Choice, Decision, Plan
from learning.documents.lessons import read_lessons
from learning.lessons.amendments import OF_AN_ACTION
from learning.lessons.forgetting import KINDS
from learning.lessons.holdings import other_learnings
from learning.lessons.memory_folder import make_room
from learning.lessons.retiring import copy_stays, says_the_same
from learning.lessons.revision import Revision, revise

AMENDMENTS = OF_AN_ACTION
finish = nothing_to_finish


def stage(plan: Plan, choice: Choice, files: Workspace) -> list[str]:
    about_lessons = [decision for decision in choice if "path" in decision.item.data]
    for decision in about_lessons:
        if decision.verdict != "skip":
            revise(files, _revision(decision))
    total: Counter[str] = Counter(decision.verdict for decision in about_lessons)
    outcomes = {"accept": "validated", "reject": "retired", "edit": "edited", "skip": "skipped"}
    lines = [", ".join(f"{total[verdict]} {outcome}" for verdict, outcome in outcomes.items())]
    lines += [f"{decision.item.title}. {change}" for decision in about_lessons for change in decision.changes]
    retired = [decision.item.data["path"] for decision in about_lessons if decision.verdict == "reject"]
    lines += _still_said(retired, files)
    lines += [line for path in retired for line in copy_stays(files, Path(path))]
    if any(decision.verdict == "accept" and decision not in about_lessons for decision in choice):
        lines.append(f"Made room in MEMORY.md: {make_room(files).steps() or 'nothing was left to move'}.")
    return lines


def _still_said(retired: list[str], files: Workspace) -> list[str]:
    """The review asked about lessons alone, so a rule or memory behind one is only pointed out."""
    project = files.project
    lessons = [lesson for lesson in read_lessons(project) if str(lesson.path) in retired]
    others = [other for other in other_learnings(project) if other.kind in KINDS] if lessons else []
    return [
        f"{project.show(other.path)} still says this. To take it out: afterword lessons retire {lesson.name}"
        for lesson in lessons
        for other in others
        if says_the_same(lesson, other)
    ]


def _revision(decision: Decision) -> Revision:
    data = decision.item.data
    if decision.verdict == "reject":
        return Revision(data["path"], status="retired")
    guard = data["guard"] if decision.changes else None
    return Revision(data["path"], status="active", wording=decision.text, guard=guard)
