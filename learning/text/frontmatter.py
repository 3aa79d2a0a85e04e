"""Read frontmatter leniently, and change one key without rewriting the rest."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import Any

import yaml

from learning.base.strings import split_lines
from learning.text.yaml_text import BadYaml, compose, load_yaml, scalar

_OPENING = re.compile(r"\s*---[ \t\xa0]*\n")
_CLOSING = re.compile(r"^(?:---|\.\.\.)[ \t\xa0]*(?:\n|\Z)", re.MULTILINE)
# Text pasted from a page has no-break spaces, and some editors indent with tabs. YAML takes neither.
_ODD_SPACES = re.compile(r"^[ \t\xa0]+|(?<=[:,-])\xa0+", re.MULTILINE)


def split_frontmatter(text: str) -> tuple[dict[str, Any], str]:
    """The keys, whose scalars are all strings, and the body. Raises BadYaml."""
    span = _span(text)
    if not span:
        if _OPENING.match(text):
            raise BadYaml("the frontmatter has no closing ---")
        return {}, text
    start, end, body = span
    fields = load_yaml("\n" * text.count("\n", 0, start) + _plainly_spaced(text[start:end]))
    if not isinstance(fields, (dict, type(None))):
        raise BadYaml("the frontmatter is not a list of keys")
    return fields or {}, text[body:]


def body_start(text: str) -> int:
    """Where the text after the frontmatter begins, whether or not that is valid YAML."""
    span = _span(text)
    return span[2] if span else 0


def render_frontmatter(fields: Mapping[str, object]) -> str:
    """For a new file. Keys whose value is None are left out."""
    return f"---\n{''.join(_entry(key, value, '') for key, value in fields.items())}---\n"


def set_key(text: str, path: Sequence[str], value: object) -> str:
    """Set a key such as ("metadata", "status"), matched in any letter case. Raises BadYaml."""
    before, _ = split_frontmatter(text)
    span = _span(text)
    if not span:
        return render_frontmatter(_nest(path, value)) + text
    start, end, _ = span
    block = _plainly_spaced(text[start:end])
    lines = split_lines(block)
    # YAML would count these as line breaks, and its line numbers must be ours.
    _splice(lines, compose(re.sub("[\r\x85\u2028\u2029]", " ", block)), path, value)
    changed = text[:start] + "".join(lines) + text[end:]
    if _other_keys(split_frontmatter(changed)[0], path) != _other_keys(before, path):
        raise BadYaml(f'"{path[-1]}" cannot be set without disturbing another key')
    return changed


def _plainly_spaced(block: str) -> str:
    """Valid YAML with ordinary spaces stays as it is, tabs in its values included."""
    if "\xa0" not in block and not re.search(r"^\t", block, re.MULTILINE):
        return block
    return _ODD_SPACES.sub(lambda spaces: " " * len(spaces[0]), block)


def _other_keys(fields: object, path: Sequence[str]) -> list[object]:
    """Everything in the frontmatter but the key at `path`."""
    if not path or not isinstance(fields, dict):
        return []
    others: list[object] = []
    for key, value in fields.items():
        if key.lower() == path[0].lower():
            others += _other_keys(value, path[1:])
        else:
            others.append((key, value))
    return others


def _span(text: str) -> tuple[int, int, int] | None:
    opening = _OPENING.match(text)
    closing = opening and _CLOSING.search(text, opening.end())
    return (opening.end(), closing.start(), closing.end()) if opening and closing else None


def _splice(lines: list[str], mapping: yaml.Node | None, path: Sequence[str], value: object) -> None:
    if not isinstance(mapping, yaml.MappingNode):
        lines.append(_entry(path[0], _nest(path[1:], value), ""))
        return
    found = next(((k, v) for k, v in mapping.value if k.value.lower() == path[0].lower()), None)
    if found and path[1:] and isinstance(found[1], yaml.MappingNode):
        _splice(lines, found[1], path[1:], value)
        return
    value = _nest(path[1:], value)
    if mapping.flow_style:
        _splice_flow(lines, mapping, found[1] if found else None, path[0], value)
    elif not found:
        indent = " " * mapping.value[0][0].start_mark.column
        lines.insert(_end_line(mapping), _entry(path[0], value, indent))
    elif _is_bare_word(found[1]) and isinstance(value, (str, bool)):
        _replace(lines, found[1], scalar(value))  # a comment after it stays
    else:
        key, old = found
        entry = _entry(key.value, value, " " * key.start_mark.column)
        lines[key.start_mark.line : max(_end_line(old), key.start_mark.line + 1)] = [entry]


def _splice_flow(
    lines: list[str], mapping: yaml.MappingNode, old: yaml.Node | None, key: str, value: object
) -> None:
    if old:
        _replace(lines, old, ("" if old.value else " ") + _flow(value))
        return
    row, column = mapping.start_mark.line, mapping.start_mark.column + 1
    entry = f"{scalar(key)}: {_flow(value)}{', ' if mapping.value else ''}"
    lines[row] = lines[row][:column] + entry + lines[row][column:]


def _replace(lines: list[str], node: yaml.Node, new: str) -> None:
    start, end = node.start_mark, node.end_mark
    lines[start.line : end.line + 1] = [
        lines[start.line][: start.column] + new + lines[end.line][end.column :]
    ]


def _is_bare_word(node: yaml.Node) -> bool:
    return isinstance(node, yaml.ScalarNode) and not node.style and bool(node.value)


def _end_line(node: yaml.Node) -> int:
    """The line after a node's last. A block's own end mark lies past any comments that follow it."""
    if isinstance(node, yaml.CollectionNode) and not node.flow_style:
        last = node.value[-1]
        return _end_line(last[1] if isinstance(node, yaml.MappingNode) else last)
    return int(node.end_mark.line) + bool(node.end_mark.column)


def _nest(path: Sequence[str], value: Any) -> Any:
    return {path[0]: _nest(path[1:], value)} if path else value


def _entry(key: str, value: object, indent: str) -> str:
    if value is None:
        return ""
    if isinstance(value, Mapping) and value:
        return f"{indent}{scalar(key)}:\n" + "".join(_entry(k, v, indent + "  ") for k, v in value.items())
    return f"{indent}{scalar(key)}: {scalar(value) if isinstance(value, str) else _flow(value)}\n"


def _flow(value: object) -> str:
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{scalar(key)}: {_flow(child)}" for key, child in value.items()) + "}"
    if isinstance(value, (list, tuple)):
        return f"[{', '.join(map(_flow, value))}]"
    text = scalar(value) if isinstance(value, (str, bool)) else str(value)
    return f'"{text}"' if text[0] != '"' and re.search("[,?]", text) else text
