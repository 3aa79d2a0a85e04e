"""The conversations of every host. Skills run in Claude Code, so the live one is always its."""

from __future__ import annotations

import os

from learning.hosts import other_agents
from learning.hosts.claude import host as claude
from learning.hosts.claude.paths import live_launch_folder, live_transcript, session_id
from learning.hosts.codex import host as codex

TYPE_CHECKING = False
if TYPE_CHECKING:
    from learning.hosts.protocol import Host

__all__ = ["live_launch_folder", "live_transcript", "session_id"]

HOSTS: tuple[Host, ...] = (codex, claude)  # Claude Code takes any file that no other host has named


def inside_client() -> bool:
    """Whether a model runs this command, so that nobody can answer it on a terminal."""
    return any(host.is_running() for host in HOSTS) or other_agents.is_running()


def transcripts_of(root: str | os.PathLike[str], *, subagents: bool = False) -> list[str]:
    return [path for host in HOSTS for path in host.transcripts(os.fspath(root), subagents)]


def all_transcripts() -> list[str]:
    return [path for host in HOSTS for path in host.all_transcripts()]


def subagents_of(transcript: str | os.PathLike[str]) -> list[str]:
    return list(_host_of(transcript).subagents_of(os.fspath(transcript)))


def conversation_id(transcript: str | os.PathLike[str]) -> str:
    return _host_of(transcript).conversation_id(os.fspath(transcript))


def _host_of(transcript: str | os.PathLike[str]) -> Host:
    return next(host for host in HOSTS if host.wrote(os.fspath(transcript)))
