"""Where Copilot keeps its transcripts, and what one shows without being read through."""

from __future__ import annotations

import os
import time

from learning.base.store import parse_json
from learning.hosts.loose_json import Json, string, table

TRANSCRIPT_NAME = "events.jsonl"
_LONGEST_HEAD = 1024 * 1024
_TAIL = 256 * 1024
# Copilot writes its records in batches, so a hook may start before those that led to it are on disk.
_PAUSES = (0.0, 0.01, 0.02, 0.04, 0.08, 0.15, 0.3, 0.6, 1.0)


def copilot_home(*parts: str) -> str:
    home = os.environ.get("COPILOT_HOME") or os.path.join("~", ".copilot")
    return os.path.join(os.path.abspath(os.path.expanduser(home)), *parts)


def transcript_of(session: str) -> str:
    return copilot_home("session-state", os.path.basename(session), TRANSCRIPT_NAME)


def launch_folder(transcript: str) -> str:
    """Where the conversation began, or "" if the file cannot be read."""
    try:
        with open(transcript, "rb") as file:
            start = _record(file.readline(_LONGEST_HEAD))
    except OSError:
        return ""
    return string(table(table(start, "data"), "context").get("cwd"))


def latest(transcript: str, *kinds: str, size: int = _TAIL) -> list[Json]:
    """The records of these types near the end of a transcript, oldest first."""
    try:
        with open(transcript, "rb") as file:
            file.seek(max(0, os.fstat(file.fileno()).st_size - size))
            lines = file.read().split(b"\n")
    except OSError:
        return []
    starts = tuple(f'{{"type":"{kind}"'.encode() for kind in kinds)
    return [_record(line) for line in lines if line.startswith(starts)]


def wait_for_hook(transcript: str, started: str) -> bool:
    """Wait until the transcript has reached the hook that started at this time. Returns whether it has."""
    for pause in _PAUSES:
        time.sleep(pause)
        if any(string(hook.get("timestamp")) >= started for hook in latest(transcript, "hook.start")[-1:]):
            return True
        if not os.path.isdir(os.path.dirname(transcript)):
            break
    return False


def _record(line: bytes) -> Json:
    try:
        record = parse_json(line)
    except ValueError:
        return {}
    return record if isinstance(record, dict) else {}
