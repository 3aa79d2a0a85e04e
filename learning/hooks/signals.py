"""Hook steps that capture signals, and the one reminder."""

from __future__ import annotations

from learning.host.hook import HookCall


def prompt(call: HookCall) -> None:
    pass


def after_tool(call: HookCall) -> None:
    pass


def after_failure(call: HookCall) -> None:
    pass


def stop(call: HookCall) -> None:
    pass
