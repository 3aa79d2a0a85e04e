"""Carry out what the user chose from a /learn-plan decision."""

from __future__ import annotations

from typing import Any

from learning.base.errors import AfterwordError
from learning.base.strings import one_line
from learning.changes.edits import size_warnings
from learning.changes.workspace import Workspace
from learning.consent.handler import nothing_to_finish
from learning.consent.plans import Choice, Item, Plan
from learning.documents.passages import replace_passage
from learning.documents.statements import is_generated
from learning.text import markdown
from learning.text.frontmatter import body_start, render_frontmatter
from learning.text.inert import inert_block, inert_line

AMENDMENTS = ()
finish = nothing_to_finish
STALE = "> **Stale:**"
_DONE = {
    "write": "Wrote",
    "rule": "Wrote",
    "follow-ups": "Kept the follow-ups in",
    "update": "Updated",
    "flag": "Flagged as stale:",
    "remove": "Removed",
}
_NO_FOLLOW_UPS = "# Follow-ups\n\nWhat landed work left to be done. Tick each or delete it when it is.\n"


def stage(plan: Plan, choice: Choice, files: Workspace) -> list[str]:
    chosen = [decision.item for decision in choice if decision.accepted]
    removed = {item.data["path"] for item in chosen if item.data["action"] == "remove"}
    lines = [
        stage_item(item, files)
        for item in chosen
        if item.data["action"] != "flag" or item.data["path"] not in removed
    ]
    lines += [
        f"Kept {decision.item.data['path']}, since removing it was declined."
        for decision in choice
        if decision.item.data["action"] == "remove" and decision.verdict == "skip"
    ]
    if lines and plan.data["follow_ups"]:
        is_kept = any(item.data["action"] == "follow-ups" for item in chosen)
        heading = "Follow-ups:" if is_kept else "Follow-ups, which were not saved:"
        lines += [heading, *(f"  - {text}" for text in plan.data["follow_ups"])]
    return lines + size_warnings(files)


def stage_item(item: Item, files: Workspace) -> str:
    """Make one edit on the file as it is now, and say what was done."""
    action, name = item.data["action"], item.data["path"]
    path = files.project.worktree / name
    old = files.read(path)
    if old is None and action in ("update", "flag", "remove"):
        if action == "update":
            raise AfterwordError(f"{name} no longer exists", "Run /learn-plan again.")
        return f"{name} is already gone."
    if action == "remove":
        files.delete(path)
        return f"{_DONE[action]} {name}"
    if action == "update" and is_generated(old or ""):
        raise AfterwordError(f"{name} is generated, so the change would be lost", "Change its source.")
    is_skill = is_skill_file(name)
    if action == "follow-ups":
        new = _with_tasks(old or _NO_FOLLOW_UPS, item.data["title"], item.data["tasks"])
    elif action == "rule":
        new = _with_rule(old or "", item.data["title"], item.data["body"])
    elif old is None:
        new = _new_doc(item.data, is_skill)
    elif action == "flag":
        new = _flagged(old, inert_line(item.data["why"], skill=is_skill))
    else:
        new = _updated(old, item.data, is_skill)
    files.write(path, new)
    return f"{name} already says this." if new == old else f"{_DONE[action]} {name}"


def is_skill_file(name: str) -> bool:
    return name.rpartition("/")[2].lower() == "skill.md" or name.startswith(".claude/commands/")


def section_to_add_to(text: str, title: str) -> markdown.Section | None:
    return markdown.find_section(text, title) or markdown.find_section(text, inert_line(title))


def _new_doc(doc: dict[str, Any], is_skill: bool) -> str:
    title = inert_line(doc["title"], skill=is_skill)
    head = render_frontmatter({"title": title, "read_when": inert_line(doc["read_when"], skill=is_skill)})
    return f"{head}\n# {title}\n\n{inert_block(doc['body'], skill=is_skill)}\n"


def _with_rule(text: str, title: str, body: str) -> str:
    rule = f"**Rule:** {inert_line(body)}"
    return text if rule in text else markdown.add_section(text, f"### {inert_line(title)}", rule)


def _with_tasks(text: str, title: str, tasks: list[str]) -> str:
    """A task that is there already, ticked or not, is not added again."""
    new = "\n".join(f"- [ ] {line}" for line in map(inert_line, tasks) if line not in text)
    return _added(text, title, new, is_skill=False) if new else text


def _updated(text: str, doc: dict[str, Any], is_skill: bool) -> str:
    for each in doc["replace"]:
        text = replace_passage(text, each["old"], each["new"], name=doc["path"], skill=is_skill)
    body = inert_block(doc["body"], skill=is_skill)
    if one_line(body) in one_line(text):
        return text
    return _added(text, doc["title"], body, is_skill)


def _added(text: str, title: str, body: str, is_skill: bool) -> str:
    if section := section_to_add_to(text, title):
        return markdown.add_entry(text, body, section)
    return markdown.add_section(text, f"## {inert_line(title, skill=is_skill)}", body)


def _flagged(text: str, why: str) -> str:
    """The notice goes under the title, where a reader meets it first."""
    blocks = markdown.blocks(text)
    if any(block.text.startswith(STALE) for block in blocks):
        return text
    has_title = blocks and blocks[0].kind == "heading"
    line = blocks[0].end if has_title else text.count("\n", 0, body_start(text))
    follows_closely = any(block.start == line for block in blocks)
    notice = ("\n" if line else "") + f"{STALE} {why}\n" + ("\n" if follows_closely else "")
    return markdown.replace_lines(text, line, line, notice)
