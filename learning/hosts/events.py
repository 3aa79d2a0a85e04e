"""What happens in a conversation, whichever client or version recorded it.

These are plain classes because hooks import them, and `dataclasses` is slow to load.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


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
        self.uuid, self.time, self.session, self.cwd, self.subagent = uuid, time, session, cwd, subagent
        self.branch = branch


class Event:
    __slots__ = ("place",)

    def __init__(self, place: Place) -> None:
        self.place = place


class HumanTurn(Event):
    """A person's own words. `via` is prompt, queued, rejection or answer."""

    __slots__ = ("answers", "text", "typed", "via")

    def __init__(
        self, place: Place, text: str, via: str = "prompt", answers: dict[str, str] | None = None
    ) -> None:
        self.place, self.text, self.via = place, text, via
        self.typed = text  # of an answer, only what was not picked from the options
        self.answers = answers or {}  # question to answer, when `via` is answer


class AssistantText(Event):
    __slots__ = ("text",)

    def __init__(self, place: Place, text: str) -> None:
        self.place, self.text = place, text


class ToolCall(Event):
    __slots__ = ("id", "input", "tool")

    def __init__(self, place: Place, call_id: str, tool: str, arguments: dict[str, Any]) -> None:
        self.place, self.id, self.tool, self.input = place, call_id, tool, arguments


class ToolResult(Event):
    """How a call ended. `status` is ok, failed, or rejected when a person refused it."""

    __slots__ = ("details", "id", "ref", "status", "text")

    def __init__(
        self, place: Place, call_id: str, text: str, status: str = "ok", details: Any = None
    ) -> None:
        self.place, self.id, self.text, self.status = place, call_id, text, status
        self.ref = call_id  # the call under which the transcript holds it: a poll, for a slow one in Codex
        self.details = details  # the client's structured result, in whatever shape the tool gives it


class FileChanged(Event):
    """The client saw that a file had changed under the agent. `listing` is numbered lines of its new text."""

    __slots__ = ("listing", "path")

    def __init__(self, place: Place, path: str, listing: str) -> None:
        self.place, self.path, self.listing = place, path, listing


class CarriedPlan(Event):
    """A plan that the user approved elsewhere, which the client hands to a fresh conversation."""

    __slots__ = ("text",)

    def __init__(self, place: Place, text: str) -> None:
        self.place, self.text = place, text


class Interrupt(Event):
    """The user pressed Escape."""

    __slots__ = ()


class SentBack(Event):
    """The agent tried to end its turn, and a hook made it go on."""

    __slots__ = ()


class Command(Event):
    """A slash command or skill that the user ran. `name` has no slash, and may have a `plugin:` prefix."""

    __slots__ = ("arguments", "name")

    def __init__(self, place: Place, name: str, arguments: str = "") -> None:
        self.place, self.name, self.arguments = place, name, arguments


class Compaction(Event):
    __slots__ = ()
