"""The one decision that the model drafts from the learnings, checked and turned into a plan."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import Optional

from pydantic import BaseModel

from learning.base.strings import one_line
from learning.changes.workspace import Workspace
from learning.consent.plans import Item
from learning.hosts.project import Project
from learning.text.inert import visible
from learning.workflows.learn_plan.doc_edits import (
    KIND,
    Capture,
    DecisionDraft,
    FollowUps,
    entry_item,
    fault,
    follow_up,
    follow_ups_item,
    stale_items,
)
from learning.workflows.learn_plan.manifest import load_manifest
from learning.workflows.learn_plan.reports import (
    RECONCILED_FILE,
    WRITES_A_DOC,
    Decision,
    MergedLearning,
    Note,
    Reconciled,
)

FILE_NAME = "decision.json"


class Decided(BaseModel):
    """Kept in the bundle, for `afterword issue`."""

    decision: Decision
    rationale: str
    skipped: list[Note]
    fyi: list[Note]
    learnings: list[MergedLearning]
    follow_ups: list[str]
    plan: Optional[str] = None  # None when there is nothing to write
    listing: str = ""


def decide(draft: DecisionDraft) -> Decided:
    manifest = load_manifest(draft.bundle)
    merged = manifest.load(RECONCILED_FILE, Reconciled, "afterword reconcile")
    learnings = _kept(draft, merged)
    project = Project.at(manifest.root)
    items = [entry_item(manifest, draft, doc, project) for doc in draft.docs]
    items += [item for learning in learnings for item in stale_items(manifest, learning)]
    _check(draft, learnings, items)
    follow_ups = [text for learning in learnings if (text := follow_up(manifest, learning))]
    if follow_ups:
        items.append(follow_ups_item(manifest, follow_ups))
    files = Workspace(project)
    for item in items:  # a fault is for the model to mend now, not for the user to meet after a yes
        item.data.stage(files)
    decided = Decided(
        decision=draft.decision,
        rationale=one_line(visible(draft.rationale)),
        skipped=merged.skipped,
        fyi=merged.fyi,
        learnings=learnings,
        follow_ups=follow_ups,
    )
    bare = "\n".join(_listing(decided, items))
    ending = 'Capture this? Reply "yes", "no" or with numbers.' if items else "There is nothing to write."
    decided.listing = f"{bare}\n\n{ending}"
    if items:
        items[0].must_show.extend(note.angle for note in merged.skipped)
        decided.plan = KIND.save(
            project,
            [replace(item, on_yes=True) for item in items],
            FollowUps(follow_ups),
            label=f"learn-plan: {manifest.title}",
            listing=decided.listing,
            bare_listing=bare,
            editable=False,
        ).id
    manifest.store(FILE_NAME, decided)
    return decided


def _kept(draft: DecisionDraft, merged: Reconciled) -> list[MergedLearning]:
    if unknown := set(draft.drop) - {learning.number for learning in merged.learnings}:
        raise fault(f"it drops learning {min(unknown)}, and there is none with that number")
    if draft.decision == "SKIP":
        return []
    return [each for each in merged.learnings if each.decision != "SKIP" and each.number not in draft.drop]


def _check(draft: DecisionDraft, learnings: list[MergedLearning], items: list[Item[Capture]]) -> None:
    """Refuse a decision that rests on nothing that an analyst found, or lacks what it needs."""
    updated = {item.data.path for item in items if item.data.action == "update"}
    flagged = {item.data.path for item in items if item.data.action == "flag"}
    if draft.decision == "SKIP":
        if draft.docs:
            raise fault("the decision is SKIP, yet it has docs")
    elif not learnings:
        raise fault("no learning is left, so the decision can only be SKIP")
    elif draft.decision not in WRITES_A_DOC:
        if all(learning.decision != draft.decision for learning in learnings):
            raise fault(f"the decision is {draft.decision}, and no learning that it keeps is")
    elif not draft.docs:
        raise fault(f"{draft.decision} needs an entry under `docs`")
    elif draft.decision == "UPDATE_EXISTING_DOC" and not updated:
        raise fault("UPDATE_EXISTING_DOC needs a doc whose `target` exists")
    if both := updated & flagged:
        raise fault(
            f"it updates {min(both)}, which a learning calls stale; drop that learning, or the update"
        )


def _listing(decided: Decided, items: list[Item[Capture]]) -> Iterator[str]:
    yield f"Decision: {decided.decision}. {decided.rationale}"
    yield from (f"Skipped angle: {note.angle} ({note.text})" for note in decided.skipped)
    if items:
        yield ""
        yield from (item.describe(number) for number, item in enumerate(items, 1))
    if decided.fyi:
        yield "\nThe analysts' notes:"
        yield from (f"  - {note.text} ({note.angle})" for note in decided.fyi)
