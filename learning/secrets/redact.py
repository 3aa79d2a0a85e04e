"""The one redactor. Everything that afterword stores, prints or sends passes through it.

Hooks call it on every command, so it looks for literal hints first, and imports `re` only when a rule could
match. Rules find spans in the unchanged text, so their order does not matter.
"""

from __future__ import annotations

from learning.secrets.rules import HINTS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from learning.secrets.patterns import SecretPattern

MARK = "[REDACTED]"
_MAX_PASSES = 4


def _by_part(*parts: str) -> dict[str, dict[str, list[SecretPattern]]]:
    """Each hint's rules, under a part that it shares with other hints, so that one look rules out many."""
    groups: dict[str, dict[str, list[SecretPattern]]] = {part: {} for part in parts}
    for hint, rule in HINTS:
        for part in parts:
            if part in hint:
                groups[part].setdefault(hint, []).append(rule)
                break
    return groups


_HINTS_BY_PART = _by_part(
    "pass", "token", "key", "secret", "cred", "auth", "login", "env", "_", "-", ".", ":", "=", ""
)


def redact(text: str) -> str:
    """Return `text` with each secret replaced by `[REDACTED]`. Takes linear time, and is idempotent."""
    # A replacement can uncover a secret that was glued to the one before it, hence the further passes.
    for _ in range(_MAX_PASSES):
        spans = sorted(_secret_spans(text))
        if not spans:
            break
        text = _replace(text, spans)
    return text


def redact_all(value: Any) -> Any:
    """Redact every string in JSON-like data: keys, values, and values that only their key gives away."""
    if isinstance(value, str):
        return redact(value)
    if isinstance(value, (list, tuple)):
        return [redact_all(item) for item in value]
    if isinstance(value, dict):
        return {redact_all(key): _redact_member(key, item) for key, item in value.items()}
    return value


def _redact_member(key: object, value: object) -> Any:
    if isinstance(key, str) and isinstance(value, str) and "\n" not in value:
        start = len(key) + len('"": "')
        member = '"{}": "{}"'.format(key, value.replace('"', "'").replace("\\", "/"))
        spans = sorted(
            (a - start, min(b - start, len(value))) for a, b in _secret_spans(member) if a >= start
        )
        value = _replace(value, spans)
    return redact_all(value)


def _secret_spans(text: str) -> Iterator[tuple[int, int]]:
    lowered, tried = text.lower(), set()
    for shared, rules in _HINTS_BY_PART.items():
        if shared not in lowered:
            continue
        for hint in [hint for hint in rules if hint in lowered]:
            for rule in rules[hint]:
                if rule not in tried and (not rule.confirm or rule.confirm(text, hint)):
                    tried.add(rule)
                    yield from _matches(rule, text)


def _matches(rule: SecretPattern, text: str) -> Iterator[tuple[int, int]]:
    import re

    from learning.secrets.judges import JUDGES

    pattern, allowance = re.compile(rule.pattern), 2 * len(text) + 4096
    places = [found.span() for found in re.finditer(rule.within, text)] if rule.within else [(0, len(text))]
    for at, end in places:
        while match := pattern.search(text, at, end):
            start, at = match.span("value")
            if JUDGES[rule.judge](match):
                yield start, at
            elif match.start() < start and at - start < allowance:
                # A harmless value can hold a secret: `"key": "x PASSWORD=y"`. The allowance keeps it linear.
                allowance -= at - start
                at = start


def _replace(text: str, spans: list[tuple[int, int]]) -> str:
    """Put one mark in place of each run of overlapping spans, which come sorted."""
    pieces: list[str] = []
    done = 0
    for start, end in spans:
        if start > done or not pieces:
            pieces += text[done:start], MARK
        done = max(done, end)
    return "".join(pieces) + text[done:]
