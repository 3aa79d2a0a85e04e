"""A hook call from Codex, made to read as one from Claude Code."""

from __future__ import annotations

import os
import time

from learning.base.store import parse_json
from learning.hosts.codex.head import head_of
from learning.hosts.hook import UNKNOWN_OUTCOME, HookCall

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# A command's record is nearly always the last, and on disk before the hook starts.
_LOOKS = ((0.0, 64 * 1024), (0.0, 8 * 1024 * 1024), (0.02, 8 * 1024 * 1024), (0.1, 8 * 1024 * 1024))


class CodexCall(HookCall):
    can_ask = False  # Codex takes "ask" for a broken hook, and runs the call
    loads_memory = False
    has_skills = False

    def __init__(self, event: str, payload: dict[str, Any]) -> None:
        super().__init__(event, payload)
        if event == "PostToolUse" and self.text("tool_name") == "Bash":
            self._find_outcome()

    @property
    def launch(self) -> str:
        began_in = head_of(self.text("transcript_path")).cwd
        return began_in if os.path.isdir(began_in) else self.cwd

    @property
    def prompt(self) -> str:
        return "" if self.text("agent_id") else super().prompt

    def _find_outcome(self) -> None:
        """The payload is the same whether the command failed or not. Only the rollout has its exit code."""
        code, output = (
            _exit_code(self.text("transcript_path"), self.text("tool_use_id")),
            self.text("tool_response"),
        )
        if code is None:
            self.event = UNKNOWN_OUTCOME
        elif code:
            self.event = "PostToolUseFailure"
            self.error = self.payload["error"] = f"Exit code {code}\n{output}"
        else:
            self.payload["tool_response"] = {"stdout": output}


def _exit_code(rollout: str, call_id: str) -> int | None:
    if not (call_id and os.path.isfile(rollout) and os.access(rollout, os.R_OK)):
        return None
    for pause, size in _LOOKS:
        if pause:
            time.sleep(pause)
        with open(rollout, "rb") as file:
            file.seek(max(0, os.fstat(file.fileno()).st_size - size))
            lines = file.read().split(b"\n")
        for line in reversed(lines):
            if call_id.encode() in line and (item := _item_on(line)).get("id") == call_id:
                return item["exit_code"] if isinstance(item.get("exit_code"), int) else None
    return None


def _item_on(line: bytes) -> dict[str, Any]:
    try:
        return dict(parse_json(line)["payload"]["item"])
    except (ValueError, KeyError, TypeError):
        return {}
