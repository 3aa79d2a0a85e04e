"""The records of a Copilot transcript as events. A subagent's are in the same file, with its id."""

from __future__ import annotations

import os
from functools import lru_cache

from learning.hosts.copilot.copilot_tools import POLLS, fingerprint, shell_output, translated
from learning.hosts.copilot.session_files import latest
from learning.hosts.events import (
    AssistantText,
    Command,
    Compaction,
    Event,
    HumanTurn,
    Interrupt,
    Kind,
    Place,
    SentBack,
    ToolCall,
    ToolResult,
)
from learning.hosts.loose_json import Json, field, string, table
from learning.hosts.protocol import RecordReader
from learning.hosts.tools import mcp_name
from learning.hosts.typed import SENT_BACK, typed_words

_REFUSED = "denied-interactively-by-user"
_CONTEXTS = ("session.start", "session.resume", "session.context_changed")


class CopilotReader(RecordReader):
    """Takes the records of one file in order, since only the first says whose they are."""

    def __init__(self) -> None:
        self.running: dict[str, ToolCall] = {}  # commands that have not ended, by the id of their shell
        self._session = ""
        self._context: Json = {}
        self._stop_reason = ""  # it comes back as the next prompt
        self._open: dict[str, ToolCall] = {}
        self._refusals: dict[str, str] = {}  # what the user said, by the id of the call that they refused

    def read(self, record: Json) -> list[Event]:
        kind = record.get("type")
        data = table(record, "data")
        if kind == "user.message":
            return self._prompt_events(data, self._place(record))
        if kind == "assistant.message" and (text := string(data.get("content")).strip()):
            return [AssistantText(self._place(record), text)]
        if kind == "tool.execution_start":
            return self._call_events(data, self._place(record))
        if kind == "tool.execution_complete":
            return self._result_events(data, self._place(record))
        if kind == "abort" and data.get("reason") in ("user_initiated", "user initiated"):
            return [Interrupt(self._place(record))]
        if kind == "session.compaction_complete" and data.get("success"):
            return [Compaction(self._place(record))]
        if kind in _CONTEXTS:
            self._session = self._session or string(data.get("sessionId"))
            self._context = table(data, "context") or data
        elif kind == "hook.end" and data.get("hookType") == "agentStop":
            self._stop_reason = string(field(data.get("output"), "reason")).strip()
        elif kind == "permission.completed" and field(data.get("result"), "kind") == _REFUSED:
            self._refusals[string(data.get("toolCallId"))] = string(data["result"].get("feedback")).strip()
        return []

    def _prompt_events(self, data: Json, place: Place) -> list[Event]:
        prompt = string(data.get("content")).strip()
        source = string(data.get("source")) or "user"
        if place.subagent or source != "user" or data.get("isAutopilotContinuation") or not prompt:
            return []
        if prompt == self._stop_reason or prompt.startswith(SENT_BACK):
            self._stop_reason = ""
            return [SentBack(place)]
        name, *arguments = prompt.split(None, 1)
        if name.startswith("/") and name.count("/") == 1:
            return [Command(place, name[1:], "".join(arguments))]
        text = typed_words(prompt)
        # Either was typed before the agent had finished, so it is no reply to its last words.
        via = "queued" if data.get("delivery") in ("steering", "queued") else "prompt"
        return [HumanTurn(place, text, via)] if text else []

    def _call_events(self, data: Json, place: Place) -> list[Event]:
        tool, arguments = translated(string(data.get("toolName")), data.get("arguments"))
        if server := string(data.get("mcpServerName")):
            tool = mcp_name(server, string(data.get("mcpToolName")))
        call_id = string(data.get("toolCallId"))
        call = ToolCall(place, call_id, tool, arguments)
        self._open[call_id] = call
        return [] if tool in POLLS else [call]

    def _result_events(self, data: Json, place: Place) -> list[Event]:
        call_id = string(data.get("toolCallId"))
        call = self._open.pop(call_id, None)
        error = string(field(data.get("error"), "message"))
        if call_id in self._refusals:
            refusal = ToolResult(place, call_id, error, "rejected")
            words = self._refusals.pop(call_id)
            return [refusal, HumanTurn(place, words, "rejection")] if words else [refusal]
        if not call:
            return []
        if not data.get("success"):
            return [] if call.tool in POLLS else [ToolResult(place, call.id, error, "failed")]
        text = string(field(data.get("result"), "content"))
        if call.kind is Kind.SHELL or call.tool in POLLS:
            return self._command_events(call, text, place)
        details = {"content": [{"text": text}]} if call.kind is Kind.AGENT else None
        return [ToolResult(place, call.id, text, "ok", details)]

    def _command_events(self, call: ToolCall, text: str, place: Place) -> list[Event]:
        """A slow command ends in a later call that polls it."""
        output = shell_output(text)
        if output.code is None:
            if call.kind is Kind.SHELL:
                self.running[output.shell] = call
            return []
        started = call if call.kind is Kind.SHELL else self.running.pop(output.shell, None)
        if not started:
            return []
        if output.code:
            return [ToolResult(place, started.id, output.error, "failed")]
        return [ToolResult(place, started.id, output.text)]

    def _place(self, record: Json) -> Place:
        return Place(
            uuid=string(record.get("id")),
            time=string(record.get("timestamp")),
            session=self._session,
            cwd=string(self._context.get("cwd")),
            subagent=bool(record.get("agentId")),
            branch=string(self._context.get("branch")),
        )


def call_with(transcript: str, wanted: str, time: str) -> str:
    """The id of the last call with this fingerprint to start by a time that is exact to the second, or ""."""
    starts = _starts(transcript, os.path.getsize(transcript)).get(wanted, {})
    for call_id, started in reversed(starts.items()):
        if started[:19] <= time[:19]:
            return call_id
    return ""


@lru_cache(maxsize=64)
def _starts(transcript: str, size: int) -> dict[str, dict[str, str]]:
    """When each call started, by its fingerprint and then its id."""
    starts: dict[str, dict[str, str]] = {}
    for record in latest(transcript, "tool.execution_start", size=size):
        for call in CopilotReader().read(record):
            if isinstance(call, ToolCall):
                starts.setdefault(fingerprint(call.input), {})[call.id] = call.place.time
    return starts
