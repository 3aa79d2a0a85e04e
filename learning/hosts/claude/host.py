"""Claude Code as a `Host`. It files transcripts by launch folder, with subagents' under their parent's."""

from __future__ import annotations

import os

from learning.hosts.claude.paths import (
    config_path,
    session_id,
    subagents_in,
    transcript_folders,
    transcripts_in,
)


def is_running() -> bool:
    return bool(os.environ.get("CLAUDECODE") or session_id())


def wrote(transcript: str) -> bool:
    return True


def transcripts(root: str, subagents: bool) -> list[str]:
    return [
        path for folder in transcript_folders(root) for path in transcripts_in(folder, subagents=subagents)
    ]


def all_transcripts() -> list[str]:
    projects, found = config_path("projects"), []
    if not os.path.isdir(projects):
        return []
    for name in sorted(os.listdir(projects)):
        folder = os.path.join(projects, name)
        found += transcripts_in(folder, subagents=True) if os.access(folder, os.R_OK) else [folder]
    return found


def subagents_of(transcript: str) -> list[str]:
    return subagents_in(os.path.splitext(transcript)[0])


def conversation_id(transcript: str) -> str:
    return os.path.splitext(os.path.basename(transcript))[0]
