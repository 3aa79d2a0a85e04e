"""The edits that a decision offers, one item of the list each."""

from __future__ import annotations

from pathlib import Path

from learning.base.strings import count, one_line, slugify
from learning.changes.workspace import Workspace
from learning.consent.plans import Item
from learning.text.inert import as_written, visible
from learning.workflows.learn_plan.apply import STALE, is_skill_file, section_to_add_to
from learning.workflows.learn_plan.draft import DecisionDraft, Doc, Replacement, fault
from learning.workflows.learn_plan.manifest import Manifest
from learning.workflows.learn_plan.reports import MergedLearning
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
    title, body = as_written(title), as_written(one_line(doc.body))
    data = {"action": "rule", "path": path, "title": title, "body": body}
    return Item(f"Add the rule {path}: {title}", data, detail=f"For every conversation here: {body}")


def follow_ups_item(manifest: Manifest, follow_ups: list[str]) -> Item:
    tasks = [as_written(one_line(text)) for text in follow_ups]
    data = {"action": "follow-ups", "path": _FOLLOW_UPS, "title": manifest.title, "tasks": tasks}
    detail = "\n".join(f"- {task}" for task in tasks)
    return Item(f"Keep {count(len(follow_ups), 'follow-up')} in {_FOLLOW_UPS}", data, detail=detail)


def _doc_item(manifest: Manifest, doc: Doc, files: Workspace) -> Item:
    title = one_line(visible(doc.title)).lstrip("# ")
    path = doc_to_write(manifest, title, doc.target)
    skill = is_skill_file(path)
    cue = "; ".join(doc.read_when) if isinstance(doc.read_when, list) else doc.read_when or ""
    cue, body = as_written(one_line(cue), skill=skill), as_written(doc.body, skill=skill)
    text = files.read(files.project.worktree / path)
    has_section = text is not None and section_to_add_to(text, title)
    if not has_section:
        title = as_written(title, skill=skill)
    data = {**doc.model_dump(), "title": title, "path": path, "read_when": cue, "body": body}
    if text is None:
        if not (title and cue and body):
            raise fault(f"{path} does not exist, and a new doc needs `title`, `read_when` and `body`")
        return Item(f"Write {path}: {title}", {**data, "action": "write"}, detail=f"Read when: {cue}\n{body}")
    if not (body or doc.replace):
        raise fault(f"{path} has neither `body` nor `replace`")
    if body and not title:
        raise fault(f"the `body` for {path} needs a `title`, to name its section")
    replacements = [_replacement(each) for each in doc.replace]
    edits = list(replacements)
    if body:
        where = "Add to the section" if section_to_add_to(text, title) else "Add a new section"
        edits += [f'{where} "{title}":', body]
    return Item(
        f"Update {path}", {**data, "action": "update"}, must_show=replacements, detail="\n".join(edits)
    )


def _replacement(each: Replacement) -> str:
    if "\n" not in each.old + each.new:
        return f'Replace "{each.old}" with "{each.new}"' if each.new else f'Delete "{each.old}"'
    old = [f"  - {line}" for line in each.old.splitlines()]
    new = [f"  + {line}" for line in each.new.splitlines()]
    return "\n".join(["Replace:" if new else "Delete:", *old, *new])


def stale_items(manifest: Manifest, learning: MergedLearning) -> list[Item]:
    path = in_repository(manifest, learning.target or "") if learning.decision == "STALE_DOC" else None
    if not path:
        return []
    why = as_written(one_line(learning.summary), skill=is_skill_file(path))
    flag = Item(
        f"Flag {path} as stale",
        {"action": "flag", "path": path, "why": why},
        detail=f"Add under its title: {STALE} {why}",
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
