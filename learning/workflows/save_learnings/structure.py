"""Make one of the five structural changes."""

from __future__ import annotations

from pathlib import Path

from learning.base.errors import AfterwordError
from learning.base.strings import one_line, split_lines
from learning.changes.workspace import Workspace
from learning.documents.owners import Owner, Owners, definition_page, skill_path
from learning.documents.passages import find_passages, replace_passage
from learning.text.frontmatter import set_key
from learning.text.inert import as_written, inert_line, visible, with_code_spans
from learning.text.markdown import add_entry, find_section, replace_lines, text_between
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


def new_text(edit: CoreEdit) -> str:
    """The words as they will stand in the file, and so as the user is shown them."""
    if edit.replace:
        return visible(edit.text)
    return inert_document(with_code_spans(edit.text), skill=edit.kind == "skill")


def new_description(proposal: NewOwner | CoreEdit) -> str:
    return as_written(one_line(proposal.description or ""), skill=proposal.kind == "skill")


def _create(files: Workspace, new: NewOwner) -> Path | None:
    skill, agents = new.kind == "skill", files.project.worktree / ".claude" / "agents"
    path = skill_path(files.project, new.name) if skill else agents / file_name(new.name)
    if files.exists(path) or Owners(files.project).find(new.kind, new.name):
        return None
    body = inert_document(with_code_spans(new.text), skill=skill)
    files.write(path, definition_page(new.kind, new.name, new_description(new), body))
    return path


def _edit(files: Workspace, edit: CoreEdit) -> Path | None:
    owner = Owners(files.project).get(edit.kind, edit.name)
    old = files.read(owner.path) or ""
    text = _replaced(old, edit.replace, edit, owner) if edit.replace else _extended(old, edit, owner)
    if edit.description:
        try:
            text = set_key(text, ["description"], new_description(edit))
        except BadYaml as error:
            raise AfterwordError(
                f"{files.project.show(owner.path)}: {error}", "Mend its frontmatter."
            ) from None
    files.write(owner.path, text)
    return owner.path if text != old else None


def _replaced(text: str, old: str, edit: CoreEdit, owner: Owner) -> str:
    """The list of pages is rebuilt on every save, so its words are set aside and are not the core's."""
    listing = section_named(text, owner.heading)
    pages = text_between(text, listing.body, listing.end) if listing else ""
    core = replace_lines(text, listing.body, listing.end, "") if listing else text
    name = f"the {owner.kind} {owner.name}"
    core = replace_passage(core, old, new_text(edit), name=name, skill=edit.kind == "skill")
    if not listing:
        return core
    if not (moved := section_named(core, owner.heading)):
        raise AfterwordError(f'"{owner.heading}" in {name} is rebuilt on every save', "Leave it out.")
    return replace_lines(core, moved.body, moved.body, pages)


def _extended(text: str, edit: CoreEdit, owner: Owner) -> str:
    """The core is what comes before the list of pages, and after it."""
    lines, listing = split_lines(text), section_named(text, owner.heading)
    start, end = (listing.start, listing.end) if listing else (len(lines), len(lines))
    before, pages, after = "".join(lines[:start]), "".join(lines[start:end]), "".join(lines[end:])
    new, title = new_text(edit), (edit.section or "").lstrip("# ")
    if any(find_passages(part, new) for part in (before, after)):
        return text
    if title and (section := find_section(after, title)):
        return before + pages + add_entry(after, new, section)
    if title and (section := find_section(before, title)):
        before = add_entry(before, new, section)
    else:
        before = add_entry(before, f"## {inert_line(title, skill=True)}\n\n{new}" if title else new)
    gap = "\n" if listing and not before.endswith("\n\n") else ""
    return before + gap + pages + after
