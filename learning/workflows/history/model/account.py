"""Whose account answers `scan --model`. The launcher asks before any library is installed."""

from __future__ import annotations

import os
import shutil


def claude_to_use() -> str | None:
    """The user's own `claude` command, unless they have set a key. With None, the API is used."""
    has_key = os.environ.get("ANTHROPIC_API_KEY") or os.environ.get("ANTHROPIC_AUTH_TOKEN")
    return None if has_key else shutil.which("claude")
