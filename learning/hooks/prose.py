"""Keep the last snapshot of a piece current, so that what the model writes is never learned as the user's."""

from __future__ import annotations

import os

from learning.base.store import append_record, read_json, write_private
from learning.hosts.tools import EDIT_TOOLS
from learning.workflows.prose.snapshot_names import MAX_PIECE_BYTES, companion, snapshot_lock, snapshot_path

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from learning.hosts.hook import HookCall

_MAX_ROUNDS_BYTES = 8 * MAX_PIECE_BYTES
_HOOK_DELAY = 2.0  # seconds from the end of a command to this hook, on a slow machine
_READERS = ("afterword", "cat", "cd", "diff", "echo", "grep", "head", "ls", "rg", "tail", "wc")


def after_write(call: HookCall) -> None:
    entries = read_json(snapshot_path("manifest.json"), {}).get("snapshots")
    if not isinstance(entries, list):
        return
    latest = {entry["file"]: entry for entry in entries if _is_entry(entry)}
    for path in _written(call, latest):
        with snapshot_lock():
            _follow(call, path, latest[path])


def _is_entry(entry: Any) -> bool:
    return isinstance(entry, dict) and all(isinstance(entry.get(key), str) for key in ("file", "postReview"))


def _written(call: HookCall, pieces: dict[str, Any]) -> list[str]:
    use = call.tool_use
    if use.tool in EDIT_TOOLS:
        return sorted(pieces.keys() & {os.path.realpath(change.path) for change in use.changes})

    import time

    # A shell command wrote the piece if it names the file, and the file changed while it ran.
    took = call.payload.get("duration_ms")
    started = time.time() - _HOOK_DELAY - (took / 1000 if isinstance(took, (int, float)) else 0)
    named = (path for path in pieces if os.path.basename(path) in use.script and os.path.isfile(path))
    changed = [path for path in named if os.path.getmtime(path) >= started]
    if changed and any(step.command.writes or step.program not in ("", *_READERS) for step in use.steps):
        return changed
    return []


def _follow(call: HookCall, path: str, entry: dict[str, Any]) -> None:
    # The post-review snapshot stays as it is: it shows what the reviewers' advice changed.
    name = os.path.basename(entry["postReview"])
    current = snapshot_path(os.path.basename(entry.get("postFixes") or companion(name, "post-fixes.md")))
    data, last = _piece(path), _piece(current if os.path.exists(current) else snapshot_path(name))
    if data is None or last is None:
        return  # `afterword prose diff` names the file and what is wrong with it
    try:
        known, found = _text(last), _text_before(call, _text(data))
    except UnicodeDecodeError:  # hand edits so far go unlearned, but the model's are not taken for them
        known, found = "", None
    rounds = snapshot_path(companion(name, "hand-edits.jsonl"))
    edited_by_hand = found is not None and found.split() != known.split()
    if edited_by_hand and (not os.path.exists(rounds) or os.path.getsize(rounds) < _MAX_ROUNDS_BYTES):
        # The new snapshot takes in the user's edits so far, so they are set aside first.
        append_record(rounds, {"before": known, "after": found})
    write_private(current, data)


def _piece(path: str) -> bytes | None:
    if not (os.path.isfile(path) and os.access(path, os.R_OK)) or os.path.getsize(path) > MAX_PIECE_BYTES:
        return None
    with open(path, "rb") as file:
        return file.read()


def _text(data: bytes) -> str:
    return data.decode("utf-8").lstrip("\ufeff").replace("\r\n", "\n")


def _text_before(call: HookCall, now: str) -> str | None:
    """What the file held just before this call, if that can be told."""
    response = call.payload.get("tool_response")
    original = response.get("originalFile") if isinstance(response, dict) else None
    if isinstance(original, str) and original:
        return original.lstrip("\ufeff")
    arguments = call.tool_use.arguments
    old, new = arguments.get("old_string"), arguments.get("new_string")
    if isinstance(old, str) and isinstance(new, str) and new and now.count(new) == 1:
        return now.replace(new, old)
    return None
