"""Reading a host's JSON, whose shapes change between versions. A value of the wrong type counts as absent."""

from __future__ import annotations

from typing import Any

Json = dict[str, Any]


def field(value: object, key: str) -> object:
    return value.get(key) if isinstance(value, dict) else None


def string(value: object) -> str:
    return value if isinstance(value, str) else ""


def table(parent: object, key: str) -> Json:
    """The object under this key, or an empty one."""
    value = field(parent, key)
    return value if isinstance(value, dict) else {}


def objects(values: object) -> list[Json]:
    """The objects in a list."""
    if not isinstance(values, list):
        return []
    return [value for value in values if isinstance(value, dict)]


def text_of(content: object) -> str:
    """The text of a message, which is a string or a list of blocks."""
    if isinstance(content, str):
        return content
    texts = [string(block.get("text")) for block in objects(content)]
    return "\n".join(filter(None, texts))
