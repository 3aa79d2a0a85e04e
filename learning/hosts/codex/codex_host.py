"""Codex as a `Host`. It files its transcripts, the rollouts, by date: only a rollout says whose it is."""

from __future__ import annotations

import os

from learning.hosts.codex import ROLLOUT_PREFIX, TITLE
from learning.hosts.codex.rollout_files import codex_home, head_of, rollout_of
from learning.hosts.loose_json import Json, jsonl_files
from learning.hosts.moves import begun_in
from learning.hosts.protocol import Host, RecordReader


class Codex(Host):
    name = "codex"
    title = TITLE
    transcript_title = "Codex rollout"

    record_keys = (b'"session_meta"',)

    def wrote(self, transcript: str) -> bool:
        return os.path.basename(transcript).startswith(ROLLOUT_PREFIX)

    def recorded(self, record: Json) -> bool:
        return "payload" in record and "uuid" not in record

    def reader(self) -> RecordReader:
        from learning.hosts.codex.codex_reader import CodexReader

        return CodexReader()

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

    def skill_command(self, name: str) -> str:
        return f"${name}" if os.path.exists(codex_home("skills", name)) else ""


HOST = Codex()
