"""Copilot CLI as a `Host`. Each conversation has a folder, and only its transcript says whose it is."""

from __future__ import annotations

import os

from learning.hosts.copilot import TITLE
from learning.hosts.copilot.session_files import TRANSCRIPT_NAME, copilot_home, launch_folder, transcript_of
from learning.hosts.loose_json import Json
from learning.hosts.moves import begun_in
from learning.hosts.protocol import Host, RecordReader


class Copilot(Host):
    name = "copilot"
    title = TITLE
    transcript_title = "Copilot CLI transcript"

    record_keys = (b'"session.start"',)
    bookkeeping = (
        b'{"type":"hook.start"',
        b'{"type":"system.message"',
        b'{"type":"session.usage_',
        b'{"type":"session.shutdown"',
        b'{"type":"assistant.turn_',
    )

    def wrote(self, transcript: str) -> bool:
        return os.path.basename(transcript) == TRANSCRIPT_NAME

    def recorded(self, record: Json) -> bool:
        return "parentId" in record and "data" in record

    def reader(self) -> RecordReader:
        from learning.hosts.copilot.copilot_reader import CopilotReader

        return CopilotReader()

    def transcripts(self, root: str, subagents: bool) -> list[str]:
        return begun_in(root, self.all_transcripts(), launch_folder)

    def all_transcripts(self) -> list[str]:
        folder = copilot_home("session-state")
        if not os.path.isdir(folder):
            return []
        if not os.access(folder, os.R_OK):
            return [folder]
        return list(filter(os.path.isfile, map(transcript_of, sorted(os.listdir(folder)))))

    def conversation_id(self, transcript: str) -> str:
        return os.path.basename(os.path.dirname(os.path.abspath(transcript)))

    def unique_name(self, transcript: str) -> str:
        return self.conversation_id(transcript)

    def recorded_id(self, conversation: str, call_id: str, time: str) -> str:
        from learning.hosts.copilot.copilot_reader import call_with

        transcript = transcript_of(conversation)
        return call_with(transcript, call_id, time) if os.access(transcript, os.R_OK) else ""

    def is_running(self) -> bool:
        return bool(os.environ.get("COPILOT_CLI") or self.session_id())

    def session_id(self) -> str:
        return os.environ.get("COPILOT_AGENT_SESSION_ID", "")

    def live_transcript(self) -> str | None:
        transcript = transcript_of(self.session_id())
        return transcript if os.path.isfile(transcript) else None

    def live_launch_folder(self) -> str:
        return launch_folder(transcript_of(self.session_id())) if self.session_id() else ""

    def skill_command(self, name: str) -> str:
        return f"/afterword:{name}"


HOST = Copilot()
