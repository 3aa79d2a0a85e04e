"""The lines of the signals file that a review takes in, and that its save then removes."""

from __future__ import annotations

import time
from collections.abc import Iterable
from pathlib import Path

from learning.activity.conversation import session_file, session_name
from learning.base.clock import DAY, timestamp
from learning.base.encoding import text_or_nothing
from learning.base.store import read_json, write_json
from learning.base.strings import split_lines
from learning.secrets.redact import redact
from learning.signals.signal_file import OWNER, signals_paths, time_of

_ABANDONED_AFTER = DAY / 2
_WORTH_PASSING_ON = ("correction", "rule", "explanation", "error-fix")


def lines_for(main_root: Path, session: str) -> tuple[list[str], list[str]]:
    """This conversation's lines, and the leftovers: old lines, and the best of conversations long over."""
    own = []
    leftovers = []
    abandoned = timestamp(time.time() - _ABANDONED_AFTER)
    for path in signals_paths(main_root):
        for line in filter(time_of, text_or_nothing(path).split("\n")):
            owner = line.rpartition(OWNER)[2].partition(",")[0] if OWNER in line else ""
            if owner == session_name(session):
                own.append(line)
            elif not owner or (time_of(line) < abandoned and line.split()[2] in _WORTH_PASSING_ON):
                leftovers.append(line)
    return own, leftovers


def ref_of(line: str) -> str:
    return line.rpartition(", ref ")[2].removesuffix(")")


def remember_seen(session: str, lines: list[str]) -> None:
    write_json(session_file(session, "seen.json"), [redact(line) for line in lines])


def seen_lines(main_root: Path, session: str) -> list[str]:
    """The lines that a digest of this conversation covered; with no digest, the conversation's own."""
    seen = read_json(session_file(session, "seen.json"), None)
    if isinstance(seen, list):
        return [str(line) for line in seen]
    return lines_for(main_root, session)[0]


def without(text: str, lines: Iterable[str]) -> str:
    """The file's text less these lines. If nothing is left, the caller deletes the file."""
    gone = set(lines)
    kept = []
    for line in split_lines(text):
        bare = line.rstrip("\r\n")
        if bare not in gone and redact(bare) not in gone:
            kept.append(line)
    return "".join(kept)
