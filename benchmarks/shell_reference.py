"""Which programs a script runs according to tree-sitter-bash, to compare our parser with."""

from __future__ import annotations

import shlex
from collections import Counter
from collections.abc import Iterator

import tree_sitter_bash
from tree_sitter import Language, Node, Parser

from learning.shell.syntax import simple_commands

_BUILT_IN = ("declaration_command", "unset_command", "test_command")
_PARSER = Parser(Language(tree_sitter_bash.language()))


def reference_programs(script: str) -> Counter[str] | None:
    """None if tree-sitter finds a syntax error, and so has no opinion."""
    tree = _PARSER.parse(script.encode()).root_node
    return None if tree.has_error else Counter(_names(tree))


def our_programs(script: str) -> Counter[str]:
    """Without those behind `sudo` or `bash -c`, which a grammar knows nothing of."""
    return Counter(command.words[0] for command in simple_commands(script) if command.words)


def _names(node: Node) -> Iterator[str]:
    if node.type == "command":
        words = [node.child_by_field_name("name"), *node.children_by_field_name("argument")]
        # tree-sitter takes the keyword `time` for a program.
        name = next((text for word in words if word and (text := _text(word)) != "time"), "")
        yield from shlex.split(name)[:1] if "$(" not in name else [name]
    elif node.type in _BUILT_IN and (keyword := _text(node.children[0])) not in ("[[", "(("):
        yield keyword
    for child in node.children:
        yield from _names(child)


def _text(node: Node) -> str:
    return (node.text or b"").decode()
