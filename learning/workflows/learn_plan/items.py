"""The edits that a decision offers, one item of the list each."""

from __future__ import annotations

from pathlib import Path

from learning.base.strings import count, one_line, slugify
from learning.changes.workspace import Workspace
from learning.consent.plans import Item
from learning.text.inert import visible
from learning.workflows.learn_plan.apply import STALE, section_to_add_to
from learning.workflows.learn_plan.draft import DecisionDraft, Doc, Replacement, fault
from learning.workflows.learn_plan.manifest import Manifest
from learning.workflows.learn_plan.reconcile import MergedLearning
from learning.workflows.learn_plan.targets import doc_to_write, in_repository

_RULES = ".claude/rules"
_LONGEST_RULE = 600
_FOLLOW_UPS = "docs/learned/follow-ups.md"


def entry_item(manifest: Manifest, draft: DecisionDraft, doc: Doc, files: Workspace) -> Item:
    """What holds for all work has no `read_when`: it is a rule, which every conversation is given."""
    if doc.target or (doc.read_when and draft.decision != "CAPTURE_LEARN"):
        return _doc_item(manifest, doc, files)
    title = one_line(visible(doc.title)).lstrip("# ")
    if not (title and doc.body) or len(doc.body) > _LONGEST_RULE:
        raise fault(
            f"a rule needs `title` and a `body` of at most {_LONGEST_RULE} characters; "
            "a longer text is a NEW_DOC, with `read_when`"
        )
    path = f"{_RULES}/{slugify(title, fallback=manifest.plan_id)}.md"
    data = {"action": "rule", "path": path, "title": title, "body": doc.body}
    detail = visible(f"For every conversation here: {doc.body}")
    return Item(f"Add the rule {path}: {title}", data, detail=detail)


def follow_ups_item(manifest: Manifest, follow_ups: list[str]) -> Item:
    data = {"action": "follow-ups", "path": _FOLLOW_UPS, "title": manifest.title, "tasks": follow_ups}
    detail = "\n".join(f"- {text}" for text in follow_ups)
    return Item(f"Keep {count(len(follow_ups), 'follow-up')} in {_FOLLOW_UPS}", data, detail=detail)


def _doc_item(manifest: Manifest, doc: Doc, files: Workspace) -> Item:
    title = one_line(visible(doc.title)).lstrip("# ")
    path = doc_to_write(manifest, title, doc.target)
    cue = "; ".join(doc.read_when) if isinstance(doc.read_when, list) else doc.read_when or ""
    data = {**doc.model_dump(), "title": title, "path": path, "read_when": cue}
    text = files.read(files.project.worktree / path)
    if text is None:
        if not (title and cue.strip() and doc.body):
            raise fault(f"{path} does not exist, and a new doc needs `title`, `read_when` and `body`")
        detail = visible(f"Read when: {one_line(cue)}\n{doc.body}")
        return Item(f"Write {path}: {title}", {**data, "action": "write"}, detail=detail)
    if not (doc.body or doc.replace):
        raise fault(f"{path} has neither `body` nor `replace`")
    if doc.body and not title:
        raise fault(f"the `body` for {path} needs a `title`, to name its section")
    edits = [_replacement(each) for each in doc.replace]
    if doc.body:
        where = "Add to the section" if section_to_add_to(text, title) else "Add a new section"
        edits += [f'{where} "{title}":', doc.body]
    return Item(f"Update {path}", {**data, "action": "update"}, detail=visible("\n".join(edits)))


def _replacement(each: Replacement) -> str:
    old, new = one_line(each.old), one_line(each.new)
    return f'Replace "{old}" with "{new}"' if new else f'Delete "{old}"'


def stale_items(manifest: Manifest, learning: MergedLearning) -> list[Item]:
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


def follow_up(manifest: Manifest, learning: MergedLearning) -> str:
    if learning.decision == "SHOULD_BE_CODE":
        return learning.summary + (f" ({learning.target})" if learning.target else "")
    if learning.decision == "STALE_DOC" and not in_repository(manifest, learning.target or ""):
        return f"Retire {Path(learning.target or '').name} with /aprende --review: {learning.summary}"
    return ""
