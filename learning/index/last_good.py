"""A copy of each of the user's lessons as it last worked.

Lessons live in the client's memory folder, where the model rewrites pages and consolidation deletes them.
"""

from __future__ import annotations

import time
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from learning.base.clock import DAY
from learning.base.encoding import decode, read_bytes
from learning.base.errors import AfterwordError
from learning.base.home import home_path, project_state
from learning.base.store import read_json, write_json
from learning.documents.lesson_pages import Lesson, parse_lesson
from learning.index.roster import Roster
from learning.secrets.redact import redact

FILE = "last-good.json"
_KEEP_DAYS = 90  # after a loss, which the user may have meant


@dataclass(frozen=True)
class Kept:
    file: str
    title: str
    was: str  # the file's bytes, as Latin-1
    earlier: str = ""  # the same, from before its guard was changed outside afterword
    lost_at: float = 0  # when it was found deleted or damaged

    @property
    def path(self) -> Path:
        return Path(self.file)

    @property
    def name(self) -> str:
        return self.path.stem

    @property
    def to_restore(self) -> bytes:
        """The file as it last worked, or nothing if the lesson is as it should be."""
        return (self.was if self.lost_at else self.earlier).encode("latin-1")

    def lesson(self, data: bytes = b"") -> Lesson:
        lesson = parse_lesson(self.path, decode(data or self.was.encode("latin-1"), self.path), self.title)
        if not lesson:
            raise AfterwordError(f"The kept copy of {self.name} is not a lesson", "Save the lesson again.")
        return lesson


def kept_path(root: str | None) -> Path:
    """Where a project's copies are kept or, with no root, those of the global lessons."""
    return Path(project_state(root, FILE) if root else home_path(FILE))


def read_kept(path: Path) -> list[Kept]:
    return [Kept(**record) for record in read_json(path, [])]


def keep_last_good(root: str | None, roster: Roster, known: set[str]) -> list[Kept]:
    """Update the copies, and return those that can be restored. The user has just had `known` changed."""
    before = read_kept(kept_path(root))
    kept = {each.path.name: each for each in before if _is_still_wanted(each, known)}
    active = [entry.lesson for entry in roster.entries if entry.origin != "team" and not entry.problem]
    ended = [lesson for lesson in roster.ended if lesson.path not in roster.unreadable]
    sound = {lesson.path.name: lesson for lesson in (*ended, *active)}
    arrivals = [lesson for name, lesson in sound.items() if name not in kept]
    now = []
    for lesson in arrivals:
        with suppress(AfterwordError):  # it has gone since it was read, or cannot be kept
            now.append(_as_it_is(lesson))
    for name, old in kept.items():
        if name in sound:
            now.append(_updated(old, sound[name]))
        elif not _was_renamed(old, arrivals):
            now.append(_lost(old))
    if now != before:
        write_json(kept_path(root), list(map(asdict, now)))
    return [each for each in now if each.to_restore]


def _is_still_wanted(kept: Kept, known: set[str]) -> bool:
    """Whether to keep the copy. What the user has just had changed starts afresh, unless it was lost."""
    if kept.lost_at:
        return time.time() - kept.lost_at < _KEEP_DAYS * DAY
    return kept.path.name not in known


def _as_it_is(lesson: Lesson) -> Kept:
    """A copy of the lesson's file: to the byte, unless a secret was typed into it."""
    data = read_bytes(lesson.path)
    text = decode(data, lesson.path)
    kept = Kept(str(lesson.path), redact(lesson.title), data.decode("latin-1"))
    if (redacted := redact(text)) == text:
        return kept
    kept = replace(kept, was=redacted.encode().decode("latin-1"))
    if kept.lesson().guard != lesson.guard:
        raise AfterwordError(f"The guard of {lesson.name} holds a secret", "Take it out.")
    return kept


def _updated(kept: Kept, lesson: Lesson) -> Kept:
    """The copy after an edit. It follows the edit, unless that takes the guard or the advice away."""
    try:
        as_found = Kept(
            str(lesson.path), lesson.title, read_bytes(lesson.path).decode("latin-1"), kept.earlier
        )
        if as_found == kept:  # nearly all are, and need not be redacted again
            return kept
        current = replace(_as_it_is(lesson), earlier=kept.earlier)
        if current.was == kept.was:
            return current
        old = kept.lesson()
        new = current.lesson()
    except AfterwordError:
        return _lost(kept)
    if new.guard == old.guard:
        return _lost(kept) if old.avoid and not new.avoid else current
    if not new.guard:
        return _lost(kept)
    return replace(current, earlier=kept.was) if old.guard else current


def _lost(kept: Kept) -> Kept:
    return replace(kept, lost_at=kept.lost_at or time.time())


def _was_renamed(kept: Kept, arrivals: list[Lesson]) -> bool:
    if not arrivals or kept.path.exists():
        return False
    with suppress(AfterwordError):
        old = kept.lesson()
        return any((new.body, new.guard) == (old.body, old.guard) for new in arrivals)
    return False
