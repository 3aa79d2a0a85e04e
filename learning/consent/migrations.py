"""Bring a plan that an earlier release stored, and that still waits, to today's shape.

Each function here rewrites the JSON of one kind of plan, in place. Nothing else knows the earlier shapes.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

VERSION = 2  # the first releases stored no number

Stored = dict[str, Any]


def migrate(plan: Stored) -> Stored:
    """The stored plan in today's shape, less its version."""
    if plan.pop("version", 1) == 1 and (step := _FROM_VERSION_1.get(plan["kind"])):
        step(plan)
    return plan


_FROM_VERSION_1: dict[str, Callable[[Stored], None]] = {}
