"""A hook call from Codex, made to read as one from Claude Code."""

from __future__ import annotations

import os
from functools import cached_property

from learning.hosts.codex import TITLE
from learning.hosts.codex.rollout_files import codex_home, exit_code, head_of, runs_a_skill
from learning.hosts.events import Kind
from learning.hosts.hook import UNKNOWN_OUTCOME, HookCall
from learning.hosts.loose_json import Json


class CodexCall(HookCall):
    host_title = TITLE
    refusal_signs = (b'"turn_aborted"',)
    can_ask = False  # Codex takes "ask" for a broken hook, and runs the call
    loads_memory = False

    def __init__(self, event: str, payload: Json) -> None:
        super().__init__(event, payload)
        if event == "PostToolUse" and self.tool_use.kind is Kind.SHELL:
            self._find_outcome()

    @cached_property
    def launch(self) -> str:
        began_in = head_of(self.transcript).cwd
        return began_in if os.path.isdir(began_in) else self.cwd

    @cached_property
    def prompt(self) -> str:
        text = "" if self.agent_id else super().prompt
        return f"/{text[1:]}" if runs_a_skill(text) else text

    @property
    def save_command(self) -> str:
        if os.path.exists(codex_home("skills", "aprende")):
            return "$aprende"
        return "/aprende --history in Claude Code"

    def _find_outcome(self) -> None:
        """Tell a failed command from one that passed. Their payloads are alike, but the rollout knows."""
        code = exit_code(self.transcript, self.call_id)
        output = self._text("tool_response")
        if code is None:
            self.event = UNKNOWN_OUTCOME
        elif code:
            self.event = "PostToolUseFailure"
            self.error = f"Exit code {code}\n{output}"
        else:
            self._payload["tool_response"] = {"stdout": output}


CALL = CodexCall
