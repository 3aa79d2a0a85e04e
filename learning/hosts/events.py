"""What happens in a conversation, whichever host or version recorded it.

Events are plain classes because hooks import them, and `dataclasses` is slow to load.
"""

from __future__ import annotations

import os
from enum import Enum
from typing import Any

from learning.hosts.loose_json import field, string, text_of

_OUTPUT_END = 8000  # bytes


class Kind(str, Enum):
    """What a tool is for. Code outside `hosts` goes by this, and uses a tool's name only to show it."""

    SHELL = "shell"
    READ = "read"
    EDIT = "edit"  # changes parts of files
    WRITE = "write"  # replaces a whole file
    SEARCH = "search"
    FETCH = "fetch"
    SKILL = "skill"
    AGENT = "agent"  # starts a subagent
    PLAN = "plan"  # asks the user to approve a plan
    QUESTION = "question"  # asks the user in the host's picker
    MCP = "mcp"
    OTHER = "other"

    @property
    def edits_files(self) -> bool:
        return self in (Kind.EDIT, Kind.WRITE)


# Each host gives its calls under these names, so that a guard's `tool` means the same in all of them.
TOOL_KINDS = {
    "Bash": Kind.SHELL,
    "PowerShell": Kind.SHELL,
    "Monitor": Kind.SHELL,
    "Read": Kind.READ,
    "Edit": Kind.EDIT,
    "MultiEdit": Kind.EDIT,
    "NotebookEdit": Kind.EDIT,
    "apply_patch": Kind.EDIT,
    "Write": Kind.WRITE,
    "Grep": Kind.SEARCH,
    "Glob": Kind.SEARCH,
    "WebFetch": Kind.FETCH,
    "WebSearch": Kind.FETCH,
    "Skill": Kind.SKILL,
    "Agent": Kind.AGENT,
    "Task": Kind.AGENT,
    "ExitPlanMode": Kind.PLAN,
    "AskUserQuestion": Kind.QUESTION,
}


def kind_of(tool: str) -> Kind:
    """The kind of the tool with this name."""
    if tool.startswith("mcp__"):
        return Kind.MCP
    return TOOL_KINDS.get(tool, Kind.OTHER)


class Place:
    """The record that an event came from. A fork copies `uuid` and `time`, and changes `session`."""

    __slots__ = ("branch", "cwd", "session", "subagent", "time", "uuid")

    def __init__(
        self,
        uuid: str = "",
        time: str = "",
        session: str = "",
        cwd: str = "",
        subagent: bool = False,
        branch: str = "",
    ) -> None:
        self.uuid = uuid
        self.time = time
        self.session = session
        self.cwd = cwd
        self.subagent = subagent
        self.branch = branch


class Event:
    """Something that happened in a conversation."""

    def __init__(self, place: Place) -> None:
        self.place = place


class HumanTurn(Event):
    """A person's own words. `via` is prompt, queued, rejection or answer."""

    def __init__(
        self, place: Place, text: str, via: str = "prompt", answers: dict[str, str] | None = None
    ) -> None:
        self.place = place
        self.text = text
        self.via = via
        self.typed = text  # of an answer, only what was not picked from the options
        self.answers = answers or {}  # question to answer, when `via` is answer


class AssistantText(Event):
    """What the model said to the user."""

    def __init__(self, place: Place, text: str) -> None:
        self.place = place
        self.text = text


class Notice(Event):
    """What a hook showed to the user after a call. The model does not see it."""

    def __init__(self, place: Place, text: str) -> None:
        self.place = place
        self.text = text


class ToolCall(Event):
    """The model called a tool. `tools.ToolUse.of` decodes its input."""

    def __init__(self, place: Place, call_id: str, tool: str, arguments: dict[str, Any]) -> None:
        self.place = place
        self.id = call_id
        self.tool = tool
        self.input = arguments
        self.kind = kind_of(tool)

    @property
    def edits_files(self) -> bool:
        return self.kind.edits_files


class ToolResult(Event):
    """How a call ended. `status` is ok, failed, or rejected when a person refused it."""

    def __init__(
        self, place: Place, call_id: str, text: str, status: str = "ok", details: Any = None
    ) -> None:
        self.place = place
        self.id = call_id
        self.text = text
        self.status = status
        self.ref = call_id  # the call under which the transcript holds it: a poll, for a slow one in Codex
        self.details = details  # the host's structured result, in whatever shape the tool gives it

    @property
    def original(self) -> str:
        """What the file held before an edit, or "" if the host kept no copy."""
        copy = string(field(self.details, "originalFile") or field(self.details, "originalFileContents"))
        return copy.removeprefix("\ufeff")  # the client has decoded it, and left the byte-order mark in

    @property
    def plan(self) -> str:
        """The plan as it was approved, with any edit that the user made to it."""
        return string(field(self.details, "plan"))

    @property
    def background_task(self) -> str:
        """The task in which a command goes on running, or "" if it has ended."""
        return string(field(self.details, "backgroundTaskId"))

    @property
    def agent_id(self) -> str:
        """The subagent that the call started, or ""."""
        return string(field(self.details, "agentId"))

    @property
    def agent_reply(self) -> str | None:
        """A subagent's final message. None if it ran in the background, and answers in its own transcript."""
        blocks = field(self.details, "content")
        return text_of(blocks) if isinstance(blocks, list) else None


class TaskEnded(Event):
    """The host's notice that a background task is over."""

    def __init__(self, place: Place, task: str, ok: bool, output_file: str = "") -> None:
        self.place = place
        self.id = task
        self.ok = ok
        self._output_file = output_file

    def output(self) -> str:
        """The end of what it printed, or "" if the host no longer keeps that."""
        if not os.path.isfile(self._output_file):
            return ""
        with open(self._output_file, "rb") as file:
            file.seek(max(os.path.getsize(self._output_file) - _OUTPUT_END, 0))
            return file.read().decode(errors="replace")


class FileChanged(Event):
    """The host saw that a file had changed under the agent. `listing` is numbered lines of its new text."""

    def __init__(self, place: Place, path: str, listing: str) -> None:
        self.place = place
        self.path = path
        self.listing = listing


class CarriedPlan(Event):
    """A plan that the user approved elsewhere, which the host hands to a fresh conversation."""

    def __init__(self, place: Place, text: str) -> None:
        self.place = place
        self.text = text


class Interrupt(Event):
    """The user pressed Escape."""


class SentBack(Event):
    """The agent tried to end its turn, and a hook made it go on."""


class Command(Event):
    """A slash command or skill that the user ran. `name` has no slash, and may have a `plugin:` prefix."""

    def __init__(self, place: Place, name: str, arguments: str = "") -> None:
        self.place = place
        self.name = name
        self.arguments = arguments


class Compaction(Event):
    """The host replaced the conversation so far with a summary."""
