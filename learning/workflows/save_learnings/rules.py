"""The project's rules, in `.claude/rules/`."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from learning.base.errors import AfterwordError
from learning.base.strings import one_line, split_lines
from learning.changes.workspace import Workspace
from learning.documents.learned import RULE_FIELD
from learning.text.frontmatter import render_frontmatter
from learning.text.inert import inert_line
from learning.text.markdown import Section, put_block, sections, text_between
from learning.text.words import plain, spelled_words
from learning.workflows.save_learnings.draft import RuleDraft
from learning.workflows.save_learnings.text import file_name

_WORDING = re.compile(RULE_FIELD.format("Rule"), re.IGNORECASE | re.MULTILINE)


@dataclass(frozen=True)
class ProjectRule:
    name: str
    wording: str
    path: Path
    section: Section


def read_rules(files: Workspace) -> list[ProjectRule]:
    folder = _folder(files)
    paths = {*files.glob(folder, "*.md"), *folder.rglob("*.md")}
    return [rule for path in sorted(paths) for rule in _rules_in(files, path)]


def rule_named(files: Workspace, name: str) -> ProjectRule | None:
    return next((rule for rule in read_rules(files) if plain(rule.name) == plain(name)), None)


def stage_rule(files: Workspace, draft: RuleDraft) -> Path | None:
    """Write a new rule, or reword the one of that name. None if some rule already says this."""
    if any(
        spelled_words(rule.wording) == spelled_words(inert_line(draft.rule)) for rule in read_rules(files)
    ):
        return None
    if old := rule_named(files, draft.name):
        if draft.paths:
            raise AfterwordError(
                f"Rule {draft.name} exists, and keeps its `paths`", "Leave them out, or rename it."
            )
        files.write(old.path, _reworded(files.read(old.path) or "", old.section, draft))
        return old.path
    names = (file_name(draft.name), *(f"{draft.name}-{number}.md" for number in range(2, 100)))
    path = next(_folder(files) / name for name in names if not files.exists(_folder(files) / name))
    fields = {"Rule": draft.rule, "Why": draft.why, "Apply when": draft.apply_when or _everywhere(draft)}
    body = "\n\n".join(f"**{label}:** {inert_line(value)}" for label, value in fields.items() if value)
    header = render_frontmatter({"paths": draft.paths}) + "\n" if draft.paths else ""
    files.write(path, f"{header}### {draft.name}\n\n{body}\n")
    return path


def _reworded(text: str, section: Section, draft: RuleDraft) -> str:
    """Fields that the draft does not give, and anything else in the section, stay."""
    body = text_between(text, section.body, section.own_end).strip("\n")
    for label, value in {"Rule": draft.rule, "Why": draft.why, "Apply when": draft.apply_when}.items():
        found = re.search(RULE_FIELD.format(label), body, re.IGNORECASE | re.MULTILINE)
        if value and found:
            body = f"{body[: found.start(1)]} {inert_line(value)}{body[found.end(1) :]}"
        elif value:
            body += f"\n\n**{label}:** {inert_line(value)}"
    return put_block(text, section.body, section.own_end, body)


def _everywhere(draft: RuleDraft) -> str:
    return f"Working on {', '.join(f'`{glob}`' for glob in draft.paths) or 'this project'}."


def _folder(files: Workspace) -> Path:
    return files.project.worktree / ".claude" / "rules"


def _rules_in(files: Workspace, path: Path) -> Iterator[ProjectRule]:
    try:
        text = files.read(path) or ""
    except AfterwordError:
        return
    lines = split_lines(text)
    for section in sections(text):
        if wording := _WORDING.search("".join(lines[section.body : section.own_end])):
            yield ProjectRule(section.title, one_line(wording[1]), path, section)
