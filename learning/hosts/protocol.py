"""What afterword needs from a coding agent. Each one's `host` module has these functions.

Its hooks are a `hook.HookCall`, subclassed where they differ, and chosen without loading any of this.
Learnings have one place whichever host is running: see `folders`.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import Protocol


class Host(Protocol):
    def is_running(self) -> bool:
        """Whether its model is the one who runs this command."""

    def wrote(self, transcript: str) -> bool:
        """Whether this file is named as its transcripts are."""

    def transcripts(self, root: str, subagents: bool) -> Iterable[str]:
        """Those of the conversations begun in the project with this main root."""

    def all_transcripts(self) -> Iterable[str]:
        """Those of every project, with any folder that cannot be listed, for the caller to name."""

    def subagents_of(self, transcript: str) -> Iterable[str]:
        """The transcripts of a conversation's subagents."""

    def conversation_id(self, transcript: str) -> str:
        """The id that its hooks and events give the conversation."""
