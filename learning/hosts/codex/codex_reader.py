"""The records of a Codex rollout as events.

A model calls a tool directly, or in code mode from a script. A direct call is recorded as a request, a
completed item and an output, all with one id; a script's call only as the item. Each is given once.
"""

from __future__ import annotations

import os

from learning.hosts.codex import codex_tools
from learning.hosts.codex.codex_tools import Outcome, Request
from learning.hosts.codex.rollout_files import Head, runs_a_skill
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
from learning.hosts.loose_json import Json, field, string, text_of
from learning.hosts.protocol import RecordReader
from learning.hosts.tools import PATCH
from learning.hosts.typed import typed_words

_SCRIPTING = ("exec", "wait")  # running a script, and waiting for one: only the calls that it makes count
_STOPPED = ("Command blocked by", "apply_patch verification failed")
_IMPORTED = "external-import-turn-"  # opens the id of a turn copied from another agent's transcript


class CodexReader(RecordReader):
    """Takes the records of one file in order, since only the first says whose they are."""

    def __init__(self) -> None:
        self._head = Head(None)
        self._cwd = ""
        self._turn = ""
        self._messages = 0
        self._is_imported = False
        self._code = codex_tools.Script("")  # the latest
        self._open: dict[str, ToolCall] = {}  # direct calls that have no result yet
        self._running: dict[str, str] = {}  # their ids, by the number that Codex gives a slow command

    def read(self, record: Json) -> list[Event]:
        kind = record.get("type")
        payload = record.get("payload")
        time = string(record.get("timestamp"))
        if not isinstance(payload, dict):
            return []
        if turn := string(payload.get("turn_id")):
            self._is_imported = turn.startswith(_IMPORTED)
        if self._is_imported:
            return []
        if kind == "response_item":
            return self._direct_events(payload, time)
        if kind == "event_msg":
            return self._item_events(payload.get("item"), time) or self._message_events(payload, time)
        if kind == "compacted":
            return [Compaction(self._place(time))]
        if kind == "session_meta" and not self._head.id:  # a fork repeats its parent's after its own
            self._head = Head(payload)
            self._turn = self._head.id
        if kind in ("session_meta", "turn_context"):
            self._cwd = string(payload.get("cwd")) or self._cwd
        return []

    def _message_events(self, payload: Json, time: str) -> list[Event]:
        """What was said. The `response_item` copies are not used, since Codex mixes its context into them."""
        kind = payload.get("type")
        text = string(payload.get("message")).strip()
        if kind == "item_completed":
            item = payload.get("item")
            kind = field(item, "type")
            text = text_of(field(item, "content")).strip()
        if kind == "task_started" and len(turn := string(payload.get("turn_id"))) > 16:  # not a mere count
            self._turn = turn
            self._messages = 0
        elif kind == "turn_aborted" and payload.get("reason") == "interrupted":
            return [Interrupt(self._place(time))]
        elif kind in ("agent_message", "AgentMessage") and text:
            return [AssistantText(self._place(time), text)]
        elif kind in ("user_message", "UserMessage") and not self._head.is_subagent:
            return self._prompt_events(text, time) if text else []
        return []

    def _prompt_events(self, prompt: str, time: str) -> list[Event]:
        place = self._place(time)
        text = typed_words(prompt)
        if runs_a_skill(text):
            name, _, arguments = text[1:].partition(" ")
            return [Command(place, name, arguments)]
        return [HumanTurn(place, text)] if text else []

    def _item_events(self, item: object, time: str) -> list[Event]:
        if not isinstance(item, dict) or not (call_id := string(item.get("id"))):
            return []
        if item.get("type") == "SubAgentActivity" and (call := self._open.pop(call_id, None)):
            result = self._result(call, time, Outcome("ok", string(item.get("agent_path"))))
            result.details = {"agentId": string(item.get("agent_thread_id"))}
            return [result]
        if not (done := codex_tools.carried_out(item)):
            return []
        call = self._open.pop(call_id, None)
        if call:
            return [self._result(call, time, codex_tools.ended(item))]
        if done.tool in ("Bash", PATCH):
            self._code.finished += 1
        call = self._call(call_id, time, done)
        return [call, self._result(call, time, codex_tools.ended(item))]

    def _direct_events(self, payload: Json, time: str) -> list[Event]:
        kind = payload.get("type")
        call_id = string(payload.get("call_id"))
        if call_id and kind in ("function_call", "custom_tool_call", "local_shell_call"):
            call = self._call(call_id, time, codex_tools.requested(payload))
            if call.tool == "exec":
                self._code = codex_tools.Script(string(payload.get("input")))
            if call.tool in _SCRIPTING:
                return []
            self._open[call_id] = call
            return [] if call.tool == "write_stdin" else [call]
        if kind not in ("function_call_output", "custom_tool_call_output"):
            return []
        output = text_of(payload.get("output"))
        if call_id in self._open:
            return self._output_events(self._open[call_id], output, time)
        return self._stopped_events(call_id, codex_tools.script_error(output), time)

    def _stopped_events(self, call_id: str, error: str, time: str) -> list[Event]:
        """The call at which a script stopped. An error in its own JavaScript is no call's."""
        if not error.startswith(_STOPPED) or not (request := self._code.stopped_request()):
            return []
        call = self._call(call_id, time, codex_tools.requested(request))
        return [call, self._result(call, time, Outcome("failed", error))]

    def _output_events(self, call: ToolCall, output: str, time: str) -> list[Event]:
        outcome = codex_tools.answered(output)
        call_id = call.id
        if call.tool == "write_stdin":  # a slow command ends in a later call that polls it
            del self._open[call.id]
            call_id = self._running.get(str(call.input.get("session_id")), "")
        if outcome.process:
            self._running[outcome.process] = call_id
        elif started := self._open.pop(call_id, None):
            result = self._result(started, time, outcome)
            result.ref = call.id
            return [result]
        return []

    def _call(self, call_id: str, time: str, request: Request) -> ToolCall:
        place = self._place(time, call_id)
        if request.folder:
            place.cwd = os.path.normpath(os.path.join(self._cwd, request.folder))
        return ToolCall(place, call_id, request.tool, request.arguments)

    def _result(self, call: ToolCall, time: str, outcome: Outcome) -> ToolResult:
        return ToolResult(self._place(time, f"{call.id}:result"), call.id, outcome.text, outcome.status)

    def _place(self, time: str, uuid: str = "") -> Place:
        """The place of the current record. Records have no ids, so one is made from what a fork copies."""
        if not uuid:
            self._messages += 1
            uuid = f"{self._turn}:{self._messages}"
        head = self._head
        return Place(uuid, time, head.conversation, self._cwd, head.is_subagent, head.branch)
