"""The hosts that afterword works in. A new one is a folder beside `claude`, and its name in `HOST_NAMES`.

A host has three parts. They are loaded by name, so that a tool call's hook pays only for the first, and only
for its own host's:

    NAME_call.py   `CALL`, a `hook.HookCall`: payloads and replies
    NAME_host.py   `HOST`, a `protocol.Host`: transcripts and the live conversation
    NAME_setup.py  `INSTALLATION`, an `installation.Installation`: setup, doctor and instruction files

The folder's `__init__.py` has `sent(payload)`, which says whether that host has started this hook.
"""

from __future__ import annotations

import os
from importlib import import_module
from types import ModuleType

from learning.hosts.hook import HookCall, parse_payload

# The others copy Claude Code's formats, so it comes last, and takes whatever none of them has claimed.
HOST_NAMES = ("copilot", "codex", "claude")


def load(host: str, part: str) -> ModuleType:
    """The module with a host's "call", "host" or "setup"."""
    return import_module(f"learning.hosts.{host}.{host}_{part}")


def read_call(event: str, data: bytes) -> HookCall:
    """The call that a host has made with this payload. Raises BadPayload or UnknownHost.

    The hooks that setup writes name their host. Any others are told by what they are sent.
    """
    payload = parse_payload(data)
    named = os.environ.get("AFTERWORD_HOST")
    for host in HOST_NAMES:
        if host == named or import_module(f"learning.hosts.{host}").sent(payload):
            break
    call: HookCall = load(host, "call").CALL(event, payload)
    return call
