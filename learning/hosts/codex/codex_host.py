"""Codex as a `Host`. It files its transcripts, the rollouts, by date: only a rollout says whose it is."""

from __future__ import annotations

import os

from learning.hosts.codex.rollout_files import codex_home, exit_code, head_of
from learning.hosts.events import Kind
from learning.hosts.hook import UNKNOWN_OUTCOME, HookCall
from learning.hosts.loose_json import Json, jsonl_files, string
from learning.hosts.moves import former_roots
from learning.hosts.protocol import Host, RecordReader
from learning.hosts.roots import is_within, main_root


class CodexCall(HookCall):
    """A hook call from Codex, made to read as one from Claude Code."""

    can_ask = False  # Codex takes "ask" for a broken hook, and runs the call
    loads_memory = False
    has_skills = False

    def __init__(self, event: str, payload: Json) -> None:
        super().__init__(event, payload)
        if event == "PostToolUse" and self.tool_use.kind is Kind.SHELL:
            self._find_outcome()

    @property
    def launch(self) -> str:
        began_in = head_of(self.transcript).cwd
        return began_in if os.path.isdir(began_in) else self.cwd

    @property
    def prompt(self) -> str:
        return "" if self.agent_id else super().prompt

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


class Codex(Host):
    name = "codex"
    title = "Codex"
    transcript_title = "Codex rollout"

    record_keys = (b'"session_meta"',)
    refusal_signs = (b'"turn_aborted"',)

    def sent(self, payload: Json) -> bool:
        return self.wrote(string(payload.get("transcript_path")))

    def hook_call(self, event: str, payload: Json) -> HookCall:
        return CodexCall(event, payload)

    def wrote(self, transcript: str) -> bool:
        return os.path.basename(transcript).startswith("rollout-")

    def recorded(self, record: Json) -> bool:
        return "payload" in record and "uuid" not in record

    def reader(self) -> RecordReader:
        from learning.hosts.codex.rollouts import Rollout

        return Rollout()

    def transcripts(self, root: str, subagents: bool) -> list[str]:
        roots = [root, *former_roots(root)]
        verdicts: dict[str, bool] = {}
        found = []
        for path in self.all_transcripts():
            head = head_of(path)
            if head.cwd not in verdicts:
                verdicts[head.cwd] = _belongs(head.cwd, roots)
            may_belong = verdicts[head.cwd] or not os.access(path, os.R_OK)  # so that the reader names it
            if may_belong and (subagents or not head.is_subagent):
                found.append(path)
        return found

    def all_transcripts(self) -> list[str]:
        found = []
        for folder in (codex_home("sessions"), codex_home("archived_sessions")):
            if os.path.isdir(folder):
                found += jsonl_files(folder)
        return found

    def subagents_of(self, transcript: str) -> list[str]:
        own = head_of(transcript).id
        found = []
        for path in self.all_transcripts():
            head = head_of(path)
            if head.is_subagent and head.conversation == own and head.id != own:
                found.append(path)
        return found

    def conversation_id(self, transcript: str) -> str:
        return head_of(transcript).conversation or os.path.splitext(os.path.basename(transcript))[0]

    def is_running(self) -> bool:
        return bool(os.environ.get("CODEX_THREAD_ID"))


def _belongs(cwd: str, roots: list[str]) -> bool:
    """Whether a conversation begun in `cwd` is the project's.

    A repository nested in the project is another one; a plain subfolder of a plain folder is not.
    """
    if not os.path.isabs(cwd) or "\0" in cwd:
        return False
    owner = main_root(cwd)
    is_plain = not os.path.exists(os.path.join(owner, ".git"))
    return any(owner == root or (is_plain and is_within(owner, root)) for root in roots)
