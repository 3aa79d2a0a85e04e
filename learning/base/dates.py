"""Read times and dates, as we write them and as other people's files spell them."""

from __future__ import annotations

from datetime import date, datetime, timezone

# Day-first and month-first numbers are left out: 03/04/2026 cannot be read without guessing.
_DAY_FORMATS = ("%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%Y%m%d", "%d %B %Y", "%d %b %Y", "%B %d %Y", "%b %d %Y")


def parse_time(text: str) -> float | None:
    """Seconds since the epoch, from RFC 3339. No zone means UTC."""
    whole, _, rest = text.strip().upper().replace("Z", "+00:00").partition(".")
    zone = rest.lstrip("0123456789")  # before 3.11, Python reads only some lengths of fraction
    try:
        moment = datetime.fromisoformat(whole + zone)
    except ValueError:
        return None
    fraction = float("0." + rest.removesuffix(zone))
    if not moment.tzinfo:
        moment = moment.replace(tzinfo=timezone.utc)
    return moment.timestamp() + fraction


def parse_day(text: str) -> date | None:
    """A date in any spelling that has one reading, with or without a time after it."""
    spelled = " ".join(text.replace(",", " ").split())
    for candidate in (spelled, spelled.partition("T")[0], spelled.partition(" ")[0]):
        for form in _DAY_FORMATS:
            try:
                return datetime.strptime(candidate, form).date()
            except ValueError:
                continue
    return None
