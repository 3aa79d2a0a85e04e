"""Make one of the five structural changes: a new rule, skill or agent, or an edit to a skill or agent."""

from __future__ import annotations

from pathlib import Path

from learning.base.errors import AfterwordError
from learning.base.strings import one_line, split_lines
from learning.changes.edits import Effect, WritePage, WriteRule, is_a_rule, project_rules, require_searchable
from learning.changes.workspace import Workspace
from learning.documents.learned import ProjectRule
from learning.documents.owners import Owner, Owners, definition_page, skill_path
from learning.documents.passages import find_passages, replace_passage
from learning.documents.places import RULES_FOLDER
from learning.documents.reader import file_name
from learning.text.frontmatter import set_key
from learning.text.inert import as_written, inert_line, visible, with_code_spans
from learning.text.markdown import add_entry, find_section, replace_lines, text_between
from learning.text.words import plain
from learning.text.yaml_text import BadYaml
from learning.workflows.save_learnings.draft import CoreEdit, NewOwner, NewRule, Proposal
from learning.workflows.save_learnings.page_text import inert_document, section_named


def stage_proposal(files: Workspace, proposal: Proposal) -> Path | None:
    """Make the change. Returns the file that it changed, or None if there was nothing left to do."""
    if isinstance(proposal, CoreEdit):
        return _edit_core(files, proposal)
    edit: WriteRule | WritePage
    if isinstance(proposal, NewRule):
        edit = _rule_edit(files, proposal)
    elif Owners(files.project).find(proposal.kind, proposal.name):
        return None
    else:
        edit = _owner_page(files, proposal)
    if edit.stage(files) is Effect.NONE:
        return None
    return edit.path


def rule_named(files: Workspace, name: str) -> ProjectRule | None:
    return next((rule for rule in project_rules(files) if plain(rule.name) == plain(name)), None)


def new_text(edit: CoreEdit) -> str:
    """The words as they will stand in the file, and so as the user is shown them."""
    if edit.replace:
        return visible(edit.text)
    return inert_document(with_code_spans(edit.text), skill=edit.kind == "skill")


def new_description(proposal: NewOwner | CoreEdit) -> str:
    return as_written(one_line(proposal.description or ""), skill=proposal.kind == "skill")


def _rule_edit(files: Workspace, new: NewRule) -> WriteRule:
    """Reword the rule of that name, or else write it in a file of its own."""
    rule = inert_line(new.rule)
    why = inert_line(new.why or "")
    apply_when = inert_line(new.apply_when or "")
    if old := rule_named(files, new.name):
        if new.paths and not is_a_rule(files, rule):
            raise AfterwordError(
                f"Rule {new.name} exists, and keeps its `paths`", "Leave them out, or rename it."
            )
        return WriteRule(old.path, new.name, rule, why, apply_when, rewords=True)
    if not apply_when:
        globs = ", ".join(f"`{glob}`" for glob in new.paths)
        apply_when = inert_line(f"Working on {globs or 'this project'}.")
    return WriteRule(_free_rule_file(files, new.name), new.name, rule, why, apply_when, tuple(new.paths))


def _free_rule_file(files: Workspace, name: str) -> Path:
    path = files.project.worktree / RULES_FOLDER / file_name(name)
    number = 2
    while files.exists(path):
        path = path.with_name(f"{name}-{number}.md")
        number += 1
    return path


def _owner_page(files: Workspace, new: NewOwner) -> WritePage:
    if new.kind == "skill":
        path = skill_path(files.project, new.name)
    else:
        path = files.project.worktree / ".claude" / "agents" / file_name(new.name)
    body = inert_document(with_code_spans(new.text), skill=new.kind == "skill")
    return WritePage(path, definition_page(new.kind, new.name, new_description(new), body))


def _edit_core(files: Workspace, edit: CoreEdit) -> Path | None:
    owner = Owners(files.project).get(edit.kind, edit.name)
    old = files.read(owner.path) or ""
    if edit.replace:
        require_searchable(files, owner.path)
        text = _replaced(old, edit.replace, edit, owner)
    else:
        text = _extended(old, edit, owner)
    if edit.description:
        try:
            text = set_key(text, ["description"], new_description(edit))
        except BadYaml as error:
            raise AfterwordError(
                f"{files.project.show(owner.path)}: {error}", "Mend its frontmatter."
            ) from None
    if text == old:
        return None
    files.write(owner.path, text)
    return owner.path


def _replaced(text: str, old: str, edit: CoreEdit, owner: Owner) -> str:
    """Replace a passage of the core. The list of pages is set aside, since every save rebuilds it."""
    name = f"the {owner.kind} {owner.name}"
    skill = edit.kind == "skill"
    listing = section_named(text, owner.heading)
    if not listing:
        return replace_passage(text, old, new_text(edit), name=name, skill=skill)
    pages = text_between(text, listing.body, listing.end)
    core = replace_lines(text, listing.body, listing.end, "")
    core = replace_passage(core, old, new_text(edit), name=name, skill=skill)
    moved = section_named(core, owner.heading)
    if not moved:
        raise AfterwordError(f'"{owner.heading}" in {name} is rebuilt on every save', "Leave it out.")
    return replace_lines(core, moved.body, moved.body, pages)


def _extended(text: str, edit: CoreEdit, owner: Owner) -> str:
    """Add to the core, which is what comes before the list of pages and after it."""
    lines = split_lines(text)
    start = end = len(lines)
    if listing := section_named(text, owner.heading):
        start = listing.start
        end = listing.end
    before = "".join(lines[:start])
    pages = "".join(lines[start:end])
    after = "".join(lines[end:])
    new = new_text(edit)
    title = (edit.section or "").lstrip("# ")
    if find_passages(before, new) or find_passages(after, new):
        return text
    if not title:
        before = add_entry(before, new)
    elif section := find_section(after, title):
        return before + pages + add_entry(after, new, section)
    elif section := find_section(before, title):
        before = add_entry(before, new, section)
    else:
        before = add_entry(before, f"## {inert_line(title, skill=True)}\n\n{new}")
    if listing and not before.endswith("\n\n"):
        before += "\n"
    return before + pages + after
