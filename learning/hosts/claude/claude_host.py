"""Claude Code as a `Host`. It files transcripts by launch folder, with subagents' under their parent's."""

from __future__ import annotations

import os
import re

from learning.base.store import dump_json
from learning.hosts.claude import claude_paths
from learning.hosts.claude.claude_call import ClaudeCall
from learning.hosts.hook import HookCall
from learning.hosts.loose_json import Json
from learning.hosts.protocol import Host, RecordReader
from learning.hosts.tools import AskedQuestion

_QUESTION_ENDS = (b'?"', '？"'.encode())
_TURN_OR_CALL = re.compile(rb'"type":\s*"(?:user|tool_use|queued_command)"')


class ClaudeCode(Host):
    name = "claude"
    title = "Claude Code"
    transcript_title = "Claude Code transcript"

    record_keys = (b'"sessionId"', b'"leafUuid"', b'"messageId"', b'"parentUuid"')
    refusal_signs = (b"[Request interrupted", b"doesn't want to", b"user-rejected", b"userFeedback")
    # Most of the bytes that recent versions write are in these.
    bookkeeping = (
        b'{"type":"api-request',
        b'{"type":"file-history-',
        b'{"type":"cost-state"',
        b'{"type":"last-prompt"',
    )
    record_start = '{"parentUuid"'

    def sent(self, payload: Json) -> bool:
        return True

    def hook_call(self, event: str, payload: Json) -> HookCall:
        return ClaudeCall(event, payload)

    def wrote(self, transcript: str) -> bool:
        return True

    def recorded(self, record: Json) -> bool:
        return True

    def reader(self) -> RecordReader:
        from learning.hosts.claude.claude_reader import ClaudeReader

        return ClaudeReader()

    def is_aside(self, line: bytes) -> bool:
        if not (line.startswith(b'{"parentUuid"') and line.endswith(b"}\n")) or _TURN_OR_CALL.search(line):
            return False
        return not any(end in line for end in _QUESTION_ENDS)

    def transcripts(self, root: str, subagents: bool) -> list[str]:
        found = []
        for folder in claude_paths.transcript_folders(root):
            found += claude_paths.transcripts_in(folder, subagents=subagents)
        return found

    def all_transcripts(self) -> list[str]:
        projects = claude_paths.config_path("projects")
        if not os.path.isdir(projects):
            return []
        found = []
        for name in sorted(os.listdir(projects)):
            folder = os.path.join(projects, name)
            if os.access(folder, os.R_OK):
                found += claude_paths.transcripts_in(folder, subagents=True)
            else:
                found.append(folder)
        return found

    def subagents_of(self, transcript: str) -> list[str]:
        return claude_paths.subagents_in(os.path.splitext(transcript)[0])

    def conversation_id(self, transcript: str) -> str:
        return os.path.splitext(os.path.basename(transcript))[0]

    def is_running(self) -> bool:
        return bool(os.environ.get("CLAUDECODE") or self.session_id())

    def session_id(self) -> str:
        return os.environ.get("CLAUDE_CODE_SESSION_ID", "")

    def live_transcript(self) -> str | None:
        if not self.session_id():
            return None
        name = os.path.basename(self.session_id()) + ".jsonl"
        folders = claude_paths.entries_of(claude_paths.config_path("projects"))
        candidates = [os.path.join(folder.path, name) for folder in folders]
        return max(filter(os.path.isfile, candidates), key=os.path.getmtime, default=None)

    def picker_call(self, question: AskedQuestion) -> str:
        from learning.hosts.claude.settings import hooks_obstacle

        if hooks_obstacle(self.live_launch_folder() or os.getcwd()):
            return ""
        return f"Call AskUserQuestion with {dump_json({'questions': [question.as_json()]})}"

    def live_launch_folder(self) -> str:
        transcript = self.live_transcript()
        if launch := os.environ.get("CLAUDE_PROJECT_DIR"):
            return claude_paths.folder_in_use(transcript or "", launch, os.getcwd())
        return claude_paths.launch_folder(transcript) if transcript else ""
