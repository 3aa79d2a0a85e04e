"""The hosts that afterword knows."""

from __future__ import annotations

from learning.hosts.hook import HookCall, hook_call, parse_payload


def read_call(event: str, data: bytes) -> HookCall:
    """The call that a host has made with this payload. Raises BadPayload."""
    return hook_call(event, parse_payload(data))
