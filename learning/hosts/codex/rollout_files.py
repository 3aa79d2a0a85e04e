"""Where Codex keeps its transcripts, the rollouts, and what one shows without being read through."""

from __future__ import annotations

import os
import time

from learning.base.store import parse_json
from learning.hosts.loose_json import Json, field, table

_LONGEST = 4 * 1024 * 1024
# A command's record is nearly always the last, and on disk before the hook starts.
_LOOKS = ((0.0, 64 * 1024), (0.0, 8 * 1024 * 1024), (0.02, 8 * 1024 * 1024), (0.1, 8 * 1024 * 1024))


def codex_home(*parts: str) -> str:
    home = os.environ.get("CODEX_HOME") or os.path.join("~", ".codex")
    return os.path.join(os.path.abspath(os.path.expanduser(home)), *parts)


class Head:
    """The first record of a rollout. A subagent's `conversation` is that of the agent which started it."""

    def __init__(self, meta: object) -> None:
        self.id = str(field(meta, "id") or "")
        self.cwd = str(field(meta, "cwd") or "")
        self.branch = str(table(meta, "git").get("branch") or "")
        self.is_subagent = "subagent" in table(meta, "source")
        self.conversation = self.id
        if self.is_subagent:
            for elder in (field(meta, "session_id"), field(meta, "parent_thread_id")):
                if elder and elder != self.id:
                    self.conversation = str(elder)
                    break


_heads: dict[str, Head] = {}  # a first line never changes


def head_of(rollout: str) -> Head:
    """Whose rollout this is. The facts are empty if the file cannot be read."""
    if rollout not in _heads:
        if not os.path.isfile(rollout):
            return Head(None)
        try:
            with open(rollout, "rb") as file:
                _heads[rollout] = Head(parse_json(file.readline(_LONGEST))["payload"])
        except (OSError, ValueError, KeyError, TypeError):
            return Head(None)
    return _heads[rollout]


def rollout_of(thread: str) -> str | None:
    """The rollout of the conversation with this id. They are filed by date, so the newest are tried first."""
    for folder, subfolders, names in os.walk(codex_home("sessions")):
        subfolders.sort(reverse=True)
        for name in names:
            if name.endswith(f"-{thread}.jsonl"):
                return os.path.join(folder, name)
    return None


def runs_a_skill(prompt: str) -> bool:
    """Whether it is Codex's form of a slash command, such as `$aprende --review`."""
    return prompt.startswith("$") and prompt[1:2].islower() and "\n" not in prompt


def exit_code(rollout: str, call_id: str) -> int | None:
    """How a command that has just run ended, or None if the rollout does not say."""
    if not (call_id and os.path.isfile(rollout) and os.access(rollout, os.R_OK)):
        return None
    for pause, size in _LOOKS:
        if pause:
            time.sleep(pause)
        with open(rollout, "rb") as file:
            file.seek(max(0, os.fstat(file.fileno()).st_size - size))
            lines = file.read().split(b"\n")
        for line in reversed(lines):
            if call_id.encode() in line and (item := _item_on(line)).get("id") == call_id:
                return item["exit_code"] if isinstance(item.get("exit_code"), int) else None
    return None


def _item_on(line: bytes) -> Json:
    try:
        return dict(parse_json(line)["payload"]["item"])
    except (ValueError, KeyError, TypeError):
        return {}
