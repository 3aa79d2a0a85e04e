"""The records of a Codex rollout as events, with its tools under the names that Claude Code gives them."""

from __future__ import annotations

from learning.base.store import parse_json
from learning.hosts.claude.records import field, string, text_of
from learning.hosts.events import (
    AssistantText,
    Command,
    Compaction,
    Event,
    HumanTurn,
    Interrupt,
    Place,
    ToolCall,
    ToolResult,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Json = dict[str, Any]

_SHELLS = ("exec_command", "shell", "shell_command", "container.exec")
_PATCHED_FILE = ("*** Update File: ", "*** Add File: ", "*** Delete File: ")
_EXITED = ("Process exited with code ", "Exit code: ")
_RUNNING = "Process running with session ID "
_REFUSED = ("exec command rejected by user", "patch rejected by user", "aborted by user", "aborted")
_FAILED = ("apply_patch verification failed", "exec_command failed", "execution error", "failed ", "error")
_EDITOR_REQUEST = "## My request for Codex:"


class Rollout:
    """Takes the records of one file in order, since only the first says whose they are."""

    def __init__(self) -> None:
        self._session = self._cwd = self._turn = ""
        self._subagent = False
        self._messages = 0
        self._calls: dict[str, ToolCall] = {}
        self._running: dict[str, ToolCall] = {}  # by the number that Codex gives a command still at work

    def events_of(self, record: Json) -> list[Event]:
        kind, payload, time = record.get("type"), record.get("payload"), string(record.get("timestamp"))
        if not isinstance(payload, dict):
            return []
        if kind == "response_item":
            return self._tool_events(payload, time)
        if kind == "event_msg":
            return self._message_events(payload, time)
        if kind == "compacted":
            return [Compaction(self._place(time))]
        if kind == "session_meta" and not self._session:  # a fork repeats its parent's after its own
            self._subagent = field(payload.get("source"), "subagent") is not None
            parent = self._subagent and string(payload.get("parent_thread_id"))
            self._session, self._turn = parent or string(payload.get("id")), string(payload.get("id"))
        if kind in ("session_meta", "turn_context"):
            self._cwd = string(payload.get("cwd")) or self._cwd
        return []

    def _message_events(self, payload: Json, time: str) -> list[Event]:
        """Read here, as the `response_item` copies of messages are mixed with context that Codex adds."""
        kind, text = payload.get("type"), string(payload.get("message")).strip()
        if kind == "item_completed":
            item = payload.get("item")
            kind, text = field(item, "type"), text_of(field(item, "content")).strip()
        if kind == "task_started" and len(turn := string(payload.get("turn_id"))) > 16:  # not a mere count
            self._turn, self._messages = turn, 0
        elif kind == "turn_aborted" and payload.get("reason") == "interrupted":
            return [Interrupt(self._place(time))]
        elif kind in ("agent_message", "AgentMessage") and text:
            return [AssistantText(self._place(time), text)]
        elif kind in ("user_message", "UserMessage") and text and not self._subagent:
            if text[0] == "$" and text[1:2].islower() and "\n" not in text:
                name, _, arguments = text[1:].partition(" ")
                return [Command(self._place(time), name, arguments)]
            return [HumanTurn(self._place(time), text.partition(_EDITOR_REQUEST)[2].strip() or text)]
        return []

    def _tool_events(self, payload: Json, time: str) -> list[Event]:
        kind, call_id = payload.get("type"), string(payload.get("call_id"))
        if call_id and kind in ("function_call", "custom_tool_call", "local_shell_call"):
            tool, arguments = _translate(payload)
            call = self._calls[call_id] = ToolCall(self._place(time, call_id), call_id, tool, arguments)
            return [] if tool == "write_stdin" else [call]
        if kind not in ("function_call_output", "custom_tool_call_output") or call_id not in self._calls:
            return []
        call = self._calls.pop(call_id)
        status, text, process = _outcome(text_of(payload.get("output")))
        place = self._place(time, f"{call_id}:result")
        if call.tool != "write_stdin":
            if process:
                self._running[process] = call
            return [] if process else [ToolResult(place, call_id, text, status)]
        # A slow command ends in a later call that polls it. A failure keeps the id that recorded it.
        started = None if process else self._running.pop(str(call.input.get("session_id")), None)
        if started is None:
            return []
        if status == "ok":
            return [ToolResult(place, started.id, text)]
        return [
            ToolCall(call.place, call_id, started.tool, started.input),
            ToolResult(place, call_id, text, status),
        ]

    def _place(self, time: str, uuid: str = "") -> Place:
        """Records have no ids, so these are made from what a fork copies unchanged."""
        if not uuid:
            self._messages += 1
            uuid = f"{self._turn}:{self._messages}"
        return Place(uuid, time, self._session, self._cwd, self._subagent)


def _translate(payload: Json) -> tuple[str, Json]:
    name = string(payload.get("name")) or "shell"
    arguments = _object(payload.get("arguments") or payload.get("action"))
    if name == "apply_patch":
        return "Edit", _edit(string(payload.get("input") or arguments.get("input")))
    if name not in _SHELLS:
        return name, arguments
    command = arguments.get("cmd") or arguments.get("command")
    if isinstance(command, list):
        words = [string(word) for word in command]
        if words[:1] == ["apply_patch"]:
            return "Edit", _edit(words[-1])
        command = words[2] if len(words) == 3 and words[1] in ("-lc", "-c") else " ".join(words)
    call: Json = {"command": string(command)}
    if "require_escalated" in arguments.values() or arguments.get("with_escalated_permissions"):
        call["dangerouslyDisableSandbox"] = True
    return "Bash", call


def _edit(patch: str) -> Json:
    """A patch as one edit, to the first file that it names."""
    lines = patch.split("\n")
    return {
        "file_path": next((line.partition(": ")[2] for line in lines if line.startswith(_PATCHED_FILE)), ""),
        "old_string": "\n".join(line[1:] for line in lines if line.startswith("-")),
        "new_string": "\n".join(line[1:] for line in lines if line.startswith("+")),
    }


def _outcome(output: str) -> tuple[str, str, str]:
    """The status and text of a call, and the number of its process if that has not ended."""
    wrapped = _object(output) if output.startswith('{"output"') else {}
    code = str(field(wrapped.get("metadata"), "exit_code") or 0) if wrapped else ""
    header, found, text = output.partition("\nOutput:\n")
    for line in header.split("\n", 5)[:5] if found else ():
        if line.startswith(_RUNNING):
            return "ok", text, line[len(_RUNNING) :]
        if line.startswith(_EXITED):
            code = line.rpartition(" ")[2]
    if not code:
        status = (
            "rejected" if output.startswith(_REFUSED) else "failed" if output.startswith(_FAILED) else "ok"
        )
        return status, output, ""
    text = string(wrapped.get("output")) if wrapped else text
    return ("ok", text, "") if code == "0" else ("failed", f"Exit code {code}\n{text}", "")


def _object(value: object) -> Json:
    if isinstance(value, str):
        try:
            value = parse_json(value)
        except ValueError:
            return {}
    return value if isinstance(value, dict) else {}
