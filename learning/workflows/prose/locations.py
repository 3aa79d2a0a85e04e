"""Where prose data lives: what we ship, and what the user has taught, which no update touches.

A hook keeps the snapshots current, so this uses only the standard library.
"""

from __future__ import annotations

import os
from contextlib import AbstractContextManager
from pathlib import Path

from learning.base.home import home_path
from learning.base.store import append_record, locked

SHIPPED = Path(__file__).parent / "shipped"
MAX_PIECE_BYTES = 1024 * 1024
_MAX_ROUNDS_BYTES = 8 * MAX_PIECE_BYTES


def data_path(*parts: str) -> Path:
    return Path(home_path("prose", *parts))


def accumulator_path() -> Path:
    return data_path("learning", "accumulator.md")


def snapshot_path(*parts: str) -> str:
    return home_path("prose", "learning", "snapshots", *parts)


def snapshot_lock() -> AbstractContextManager[None]:
    return locked(home_path("prose", "snapshots.lock"))


def companion(post_review: str, ending: str) -> str:
    """The name of another file in the set of a post-review snapshot."""
    return post_review.removesuffix("post-review.md") + ending


def set_aside(post_review: str, known: str, found: str) -> None:
    """Keep the user's edits from `known` to `found`, which a new snapshot is about to take in."""
    rounds = snapshot_path(companion(post_review, "hand-edits.jsonl"))
    is_full = os.path.exists(rounds) and os.path.getsize(rounds) >= _MAX_ROUNDS_BYTES
    if found.split() != known.split() and not is_full:
        append_record(rounds, {"before": known, "after": found})
