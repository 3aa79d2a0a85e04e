"""The edits that a structural change comes to: a rule, a new skill or agent, or a change to the core of one.

Each function takes a model's words and makes them inert. Paths start at the worktree where they can.
"""

from __future__ import annotations

from pathlib import Path

from learning.base.encoding import text_or_nothing
from learning.base.strings import one_line, split_lines
from learning.changes.edits import (
    AddEntry,
    DocumentEdit,
    ReplacePassage,
    SetField,
    WritePage,
    WriteRule,
    project_rules,
)
from learning.changes.workspace import Workspace
from learning.documents.learned import ProjectRule
from learning.documents.owners import Owner, definition_page
from learning.documents.reader import file_name
from learning.hosts.layout import OWN_FOLDER, RULES_FOLDER
from learning.hosts.project import Project
from learning.text.inert import as_written, inert_block, inert_line, visible, with_code_spans
from learning.text.markdown import blocks, find_section
from learning.text.words import plain


def rule_edit(
    project: Project, name: str, rule: str, why: str | None, apply_when: str | None, paths: list[str]
) -> WriteRule:
    """Reword the rule of that name, or else write it in a file of its own."""
    if old := rule_named(project, name):
        path = old.path.relative_to(project.worktree)
    else:
        path = _free_rule_file(project, name)
        globs = ", ".join(f"`{glob}`" for glob in paths)
        apply_when = apply_when or f"Working on {globs or 'this project'}."
    return WriteRule(
        path,
        name,
        inert_line(rule),
        inert_line(why or ""),
        inert_line(apply_when or ""),
        tuple(paths),
        rewords=True,
    )


def rule_named(project: Project, name: str) -> ProjectRule | None:
    for rule in project_rules(Workspace(project)):
        if plain(rule.name) == plain(name):
            return rule
    return None


def definition_edit(kind: str, name: str, description: str, text: str) -> WritePage:
    """Define a new skill or agent of the project."""
    body = _inert_document(text, kind == "skill")
    page = definition_page(kind, name, written_description(kind, description), body)
    return WritePage(definition_path(kind, name), page)


def definition_path(kind: str, name: str) -> Path:
    """Where a new skill or agent of the project goes."""
    if kind == "skill":
        return Path(OWN_FOLDER, "skills", name, "SKILL.md")
    return Path(OWN_FOLDER, "agents", file_name(name))


def core_edits(
    project: Project,
    owner: Owner,
    text: str,
    replace: str | None,
    section: str | None,
    description: str | None,
) -> list[DocumentEdit]:
    """Put `text` in place of `replace`, or else add it. The definition's list of pages is left alone."""
    path = owner.path
    if path.is_relative_to(project.worktree):
        path = path.relative_to(project.worktree)
    edits: list[DocumentEdit] = []
    if replace:
        edits.append(ReplacePassage(path, visible(replace), visible(text), outside=owner.heading))
    else:
        title = (section or "").lstrip("# ")
        if not find_section(text_or_nothing(owner.path), title):
            title = inert_line(title, skill=True)
        entry = _inert_document(text, owner.kind == "skill")
        edits.append(AddEntry(path, entry, title, new_file=None, outside=owner.heading))
    if description:
        edits.append(SetField(path, "description", written_description(owner.kind, description)))
    return edits


def written_description(kind: str, description: str) -> str:
    """A skill's or an agent's description as it will stand in the file, and so as the user is shown it."""
    return as_written(one_line(description), skill=kind == "skill")


def _free_rule_file(project: Project, name: str) -> Path:
    files = Workspace(project)
    path = Path(RULES_FOLDER, file_name(name))
    number = 2
    while files.exists(project.worktree / path):
        path = path.with_name(f"{name}-{number}.md")
        number += 1
    return path


def _inert_document(text: str, skill: bool) -> str:
    """Like `inert_block`, but headings stay, below the first level. For text that the user approves."""
    text = "&nbsp;\n\n" + visible(with_code_spans(text))  # so an opening divider is not read as frontmatter
    lines = split_lines(text)
    parts = []
    start = 2
    for block in blocks(text):
        if block.kind == "heading":
            heading = f"{'#' * max(2, int(block.markup[1]))} {inert_line(block.text, skill=skill)}"
            parts += [inert_block("".join(lines[start : block.start]), skill=skill), heading]
            start = block.end
    parts.append(inert_block("".join(lines[start:]), skill=skill))
    return "\n\n".join(filter(None, parts))
