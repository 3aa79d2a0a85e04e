"""YAML as people and models write it: every scalar is a string, so `no` stays "no"."""

from __future__ import annotations

import json
import re
from typing import Any

import yaml

MAX_DEPTH = 40
MAX_NODES = 100_000

_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_NULLS = ("", "~", "null", "Null", "NULL")
_LOOSE_LINE = re.compile(r"^([ \t]*(?:- )?[\w-]+:[ \t]+)([^\s|>].*?)[ \t]*$", re.MULTILINE)
_PLAIN = re.compile(
    r"[^\W\d_][\w .,;()/'+=!?—–-]*(?<! )"
    r"|\d{4}-\d\d-\d\d|\d+\.\d+\.\d+|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}"
)
_LINE_BREAK = re.compile("[\n\r\x85\u2028\u2029]")
_HASH_TAIL = re.compile(r" #\w.*?(?=\s+# |$)")
_OTHER_TYPES = ("y", "n", "yes", "no", "on", "off", "true", "false", "null")


class BadYaml(ValueError):
    """The message names the line and the cause."""


def load_yaml(text: str, *, keep_hashes: bool = False) -> Any:
    """With `keep_hashes`, `title: Fix #12 first` is read whole, and only `# ` starts a comment."""
    node = compose(text)
    lines = _LINE_BREAK.split(text) if keep_hashes and " #" in text else []
    return None if node is None else _value(node, 0, [MAX_NODES], lines)


def compose(text: str) -> yaml.Node | None:
    """The node tree. A value that only lacks its quotes, as in `title: Fix: it`, is read as it was meant."""
    try:
        return _compose(text)
    except yaml.YAMLError as first:
        try:
            return _compose(_LOOSE_LINE.sub(_quote_if_needed, text))
        except yaml.YAMLError:
            mark = getattr(first, "problem_mark", None)
            problem = getattr(first, "problem", None) or getattr(first, "reason", "not valid YAML")
            raise BadYaml(f"line {mark.line + 1}: {problem}" if mark else problem) from None


def scalar(value: str | bool) -> str:
    """One line that any YAML reader takes for this value. Dates and versions stay bare."""
    if isinstance(value, bool):
        return str(value).lower()
    if _PLAIN.fullmatch(value) and value.lower() not in _OTHER_TYPES:
        return value
    quoted = json.dumps(value, ensure_ascii=False)
    return re.sub(
        "[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]", lambda match: f"\\u{ord(match[0]):04x}", quoted
    )


def _compose(text: str) -> yaml.Node | None:
    # Composing recurses in C, where too much nesting is a crash and not an exception.
    depth = 0
    for event in yaml.parse(text, Loader=_LOADER):
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
        if depth > MAX_DEPTH:
            raise BadYaml(f"it is nested more than {MAX_DEPTH} deep")
    node: yaml.Node | None = yaml.compose(text, Loader=_LOADER)
    return node


def _quote_if_needed(line: re.Match[str]) -> str:
    try:
        _compose(f"key: {line[2]}")
    except yaml.YAMLError:
        # An opening quote or bracket that does not close is damage, not a missing pair of quotes.
        if line[2][0] not in "\"'[{" or re.match(r"\[.*\] |\".*\" |'.*' ", line[2]):
            return line[1] + scalar(line[2])
    return line[0]


def _value(node: yaml.Node, depth: int, budget: list[int], lines: list[str]) -> Any:
    budget[0] -= 1 + (len(node.value) // 100 if isinstance(node, yaml.ScalarNode) else 0)
    if budget[0] < 0 or depth > MAX_DEPTH:
        raise BadYaml(f"it expands to more than {MAX_NODES:,} values or {MAX_DEPTH} levels, aliases included")
    if isinstance(node, yaml.ScalarNode):
        return None if not node.style and node.value in _NULLS else node.value + _hash_tail(node, lines)
    if isinstance(node, yaml.SequenceNode):
        return [_value(child, depth + 1, budget, lines) for child in node.value]
    mapping = {}
    for key, child in node.value:
        if not isinstance(key, yaml.ScalarNode):
            raise BadYaml(f"line {key.start_mark.line + 1}: a key is not a word")
        if key.value in mapping:
            raise BadYaml(f'line {key.start_mark.line + 1}: "{key.value[:40]}" appears twice')
        mapping[key.value] = _value(child, depth + 1, budget, lines)
    return mapping


def _hash_tail(node: yaml.ScalarNode, lines: list[str]) -> str:
    """The words after a bare value that YAML took for a comment."""
    end = node.end_mark
    tail = None if node.style or end.line >= len(lines) else _HASH_TAIL.match(lines[end.line], end.column)
    return tail[0].rstrip() if tail else ""
