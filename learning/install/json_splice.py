"""Add to and take from a JSON text in place. Every byte outside the entry stays as its owner wrote it."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass

_SPACE = re.compile(r"[ \t\r\n]*")
_DECODER = json.JSONDecoder()


@dataclass(frozen=True)
class _Member:
    key: str | None  # None in an array
    value: object
    start: int
    value_start: int
    end: int


@dataclass(frozen=True)
class _Container:
    start: int  # the two brackets
    end: int
    members: list[_Member]

    def get(self, key: str) -> _Member | None:
        """The member with this key. Of two, the last is the one that counts."""
        return next((member for member in reversed(self.members) if member.key == key), None)


def append(text: str, keys: Sequence[str], item: object) -> str:
    """Add an item to the array at `keys`, making the array and its parents if need be."""
    container, missing = _descend(text, keys)
    if missing:
        return _insert(text, container, missing[0], _nest(missing[1:], [item]))
    return _insert(text, container, None, item)


def put(text: str, keys: Sequence[str], value: object) -> str:
    """Set the value at `keys`, making its parents if need be."""
    container, missing = _descend(text, keys[:-1])
    if not missing and (member := container.get(keys[-1])):
        return text[: member.value_start] + json.dumps(value, ensure_ascii=False) + text[member.end :]
    key, *inner = [*missing, keys[-1]]
    return _insert(text, container, key, _nest(inner, value))


def discard(text: str, keys: Sequence[str], item: object) -> str:
    """Take the last such item out of the array at `keys`, if it is there."""
    container, missing = _descend(text, keys)
    matches = [member for member in container.members if member.value == item]
    if missing or not matches:
        return text
    return _cut(text, container, matches[-1])


def drop(text: str, keys: Sequence[str]) -> str:
    """Take out the key at `keys`, if it is there."""
    container, missing = _descend(text, keys[:-1])
    member = container.get(keys[-1])
    if missing or not member:
        return text
    return _cut(text, container, member)


def _descend(text: str, keys: Sequence[str]) -> tuple[_Container, Sequence[str]]:
    """The deepest container on the way to `keys`, and the keys that are missing below it."""
    container = _container_at(text, _skip(text, 0))
    for depth, key in enumerate(keys):
        if not (member := container.get(key)):
            return container, keys[depth:]
        container = _container_at(text, member.value_start)
    return container, ()


def _container_at(text: str, start: int) -> _Container:
    members = []
    at = _skip(text, start + 1)
    while text[at] not in "]}":
        key = None
        value_start = at
        if text[start] == "{":
            key, colon = _DECODER.raw_decode(text, at)
            value_start = _skip(text, _skip(text, colon) + 1)
        value, end = _DECODER.raw_decode(text, value_start)
        members.append(_Member(key, value, at, value_start, end))
        at = _skip(text, end)
        if text[at] == ",":
            at = _skip(text, at + 1)
    return _Container(start, at, members)


def _insert(text: str, container: _Container, key: str | None, value: object) -> str:
    """Write a last member, laid out as its neighbours are."""
    indented = re.search(r"\n([ \t]+)\S", text)
    step = indented[1] if indented else "  "
    if container.members:
        last = container.members[-1]
        before = text[: last.start]
        lead = before[len(before.rstrip()) :]
        comma = ","
        at = last.end
        trail = ""
    else:
        line = text[: container.start].rpartition("\n")[2]
        margin = "\n" + line[: _skip(line, 0)]
        lead = margin + step
        comma = ""
        at = container.start + 1
        trail = "" if at < container.end else margin
    body = json.dumps(value, ensure_ascii=False, indent=step if "\n" in lead else None)
    entry = body.replace("\n", "\n" + lead.rpartition("\n")[2])
    if key is not None:
        entry = f"{json.dumps(key, ensure_ascii=False)}: {entry}"
    return text[:at] + comma + lead + entry + trail + text[at:]


def _cut(text: str, container: _Container, member: _Member) -> str:
    index = container.members.index(member)
    if index:
        start = container.members[index - 1].end
        end = member.end
    elif len(container.members) > 1:
        start = member.start
        end = container.members[1].start
    else:
        start = container.start + 1
        end = container.end
    return text[:start] + text[end:]


def _nest(keys: Sequence[str], value: object) -> object:
    return {keys[0]: _nest(keys[1:], value)} if keys else value


def _skip(text: str, at: int) -> int:
    match = _SPACE.match(text, at)
    assert match
    return match.end()
