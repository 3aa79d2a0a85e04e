"""The journal: what was learned and decided, by day and by agent. It is only ever added to."""

from __future__ import annotations

import re
import textwrap
from collections import defaultdict
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from learning.base.clock import today
from learning.base.errors import AfterwordError
from learning.changes.workspace import Workspace
from learning.documents.reader import journal_folder
from learning.text.frontmatter import render_frontmatter, set_key, split_frontmatter
from learning.text.inert import inert_block, inert_line
from learning.text.markdown import add_entry, add_section
from learning.text.words import plain
from learning.text.yaml_text import BadYaml
from learning.workflows.save_learnings.merging import branch_suffix, stage_merge_rule
from learning.workflows.save_learnings.occasions import TimeNoted, occasions_in
from learning.workflows.save_learnings.routing import Learning
from learning.workflows.save_learnings.text import link_to, pages_in, section_named

SUMMARY = "Summary"
LEARNINGS = "Learnings"
CREATED = "Auto-Created"
STRUCTURAL = "User-Approved Structural Changes"
NOTES = "Notes for Other Agents"
_SECTIONS = (SUMMARY, LEARNINGS, CREATED, STRUCTURAL, NOTES)

_KEY = re.compile(r"<!-- ([0-9a-f]{16}) -->")
_UNKEYED_BULLET = re.compile(r"^[-*+] (?!.*<!-- )(.*)", re.MULTILINE)


class Journal:
    """Collects entries, which `stage` adds to today's files."""

    def __init__(self, files: Workspace) -> None:
        self._files, self._day = files, today()
        self._folder = journal_folder(files.project.worktree)
        self._entries: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
        self._tags: dict[str, list[str]] = defaultdict(list)
        self._keys: set[str] = set()
        self._todays = ""
        self.occasions: list[TimeNoted] = []  # workflows that were noted, and are no skill yet
        for path in pages_in(files, self._folder):
            with suppress(AfterwordError):  # an old file that cannot be read must not stop today's
                self._remember(path, files.read(path) or "")
        self._unkeyed = [f" {plain(bullet)} " for bullet in _UNKEYED_BULLET.findall(self._todays)]

    @cached_property
    def _suffix(self) -> str:
        return branch_suffix(self._files.project.worktree, self._folder)

    def path(self, agent: str) -> Path:
        return self._folder / f"{self._day}_{agent}{self._suffix}.md"

    def link(self, agent: str, target: Path) -> str:
        """A page outside the project is only named, since the journal may be shared."""
        shown = self._files.project.show(target)
        if not shown.startswith("./"):
            return inert_line(f"`{shown}`")
        return f"[{inert_line(shown[2:])}]({link_to(target, self.path(agent))})"

    def add_learning(self, learning: Learning) -> bool:
        """False if the journal has its key already, or another tool wrote its words there today."""
        said = [f" {plain(part)} " for part in (learning.topic, learning.body)]
        written_by_another = any(all(part in bullet for part in said) for bullet in self._unkeyed)
        if learning.key in self._keys or written_by_another:
            return False
        self._keys.add(learning.key)
        impact = "" if learning.doc_impact == "none" else f", doc-impact: {learning.doc_impact}"
        head, key = f"- **{learning.topic}** ({learning.kind}{impact}):", f"<!-- {learning.key} -->"
        body = inert_block(learning.body)
        entry = f"{head} {key}\n{textwrap.indent(body, '  ')}" if "\n" in body else f"{head} {body} {key}"
        self._entries[learning.agent][LEARNINGS].append(entry)
        self._tags[learning.agent].append(learning.kind)
        return True

    def add(self, agent: str, section: str, line: str, quote: str = "") -> None:
        """Add a line of finished Markdown, unless today has it. `quote` is raw text to keep beneath it."""
        rows = inert_block(quote).split("\n") if quote else []
        entry = "\n".join([f"- {line}", *(f"  > {row}".rstrip() for row in rows)])
        if f"{entry}\n" not in self._todays:
            self._entries[agent][section].append(entry)

    def agents(self) -> dict[str, int]:
        """Who has something new, and how many learnings."""
        return {agent: len(entries.get(LEARNINGS, ())) for agent, entries in self._entries.items()}

    def stage(self) -> list[Path]:
        for agent, entries in self._entries.items():
            text = self._files.read(self.path(agent)) or ""
            text = _with_tags(text if text.strip() else self._blank(agent), self._tags[agent])
            for title in filter(entries.__contains__, _SECTIONS):
                lines, section = "\n".join(dict.fromkeys(entries[title])), section_named(text, title)
                text = add_entry(text, lines, section) if section else add_section(text, f"## {title}", lines)
            self._files.write(self.path(agent), text)
        if self._entries:
            stage_merge_rule(self._files, self._folder)
        return list(map(self.path, self._entries))

    def _remember(self, path: Path, text: str) -> None:
        self._keys.update(_KEY.findall(text))
        self.occasions += occasions_in(text)
        if path.name.startswith(self._day):
            self._todays += text + "\n"

    def _blank(self, agent: str) -> str:
        header = render_frontmatter({"date": self._day, "agent": agent, "tags": ["learning"]})
        return header + "".join(f"\n## {title}\n" for title in _SECTIONS)


def _with_tags(text: str, kinds: list[str]) -> str:
    try:
        tags = split_frontmatter(text)[0].get("tags")
    except BadYaml:
        return text  # the entry matters more than its tags
    if not isinstance(tags, list) or not (new := sorted({kind for kind in kinds if kind not in tags})):
        return text
    return set_key(text, ["tags"], [*tags, *new])
