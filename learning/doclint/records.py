"""Tell a record of one moment from a doc that is meant to stay true. A record rightly names what is gone."""

from __future__ import annotations

import re

_OPENING = 600  # characters in which a record gives its date or status
_ALWAYS_CURRENT = re.compile(r"(?:^|/)(?:claude(?:\.local)?|agents)\.md$|(?:^|/)\.claude/rules/")
_KINDS = (
    "adr|analysis|audit|blog|decision|design|investigation|migration|note|plan|post-?mortem|proposal|report|research"
    "|result|retro(?:spective)?|review|rfc"
)
# A folder of them, or a name that ends in one: `cache-plan.md` is a plan, and `plan-mode.md` is about plans.
_NAMED_AS_ONE = re.compile(
    rf"(?:^|[/_. -])(?:{_KINDS})s?/|[_. -](?:{_KINDS})s?\.\w+$|(?:^|/)(?:plan|report)\.\w+$"
)
_DATE_OR_VERSION = re.compile(r"(?<!\d)20\d\d[-_/]?[01]\d(?:[-_/]?[0-3]\d)?(?!\d)|docs?/(?:.*/)?v\d[\d.x]*/")
_DATED = re.compile(r"^[>*_ -]*(?:date|created|completed)[*_]*:[*_ ]*.*\b20\d\d\b", re.MULTILINE)
_CLOSED = re.compile(
    r"^[>*_ -]*status[*_]*:\W*(?:done|complete|implemented|shipped|superseded|archived|draft|proposed)",
    re.MULTILINE,
)


def is_record(name: str, text: str) -> bool:
    """`name` is the doc's path from the repository's root."""
    name, opening = name.lower(), text[:_OPENING].lower()
    if _ALWAYS_CURRENT.search(name):
        return False
    if _NAMED_AS_ONE.search(name) or _DATE_OR_VERSION.search(name):
        return True
    return bool(_DATED.search(opening) or _CLOSED.search(opening))
