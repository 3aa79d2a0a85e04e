"""Times as we write them. `dates` reads them."""

from __future__ import annotations

import time

DAY = 24 * 60 * 60


def timestamp(seconds: float | None = None) -> str:
    """RFC 3339 in UTC, to the second. These sort as text, also against the client's own."""
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(seconds))


def today() -> str:
    """The date on the user's own calendar."""
    return time.strftime("%Y-%m-%d")
