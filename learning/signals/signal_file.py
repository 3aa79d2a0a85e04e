"""`.aprende-signals.md`: a line for each signal, shared by all of a project's conversations.

    - 2026-05-11T09:41:45Z  error-from-Bash  `npm test` failed: Missing script  (conversation ID, ref ID)

The original tool's lines end after the second field. They are read too, and belong to no conversation.
"""

from __future__ import annotations

import os
import time

from learning.activity.conversation import session_file, session_name
from learning.base.clock import DAY, timestamp
from learning.base.home import project_state
from learning.base.store import locked, read_json, write_json, write_private
from learning.base.strings import split_lines
from learning.hosts.folders import config_path, old_slug, project_folder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from learning.signals.signals import Signal

    Folder = str | os.PathLike[str]

NAME = ".aprende-signals.md"
MAX_BYTES = 1_000_000
KEPT_DAYS = 30
_ABANDONED_AFTER = DAY / 2
_OWNER = "  (conversation "
_WORTH_PASSING_ON = ("correction", "rule", "explanation", "error-fix")


def signals_path(main_root: Folder) -> str:
    return os.path.join(project_folder(main_root), NAME)


def signals_paths(main_root: Folder) -> list[str]:
    """Our file, and the original tool's where its folder name differs."""
    return list(dict.fromkeys([signals_path(main_root), config_path("projects", old_slug(main_root), NAME)]))


def signals_lock(main_root: Folder) -> locked:
    """Hold this while rewriting the file, or a hook's new line may be lost."""
    return locked(project_state(main_root, "signals.lock"))


def append(main_root: Folder, session: str, signals: Iterable[Signal]) -> None:
    lines = "".join(_line(signal, session) for signal in signals).encode("utf-8", "replace")
    path = signals_path(main_root)
    os.makedirs(os.path.dirname(path), exist_ok=True)
    with signals_lock(main_root):
        with open(path, "a+b", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            file.seek(0)
            if _can_grow(file.read(MAX_BYTES)):
                file.seek(0, os.SEEK_END)
                file.write(lines)
                return
        write_private(path, _pruned(_read(path)).encode("utf-8", "replace") + lines)


def lines_for(main_root: Folder, session: str) -> tuple[list[str], list[str]]:
    """This conversation's lines, and the leftovers: old lines, and the best of conversations long over."""
    own, leftovers = [], []
    abandoned = timestamp(time.time() - _ABANDONED_AFTER)
    for path in signals_paths(main_root):
        for line in filter(_time_of, (line.rstrip("\r\n") for line in _read(path))):
            owner = line.rpartition(_OWNER)[2].partition(",")[0] if _OWNER in line else ""
            if owner == session_name(session):
                own.append(line)
            elif not owner or (_time_of(line) < abandoned and line.split()[2] in _WORTH_PASSING_ON):
                leftovers.append(line)
    return own, leftovers


def ref_of(line: str) -> str:
    return line.rpartition(", ref ")[2].removesuffix(")")


def remember_seen(session: str, lines: list[str]) -> None:
    from learning.secrets.redact import redact

    write_json(session_file(session, "seen.json"), [redact(line) for line in lines])


def seen_lines(main_root: Folder, session: str) -> list[str]:
    """The lines that a digest of this conversation covered; with no digest, the conversation's own."""
    seen = read_json(session_file(session, "seen.json"), None)
    return [str(line) for line in seen] if isinstance(seen, list) else lines_for(main_root, session)[0]


def without(text: str, lines: Iterable[str]) -> str:
    """The file's text less these lines. If nothing is left, the caller deletes the file."""
    from learning.secrets.redact import redact

    gone = set(lines)
    kept = (
        line for line in split_lines(text) if gone.isdisjoint((bare := line.rstrip("\r\n"), redact(bare)))
    )
    return "".join(kept)


def _line(signal: Signal, session: str) -> str:
    from learning.text.inert import inert_line

    label, text = signal.kind, inert_line(signal.text)
    if signal.kind == "failure" and signal.call:
        label = f"error-from-{inert_line(signal.call.tool)}"
    elif signal.kind == "error-fix" and not signal.teaches:
        label = "resolved"
    elif signal.kind == "repeated-attempt" and signal.call and not signal.cause:
        label, text = f"repeated-edit {inert_line(signal.call.subject)} (3x today)", ""
    fields = filter(None, (timestamp(), label, text))
    return f"- {'  '.join(fields)}{_OWNER}{session_name(session)}, ref {session_name(signal.ref)})\n"


def _read(path: str) -> list[str]:
    from learning.base.encoding import decode
    from learning.base.errors import AfterwordError

    try:
        with open(path, "rb") as file:
            data = file.read()
    except (FileNotFoundError, NotADirectoryError):
        return []
    try:
        return split_lines(decode(data, path))
    except AfterwordError:  # a few damaged bytes must not cost the other lines
        return split_lines(data.decode("utf-8", "replace"))


def _time_of(line: str) -> str:
    fields = line.split(None, 2)
    is_signal = len(fields) == 3 and fields[0] == "-" and fields[1][:4].isdigit()
    return fields[1] if is_signal else ""


def _can_grow(data: bytes) -> bool:
    """False if the file is full, has lines to expire, or was saved in another encoding or unfinished."""
    try:
        text = data.decode("utf-8")
    except UnicodeDecodeError:
        return False
    oldest = text.partition(_OWNER)[0].rpartition("\n")[2] if _OWNER in text else ""
    # A day of slack keeps the rewrites rare.
    has_expired = "" < _time_of(oldest) < timestamp(time.time() - (KEPT_DAYS + 1) * DAY)
    return len(data) < MAX_BYTES and "\0" not in text and text[-1:] in ("", "\n") and not has_expired


def _pruned(lines: list[str]) -> str:
    """Without expired lines, and with the oldest dropped until there is room to grow."""
    oldest, room, kept = timestamp(time.time() - KEPT_DAYS * DAY), MAX_BYTES // 2, []
    for line in reversed(lines):
        # A line without an owner is not ours to expire: it waits for the first review.
        if _OWNER in line and _time_of(line) < oldest:
            continue
        if (room := room - len(line.encode("utf-8", "replace"))) < 0:
            break
        kept.append(line.rstrip("\r\n") + "\n")
    return "".join(reversed(kept))
