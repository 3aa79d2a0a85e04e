"""The hosts that afterword works in. A new one is a folder beside `claude`, and an entry in `HOSTS`."""

from __future__ import annotations

import os

from learning.hosts.claude.claude_host import ClaudeCode
from learning.hosts.codex.codex_host import Codex
from learning.hosts.copilot.copilot_host import Copilot
from learning.hosts.hook import HookCall, parse_payload
from learning.hosts.protocol import Host

# The others copy Claude Code's formats, so it comes last, and takes whatever none of them has claimed.
HOSTS: tuple[Host, ...] = (Copilot(), Codex(), ClaudeCode())
MAIN_HOST = HOSTS[-1]
REFUSAL_SIGNS = tuple(sign for host in HOSTS for sign in host.refusal_signs)


def read_call(event: str, data: bytes) -> HookCall:
    """The call that a host has made with this payload. Raises BadPayload or UnknownHost.

    The hooks that setup writes name their host. Any others are told by what they are sent.
    """
    payload = parse_payload(data)
    named = os.environ.get("AFTERWORD_HOST")
    host = next(host for host in HOSTS if host.name == named or host.sent(payload))
    return host.hook_call(event, payload)


def host_titles(conjunction: str) -> str:
    """All the hosts, for a sentence: "Claude Code, Codex or Copilot CLI"."""
    *others, last = [host.title for host in reversed(HOSTS)]
    return f"{', '.join(others)} {conjunction} {last}"
