"""One call of a hook: what the client sent, and the single reply that it gets."""

from __future__ import annotations

import os

from learning.base.store import dump_json, parse_json
from learning.hosts.roots import main_root

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from learning.hosts.tools import ToolUse

MAX_PAYLOAD_BYTES = 64_000_000
MAX_CONTEXT = 10_000  # past this, the client swaps the text for a preview and a file path
UNKNOWN_OUTCOME = "PostToolUseUnknown"  # our own event: a call has run, and the host cannot say how it went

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


class HookCall:
    """It speaks Claude Code's JSON, which other hosts copy. One that differs has a subclass."""

    can_ask = True  # a hook can put a call to the user
    loads_memory = True  # the host itself shows the model MEMORY.md
    has_skills = True  # /aprende and the others can be run in it

    def __init__(self, event: str, payload: dict[str, Any]) -> None:
        self.event = self._sent_as = event
        self.payload = payload
        self.session = self.text("session_id")
        self.cwd = self.text("cwd") or os.environ.get("CLAUDE_PROJECT_DIR") or os.getcwd()
        self.faults: list[tuple[str, Exception]] = []  # what went wrong, and in which step, for the log
        self._root = ""
        self._tool_use: ToolUse | None = None
        self._for_model: list[str] = []
        self._for_user: list[str] = []
        self._unfinished: list[str] = []
        self._input: dict[str, Any] = {}
        self._reasons: dict[str, list[str]] = {}

    @property
    def launch(self) -> str:
        """The folder in which the conversation began. `cwd` follows the model's `cd`."""
        return os.environ.get("CLAUDE_PROJECT_DIR") or self.cwd

    @property
    def root(self) -> str:
        """The project's main root."""
        if not self._root:
            self._root = main_root(self.launch)
        return self._root

    @property
    def tool_use(self) -> ToolUse:
        """The call that the event is about. The steps share it, so a command or a patch is parsed once."""
        if self._tool_use is None:
            from learning.hosts.tools import ToolUse

            self._tool_use = ToolUse(self.text("tool_name"), self.payload.get("tool_input") or {}, self.cwd)
        return self._tool_use

    @property
    def prompt(self) -> str:
        """What a person typed, or "" if the host wrote the prompt."""
        from learning.hosts.typed import typed_words

        return typed_words(self.text("prompt"))

    @property
    def request(self) -> str:
        """What the model is asked to do: the prompt, or the plan that the user has just approved."""
        from learning.hosts.typed import PLAN_OPENING

        sent = self.text("prompt")
        return sent.removeprefix(PLAN_OPENING) if sent.startswith(PLAN_OPENING) else self.prompt

    def text(self, key: str) -> str:
        """A field of the payload if it is text, else ''."""
        value = self.payload.get(key)
        return value if isinstance(value, str) else ""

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
        return next((action for action in ("deny", "ask") if action in self._reasons), "")

    def withdraw_question(self) -> None:
        """The user has already said yes, so the call is left to the host's own permissions."""
        self._reasons.pop("ask", None)

    def replace_input(self, arguments: dict[str, Any]) -> None:
        """Have the tool called with these instead. The client still checks its permission."""
        self._input = arguments

    def send_back(self, reason: str) -> None:
        """Have the model go on instead of ending its turn, which costs a request."""
        if self.event not in ("Stop", "SubagentStop"):
            raise ValueError(f"{self.event} cannot send the model back")
        self._unfinished.append(reason)

    def reply(self) -> str:
        """Everything that the steps said, as the client's JSON; '' when they said nothing."""
        specific: dict[str, object] = {"updatedInput": self._input} if self._input else {}
        if action := self.decision:
            specific["permissionDecision"] = action if self.can_ask else "deny"
            specific["permissionDecisionReason"] = _join(self._reasons[action])
        if self._for_model:
            specific["additionalContext"] = _join(self._for_model)
        reply: dict[str, Any] = {}
        if specific:
            reply["hookSpecificOutput"] = {"hookEventName": self._sent_as, **specific}
        if self._unfinished:
            reply.update(decision="block", reason=_join(self._unfinished))
        if self._for_user:
            reply["systemMessage"] = _join(self._for_user)
        return dump_json(reply) if reply else ""


def hook_call(event: str, payload: dict[str, Any]) -> HookCall:
    """Setup's hooks name their host. Any that were copied by hand are told by their transcript."""
    transcript = os.path.basename(payload.get("transcript_path") or "")
    if os.environ.get("AFTERWORD_HOST") == "codex" or transcript.startswith("rollout-"):
        from learning.hosts.codex.hook import CodexCall

        return CodexCall(event, payload)
    return HookCall(event, payload)


def read_payload() -> bytes:
    """Standard input is read to its end even if that is too far, so that the client's write does not fail."""
    chunks, size = [], 0
    while chunk := os.read(0, 1 << 16):
        size += len(chunk)
        if size <= MAX_PAYLOAD_BYTES:
            chunks.append(chunk)
    if size > MAX_PAYLOAD_BYTES:
        raise BadPayload(f"the payload is over {MAX_PAYLOAD_BYTES:,} bytes")
    return b"".join(chunks)


def parse_payload(data: bytes) -> dict[str, Any]:
    """It checks the fields that steps rely on."""
    try:
        payload = parse_json(data)
    except ValueError:
        raise BadPayload("the payload is not JSON in UTF-8") from None
    if not isinstance(payload, dict) or not isinstance(payload.get("session_id"), str):
        raise BadPayload("the payload names no conversation")
    for key, expected in _FIELD_TYPES.items():
        if payload.get(key) is not None and not isinstance(payload[key], expected):
            raise BadPayload(f"the payload's {key} has the wrong type")
    return payload


def _join(texts: list[str]) -> str:
    """The texts within the client's cap, which counts as JavaScript does: an emoji is two."""
    text = "\n".join(texts)
    if len(text) <= MAX_CONTEXT // 2:
        return text
    units = text.encode("utf-16-le", "replace")
    if len(units) <= 2 * MAX_CONTEXT:
        return text
    return units[: 2 * MAX_CONTEXT - 2].decode("utf-16-le", "ignore") + "…"
