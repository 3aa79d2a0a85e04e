"""Keep the last snapshot of a piece current, so that what the model writes is never learned as the user's."""

from __future__ import annotations

import os
from contextlib import suppress

from learning.base.store import read_json, write_private
from learning.hosts.tools import EDIT_TOOLS
from learning.workflows.prose.locations import (
    MAX_PIECE_BYTES,
    companion,
    set_aside,
    snapshot_lock,
    snapshot_path,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from learning.hosts.hook import HookCall

_HOOK_DELAY = 2.0  # seconds from the end of a command to this hook, on a slow machine
_READERS = ("afterword", "cat", "cd", "diff", "echo", "grep", "head", "ls", "rg", "tail", "wc")


def prompt(call: HookCall) -> None:
    """Copy each piece that the user has edited: a command that writes to it will not say what it replaced."""
    for path, entry in _latest_entries().items():
        known = max(_modified(_last_snapshot(entry)), _modified(_at_prompt(entry)))
        if _modified(path) >= known and (data := _piece(path)) is not None:
            with snapshot_lock():
                write_private(_at_prompt(entry), data)


def after_write(call: HookCall) -> None:
    latest = _latest_entries()
    for path in _written(call, latest):
        with snapshot_lock():
            _follow(call, path, latest[path])


def _latest_entries() -> dict[str, dict[str, Any]]:
    """The last snapshot set of each file."""
    entries = read_json(snapshot_path("manifest.json"), {}).get("snapshots")
    if not isinstance(entries, list):
        return {}
    return {entry["file"]: entry for entry in entries if _is_entry(entry)}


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
    data, last = _piece(path), _piece(_last_snapshot(entry))
    if data is None or last is None:
        return  # `afterword prose diff` names the file and what is wrong with it
    at_prompt = _at_prompt(entry)
    # In another encoding the hand edits so far go unlearned, but the model's are not taken for them.
    with suppress(UnicodeDecodeError):
        if found := _text_before(call, _text(data)) or _text(_piece(at_prompt) or b""):
            set_aside(os.path.basename(entry["postReview"]), _text(last), found)
    write_private(_post_fixes(entry), data)
    with suppress(FileNotFoundError):
        os.unlink(at_prompt)


def _post_fixes(entry: dict[str, Any]) -> str:
    name = entry.get("postFixes") or companion(entry["postReview"], "post-fixes.md")
    return snapshot_path(os.path.basename(name))


def _last_snapshot(entry: dict[str, Any]) -> str:
    path = _post_fixes(entry)
    return path if os.path.exists(path) else snapshot_path(os.path.basename(entry["postReview"]))


def _at_prompt(entry: dict[str, Any]) -> str:
    return snapshot_path(os.path.basename(companion(entry["postReview"], "at-prompt.md")))


def _modified(path: str) -> float:
    return os.path.getmtime(path) if os.path.exists(path) else 0


def _piece(path: str) -> bytes | None:
    if not (os.path.isfile(path) and os.access(path, os.R_OK)) or os.path.getsize(path) > MAX_PIECE_BYTES:
        return None
    with open(path, "rb") as file:
        return file.read()


def _text(data: bytes) -> str:
    return data.decode("utf-8-sig").replace("\r\n", "\n")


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
