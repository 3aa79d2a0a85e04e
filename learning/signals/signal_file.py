"""`.aprende-signals.md`: a line for each signal, shared by all of a project's conversations.

    - 2026-05-11T09:41:45Z  error-from-Bash  `npm test` failed: Missing script  (conversation ID, ref ID)

The original tool's lines end after the second field. They are read too, and belong to no conversation.
"""

from __future__ import annotations

import os
import time
from collections.abc import Iterable
from contextlib import AbstractContextManager
from typing import Union

from learning.activity.conversation import session_name
from learning.base.clock import DAY, timestamp
from learning.base.home import project_state
from learning.base.store import locked, write_private
from learning.base.strings import split_lines
from learning.hosts.layout import config_path, old_slug, project_folder
from learning.signals.signals import Signal
from learning.text.inert import inert_line

Folder = Union[str, os.PathLike[str]]

NAME = ".aprende-signals.md"
MAX_BYTES = 1_000_000
KEPT_DAYS = 30
_ASIDE = ".not-utf8"
OWNER = "  (conversation "


def signals_path(main_root: Folder) -> str:
    return os.path.join(project_folder(main_root), NAME)


def signals_paths(main_root: Folder) -> list[str]:
    """Our file, one that was set aside, and the original tool's where its folder name differs."""
    ours = signals_path(main_root)
    original = config_path("projects", old_slug(main_root), NAME)
    return list(dict.fromkeys([ours, ours + _ASIDE, original]))


def signals_lock(main_root: Folder) -> AbstractContextManager[None]:
    """The lock to hold while rewriting the file, or a hook's new line may be lost."""
    return locked(project_state(main_root, "signals.lock"))


def append(main_root: Folder, session: str, signals: Iterable[Signal]) -> None:
    """Add a line for each signal, and prune the file if it is old, full or damaged."""
    lines = "".join(_line(signal, session) for signal in signals).encode("utf-8", "replace")
    path = signals_path(main_root)
    os.makedirs(os.path.dirname(path), exist_ok=True)
    with signals_lock(main_root):
        with open(path, "a+b", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            file.seek(0)
            data = file.read()
            text = data.decode("utf-8", "replace")
            is_utf8 = "\0" not in text and text.encode() == data
            if is_utf8 and len(data) < MAX_BYTES and _can_grow(text):
                file.write(lines)
                return
        if not is_utf8 and not os.path.exists(path + _ASIDE):
            os.rename(path, path + _ASIDE)  # a command can read it
            text = ""
        write_private(path, _pruned(split_lines(text)).encode() + lines)


def _line(signal: Signal, session: str) -> str:
    """A signal as the file has it."""
    label = signal.kind
    text = inert_line(signal.text)
    if signal.kind == "failure" and signal.call:
        label = f"error-from-{inert_line(signal.call.tool)}"
    elif signal.kind == "error-fix" and not signal.teaches:
        label = "resolved"
    elif signal.kind == "repeated-attempt" and signal.call and not signal.cause:
        label = f"repeated-edit {inert_line(signal.call.subject)} (3x today)"
        text = ""
    fields = filter(None, (timestamp(), label, text))
    return f"- {'  '.join(fields)}{OWNER}{session_name(session)}, ref {session_name(signal.ref)})\n"


def time_of(line: str) -> str:
    """When a line was written, or "" if it is no signal."""
    fields = line.split(None, 2)
    if len(fields) == 3 and fields[0] == "-" and fields[1][:4].isdigit():
        return fields[1]
    return ""


def _can_grow(text: str) -> bool:
    """False if the file has lines to expire, or its last line is unfinished."""
    if text and not text.endswith("\n"):
        return False
    if OWNER not in text:
        return True
    oldest = time_of(text.partition(OWNER)[0].rpartition("\n")[2])
    # A day of slack keeps the rewrites rare.
    return not oldest or oldest >= timestamp(time.time() - (KEPT_DAYS + 1) * DAY)


def _pruned(lines: list[str]) -> str:
    """The file without expired lines, and with the oldest dropped until there is room to grow."""
    oldest = timestamp(time.time() - KEPT_DAYS * DAY)
    room = MAX_BYTES // 2
    kept = []
    for line in reversed(lines):
        # A line without an owner is not ours to expire: it waits for the first review.
        if OWNER in line and time_of(line) < oldest:
            continue
        room -= len(line.encode("utf-8", "replace"))
        if room < 0:
            break
        kept.append(line.rstrip("\r\n") + "\n")
    return "".join(reversed(kept))
