"""The one decision that the model drafts from the learnings, checked and turned into a plan."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Optional, Union

from pydantic import BaseModel, ConfigDict, StringConstraints

from learning.base.errors import AfterwordError
from learning.base.strings import one_line
from learning.changes.workspace import Workspace
from learning.consent.plans import Item, save_plan
from learning.hosts.project import Project
from learning.text.inert import visible
from learning.workflows.learn_plan import reconcile
from learning.workflows.learn_plan.apply import STALE, section_to_add_to, stage_item
from learning.workflows.learn_plan.manifest import Manifest, load_manifest
from learning.workflows.learn_plan.reconcile import WRITES_A_DOC, Decision, MergedLearning, Note, Reconciled
from learning.workflows.learn_plan.targets import doc_to_write, in_repository

FILE_NAME = "decision.json"

Words = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=2000)]


class _DraftPart(BaseModel):
    model_config = ConfigDict(extra="forbid")


class Replacement(_DraftPart):
    old: Words
    new: str


class Doc(_DraftPart):
    """A new doc, or an update of `target`. In an update, `title` names the section that `body` goes in."""

    title: Annotated[str, StringConstraints(strip_whitespace=True, max_length=120)] = ""
    read_when: Union[str, list[str], None] = None
    body: Annotated[str, StringConstraints(strip_whitespace=True, max_length=20_000)] = ""
    target: Optional[str] = None
    replace: list[Replacement] = []


class DecisionDraft(_DraftPart):
    bundle: Words
    decision: Decision
    rationale: Words
    drop: list[int] = []
    docs: list[Doc] = []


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
    merged = manifest.load(reconcile.FILE_NAME, Reconciled, "afterword reconcile")
    learnings = _kept(draft, merged)
    project = Project.at(manifest.root)
    files = Workspace(project)
    items = [_doc_item(manifest, doc, files) for doc in draft.docs]
    items += [item for learning in learnings for item in _stale_items(manifest, learning)]
    _check(draft, learnings, items)
    for item in items:  # a fault is for the model to mend now, not for the user to meet after a yes
        stage_item(item, files)
    decided = Decided(
        decision=draft.decision,
        rationale=one_line(visible(draft.rationale)),
        skipped=merged.skipped,
        fyi=merged.fyi,
        learnings=learnings,
        follow_ups=[text for learning in learnings if (text := _follow_up(manifest, learning))],
    )
    decided.listing = "\n".join(_listing(decided, items))
    if items:
        items[0].must_show.extend(note.angle for note in merged.skipped)
        decided.plan = save_plan(
            "analyst",
            project,
            [replace(item, on_yes=True) for item in items],
            label=f"learn-plan: {manifest.title}",
            data={"follow_ups": decided.follow_ups},
            listing=decided.listing,
            editable=False,
        ).id
    manifest.store(FILE_NAME, decided)
    return decided


def _kept(draft: DecisionDraft, merged: Reconciled) -> list[MergedLearning]:
    if unknown := set(draft.drop) - {learning.number for learning in merged.learnings}:
        raise _fault(f"it drops learning {min(unknown)}, and there is none with that number")
    if draft.decision == "SKIP":
        return []
    return [each for each in merged.learnings if each.decision != "SKIP" and each.number not in draft.drop]


def _check(draft: DecisionDraft, learnings: list[MergedLearning], items: list[Item]) -> None:
    """The decision must rest on something that an analyst found, and come with what it needs."""
    updated = {item.data["path"] for item in items if item.data["action"] == "update"}
    flagged = {item.data["path"] for item in items if item.data["action"] == "flag"}
    if draft.decision == "SKIP":
        if draft.docs:
            raise _fault("the decision is SKIP, yet it has docs")
    elif not learnings:
        raise _fault("no learning is left, so the decision can only be SKIP")
    elif draft.decision not in WRITES_A_DOC:
        if all(learning.decision != draft.decision for learning in learnings):
            raise _fault(f"the decision is {draft.decision}, and no learning that it keeps is")
    elif not draft.docs:
        raise _fault(f"{draft.decision} needs an entry under `docs`")
    elif draft.decision == "UPDATE_EXISTING_DOC" and not updated:
        raise _fault("UPDATE_EXISTING_DOC needs a doc whose `target` exists")
    if both := updated & flagged:
        raise _fault(
            f"it updates {min(both)}, which a learning calls stale; drop that learning, or the update"
        )


def _doc_item(manifest: Manifest, doc: Doc, files: Workspace) -> Item:
    title = one_line(visible(doc.title)).lstrip("# ")
    path = doc_to_write(manifest, title, doc.target)
    cue = "; ".join(doc.read_when) if isinstance(doc.read_when, list) else doc.read_when or ""
    data = {**doc.model_dump(), "title": title, "path": path, "read_when": cue}
    text = files.read(files.project.worktree / path)
    if text is None:
        if not (title and cue.strip() and doc.body):
            raise _fault(f"{path} does not exist, and a new doc needs `title`, `read_when` and `body`")
        detail = visible(f"Read when: {one_line(cue)}\n{doc.body}")
        return Item(f"Write {path}: {title}", {**data, "action": "write"}, detail=detail)
    if not (doc.body or doc.replace):
        raise _fault(f"{path} has neither `body` nor `replace`")
    if doc.body and not title:
        raise _fault(f"the `body` for {path} needs a `title`, to name its section")
    edits = [_replacement(each) for each in doc.replace]
    if doc.body:
        where = "Add to the section" if section_to_add_to(text, title) else "Add a new section"
        edits += [f'{where} "{title}":', doc.body]
    return Item(f"Update {path}", {**data, "action": "update"}, detail=visible("\n".join(edits)))


def _replacement(each: Replacement) -> str:
    old, new = one_line(each.old), one_line(each.new)
    return f'Replace "{old}" with "{new}"' if new else f'Delete "{old}"'


def _stale_items(manifest: Manifest, learning: MergedLearning) -> list[Item]:
    path = in_repository(manifest, learning.target or "") if learning.decision == "STALE_DOC" else None
    if not path:
        return []
    flag = Item(
        f"Flag {path} as stale",
        {"action": "flag", "path": path, "why": learning.summary},
        detail=f"Add under its title: {STALE} {learning.summary}",
    )
    remove = Item(
        f"Remove {path}",
        {"action": "remove", "path": path},
        detail="Only after a second yes. Otherwise the file stays.",
        second_yes=f"Delete {path}?",
    )
    return [flag, remove]


def _follow_up(manifest: Manifest, learning: MergedLearning) -> str:
    if learning.decision == "SHOULD_BE_CODE":
        return learning.summary + (f" ({learning.target})" if learning.target else "")
    if learning.decision == "STALE_DOC" and not in_repository(manifest, learning.target or ""):
        return f"Retire {Path(learning.target or '').name} with /aprende --review: {learning.summary}"
    return ""


def _listing(decided: Decided, items: list[Item]) -> Iterator[str]:
    yield f"Decision: {decided.decision}. {decided.rationale}"
    yield from (f"Skipped angle: {note.angle} ({note.text})" for note in decided.skipped)
    if items:
        yield ""
        yield from (item.describe(number) for number, item in enumerate(items, 1))
    if decided.follow_ups:
        yield "\nFollow-ups:"
        yield from (f"  - {text}" for text in decided.follow_ups)
    if decided.fyi:
        yield "\nThe analysts' notes:"
        yield from (f"  - {note.text} ({note.angle})" for note in decided.fyi)
    if items:
        yield '\nCapture this? Reply "yes", "no" or with numbers.'
    else:
        yield "\nThere is nothing to write."


def _fault(cause: str) -> AfterwordError:
    return AfterwordError(f"The draft cannot be used: {cause}", "Correct it and run this again.")
