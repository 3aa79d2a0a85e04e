"""The edits that can be made to a Markdown document.

Each is a record of what is meant, so a plan can store it, and `stage` makes it on the file as it is by then.
Their text is written as given: whoever makes an edit has made its words inert. A `path` is absolute, or
starts at the worktree. `outside` is the title of a section that afterword rebuilds, which the edit neither
looks in nor changes.
"""

from __future__ import annotations

import difflib
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum, auto
from itertools import islice
from pathlib import Path
from typing import Literal, Optional, Union

from learning.base.errors import AfterwordError
from learning.changes.passages import find_passages, replace_passage
from learning.changes.workspace import Outdated, Workspace
from learning.documents.learned import ProjectRule, read_rules_in, with_rule_fields
from learning.documents.links import resolve
from learning.documents.statements import is_generated
from learning.hosts.access import Access
from learning.hosts.conversations import inside_client
from learning.hosts.installation import project_agents_files
from learning.hosts.layout import COMMANDS_FOLDER, RULES_FOLDER
from learning.text import markdown
from learning.text.frontmatter import body_start, render_frontmatter, set_key
from learning.text.markdown import Section
from learning.text.words import plain, spelled_words
from learning.text.yaml_text import BadYaml

_BULLET = re.compile(r"^[ \t]*[*+] ", re.MULTILINE)


class Effect(Enum):
    """What came of an edit, the least notable first."""

    NONE = auto()  # the files were like that already
    MADE = auto()
    MADE_AT_THE_TOP = auto()  # of the file, because an agent stops reading before the intended place


@dataclass(frozen=True)
class AddEntry:
    """Add lines to a section, which is made if it is missing; with no `section`, to the end of the file."""

    path: Path
    text: str
    section: str = ""
    level: int = 2  # of a section that has to be made; it also decides between two of one title
    unless_it_says: str = ""  # words that show the entry to be there already; by default, all of `text`
    new_file: Optional[str] = ""  # what a missing file starts with. With None, the file has to exist.
    outside: str = ""
    edit: Literal["add an entry"] = "add an entry"

    def stage(self, files: Workspace) -> Effect:
        path = files.project.worktree / self.path
        old = _text_to_change(files, path, self.new_file)
        if _says(_emptied(old, self.outside), self.unless_it_says or self.text):
            return Effect.NONE
        files.write(path, self._added_to(old))
        if not _is_cut_off(files, path, self.text):
            return Effect.MADE
        files.write(path, markdown.add_at_top(old, self.text))
        return Effect.MADE_AT_THE_TOP

    def _added_to(self, text: str) -> str:
        rebuilt = _rebuilt_section(text, self.outside)
        entry = self.text
        if self.section:
            if section := self._section_in(text, rebuilt):
                return markdown.add_entry(text, entry, section)
            entry = f"{'#' * self.level} {self.section}\n\n{entry}"
        if not rebuilt:
            return markdown.add_entry(text, entry)
        above = markdown.add_entry(markdown.text_between(text, 0, rebuilt.start), entry)
        return markdown.replace_lines(text, 0, rebuilt.start, above.rstrip("\n") + "\n\n")

    def _section_in(self, text: str, rebuilt: Section | None) -> Section | None:
        named = []
        for section in markdown.sections(text):
            is_rebuilt = rebuilt and rebuilt.start <= section.start < rebuilt.end
            if section.title.casefold() == self.section.casefold() and not (section.generated or is_rebuilt):
                named.append(section)
        return min(named, key=lambda section: section.level != self.level, default=None)


@dataclass(frozen=True)
class AddNotice:
    """Put a notice under the title, where a reader meets it first, unless the page has one of that label."""

    path: Path
    label: str
    text: str
    edit: Literal["add a notice"] = "add a notice"

    def stage(self, files: Workspace) -> Effect:
        path = files.project.worktree / self.path
        old = files.read(path)
        if old is None:
            return Effect.NONE
        blocks = markdown.blocks(old)
        opening = f"> **{self.label}:**"
        if any(block.text.startswith(opening) for block in blocks):
            return Effect.NONE
        line = old.count("\n", 0, body_start(old))
        if blocks and blocks[0].kind == "heading":
            line = blocks[0].end
        return _write(files, path, markdown.put_block(old, line, line, f"{opening} {self.text}"))


@dataclass(frozen=True)
class ReplacePassage:
    """Put `new` in the one place that says `old`. An empty `new` removes the passage."""

    path: Path
    old: str
    new: str
    outside: str = ""
    edit: Literal["replace a passage"] = "replace a passage"

    def stage(self, files: Workspace) -> Effect:
        path = files.project.worktree / self.path
        if inside_client():
            # Even "those words are not there" would let an agent spell a file out, one guess at a time.
            Access(files.project.launch).require(path)
        text = _text_to_change(files, path, new_file=None)
        return _write(files, path, self.made_in(text, files.project.show(path)))

    def made_in(self, text: str, name: str) -> str:
        """The changed text. `name` is what a refusal calls the document."""
        rest = _emptied(text, self.outside)
        changed = replace_passage(rest, self.old, self.new, name=name, skill=is_skill_file(self.path))
        rebuilt = _rebuilt_section(text, self.outside)
        if not rebuilt:
            return changed
        moved = _rebuilt_section(changed, self.outside)
        if not moved:
            raise AfterwordError(f'"{self.outside}" in {name} is rebuilt on every save', "Leave it out.")
        body = markdown.text_between(text, rebuilt.body, rebuilt.end)
        return markdown.replace_lines(changed, moved.body, moved.body, body)

    def describe(self) -> str:
        """The change as the user is shown it: a sentence if it fits one line, and else its `lines`."""
        if "\n" in self.old + self.new:
            return "\n".join(["Replace:" if self.new else "Delete:", *self.lines()])
        if self.new:
            return f'Replace "{self.old}" with "{self.new}"'
        return f'Delete "{self.old}"'

    def lines(self) -> list[str]:
        """The lines that go, stay and come, marked as in a diff."""
        old = self.old.splitlines()
        marked = difflib.unified_diff(old, self.new.splitlines(), n=len(old))
        return [f"  {line[0]} {line[1:]}" for line in islice(marked, 3, None)]  # less the diff's header


@dataclass(frozen=True)
class SetField:
    """Give a key of the frontmatter a new value."""

    path: Path
    name: str
    value: str
    edit: Literal["set a field"] = "set a field"

    def stage(self, files: Workspace) -> Effect:
        path = files.project.worktree / self.path
        try:
            text = set_key(_text_to_change(files, path, new_file=None), [self.name], self.value)
        except BadYaml as error:
            raise AfterwordError(f"{files.project.show(path)}: {error}", "Mend its frontmatter.") from None
        return _write(files, path, text)


@dataclass(frozen=True)
class WriteRule:
    """Add a rule to a file in `.claude/rules/`, unless some rule of the project says the same."""

    path: Path
    name: str
    rule: str
    why: str = ""
    apply_when: str = ""
    paths: tuple[str, ...] = ()  # globs that limit a new file to some of the project
    rewords: bool = False  # a rule of this name in the file takes the fields that are given, and keeps others
    edit: Literal["write a rule"] = "write a rule"

    def stage(self, files: Workspace) -> Effect:
        if any(spelled_words(known.wording) == spelled_words(self.rule) for known in project_rules(files)):
            return Effect.NONE
        path = files.project.worktree / self.path
        text = files.read(path) or ""
        if self.paths and text:
            raise AfterwordError(
                f"{files.project.show(path)} exists, and keeps its `paths`",
                "Leave them out, or rename the rule.",
            )
        fields = {"Rule": self.rule, "Why": self.why, "Apply when": self.apply_when}
        for known in read_rules_in(path, text):
            if self.rewords and plain(known.name) == plain(self.name):
                start = known.section.body
                end = known.section.own_end
                body = with_rule_fields(markdown.text_between(text, start, end), fields)
                return _write(files, path, markdown.put_block(text, start, end, body))
        section = f"### {self.name}\n\n{with_rule_fields('', fields)}"
        if self.paths:
            return _write(files, path, f"{render_frontmatter({'paths': list(self.paths)})}\n{section}\n")
        return _write(files, path, markdown.add_entry(text, section))


@dataclass(frozen=True)
class WritePage:
    """Make a file. One that exists is never overwritten: it gets `otherwise`, or is left alone."""

    path: Path
    text: str
    otherwise: Optional[AddEntry] = None
    edit: Literal["write a page"] = "write a page"

    def stage(self, files: Workspace) -> Effect:
        path = files.project.worktree / self.path
        if not files.exists(path):
            return _write(files, path, self.text)
        if self.otherwise:
            return self.otherwise.stage(files)
        return Effect.NONE


@dataclass(frozen=True)
class RemovePage:
    """Delete a file, if it is still there."""

    path: Path
    edit: Literal["remove a page"] = "remove a page"

    def stage(self, files: Workspace) -> Effect:
        path = files.project.worktree / self.path
        if files.read_bytes(path) is None:
            return Effect.NONE
        files.delete(path)
        return Effect.MADE


DocumentEdit = Union[AddEntry, AddNotice, ReplacePassage, SetField, WriteRule, WritePage, RemovePage]


def stage_edits(files: Workspace, edits: Iterable[DocumentEdit]) -> Effect:
    """Make the edits in order, and return the most notable thing that came of any."""
    return max((edit.stage(files) for edit in edits), key=lambda effect: effect.value, default=Effect.NONE)


def times_said(text: str, words: str) -> int:
    """How often a document says these whole words, however wrapped. `ReplacePassage` needs it to be once."""
    return len(find_passages(text, words))


def project_rules(files: Workspace) -> list[ProjectRule]:
    """Every rule in `.claude/rules/`. A file that cannot be read holds none."""
    folder = files.project.worktree / RULES_FOLDER
    rules = []
    for path in sorted({*files.glob(folder, "*.md"), *folder.rglob("*.md")}):
        with suppress(AfterwordError):
            rules += read_rules_in(path, files.read(path) or "")
    return rules


def is_skill_file(path: Path) -> bool:
    """Whether the client expands the file as a skill, with its `!` commands and `$` placeholders."""
    return path.name.lower() == "skill.md" or f"/{COMMANDS_FOLDER}/" in f"/{path.as_posix()}"


def size_warnings(files: Workspace) -> list[str]:
    """Say if a host does not read all of a file that was changed, as it says nothing of this itself."""
    agents = project_agents_files(files.project)
    sizes = {edit.path: len(edit.after or b"") for edit in files.edits()}
    if agents.limit is None or sizes.get(resolve(agents.read), 0) <= agents.limit:
        return []
    return [
        f"{agents.reader} reads only the first {agents.limit:,} bytes of {files.project.show(agents.read)}. "
        f"For the rest, {agents.remedy}."
    ]


def _text_to_change(files: Workspace, path: Path, new_file: str | None) -> str:
    text = files.read(path)
    name = files.project.show(path)
    if text is None:
        if new_file is None:
            raise Outdated(f"{name} no longer exists", "Draft the change again.")
        return new_file
    if is_generated(text):
        raise AfterwordError(f"{name} is generated, so the change would be lost", "Change its source.")
    return text


def _write(files: Workspace, path: Path, text: str) -> Effect:
    if files.read(path) == text:
        return Effect.NONE
    files.write(path, text)
    return Effect.MADE


def _is_cut_off(files: Workspace, path: Path, entry: str) -> bool:
    """Whether the entry ends past the part of the file that a host reads."""
    agents = project_agents_files(files.project)
    if not agents.limit or resolve(path) not in map(resolve, agents.paths):
        return False
    data = files.read_bytes(path) or b""
    if len(data) <= agents.limit:
        return False
    return not _says(data[: agents.limit].decode(errors="ignore"), entry)


def _says(text: str, words: str) -> bool:
    """Whether the text has these words, with any wrapping and bullets: an entry takes its list's bullet."""
    return bool(find_passages(_BULLET.sub("- ", text), _BULLET.sub("- ", words)))


def _rebuilt_section(text: str, title: str) -> Section | None:
    return markdown.section_named(text, title) if title else None


def _emptied(text: str, title: str) -> str:
    """The text with nothing under that heading."""
    if section := _rebuilt_section(text, title):
        return markdown.replace_lines(text, section.body, section.end, "")
    return text
