"""Take one change out of a JSON file of ours that later changes have added to."""

from __future__ import annotations

import json
from typing import Any


def revert_json(before: str, after: str, now: str) -> str:
    """`now` without the change that turned `before` into `after`. Raises ValueError.

    An empty text stands for a file that is not there.
    """
    old, new, current = (json.loads(text or "{}") for text in (before, after, now))
    reverted = _revert(old, new, current)
    return now if reverted == current else json.dumps(reverted, indent=2) + "\n"


def _revert(before: Any, after: Any, now: Any) -> Any:
    """None stands for a key that is not there."""
    if now == after:
        return before
    if _all_are(dict, before, after, now):
        return _revert_keys(before or {}, after or {}, now or {})
    if _all_are(list, before, after, now):
        return _revert_entries(before or [], after or [], now or [])
    return now


def _all_are(kind: type, *values: Any) -> bool:
    return all(value is None or isinstance(value, kind) for value in values)


def _revert_keys(before: dict[str, Any], after: dict[str, Any], now: dict[str, Any]) -> dict[str, Any]:
    reverted = dict(now)
    for key in {**before, **after}:
        if before.get(key) == after.get(key):
            continue
        reverted[key] = _revert(before.get(key), after.get(key), now.get(key))
        if reverted[key] is None:
            del reverted[key]
    return reverted


def _revert_entries(before: list[Any], after: list[Any], now: list[Any]) -> list[Any]:
    """Our lists have the oldest entry first, so those that come back go in front."""
    old, new, current = (set(map(json.dumps, entries)) for entries in (before, after, now))
    added, removed = new - old, old - new - current
    restored = [entry for entry in before if json.dumps(entry) in removed]
    return restored + [entry for entry in now if json.dumps(entry) not in added]
