"""Read frontmatter, and change one key without rewriting the rest.

People type it by hand into lessons, memories and skills. The client accepts `description: Use this: that`,
and stored lessons may be indented with tabs or no-break spaces. PyYAML has no option for either, so these two
are mended here before it reads them, and in none of our other YAML.
"""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import yaml

from learning.base.strings import split_lines
from learning.text.yaml_text import BadYaml, compose, load_yaml, scalar

_OPENING = re.compile(r"\s*---[ \t\xa0]*\n")
_CLOSING = re.compile(r"^(?:---|\.\.\.)[ \t\xa0]*(?:\n|\Z)", re.MULTILINE)
_ODD_SPACES = re.compile(r"^[ \t\xa0]+|(?<=[:,-])\xa0+", re.MULTILINE)
# A value that opens a quote or a bracket counts only if more words follow its end. Otherwise it is damaged.
_BARE_VALUE = re.compile(
    r"""(?P<key>[ \t]*(?:- )?[\w-]+:[ \t]+)(?P<value>(?:[^\s|>"'\[{]|(?=\[.*\] \S|".*" \S|'.*' \S)).*)"""
)
# The parser names no line for these, or counts them as the end of one.
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\ufffe\uffff]")
_MOST_UNQUOTED = 100  # each costs one more reading


class _Span(NamedTuple):
    """Offsets in a file: of the keys between the two `---` lines, and of the text after the second."""

    start: int
    end: int
    body: int


def split_frontmatter(text: str) -> tuple[dict[str, Any], str]:
    """The keys, whose scalars are all strings, and the body. Raises BadYaml."""
    span = _span(text)
    if not span:
        if _OPENING.match(text):
            raise BadYaml("the frontmatter has no closing ---")
        return {}, text
    lines_above = "\n" * text.count("\n", 0, span.start)  # so that an error names the line of the file
    block = lines_above + _plainly_spaced(text[span.start : span.end])
    try:
        fields = load_yaml(block)
    except BadYaml:
        fields = load_yaml(_with_missing_quotes(block))
    if fields is not None and not isinstance(fields, dict):
        raise BadYaml("the frontmatter is not a list of keys")
    return fields or {}, text[span.body :]


def body_start(text: str) -> int:
    """Where the text after the frontmatter begins, whether or not that is valid YAML."""
    span = _span(text)
    return span.body if span else 0


def render_frontmatter(fields: Mapping[str, object]) -> str:
    """The frontmatter of a new file. Keys whose value is None are left out."""
    entries = "".join(_entry(key, value, "") for key, value in fields.items())
    return f"---\n{entries}---\n"


def set_key(text: str, path: Sequence[str], value: object) -> str:
    """Set a key such as ("metadata", "status"), matched in any letter case. Raises BadYaml."""
    before, _ = split_frontmatter(text)
    span = _span(text)
    if not span:
        return render_frontmatter(_nest(path, value)) + text
    block = _plainly_spaced(text[span.start : span.end])
    lines = split_lines(block)
    # YAML would count these as line breaks, and its line numbers must be ours.
    mapping = compose(_with_missing_quotes(re.sub("[\r\x85\u2028\u2029]", " ", block)))
    _splice(lines, mapping, path, value)
    changed = text[: span.start] + "".join(lines) + text[span.end :]
    if _other_keys(split_frontmatter(changed)[0], path) != _other_keys(before, path):
        raise BadYaml(f'"{path[-1]}" cannot be set without disturbing another key')
    return changed


def _with_missing_quotes(block: str) -> str:
    """Valid YAML: the block, with quotes around each value at which the parser stops. Raises BadYaml."""
    lines = [_quoted(line) if _CONTROL.search(line.rstrip("\r\n")) else line for line in split_lines(block)]
    mended = 0
    for _ in range(_MOST_UNQUOTED):
        try:
            compose("".join(lines))
            break
        except BadYaml as error:
            if not (mended < error.line <= len(lines) and _BARE_VALUE.match(lines[error.line - 1])):
                raise
            mended = error.line
            lines[mended - 1] = _quoted(lines[mended - 1])
    return "".join(lines)


def _quoted(line: str) -> str:
    bare = _BARE_VALUE.match(line)
    return f"{bare['key']}{scalar(bare['value'].rstrip())}\n" if bare else line


def _plainly_spaced(block: str) -> str:
    """Spaces in place of the tabs and no-break spaces that YAML refuses. A tab in a value stays."""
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


def _span(text: str) -> _Span | None:
    opening = _OPENING.match(text)
    if not opening:
        return None
    closing = _CLOSING.search(text, opening.end())
    if not closing:
        return None
    return _Span(opening.end(), closing.start(), closing.end())


def _splice(lines: list[str], mapping: yaml.Node | None, path: Sequence[str], value: object) -> None:
    """Change `lines`, from which `mapping` was parsed, so that the key at `path` has this value."""
    name, *deeper = path
    if not isinstance(mapping, yaml.MappingNode):
        lines.append(_entry(name, _nest(deeper, value), ""))
        return
    key, old = _find(mapping, name)
    if deeper and isinstance(old, yaml.MappingNode):
        _splice(lines, old, deeper, value)
        return
    value = _nest(deeper, value)
    if mapping.flow_style:
        _splice_flow(lines, mapping, old, name, value)
    elif key is None or old is None:
        first_key = mapping.value[0][0]
        lines.insert(_end_line(mapping), _entry(name, value, " " * first_key.start_mark.column))
    elif _is_bare_word(old) and isinstance(value, (str, bool)):
        _replace(lines, old, scalar(value))  # a comment after it stays
    else:
        entry = _entry(key.value, value, " " * key.start_mark.column)
        lines[key.start_mark.line : max(_end_line(old), key.start_mark.line + 1)] = [entry]


def _find(mapping: yaml.MappingNode, name: str) -> tuple[yaml.Node | None, yaml.Node | None]:
    for key, value in mapping.value:
        if key.value.lower() == name.lower():
            return key, value
    return None, None


def _splice_flow(
    lines: list[str], mapping: yaml.MappingNode, old: yaml.Node | None, key: str, value: object
) -> None:
    """Set a key in a mapping that is written between braces."""
    if old:
        gap = "" if old.value else " "
        _replace(lines, old, gap + _flow(value))
        return
    entry = f"{scalar(key)}: {_flow(value)}"
    if mapping.value:
        entry += ", "
    row = mapping.start_mark.line
    inside = mapping.start_mark.column + 1
    lines[row] = lines[row][:inside] + entry + lines[row][inside:]


def _replace(lines: list[str], node: yaml.Node, new: str) -> None:
    before = lines[node.start_mark.line][: node.start_mark.column]
    after = lines[node.end_mark.line][node.end_mark.column :]
    lines[node.start_mark.line : node.end_mark.line + 1] = [before + new + after]


def _is_bare_word(node: yaml.Node) -> bool:
    return isinstance(node, yaml.ScalarNode) and not node.style and bool(node.value)


def _end_line(node: yaml.Node) -> int:
    """The line after a node's last. A block's own end mark lies past any comments that follow it."""
    if isinstance(node, yaml.MappingNode) and not node.flow_style:
        _, last_value = node.value[-1]
        return _end_line(last_value)
    if isinstance(node, yaml.SequenceNode) and not node.flow_style:
        return _end_line(node.value[-1])
    line: int = node.end_mark.line
    return line + 1 if node.end_mark.column else line


def _nest(path: Sequence[str], value: object) -> Any:
    for name in reversed(path):
        value = {name: value}
    return value


def _entry(key: str, value: object, indent: str) -> str:
    """The lines for one key: a mapping as a block, and anything else on the key's line."""
    if value is None:
        return ""
    label = f"{indent}{scalar(key)}:"
    if isinstance(value, Mapping) and value:
        children = "".join(_entry(name, child, indent + "  ") for name, child in value.items())
        return f"{label}\n{children}"
    if isinstance(value, str):
        return f"{label} {scalar(value)}\n"
    return f"{label} {_flow(value)}\n"


def _flow(value: object) -> str:
    """The value as it is written between brackets, where a comma or a question mark needs quotes too."""
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{scalar(key)}: {_flow(child)}" for key, child in value.items()) + "}"
    if isinstance(value, (list, tuple)):
        return f"[{', '.join(map(_flow, value))}]"
    text = scalar(value) if isinstance(value, (str, bool)) else str(value)
    if not text.startswith('"') and re.search("[,?]", text):
        return f'"{text}"'
    return text
