"""The first record of a rollout, which says whose it is."""

from __future__ import annotations

import os

from learning.base.store import parse_json

_LONGEST = 4 * 1024 * 1024


class Head:
    """A subagent's `conversation` is that of the agent which started it."""

    def __init__(self, meta: object) -> None:
        facts = meta if isinstance(meta, dict) else {}
        source, git = facts.get("source"), facts.get("git")
        self.is_subagent = isinstance(source, dict) and "subagent" in source
        self.id, self.cwd = str(facts.get("id") or ""), str(facts.get("cwd") or "")
        self.branch = str(git.get("branch") or "") if isinstance(git, dict) else ""
        self.conversation = self.id
        if self.is_subagent:
            elders = (facts.get("session_id"), facts.get("parent_thread_id"))
            self.conversation = next((str(elder) for elder in elders if elder and elder != self.id), self.id)


_heads: dict[str, Head] = {}  # a first line never changes


def head_of(rollout: str) -> Head:
    if rollout not in _heads:
        if not os.path.isfile(rollout):
            return Head(None)
        try:
            with open(rollout, "rb") as file:
                _heads[rollout] = Head(parse_json(file.readline(_LONGEST))["payload"])
        except (OSError, ValueError, KeyError, TypeError):
            return Head(None)
    return _heads[rollout]
