"""The one redactor. Everything that afterword stores, prints or sends passes through it.

Rules find spans in the unchanged text, so their order does not matter.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from learning.secrets import assignments, command_lines, formats, told
from learning.secrets.patterns import Rule, RuleIndex

MARK = "[REDACTED]"
_RULES = RuleIndex([*formats.RULES, *assignments.RULES, *command_lines.RULES, *told.RULES])
_MAX_PASSES = 4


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
    """Redact a value as the rules would where it stands after its key in JSON."""
    if isinstance(key, str) and isinstance(value, str) and "\n" not in value:
        opening = f'"{key}": "'
        needs_no_escapes = value.replace('"', "'").replace("\\", "/")
        spans = []
        for start, end in _secret_spans(f'{opening}{needs_no_escapes}"'):
            if start >= len(opening):
                spans.append((start - len(opening), min(end - len(opening), len(value))))
        value = _replace(value, sorted(spans))
    return redact_all(value)


def _secret_spans(text: str) -> Iterator[tuple[int, int]]:
    for rule in _RULES.hinted_at(text):
        yield from _spans_by(rule, text)


def _spans_by(rule: Rule, text: str) -> Iterator[tuple[int, int]]:
    pattern = re.compile(rule.pattern)
    places = [(0, len(text))]
    if rule.within:
        places = [found.span() for found in re.finditer(rule.within, text)]
    allowance = 2 * len(text) + 4096  # characters that may be read twice, so that the time stays linear
    for at, end in places:
        while match := pattern.search(text, at, end):
            start, at = match.span("value")
            if rule.judge(match):
                yield start, at
            elif match.start() < start and at - start < allowance:
                # A harmless value can hold a secret, as in `"key": "x PASSWORD=y"`.
                allowance -= at - start
                at = start


def _replace(text: str, spans: list[tuple[int, int]]) -> str:
    """Put one mark in place of each run of overlapping spans, which come sorted."""
    pieces: list[str] = []
    done = 0
    for start, end in spans:
        if start > done or not pieces:
            pieces += [text[done:start], MARK]
        done = max(done, end)
    return "".join(pieces) + text[done:]
