"""One call of a hook: what the client sent, and the single reply that it gets."""

from __future__ import annotations

import os
from functools import cached_property

from learning.base.store import dump_json, parse_json
from learning.hosts.events import Place, TaskEnded, ToolCall, ToolResult
from learning.hosts.loose_json import Json, field, objects, string
from learning.hosts.roots import main_root
from learning.hosts.tools import ToolUse
from learning.hosts.typed import PLAN_OPENING, ended_tasks, typed_words

MAX_PAYLOAD_BYTES = 64_000_000
MAX_CONTEXT = 10_000  # past this, the client swaps the text for a preview and a file path
UNKNOWN_OUTCOME = "PostToolUseUnknown"  # our own event: a call has run, and the host cannot say how it went
_MAX_ID = 80

# These run Claude Code's hooks, with tools and results of their own. A verdict there would be a guess.
_UNKNOWN_HOSTS = {"cursor_version": "Cursor", "hookEventName": "this agent"}
_FIELD_TYPES = {
    "cwd": str,
    "transcript_path": str,
    "prompt": str,
    "tool_name": str,
    "tool_use_id": str,
    "tool_input": dict,
    "error": str,
}


class BadPayload(Exception):
    """The client's input cannot be used. The message never quotes it."""


class UnknownHost(Exception):
    """An agent that afterword cannot follow has run its hooks. The message is that agent's name."""


class HookCall:
    """An event's facts, and the reply that the steps build up.

    It reads and writes Claude Code's JSON, which other hosts copy. A host that differs has a subclass, which
    translates the payload before this sees it, and the reply after.
    """

    host_title: str  # as its users know the host
    # A line of the transcript has one of these if the user refused a call or pressed Escape.
    refusal_signs: tuple[bytes, ...] = (
        b"[Request interrupted",
        b"doesn't want to",
        b"user-rejected",
        b"userFeedback",
    )
    can_ask = True  # a hook can put a call to the user
    loads_memory = True  # the host itself shows the model MEMORY.md

    def __init__(self, event: str, payload: Json) -> None:
        _check_types(payload)
        self.event = event
        self._payload = payload
        self.session = self._text("session_id")
        self.cwd = self._text("cwd") or os.environ.get("CLAUDE_PROJECT_DIR") or os.getcwd()
        self.transcript = self._text("transcript_path")
        self.agent_id = self._text("agent_id")  # of the subagent that the event is about
        self.source = self._text("source")  # of a start: startup, resume, fork, clear or compact
        self.command_arguments = self._text("command_args")  # of a skill that is about to be loaded
        self.prompt_id = self._text("prompt_id")
        self.call_id = self._text("tool_use_id")
        self.error = self._text("error")
        self.was_interrupted = bool(payload.get("is_interrupt"))
        self.was_sent_back = bool(payload.get("stop_hook_active"))  # already, in this turn
        self.faults: list[tuple[str, Exception]] = []  # what went wrong, and in which step, for the log
        self.extra_seconds = 0.0  # that a step may take beyond the hook's own deadline
        self._sent_as = event
        self._for_model: list[str] = []
        self._for_user: list[str] = []
        self._unfinished: list[str] = []
        self._input: Json = {}
        self._reasons: dict[str, list[str]] = {}

    @cached_property
    def launch(self) -> str:
        """The folder in which the conversation began. `cwd` follows the model's `cd`."""
        return os.environ.get("CLAUDE_PROJECT_DIR") or self.cwd

    @property
    def save_command(self) -> str:
        """What the user types to save a lesson."""
        return "/aprende"

    @property
    def last_reply(self) -> str:
        """The agent's words as it ends its turn."""
        return self._text("last_assistant_message")

    @property
    def plugin_root(self) -> str:
        """The copy of the plugin that the host has loaded, or "" if it runs our hooks some other way."""
        return os.environ.get("CLAUDE_PLUGIN_ROOT", "")

    @cached_property
    def is_sandboxed(self) -> bool:
        """Whether the agent's own commands may be. Only a host that can tell says no."""
        return True

    @cached_property
    def root(self) -> str:
        """The project's main root."""
        return main_root(self.launch)

    @cached_property
    def tool_use(self) -> ToolUse:
        """The call that the event is about. The steps share it, so a command or a patch is parsed once."""
        return ToolUse(self._text("tool_name"), self._payload.get("tool_input") or {}, self.cwd)

    @property
    def tool_call(self) -> ToolCall:
        """The same call, as a transcript would give it."""
        place = Place(session=self.session, cwd=self.cwd)
        return ToolCall(place, self.call_id, self.tool_use.tool, self.tool_use.arguments)

    @property
    def tool_result(self) -> ToolResult:
        """How the call ended, as a transcript would give it."""
        place = Place(session=self.session, cwd=self.cwd)
        if self.event == "PostToolUseFailure":
            return ToolResult(place, self.call_id, self.error, "failed")
        return ToolResult(place, self.call_id, self.output, "ok", self._payload.get("tool_response"))

    @property
    def output(self) -> str:
        """What a command that went well printed."""
        response = self._payload.get("tool_response")
        streams = (field(response, "stdout"), field(response, "stderr"))
        return "\n".join(text for text in streams if isinstance(text, str))

    @property
    def duration_ms(self) -> float:
        """How long the call ran, or 0 if the host does not say."""
        took = self._payload.get("duration_ms")
        return took if isinstance(took, (int, float)) else 0

    @property
    def background_tasks(self) -> list[str]:
        """The ids of the tasks that are still running as the turn ends."""
        tasks = objects(self._payload.get("background_tasks"))
        return [str(task.get("id"))[:_MAX_ID] for task in tasks if task.get("status", "running") == "running"]

    @property
    def background_commands(self) -> list[str]:
        """The ids of the background tasks that are commands, and not agents."""
        tasks = objects(self._payload.get("background_tasks"))
        return [str(task.get("id"))[:_MAX_ID] for task in tasks if task.get("type") in ("shell", "monitor")]

    @property
    def ended_tasks(self) -> list[TaskEnded]:
        """The background tasks whose end is what the host has sent as a prompt."""
        return ended_tasks(self._text("prompt"), Place(session=self.session, cwd=self.cwd))

    @property
    def client_process(self) -> str:
        """What tells this running client from another in the same folder, or "" if the host does not say."""
        return os.environ.get("CLAUDE_PID", "")

    @cached_property
    def prompt(self) -> str:
        """What a person typed, or "" if the host wrote the prompt."""
        return typed_words(self._text("prompt"))

    @property
    def request(self) -> str:
        """What the model is asked to do: the prompt, or the plan that the user has just approved."""
        sent = self._text("prompt")
        if sent.startswith(PLAN_OPENING):
            return sent.removeprefix(PLAN_OPENING)
        return self.prompt

    def _text(self, key: str) -> str:
        """A field of the payload if it is text, else ''."""
        return string(self._payload.get(key))

    def tell_model(self, text: str) -> None:
        """Add context for the model. On Stop it is dropped, since it would force a paid turn."""
        if text and self.event != "Stop":
            self._for_model.append(text)

    def tell_user(self, text: str) -> None:
        """Show a line that the model never sees."""
        if text:
            self._for_user.append(text)

    def decide(self, action: str, reason: str) -> None:
        """Answer "deny" or "ask" before a tool runs; "deny" wins. A hook never grants a permission."""
        if action not in ("deny", "ask") or self.event != "PreToolUse":
            raise ValueError(f"{self.event} cannot decide {action!r}")
        self._reasons.setdefault(action, []).append(reason)

    @property
    def decision(self) -> str:
        """What the steps so far have decided: "deny", "ask" or ""."""
        for action in ("deny", "ask"):
            if action in self._reasons:
                return action
        return ""

    def withdraw_question(self) -> None:
        """The user has already said yes, so the call is left to the host's own permissions."""
        self._reasons.pop("ask", None)

    def ask_instead(self, arguments: Json) -> None:
        """Have the picker that is about to open ask other questions. The user still answers them."""
        self._input = arguments

    def add_to_task(self, text: str) -> None:
        """Have the subagent that is about to start told this too. The host still checks its permission."""
        self._input = {**self.tool_use.arguments, "prompt": f"{self.tool_use.task}\n\n{text}"}

    def send_back(self, reason: str) -> None:
        """Have the model go on instead of ending its turn, which costs a request."""
        if self.event not in ("Stop", "SubagentStop"):
            raise ValueError(f"{self.event} cannot send the model back")
        self._unfinished.append(reason)

    def reply(self) -> str:
        """Everything that the steps said, as the client's JSON; '' when they said nothing."""
        fields = self.reply_fields()
        return dump_json(fields) if fields else ""

    def reply_fields(self) -> Json:
        """The reply before it is encoded, for a subclass to rearrange."""
        specific: Json = {}
        if self._input:
            specific["updatedInput"] = self._input
        if action := self.decision:
            specific["permissionDecision"] = action if self.can_ask else "deny"
            specific["permissionDecisionReason"] = _join(self._reasons[action])
        if self._for_model:
            specific["additionalContext"] = _join(self._for_model)
        reply: Json = {}
        if specific:
            reply["hookSpecificOutput"] = {"hookEventName": self._sent_as, **specific}
        if self._unfinished:
            reply.update(decision="block", reason=_join(self._unfinished))
        if self._for_user:
            reply["systemMessage"] = _join(self._for_user)
        return reply


def read_payload() -> bytes:
    """All of standard input. Even too much is read to its end, so that the client's write does not fail."""
    chunks = []
    size = 0
    while chunk := os.read(0, 1 << 16):
        size += len(chunk)
        if size <= MAX_PAYLOAD_BYTES:
            chunks.append(chunk)
    if size > MAX_PAYLOAD_BYTES:
        raise BadPayload(f"the payload is over {MAX_PAYLOAD_BYTES:,} bytes")
    return b"".join(chunks)


def parse_payload(data: bytes) -> Json:
    """The JSON object that a host sent. Raises BadPayload or UnknownHost."""
    try:
        payload = parse_json(data)
    except ValueError:
        raise BadPayload("the payload is not JSON in UTF-8") from None
    for key, title in _UNKNOWN_HOSTS.items():
        if field(payload, key) is not None:
            raise UnknownHost(title)
    if not isinstance(payload, dict) or not isinstance(payload.get("session_id"), str):
        raise BadPayload("the payload names no conversation")
    return payload


def _check_types(payload: Json) -> None:
    for key, expected in _FIELD_TYPES.items():
        if payload.get(key) is not None and not isinstance(payload[key], expected):
            raise BadPayload(f"the payload's {key} has the wrong type")


def _join(texts: list[str]) -> str:
    """The texts within the client's cap, which counts as JavaScript does: an emoji is two."""
    text = "\n".join(texts)
    if len(text) <= MAX_CONTEXT // 2:
        return text
    units = text.encode("utf-16-le", "replace")
    if len(units) <= 2 * MAX_CONTEXT:
        return text
    return units[: 2 * MAX_CONTEXT - 2].decode("utf-16-le", "ignore") + "…"
