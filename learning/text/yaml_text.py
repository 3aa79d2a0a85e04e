"""Reading and writing YAML, with no repairs. Every scalar is read as a string, so `no` stays "no"."""

from __future__ import annotations

import json
import re
from typing import Any

import yaml

MAX_DEPTH = 40
MAX_NODES = 100_000

_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_NULLS = ("", "~", "null", "Null", "NULL")
_PLAIN = re.compile(
    r"[^\W\d_][\w .,;()/'+=!?—–-]*(?<! )"
    r"|\d{4}-\d\d-\d\d|\d+\.\d+\.\d+|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}"
)
_LINE_BREAK = re.compile("[\n\r\x85\u2028\u2029]")
_HASH_TAIL = re.compile(r" #\w.*?(?=\s+# |$)")
_OTHER_TYPES = ("y", "n", "yes", "no", "on", "off", "true", "false", "null")


class BadYaml(ValueError):
    """The message names the line and the cause. Lines count from 1, and 0 stands for the whole text."""

    def __init__(self, cause: str, line: int = 0) -> None:
        super().__init__(f"line {line}: {cause}" if line else cause)
        self.line = line


def load_yaml(text: str, *, keep_hashes: bool = False) -> Any:
    """The data in `text`. Raises BadYaml.

    With `keep_hashes` only `# ` starts a comment, so that `title: Fix #12 first` is not cut short unseen.
    """
    node = compose(text)
    if node is None:
        return None
    return _Builder(_LINE_BREAK.split(text), keep_hashes).build(node)


def compose(text: str) -> yaml.Node | None:
    """The node tree, which knows where each value stands. Raises BadYaml."""
    try:
        _check_events(text)
        node: yaml.Node | None = yaml.compose(text, Loader=_LOADER)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 0
        raise BadYaml(f"{error.problem} (check the quotes, and indent with spaces, not tabs)", line) from None
    except yaml.reader.ReaderError as error:
        raise BadYaml(error.reason) from None
    return node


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


def _check_events(text: str) -> None:
    """Refuse deep nesting, and a leading `!`.

    Composing recurses in C, where too much of it is a crash and not an exception. And YAML drops a `!` as a
    tag, which turns `! grep x` into its opposite.
    """
    depth = 0
    for event in yaml.parse(text, Loader=_LOADER):
        if isinstance(event, yaml.CollectionStartEvent):
            depth += 1
        elif isinstance(event, yaml.CollectionEndEvent):
            depth -= 1
        elif isinstance(event, yaml.ScalarEvent) and (event.tag or "").startswith("!") and event.start_mark:
            raise BadYaml("a value that starts with `!` needs quotes", event.start_mark.line + 1)
        if depth > MAX_DEPTH:
            raise BadYaml(f"it is nested more than {MAX_DEPTH} deep")


class _Builder:
    """Turns nodes into data. It refuses what PyYAML lets through: a repeated key, and aliases without end."""

    def __init__(self, lines: list[str], keep_hashes: bool) -> None:
        self._lines = lines
        self._keep_hashes = keep_hashes
        self._budget = MAX_NODES

    def build(self, node: yaml.Node, depth: int = 0) -> Any:
        self._budget -= 1
        if isinstance(node, yaml.ScalarNode):
            self._budget -= len(node.value) // 100
        if self._budget < 0 or depth > MAX_DEPTH:
            raise BadYaml(
                f"it expands to more than {MAX_NODES:,} values or {MAX_DEPTH} levels, aliases included"
            )
        if isinstance(node, yaml.ScalarNode):
            return self._scalar(node)
        if isinstance(node, yaml.SequenceNode):
            return [self.build(child, depth + 1) for child in node.value]
        mapping = {}
        for key, child in node.value:
            if not isinstance(key, yaml.ScalarNode):
                raise BadYaml("a key is not a word", key.start_mark.line + 1)
            if key.value in mapping:
                raise BadYaml(f'"{key.value[:40]}" appears twice', key.start_mark.line + 1)
            mapping[key.value] = self.build(child, depth + 1)
        return mapping

    def _scalar(self, node: yaml.ScalarNode) -> str | None:
        value: str = node.value
        if node.style:
            return value
        end = node.end_mark
        rest = self._lines[end.line][end.column :] if end.line < len(self._lines) else ""
        if not value and rest.lstrip().startswith("#"):
            return ""  # and not None, which passes for a key left out: `text: #region` may lack its quotes
        if value in _NULLS:
            return None
        if self._keep_hashes and (tail := _HASH_TAIL.match(rest)):
            return value + tail[0].rstrip()
        return value
