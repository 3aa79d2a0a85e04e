"""Keep the last snapshot of a piece current, so that what the model writes is never learned as the user's."""

import os
import time
from contextlib import suppress
from typing import NamedTuple, Optional

from learning.base.store import read_json, write_private
from learning.hosts.hook import HookCall
from learning.hosts.loose_json import objects, string
from learning.hosts.views import replacements
from learning.workflows.prose.locations import (
    MAX_PIECE_BYTES,
    companion,
    set_aside,
    snapshot_lock,
    snapshot_path,
)

_HOOK_DELAY = 2.0  # seconds from the end of a command to this hook, on a slow machine
_READERS = ("afterword", "cat", "cd", "diff", "echo", "grep", "head", "ls", "rg", "tail", "wc")


class _Snapshots(NamedTuple):
    """The files of a piece's latest snapshots."""

    post_review: str
    post_fixes: str
    at_prompt: str

    @property
    def last(self) -> str:
        return self.post_fixes if os.path.exists(self.post_fixes) else self.post_review


def prompt(call: HookCall) -> None:
    """Copy each piece that the user has edited: a command that writes to it will not say what it replaced."""
    for path, snapshots in _latest_snapshots().items():
        known = max(_modified(snapshots.last), _modified(snapshots.at_prompt))
        if _modified(path) >= known and (data := _piece(path)) is not None:
            with snapshot_lock():
                write_private(snapshots.at_prompt, data)


def after_write(call: HookCall) -> None:
    """Bring the last snapshot up to date for each piece that the call wrote."""
    latest = _latest_snapshots()
    for path in _written(call, latest):
        with snapshot_lock():
            _follow(call, path, latest[path])


STEPS = {"UserPromptSubmit": prompt, "PostToolUse": after_write}


def _latest_snapshots() -> dict[str, _Snapshots]:
    """The last snapshots of each piece in the manifest. An entry that is damaged is passed over."""
    latest = {}
    for entry in objects(read_json(snapshot_path("manifest.json"), {}).get("snapshots")):
        path = string(entry.get("file"))
        review = string(entry.get("postReview"))
        if path and review:
            fixes = string(entry.get("postFixes")) or companion(review, "post-fixes.md")
            names = (review, fixes, companion(review, "at-prompt.md"))
            latest[path] = _Snapshots(*(snapshot_path(os.path.basename(name)) for name in names))
    return latest


def _written(call: HookCall, pieces: dict[str, _Snapshots]) -> list[str]:
    use = call.tool_use
    if use.edits_files:
        return sorted(pieces.keys() & {os.path.realpath(change.path) for change in use.changes})

    # A shell command wrote the piece if it names the file, and the file changed while it ran.
    started = time.time() - _HOOK_DELAY - call.duration_ms / 1000
    named = (path for path in pieces if os.path.basename(path) in use.script and os.path.isfile(path))
    changed = [path for path in named if os.path.getmtime(path) >= started]
    if changed and any(step.command.writes or step.program not in ("", *_READERS) for step in use.steps):
        return changed
    return []


def _follow(call: HookCall, path: str, snapshots: _Snapshots) -> None:
    # The post-review snapshot stays as it is: it shows what the reviewers' advice changed.
    data = _piece(path)
    last = _piece(snapshots.last)
    if data is None or last is None:
        return  # `afterword prose diff` names the file and what is wrong with it
    # In another encoding the hand edits so far go unlearned, but the model's are not taken for them.
    with suppress(UnicodeDecodeError):
        if found := _text_before(call, _text(data)) or _text(_piece(snapshots.at_prompt) or b""):
            set_aside(os.path.basename(snapshots.post_review), _text(last), found)
    write_private(snapshots.post_fixes, data)
    with suppress(FileNotFoundError):
        os.unlink(snapshots.at_prompt)


def _modified(path: str) -> float:
    return os.path.getmtime(path) if os.path.exists(path) else 0


def _piece(path: str) -> Optional[bytes]:
    if not (os.path.isfile(path) and os.access(path, os.R_OK)) or os.path.getsize(path) > MAX_PIECE_BYTES:
        return None
    with open(path, "rb") as file:
        return file.read()


def _text(data: bytes) -> str:
    return data.decode("utf-8-sig").replace("\r\n", "\n")


def _text_before(call: HookCall, now: str) -> Optional[str]:
    """What the file held just before this call, if that can be told."""
    if original := call.tool_result.original:
        return original
    made = replacements(call.tool_use)
    if len(made) == 1:
        old, new, _ = made[0]
        if old is not None and new and now.count(new) == 1:
            return now.replace(new, old)
    return None
