"""Codex as a `Host`. It files its transcripts, the rollouts, by date: only a rollout says whose it is."""

from __future__ import annotations

import os

from learning.hosts.codex.rollout_files import codex_home, exit_code, head_of, rollout_of, runs_a_skill
from learning.hosts.events import Kind
from learning.hosts.hook import UNKNOWN_OUTCOME, HookCall
from learning.hosts.loose_json import Json, jsonl_files, string
from learning.hosts.moves import begun_in
from learning.hosts.protocol import Host, RecordReader


class CodexCall(HookCall):
    """A hook call from Codex, made to read as one from Claude Code."""

    can_ask = False  # Codex takes "ask" for a broken hook, and runs the call
    loads_memory = False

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
        found = begun_in(root, self.all_transcripts(), lambda path: head_of(path).cwd)
        return [path for path in found if subagents or not head_of(path).is_subagent]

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
        return bool(self.session_id())

    def session_id(self) -> str:
        return os.environ.get("CODEX_THREAD_ID", "")

    def live_transcript(self) -> str | None:
        return rollout_of(self.session_id()) if self.session_id() else None

    def live_launch_folder(self) -> str:
        return head_of(self.live_transcript() or "").cwd

    def drafts_folder(self) -> str:
        import tempfile  # hooks have no use for it

        # Outside the project, its sandbox lets the model write only there.
        return os.path.join(tempfile.gettempdir(), f"afterword-drafts-{os.path.basename(self.session_id())}")
