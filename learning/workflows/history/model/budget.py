"""A limit on tokens that a run cannot pass."""

from __future__ import annotations

from dataclasses import dataclass

DEFAULT_BUDGET = 200_000

# What the API adds around a request: role markers and its own wording for the output schema.
_FRAMING_TOKENS = 1_000
_BYTES_PER_TOKEN = 3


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
