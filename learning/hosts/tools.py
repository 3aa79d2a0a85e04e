"""A tool call, decoded into what it runs, reads and changes.

The names and arguments are those of `events.TOOL_KINDS`. A host that has others translates them first.
"""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING

from learning.hosts.events import TOOL_KINDS, Kind, ToolCall, ToolResult, kind_of
from learning.hosts.loose_json import Json, objects, string
from learning.shell.file_change import FileChange, absolute

if TYPE_CHECKING:
    from learning.shell.steps import Step

PATCH = "apply_patch"  # a tool, and also a program that the model can run in its shell
GUARD_TOOLS = tuple(name for name in TOOL_KINDS if name != PATCH)  # the names that no program has
_SUBJECT_KEYS = ("command", "file_path", "notebook_path", "url", "pattern", "query", "path", "skill")
_PATCHED = ("*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: ")
_MAX_SHOWN_ARGUMENT = 200
_MAX_OLD_FILE = 8_000_000


class ToolUse:
    """A call's meaning. Whatever does not apply to its kind is empty.

    `original` is what a whole write replaced. Without it the call is yet to run, and the file is read.
    """

    def __init__(self, tool: str, arguments: Json, cwd: str, original: str | None = None) -> None:
        self.tool = tool
        self.kind = kind_of(tool)
        self.arguments = arguments
        self.cwd = cwd
        self.script = self._argument("command") if self.kind is Kind.SHELL else ""
        self._original = original

    @classmethod
    def of(cls, call: ToolCall, result: ToolResult | None = None) -> ToolUse:
        """A call from a transcript. The host records what a write replaced with its result."""
        original = result.original if result else ""
        return cls(call.tool, call.input, call.place.cwd or os.sep, original)

    @classmethod
    def shell(cls, script: str, cwd: str) -> ToolUse:
        """A made-up call that runs a command."""
        return cls("Bash", {"command": script}, cwd)

    @classmethod
    def edit(cls, path: str, text: str, cwd: str) -> ToolUse:
        """A made-up call that adds text to a file."""
        return cls("Edit", {"file_path": path, "new_string": text}, cwd)

    @classmethod
    def read(cls, path: str, cwd: str) -> ToolUse:
        """A made-up call that reads a file."""
        return cls("Read", {"file_path": path}, cwd)

    @classmethod
    def skill_call(cls, name: str, cwd: str) -> ToolUse:
        """A made-up call that loads a skill, as the user does by typing its name."""
        return cls("Skill", {"skill": name}, cwd)

    @classmethod
    def named(cls, name: str, cwd: str) -> ToolUse:
        """A made-up call to a tool as a guard names it: `WebFetch`, `Skill(review)`, `Agent(reviewer)`."""
        tool, _, which = name.removesuffix(")").partition("(")
        return cls(tool, {"skill" if kind_of(tool) is Kind.SKILL else "subagent_type": which}, cwd)

    @property
    def edits_files(self) -> bool:
        return self.kind.edits_files

    @property
    def subject(self) -> str:
        """Its command, path or address; for a tool that we do not know, its short arguments."""
        if self.tool == PATCH:
            return self.changes[0].path if self.changes else ""
        if subject := self._argument(*_SUBJECT_KEYS):
            return subject
        shown = []
        for key, value in self.arguments.items():
            if isinstance(value, (str, int, float)) and len(str(value)) <= _MAX_SHOWN_ARGUMENT:
                shown.append(f"{key}={value}")
        return " ".join(shown)

    @property
    def text(self) -> str:
        """Every string in its input, however deep."""
        values: list[object] = [self.arguments]
        texts = []
        for value in values:
            if isinstance(value, str):
                texts.append(value)
            elif isinstance(value, dict):
                values += value.values()
            elif isinstance(value, list):
                values += value
        return "\n".join(texts)

    @property
    def path(self) -> str:
        """The full path of the one file that it reads or edits."""
        return absolute(self._argument("file_path", "notebook_path"), self.cwd)

    @property
    def leaves_sandbox(self) -> bool:
        return bool(self.arguments.get("dangerouslyDisableSandbox"))

    @property
    def in_background(self) -> bool:
        """Whether the call returns before its command has ended."""
        return self.tool == "Monitor" or self.arguments.get("run_in_background") is True

    @property
    def skill(self) -> str:
        """The skill that it loads, perhaps with a `plugin:` prefix."""
        return self._argument("skill")

    @property
    def agent(self) -> str:
        """The type of the subagent that it starts, perhaps with a `plugin:` prefix."""
        return self._argument("subagent_type")

    @property
    def task(self) -> str:
        """What the subagent is told."""
        return self._argument("prompt")

    @property
    def description(self) -> str:
        """The model's own few words about the call."""
        return self._argument("description")

    @property
    def plan(self) -> str:
        """The plan that it puts to the user."""
        return self._argument("plan")

    @property
    def edits(self) -> list[Json]:
        """The arguments of each replacement in an edit. `views.replacements` decodes them."""
        if isinstance(self.arguments.get("edits"), list):
            return objects(self.arguments["edits"])
        return [self.arguments]

    @cached_property
    def steps(self) -> list[Step]:
        """The programs that its command runs."""
        if not self.script:
            return []
        from learning.shell.steps import steps  # most hook calls never need the parser

        found = steps(self.script, self.cwd, powershell=self.tool == "PowerShell")
        for step in found:
            if step.program == PATCH:
                step.changes = _patched(step.text, step.folder)
        return found

    @property
    def reads(self) -> list[str]:
        """The files whose text it shows."""
        if self.kind is Kind.READ:
            return [self.path]
        return [path for step in self.steps for path in step.reads]

    @cached_property
    def changes(self) -> list[FileChange]:
        """What it does to files, as far as the call shows."""
        if self.tool == PATCH:
            return _patched(self._argument("command"), self.cwd)
        if self.kind is Kind.WRITE:
            return [FileChange(self.path, "", self._argument("content"), whole=True)]
        changes = []
        if self.kind is Kind.EDIT:
            for edit in self.edits:
                new = string(edit.get("new_string")) or string(edit.get("new_source"))
                changes.append(FileChange(self.path, string(edit.get("old_string")), new))
        for step in self.steps:
            changes += step.changes
        return changes

    def adds(self, change: FileChange, texts: Iterable[str]) -> bool:
        """Whether the change leaves more of one of the texts than there was."""
        present = [text for text in texts if text in change.new]
        if not present:
            return False
        old = self.replaced(change)
        return any(change.new.count(text) > old.count(text) for text in present)

    def added_lines(self, change: FileChange) -> int:
        """How many lines the change adds, leaving out those that are blank or were there already."""
        return _lines_added(self.replaced(change), change.new)

    def replaced(self, change: FileChange) -> str:
        """The text that gave way to one of its changes."""
        return self._replaced(change.path) if self.kind is Kind.WRITE else change.old

    def _argument(self, *keys: str) -> str:
        """The first of these arguments that is text."""
        for key in keys:
            if value := string(self.arguments.get(key)):
                return value
        return ""

    def _replaced(self, path: str) -> str:
        if self._original is None:
            self._original = ""
            if os.path.isfile(path) and os.access(path, os.R_OK):
                with open(path, encoding="utf-8", errors="replace") as file:
                    self._original = file.read(_MAX_OLD_FILE)
        return self._original


def mcp_name(server: str, tool: str) -> str:
    return f"mcp__{server}__{tool}"


def patch_sections(patch: str, folder: str) -> Iterator[tuple[str, str, list[str]]]:
    """For each file that a patch names: its path, what is done to it, and the lines that follow.

    That is "Add", "Update" or "Delete". A file that moves comes twice, the second time as "Move".
    """
    sections: list[tuple[str, list[str]]] = []
    for line in patch.split("\n"):
        if line.startswith(_PATCHED):
            sections.append((line, []))
        elif sections:
            sections[-1][1].append(line)
    for header, lines in sections:
        if path := absolute(header.partition(": ")[2].strip(), folder):
            yield path, header.split()[1], lines


@lru_cache(maxsize=8)  # each guard with `min_lines` asks
def _lines_added(old: str, new: str) -> int:
    added = Counter(new.splitlines()) - Counter(old.splitlines())
    return sum(times for line, times in added.items() if line.strip())


def _patched(patch: str, folder: str) -> list[FileChange]:
    changes = []
    for path, action, lines in patch_sections(patch, folder):
        old = "\n".join(line[1:] for line in lines if line.startswith("-"))
        new = "\n".join(line[1:] for line in lines if line.startswith("+"))
        changes.append(FileChange(path, old, new, whole=action == "Add"))
    return changes
