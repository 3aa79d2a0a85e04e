"""Where a piece's snapshots are. A hook keeps them current, so this imports little."""

from __future__ import annotations

from learning.base.home import home_path
from learning.base.store import locked

MAX_PIECE_BYTES = 1024 * 1024


def snapshot_path(*parts: str) -> str:
    return home_path("prose", "learning", "snapshots", *parts)


def snapshot_lock() -> locked:
    return locked(home_path("prose", "snapshots.lock"))


def companion(post_review: str, ending: str) -> str:
    """The name of another file in the set of a post-review snapshot."""
    return post_review.removesuffix("post-review.md") + ending
