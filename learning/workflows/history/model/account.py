"""Whose account answers `scan --model`, and how much of it a run may spend.

The launcher asks this before any library is installed, so it needs none.
"""

from __future__ import annotations

import os
from dataclasses import dataclass

from learning.hosts.one_request import find_command

DEFAULT_BUDGET = 200_000

# What the API adds around a request: role markers and its own wording for the output schema.
_FRAMING_TOKENS = 1_000
_BYTES_PER_TOKEN = 3


def command_to_use() -> str | None:
    """The user's own `claude` command, unless they have set a key. With None, the API is used."""
    has_key = os.environ.get("ANTHROPIC_API_KEY") or os.environ.get("ANTHROPIC_AUTH_TOKEN")
    return None if has_key else find_command()


@dataclass
class Budget:
    """Input and output tokens, counted together."""

    limit: int
    spent: int = 0

    def allows(self, sent: str, longest_reply: int) -> bool:
        """Whether the request fits even at its worst: a token for every byte, and the longest reply."""
        return self.spent + len(sent.encode()) + _FRAMING_TOKENS + longest_reply <= self.limit


def likely_tokens(text: str) -> int:
    """An estimate made here, because asking the API to count would send the text before the user agrees."""
    return len(text.encode()) // _BYTES_PER_TOKEN
