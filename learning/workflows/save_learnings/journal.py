"""The journal: what was learned and decided, by day and by agent. It is only ever added to."""

from __future__ import annotations

import re
import textwrap
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from learning.base.clock import today
from learning.base.errors import AfterwordError
from learning.base.git import ask_git, ignored_among
from learning.base.strings import one_line, slugify
from learning.changes.workspace import Workspace
from learning.documents.reader import journal_folder
from learning.hosts.conversations import session_id
from learning.text.frontmatter import render_frontmatter, set_key, split_frontmatter
from learning.text.inert import inert_block, inert_line
from learning.text.similarity import ALIKE, similarity
from learning.text.words import plain
from learning.text.yaml_text import BadYaml
from learning.workflows.save_learnings.draft import NewOwner
from learning.workflows.save_learnings.page_text import add_under, link_to, pages_in
from learning.workflows.save_learnings.routing import Learning

SUMMARY = "Summary"
LEARNINGS = "Learnings"
CREATED = "Auto-Created"
STRUCTURAL = "User-Approved Structural Changes"
NOTES = "Notes for Other Agents"
_SECTIONS = (SUMMARY, LEARNINGS, CREATED, STRUCTURAL, NOTES)

_KEY = re.compile(r"<!-- ([0-9a-f]{16}) -->")
_UNKEYED_BULLET = re.compile(r"^[-*+] (?!.*<!-- )(.*)", re.MULTILINE)
_SEEN = "A workflow seen once"
_NOTE = re.compile(
    rf"^[-*+] \*\*([^*\n]+)\*\* \(note\): {_SEEN}(?:, in conversation (\w+))?: (.*?) *<!--", re.MULTILINE
)
_TRUNKS = ("main", "master", "trunk")
_KEEP_BOTH = "# A journal is only added to, so a merge keeps the lines of both sides.\n*.md merge=union\n"


@dataclass(frozen=True)
class TimeNoted:
    """An occasion on which a workflow was seen.

    It becomes a skill on the second, which is seldom in the conversation of the first. So the first is noted
    in the journal, and counted from there.
    """

    name: str
    conversation: str
    text: str


@dataclass
class _Additions:
    """What one agent's page is to gain."""

    entries: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))  # by section
    tags: list[str] = field(default_factory=list)


class Journal:
    """Collects entries, which `stage` adds to today's files."""

    def __init__(self, files: Workspace) -> None:
        self._files = files
        self._worktree = files.project.worktree
        self._folder = journal_folder(self._worktree)
        self._day = today()
        self._additions: dict[str, _Additions] = defaultdict(_Additions)  # by agent
        self._keys: set[str] = set()
        self._todays = ""
        self.occasions: list[TimeNoted] = []  # workflows that were noted, and are no skill yet
        for path in pages_in(files, self._folder):
            with suppress(AfterwordError):  # an old file that cannot be read must not stop today's
                self._remember(path, files.read(path) or "")
        self._unkeyed = [f" {plain(bullet)} " for bullet in _UNKEYED_BULLET.findall(self._todays)]

    @cached_property
    def _suffix(self) -> str:
        """What sets this branch's files apart. GitHub's merge button would ignore a merge driver."""
        branch = ask_git(self._worktree, "branch", "--show-current")
        if not branch:
            branch = ask_git(self._worktree, "rev-parse", "--short", "HEAD")
        if not branch or _is_trunk(self._worktree, branch) or self._is_private():
            return ""
        return "." + slugify(branch, 100, fallback=branch.encode().hex()[:16])

    def path(self, agent: str) -> Path:
        return self._folder / f"{self._day}_{agent}{self._suffix}.md"

    def link(self, agent: str, target: Path) -> str:
        """A link from an agent's journal. That may be shared, so a page elsewhere is only named."""
        shown = self._files.project.show(target)
        if not shown.startswith("./"):
            return inert_line(f"`{shown}`")
        return f"[{inert_line(shown[2:])}]({link_to(target, self.path(agent))})"

    def add_learning(self, learning: Learning) -> bool:
        """Add a learning, unless the journal has it, and say whether it was new."""
        if learning.key in self._keys or self._was_written_by_another(learning):
            return False
        self._keys.add(learning.key)
        additions = self._additions[learning.agent]
        additions.entries[LEARNINGS].append(_entry_for(learning))
        additions.tags.append(learning.kind)
        return True

    def add(self, agent: str, section: str, line: str, quote: str = "") -> None:
        """Add a line of finished Markdown, unless today has it. `quote` is raw text to keep beneath it."""
        entry = f"- {line}"
        if quote:
            for row in inert_block(quote).split("\n"):
                entry += f"\n  > {row}".rstrip()
        if f"{entry}\n" not in self._todays:
            self._additions[agent].entries[section].append(entry)

    def agents(self) -> dict[str, int]:
        """Who has something new, and how many learnings."""
        return {agent: len(new.entries.get(LEARNINGS, ())) for agent, new in self._additions.items()}

    def stage(self) -> list[Path]:
        """Write what was collected, and return the files."""
        for agent, additions in self._additions.items():
            text = self._files.read(self.path(agent)) or ""
            if not text.strip():
                text = self._blank(agent)
            text = _with_tags(text, additions.tags)
            for title in _SECTIONS:
                if entries := additions.entries.get(title):
                    text = add_under(text, title, "\n".join(dict.fromkeys(entries)))
            self._files.write(self.path(agent), text)
        if self._additions:
            self._stage_merge_rule()
        return [self.path(agent) for agent in self._additions]

    def _stage_merge_rule(self) -> None:
        """Tell git how to merge a journal, since teammates on one branch write the same file."""
        attributes = self._folder / ".gitattributes"
        if (
            not self._files.exists(attributes)
            and ask_git(self._worktree, "remote")
            and not self._is_private()
        ):
            self._files.write(attributes, _KEEP_BOTH)

    def _is_private(self) -> bool:
        return bool(ignored_among(self._worktree, [self._folder / "day.md"]))

    def _was_written_by_another(self, learning: Learning) -> bool:
        """Whether another tool, which writes no keys, put these words in today's journal."""
        topic = f" {plain(learning.topic)} "
        body = f" {plain(learning.body)} "
        return any(topic in bullet and body in bullet for bullet in self._unkeyed)

    def _remember(self, path: Path, text: str) -> None:
        self._keys.update(_KEY.findall(text))
        self.occasions += [TimeNoted(*found) for found in _NOTE.findall(text)]
        if path.name.startswith(self._day):
            self._todays += text + "\n"

    def _blank(self, agent: str) -> str:
        header = render_frontmatter({"date": self._day, "agent": agent, "tags": ["learning"]})
        return header + "".join(f"\n## {title}\n" for title in _SECTIONS)


def _entry_for(learning: Learning) -> str:
    label = learning.kind
    if learning.doc_impact != "none":
        label += f", doc-impact: {learning.doc_impact}"
    head = f"- **{learning.topic}** ({label}):"
    key = f"<!-- {learning.key} -->"
    body = inert_block(learning.body)
    if "\n" in body:
        return f"{head} {key}\n{textwrap.indent(body, '  ')}"
    return f"{head} {body} {key}"


def _with_tags(text: str, kinds: list[str]) -> str:
    try:
        tags = split_frontmatter(text)[0].get("tags")
    except BadYaml:
        return text  # the entry matters more than its tags
    if not isinstance(tags, list) or not (new := sorted({kind for kind in kinds if kind not in tags})):
        return text
    return set_key(text, ["tags"], [*tags, *new])


def _is_trunk(worktree: Path, branch: str) -> bool:
    default = ask_git(worktree, "symbolic-ref", "--short", "refs/remotes/origin/HEAD").partition("/")[2]
    return branch == default if default else branch in _TRUNKS


def note_of(proposal: NewOwner) -> str:
    """What the journal is to say of a workflow that was seen once."""
    where = f", in conversation {_conversation()}" if _conversation() else ""
    return one_line(" ".join([f"{_SEEN}{where}:", proposal.description, *proposal.instances]))


def with_earlier(proposal: NewOwner, occasions: Iterable[TimeNoted]) -> NewOwner:
    """The proposal, with one more instance for each other conversation that noted its workflow."""
    earlier = {}
    for occasion in occasions:
        is_same = (
            occasion.name == proposal.name or similarity(proposal.description, occasion.text) >= ALIKE + 0.1
        )
        if is_same and not _is_counted(occasion, proposal):
            earlier[occasion.conversation or occasion.text] = occasion.text
    noted = [f"Noted before ({number}): {text}" for number, text in enumerate(earlier.values(), 1)]
    return proposal.model_copy(update={"instances": [*proposal.instances, *noted]})


def _is_counted(occasion: TimeNoted, proposal: NewOwner) -> bool:
    """Whether the occasion is among the proposal's own instances."""
    if occasion.conversation and _conversation():
        return occasion.conversation == _conversation()
    return any(plain(inert_line(instance)) in plain(occasion.text) for instance in proposal.instances)


def _conversation() -> str:
    return re.sub(r"\W", "", session_id())[-8:]
