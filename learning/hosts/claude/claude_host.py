"""Claude Code as a `Host`. It files transcripts by launch folder, with subagents' under their parent's."""

from __future__ import annotations

import os
from collections.abc import Sequence
from contextlib import suppress

from learning.base.store import dump_json, parse_json
from learning.hosts.claude import TITLE, permissions, settings
from learning.hosts.claude.claude_call import folder_in_use, is_filed_under
from learning.hosts.layout import (
    SLUG_LIMIT,
    config_path,
    old_slug,
    project_folder,
    slug,
)
from learning.hosts.loose_json import Json, field, string
from learning.hosts.moves import former_roots
from learning.hosts.protocol import Host, ReadRule, RecordReader
from learning.hosts.questions import AskedQuestion, as_arguments
from learning.hosts.roots import is_within, linked_worktrees, main_root


class ClaudeCode(Host):
    name = "claude"
    title = TITLE
    transcript_title = "Claude Code transcript"

    record_keys = (b'"sessionId"', b'"leafUuid"', b'"messageId"', b'"parentUuid"')
    # Most of the bytes that recent versions write are in these.
    bookkeeping = (
        b'{"type":"api-request',
        b'{"type":"file-history-',
        b'{"type":"cost-state"',
        b'{"type":"last-prompt"',
    )
    record_start = '{"parentUuid"'

    def wrote(self, transcript: str) -> bool:
        return True

    def recorded(self, record: Json) -> bool:
        return "uuid" in record

    def reader(self) -> RecordReader:
        from learning.hosts.claude.claude_reader import ClaudeReader

        return ClaudeReader()

    def transcripts(self, root: str, subagents: bool) -> list[str]:
        found = []
        for folder in self.project_folders(root):
            found += _transcripts_in(folder, subagents=subagents)
        return found

    def all_transcripts(self) -> list[str]:
        projects = config_path("projects")
        if not os.path.isdir(projects):
            return []
        found = []
        for name in sorted(os.listdir(projects)):
            folder = os.path.join(projects, name)
            if os.access(folder, os.R_OK):
                found += _transcripts_in(folder, subagents=True)
            else:
                found.append(folder)
        return found

    def project_folders(self, root: str) -> list[str]:
        """Those of conversations begun in the project, its subfolders or its worktrees."""
        checkouts = [root, *linked_worktrees(root), *former_roots(root)]
        exact = {os.path.basename(project_folder(root)), *map(slug, checkouts), *map(old_slug, checkouts)}
        prefixes = tuple(slug(checkout)[: SLUG_LIMIT - 1] for checkout in checkouts)
        found = []
        for entry in _entries_of(config_path("projects")):
            if entry.name in exact or (entry.name.startswith(prefixes) and _begun_in(entry.path, checkouts)):
                found.append(entry.path)
        return found

    def project_folder_of(self, transcript: str) -> str:
        folder = os.path.dirname(transcript)
        return folder if os.path.dirname(folder) == config_path("projects") else ""

    def transcripts_in(self, folder: str) -> list[str]:
        return _transcripts_in(folder)

    def subagents_of(self, transcript: str) -> list[str]:
        return _subagents_in(os.path.splitext(transcript)[0])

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
        folders = _entries_of(config_path("projects"))
        candidates = [os.path.join(folder.path, name) for folder in folders]
        return max(filter(os.path.isfile, candidates), key=os.path.getmtime, default=None)

    def picker_call(self, question: AskedQuestion) -> str:
        if settings.hooks_obstacle(self.live_launch_folder() or os.getcwd()):
            return ""
        return f"Call AskUserQuestion with {dump_json(as_arguments([question]))}"

    def live_launch_folder(self) -> str:
        transcript = self.live_transcript()
        if launch := os.environ.get("CLAUDE_PROJECT_DIR"):
            return folder_in_use(transcript or "", launch, os.getcwd())
        return _launch_folder(transcript) if transcript else ""

    def skill_command(self, name: str) -> str:
        return f"/{name}"

    def memory_is_off(self, launch: str) -> bool:
        return settings.memory_is_off(launch)

    def read_rules(self, launch: str) -> Sequence[ReadRule]:
        return permissions.read_rules(launch)

    def added_folders(self, launch: str) -> list[str]:
        return permissions.added_folders(launch)


HOST = ClaudeCode()


def _transcripts_in(folder: str, *, subagents: bool = False) -> list[str]:
    found = []
    for entry in _entries_of(folder):
        if entry.name.endswith(".jsonl"):
            if subagents or not entry.name.startswith("agent-"):
                found.append(entry.path)
        elif subagents:
            found += _subagents_in(entry.path)
    return found


def _subagents_in(folder: str) -> list[str]:
    """The transcripts of one conversation's subagents. Those of a workflow lie a few folders down."""
    found = []
    for parent, _, names in os.walk(os.path.join(folder, "subagents")):
        found += [os.path.join(parent, name) for name in names if name.endswith(".jsonl")]
    return sorted(found)


def _launch_folder(transcript: str) -> str:
    """The folder in which a conversation began, or to which `/cd` last moved it; "" if it does not say."""
    folder = ""
    with suppress(OSError), open(transcript, "rb") as file:
        for _ in range(200):
            line = file.readline(4 * 1024 * 1024)
            if b'"cwd"' in line and (folder := _folder_in(line, "cwd")):
                break
        if not is_filed_under(transcript, folder):
            for line in file:
                if line.startswith(b'{"type":"relocated"'):
                    folder = _folder_in(line, "relocatedCwd") or folder
    return folder


def _folder_in(line: bytes, key: str) -> str:
    try:
        return string(field(parse_json(line), key))
    except ValueError:
        return ""


def _begun_in(folder: str, checkouts: list[str]) -> bool:
    """Whether a folder of transcripts is the project's. `api/v2` and `api-v2` have one slug."""
    cwd = next(filter(None, map(_launch_folder, _transcripts_in(folder))), "")
    if not any(is_within(cwd, checkout) for checkout in checkouts):
        return False
    # A repository nested in this one is another project; a plain subfolder of a plain folder is not.
    owner = main_root(cwd)
    return owner == checkouts[0] or not os.path.exists(os.path.join(owner, ".git"))


def _entries_of(folder: str) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(folder) as entries:
            return sorted(entries, key=lambda entry: entry.name)
    except OSError:
        return []
