"""Make one of the five structural changes."""

from __future__ import annotations

from pathlib import Path

from learning.base.errors import AfterwordError
from learning.base.strings import one_line, split_lines
from learning.changes.workspace import Workspace
from learning.documents.owners import Owner, Owners, definition_page, skill_path
from learning.text.frontmatter import body_start, set_key
from learning.text.inert import inert_line
from learning.text.markdown import add_entry, find_section
from learning.text.yaml_text import BadYaml
from learning.workflows.save_learnings.draft import CoreEdit, NewOwner, NewRule, Proposal
from learning.workflows.save_learnings.rules import stage_rule
from learning.workflows.save_learnings.text import file_name, inert_document, section_named


def stage_proposal(files: Workspace, proposal: Proposal) -> Path | None:
    """The file that it changes, or None if there is nothing left to do."""
    if isinstance(proposal, NewRule):
        return stage_rule(files, proposal)
    if isinstance(proposal, NewOwner):
        return _create(files, proposal)
    return _edit(files, proposal)


def _create(files: Workspace, new: NewOwner) -> Path | None:
    skill, agents = new.kind == "skill", files.project.worktree / ".claude" / "agents"
    path = skill_path(files.project, new.name) if skill else agents / file_name(new.name)
    if files.exists(path) or Owners(files.project).find(new.kind, new.name):
        return None
    body = inert_document(new.text, skill=skill)
    files.write(path, definition_page(new.kind, new.name, new.description, body))
    return path


def _edit(files: Workspace, edit: CoreEdit) -> Path | None:
    owner = Owners(files.project).get(edit.kind, edit.name)
    old, skill = files.read(owner.path) or "", edit.kind == "skill"
    # The list of pages is rebuilt on every save, so the core is what comes before it and after it.
    lines, listing = split_lines(old), section_named(old, owner.heading)
    start, end = (listing.start, listing.end) if listing else (len(lines), len(lines))
    before, after = _edited("".join(lines[:start]), "".join(lines[end:]), edit, owner)
    gap = "\n" if listing and before != "".join(lines[:start]) and not before.endswith("\n\n") else ""
    text = before + gap + "".join(lines[start:end]) + after
    if edit.description:
        try:
            text = set_key(text, ["description"], inert_line(edit.description, skill=skill))
        except BadYaml as error:
            raise AfterwordError(
                f"{files.project.show(owner.path)}: {error}", "Mend its frontmatter."
            ) from None
    files.write(owner.path, text)
    return owner.path if text != old else None


def _edited(before: str, after: str, edit: CoreEdit, owner: Owner) -> tuple[str, str]:
    new = inert_document(edit.text, skill=edit.kind == "skill")
    header, before = before[: body_start(before)], before[body_start(before) :]
    core, old = f"{before}\0{after}", edit.replace or ""
    if one_line(new) in one_line(core) and not (old and old in core.replace(new, "")):
        return header + before, after
    if old:
        if core.count(old) != 1:
            raise AfterwordError(
                f"The text to replace is in the {owner.kind} {owner.name} {core.count(old)} times, not once",
                "Read it again, and propose the change with a passage that is there exactly once.",
            )
        return header + before.replace(old, new), after.replace(old, new)
    title = (edit.section or "").lstrip("# ")
    if title and (section := find_section(after, title)):
        return header + before, add_entry(after, new, section)
    if title and (section := find_section(header + before, title)):
        return add_entry(header + before, new, section), after
    return add_entry(header + before, f"## {inert_line(title, skill=True)}\n\n{new}" if title else new), after
