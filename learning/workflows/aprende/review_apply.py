"""Carry out the answers to a review."""

from __future__ import annotations

from collections import Counter
from pathlib import Path

from learning.base.clock import today
from learning.changes.workspace import Workspace
from learning.consent.handler import nothing_to_finish
from learning.consent.plans import Choice, Decision, Plan
from learning.documents.lessons import SUBHEADS, parse_lesson, part_spans
from learning.text.frontmatter import body_start
from learning.text.inert import inert_block
from learning.workflows.aprende.memory import add_to_index, current_text, set_status, with_metadata
from learning.workflows.aprende.portable import mirror_follows
from learning.workflows.aprende.room import make_room

AMENDMENTS = ()
finish = nothing_to_finish


def stage(plan: Plan, choice: Choice, files: Workspace) -> list[str]:
    about_lessons = [decision for decision in choice if "path" in decision.item.data]
    for decision in about_lessons:
        if decision.verdict != "skip":
            page = Path(decision.item.data["path"])
            with mirror_follows(files, page):
                _carry_out(decision, page, files)
    total: Counter[str] = Counter(decision.verdict for decision in about_lessons)
    outcomes = {"accept": "validated", "reject": "retired", "edit": "edited", "skip": "skipped"}
    lines = [", ".join(f"{total[verdict]} {outcome}" for verdict, outcome in outcomes.items())]
    if any(decision.verdict == "accept" and decision not in about_lessons for decision in choice):
        lines.append(f"Made room in MEMORY.md: {make_room(files) or 'nothing was left to move'}.")
    return lines


def _carry_out(decision: Decision, page: Path, files: Workspace) -> None:
    if decision.verdict == "reject":
        set_status(files, page, "retired")
        return
    text = current_text(files, page)
    lesson = parse_lesson(page, text)
    if decision.verdict == "edit":
        text = _reworded(text, decision.text)
    if lesson and not lesson.active:
        text = with_metadata(page, text, "status", "active")
        add_to_index(files, page, lesson.title, lesson.description.partition(" — ")[2], is_lesson=True)
    files.write(page, with_metadata(page, text, "lastValidated", today()))


def _reworded(text: str, wording: str) -> str:
    """Each part that the user pasted replaces that part. Words without a subhead are the new advice."""
    wording = wording[body_start(wording) :]
    pasted = {part: wording[start:end] for part, (start, end) in part_spans(wording).items()}
    for part, words in (pasted or {"avoid": wording}).items():
        new = inert_block(words)
        if span := part_spans(text).get(part):
            old = text[span[0] : span[1]]
            text = text[: span[0]] + old.replace(old.strip(), new, 1) + text[span[1] :]
        else:
            text = f"{text.rstrip()}\n\n**{SUBHEADS[part]}:** {new}\n"
    return text
