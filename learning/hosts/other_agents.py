"""Coding agents whose conversations afterword cannot read, known by what they set in a model's shell."""

from __future__ import annotations

import os

# Not those that an editor sets in its user's own terminal too, such as CURSOR_TRACE_ID.
MARKS = (
    "AI_AGENT",  # a convention that several agents follow
    "ANTIGRAVITY_AGENT",
    "AUGMENT_AGENT",
    "CLINE_ACTIVE",
    "CODEX_SANDBOX",
    "COPILOT_AGENT",
    "COPILOT_AGENT_SESSION_ID",
    "COPILOT_CLI",
    "CURSOR_AGENT",
    "GEMINI_CLI",
    "GOOSE_TERMINAL",
    "OPENCODE",
    "PI_CODING_AGENT",
    "QWEN_CODE",
    "TRAE_AI_SHELL_ID",
)
_NAMED = ("amp", "goose")  # in AGENT, which build servers use for other things


def is_running() -> bool:
    return any(map(os.environ.get, MARKS)) or os.environ.get("AGENT", "").lower() in _NAMED
