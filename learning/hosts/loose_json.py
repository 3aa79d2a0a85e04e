"""Finding and reading a host's JSON.

Its shapes change between versions, so a value of the wrong type counts as absent.
"""

from __future__ import annotations

import os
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


def jsonl_files(folder: str) -> list[str]:
    """The .jsonl files below a folder, and then the folders that cannot be listed, to be named."""
    closed: list[OSError] = []
    found = []
    for parent, _, names in os.walk(folder, onerror=closed.append):
        found += [os.path.join(parent, name) for name in names if name.lower().endswith(".jsonl")]
    return sorted(found) + [str(error.filename) for error in closed]
