"""A tool call, decoded into what it runs, reads and changes.

Every hook on a tool call loads this module, so the shell parser is imported only once something is asked.
"""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

    from learning.hosts.events import ToolCall, ToolResult
    from learning.shell.file_change import FileChange
    from learning.shell.steps import Step

SHELL_TOOLS = ("Bash", "PowerShell", "Monitor")
EDIT_TOOLS = ("Edit", "MultiEdit", "Write", "NotebookEdit", "apply_patch")
_SUBJECT_KEYS = ("command", "file_path", "notebook_path", "url", "pattern", "query", "path", "skill")
_MAX_OLD_FILE = 8_000_000


class ToolUse:
    """`original` is what a Write replaced. Without it the call is yet to run, and the file is read."""

    def __init__(self, tool: str, arguments: dict[str, Any], cwd: str, original: str | None = None) -> None:
        self.tool, self.arguments, self.cwd, self._original = tool, arguments, cwd, original
        self.script = _string(arguments, "command") if tool in SHELL_TOOLS else ""
        self._steps: list[Step] | None = None
        self._changes: list[FileChange] | None = None

    @classmethod
    def of(cls, call: ToolCall, result: ToolResult | None = None) -> ToolUse:
        """A call from a transcript. The client records what a Write replaced with its result."""
        original = _string(result.details, "originalFile") if result and type(result.details) is dict else ""
        return cls(call.tool, call.input, call.place.cwd or os.sep, original)

    @property
    def subject(self) -> str:
        """Its command, path or address; for a tool that we do not know, its short arguments."""
        if self.tool == "apply_patch":
            return self.changes[0].path if self.changes else ""
        if subject := self.script or _string(self.arguments, *_SUBJECT_KEYS):
            return subject
        plain = (item for item in self.arguments.items() if isinstance(item[1], (str, int, float)))
        return " ".join(f"{key}={value}" for key, value in plain if len(str(value)) <= 200)

    @property
    def text(self) -> str:
        """Every string in its input, however deep."""
        values: list[object] = [self.arguments]
        texts = []
        for value in values:
            if isinstance(value, str):
                texts.append(value)
            elif isinstance(value, (dict, list)):
                values += value.values() if isinstance(value, dict) else value
        return "\n".join(texts)

    @property
    def steps(self) -> list[Step]:
        if not self.script:
            return []
        if self._steps is None:
            from learning.shell.steps import steps

            self._steps = steps(self.script, self.cwd)
        return self._steps

    @property
    def reads(self) -> list[str]:
        if self.tool == "Read":
            return [self._path()]
        return [path for step in self.steps for path in step.reads]

    @property
    def changes(self) -> list[FileChange]:
        if self._changes is None:
            if self.tool in EDIT_TOOLS:
                self._changes = self._edits()
            else:
                self._changes = [change for step in self.steps for change in step.changes]
        return self._changes

    def adds(self, change: FileChange, texts: Iterable[str]) -> bool:
        """Whether the change leaves more of one of the texts than there was."""
        present = [text for text in texts if text in change.new]
        if not present:
            return False
        old = self._replaced(change.path) if self.tool == "Write" else change.old
        return any(change.new.count(text) > old.count(text) for text in present)

    def _edits(self) -> list[FileChange]:
        from learning.shell.file_change import FileChange, patched

        arguments = self.arguments
        if self.tool == "apply_patch":
            return patched(_string(arguments, "command"), self.cwd)
        path = self._path()
        if self.tool == "Write":
            return [FileChange(path, "", _string(arguments, "content"), whole=True)]
        edits = arguments["edits"] if isinstance(arguments.get("edits"), list) else [arguments]
        return [
            FileChange(path, _string(edit, "old_string"), _string(edit, "new_string", "new_source"))
            for edit in edits
            if isinstance(edit, dict)
        ]

    def _path(self) -> str:
        from learning.shell.file_change import absolute

        return absolute(_string(self.arguments, "file_path", "notebook_path"), self.cwd)

    def _replaced(self, path: str) -> str:
        if self._original is None:
            self._original = ""
            if os.path.isfile(path) and os.access(path, os.R_OK):
                with open(path, encoding="utf-8", errors="replace") as file:
                    self._original = file.read(_MAX_OLD_FILE)
        return self._original


def _string(arguments: dict[str, Any], *keys: str) -> str:
    """The first of these arguments that is text."""
    for key in keys:
        if isinstance(value := arguments.get(key), str) and value:
            return value
    return ""
