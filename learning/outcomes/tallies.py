"""What has been counted for each lesson. It is kept because transcripts expire and the ledger rolls over."""

from __future__ import annotations

import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from pydantic import BaseModel, Field, ValidationError

from learning.base.clock import DAY
from learning.base.command_lock import command_lock
from learning.base.home import ensure_home
from learning.base.store import write_private
from learning.base.strings import short_path
from learning.hosts.project import Project
from learning.outcomes.overrides import Override

ACTS = ("blocked", "sent back", "put right", "asked", "reminded", "told", "recalled")  # the ledger's events
KINDS = ("before", "after", *ACTS)
MAX_MARKS = 500  # of one kind for one lesson; older ones remain as a number
MAX_CONVERSATIONS = 10_000
KEEP_DAYS = 90  # after a lesson was last active


class Mark(NamedTuple):
    """One time that something happened."""

    time: float
    conversation: str
    example: str = ""  # redacted, on one line


class GuardChange(NamedTuple):
    time: float
    guard: str  # in words, as it then became; "" if it was dropped
    adds_exception: bool


class Tally(BaseModel):
    """Occurrences, each counted once however often it is seen."""

    marks: dict[str, Mark] = Field(default_factory=dict)  # by the id of the call or record
    older: int = 0
    horizon: float = 0  # everything up to this time is in `older`

    @property
    def total(self) -> int:
        return self.older + len(self.marks)

    def conversations(self) -> set[str]:
        return {mark.conversation for mark in self.marks.values()}

    def add(self, ref: str, mark: Mark) -> None:
        if mark.time > self.horizon:
            self.marks.setdefault(ref, mark)

    def fold(self) -> None:
        """Keep only the number of the oldest marks, once there are too many."""
        if len(self.marks) <= MAX_MARKS:
            return
        self.horizon = sorted(mark.time for mark in self.marks.values())[-MAX_MARKS - 1]
        kept = {ref: mark for ref, mark in self.marks.items() if mark.time > self.horizon}
        self.older += len(self.marks) - len(kept)
        self.marks = kept


class Track(BaseModel):
    """One lesson's past in one project."""

    saved: float
    estimated: bool  # we did not see it saved, so `saved` comes from its file
    counted_from: float  # the start of the oldest conversation that was searched for it
    conversations_before: int = 0
    method: str  # how a mistake is recognised, in words
    mixed: bool = False  # some marks were counted by an earlier method
    seen: float = 0
    tallies: dict[str, Tally] = Field(default_factory=dict)  # by one of KINDS, or "said"
    overrides: dict[str, Override] = Field(default_factory=dict)  # by the id of the call or the pause
    guard: str = ""  # in words
    exceptions: int = 0  # how many the guard has
    guard_changes: list[GuardChange] = Field(default_factory=list)  # oldest first

    def model_post_init(self, context: object) -> None:
        for kind in (*KINDS, "said"):  # an earlier version stored fewer
            self.tallies.setdefault(kind, Tally())

    @property
    def guard_changed(self) -> float:
        """When its guard last changed, or 0."""
        return self.guard_changes[-1].time if self.guard_changes else 0

    @property
    def before(self) -> Tally:
        """The mistakes up to when the lesson was saved."""
        return self.tallies["before"]

    @property
    def after(self) -> Tally:
        """The mistakes since."""
        return self.tallies["after"]

    @property
    def said(self) -> Tally:
        """The user's turns that say the lesson, before it and since."""
        return self.tallies["said"]

    @property
    def blocked(self) -> Tally:
        return self.tallies["blocked"]

    @property
    def sent_back(self) -> Tally:
        return self.tallies["sent back"]

    @property
    def put_right(self) -> Tally:
        return self.tallies["put right"]

    def add_mistake(self, ref: str, mark: Mark) -> None:
        tally = self.before if mark.time <= self.saved else self.after
        tally.add(ref, mark)

    def excuse(self, ref: str) -> None:
        """Take back a turn that was counted as a repeat before it was known to be none."""
        for tally in (self.said, self.after):
            tally.marks.pop(ref, None)

    def forget_mistakes(self) -> None:
        self.tallies.update(before=Tally(), after=Tally())

    def in_the_work(self, tally: Tally) -> list[Mark]:
        """The marks of a tally that come from the agent's work, and not from the user's words."""
        return [mark for ref, mark in tally.marks.items() if ref not in self.said.marks]


class Book(BaseModel):
    """`outcomes.json`: all that has been counted in a project."""

    conversations: dict[str, float] = Field(default_factory=dict)  # when each began
    lessons: dict[str, Track] = Field(default_factory=dict)


@contextmanager
def open_book(project: Project) -> Iterator[Book]:
    """The project's counts, locked, and stored again afterwards unless our home is read-only."""
    path = project.state("outcomes.json")
    with ExitStack() as stack:
        writable = False
        with suppress(OSError):
            ensure_home()
            stack.enter_context(command_lock(project.state("outcomes.lock")))
            writable = True
        book = _read(path)
        yield book
        _trim(book)
        if writable and (book.lessons or path.exists()):
            write_private(path, book.model_dump_json().encode())


def _read(path: Path) -> Book:
    try:
        return Book.model_validate_json(path.read_bytes())
    except (FileNotFoundError, NotADirectoryError):
        return Book()
    except ValidationError:
        aside = path.replace(path.with_suffix(".damaged"))
        print(
            f"afterword: the stored counts were damaged; they are now {short_path(aside)}.",
            file=sys.stderr,
            flush=True,
        )
        return Book()


def _trim(book: Book) -> None:
    """Drop what is oldest, so that the file stays small."""
    by_start = sorted(book.conversations.items(), key=lambda item: item[1])
    book.conversations = dict(by_start[-MAX_CONVERSATIONS:])
    oldest = time.time() - KEEP_DAYS * DAY
    book.lessons = {name: track for name, track in book.lessons.items() if track.seen > oldest}
    for track in book.lessons.values():
        del track.guard_changes[:-MAX_MARKS]
        for tally in track.tallies.values():
            tally.fold()
