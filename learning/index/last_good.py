"""An exact copy of each of the user's lessons as it last worked.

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
from learning.documents.lessons import Lesson, parse_lesson
from learning.index.roster import Roster

FILE = "last-good.json"
_KEEP_DAYS = 90  # once it was deleted, which the user may have meant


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
        """Empty if the lesson is as it should be."""
        return (self.was if self.lost_at else self.earlier).encode("latin-1")

    def lesson(self, data: bytes = b"") -> Lesson:
        lesson = parse_lesson(self.path, decode(data or self.was.encode("latin-1"), self.path), self.title)
        assert lesson
        return lesson


def kept_path(root: str | None) -> Path:
    """`root` is None for the global lessons."""
    return Path(project_state(root, FILE) if root else home_path(FILE))


def read_kept(path: Path) -> list[Kept]:
    return [Kept(**record) for record in read_json(path, [])]


def keep_last_good(root: str | None, roster: Roster, known: set[str]) -> list[Kept]:
    """Returns those that can be restored. `known` names the files that the user has just had changed."""
    before = read_kept(kept_path(root))
    kept = {each.path.name: each for each in before if each.path.name not in known}
    active = [entry.lesson for entry in roster.entries if entry.origin != "team" and not entry.problem]
    ended = [lesson for lesson in roster.ended if lesson.path not in roster.unreadable]
    sound = {lesson.path.name: lesson for lesson in (*ended, *active)}
    now = []
    for name in sorted({*kept, *sound}):
        with suppress(AfterwordError):  # a file that went a moment ago is noticed next time
            if name in sound:
                now.append(_after_reading(kept.get(name), sound[name]))
            elif not _is_needless(kept[name], [sound[new] for new in sound.keys() - kept.keys()]):
                now.append(_lost(kept[name]))
    if now != before:
        write_json(kept_path(root), list(map(asdict, now)))
    return [each for each in now if each.to_restore]


def _after_reading(kept: Kept | None, lesson: Lesson) -> Kept:
    try:
        current = Kept(str(lesson.path), lesson.title, read_bytes(lesson.path).decode("latin-1"))
        if not kept or kept.was == current.was:
            return replace(current, earlier=kept.earlier if kept else "")
        new = parse_lesson(lesson.path, decode(current.was.encode("latin-1"), lesson.path))
    except AfterwordError:
        if not kept:
            raise
        new = None
    assert kept
    old = kept.lesson()
    if not new or (old.guard and not new.guard) or (old.avoid and not new.avoid and new.guard == old.guard):
        return _lost(kept)
    return replace(current, earlier=kept.was if old.guard and new.guard != old.guard else kept.earlier)


def _lost(kept: Kept) -> Kept:
    return replace(kept, lost_at=kept.lost_at or time.time())


def _is_needless(kept: Kept, arrivals: list[Lesson]) -> bool:
    """It was deleted long ago, or only renamed."""
    if kept.path.exists():
        return False
    if kept.lost_at:
        return time.time() - kept.lost_at > _KEEP_DAYS * DAY
    old = kept.lesson()
    return any((new.body, new.guard) == (old.body, old.guard) for new in arrivals)
