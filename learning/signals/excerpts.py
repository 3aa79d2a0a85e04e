"""As much of a long text as a signal keeps."""

from __future__ import annotations

from learning.base.strings import clip_middle
from learning.secrets.redact import redact
from learning.text.inert import visible

KEY_BLOCK = "PRIVATE KEY"  # the one secret that runs over many lines
_MARGIN = 300


def excerpt(text: str, limit: int) -> str:
    """The head and tail of a text, redacted. Only the words near them are searched, which is much faster."""
    if "\x1b" in text:  # a terminal's escape codes can split a secret, or be glued to it
        return clip_middle(visible(text), limit)
    keep = limit + _MARGIN
    head_end = text.find(" ", keep)
    tail_start = text.rfind(" ", 0, len(text) - keep)
    if len(text) <= 3 * keep or KEY_BLOCK in text or not 0 <= head_end < tail_start:
        return clip_middle(redact(text), limit)
    head = redact(text[:head_end])[: limit * 2 // 3]
    tail = redact(text[tail_start:])[-limit // 3 :]
    return f"{head} […] {tail}"
