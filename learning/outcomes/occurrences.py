"""Bring each lesson's counts up to date: mistakes before it, mistakes since, and what it did."""

from __future__ import annotations

import os
import time
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime

from learning.activity import ledger
from learning.activity.pauses import Pause, read_pauses
from learning.base.clock import DAY
from learning.base.dates import parse_day, parse_time
from learning.documents.lesson_pages import Lesson
from learning.guards.sentence import describe_all
from learning.hosts.project import Project
from learning.index.freshness import accepted_path
from learning.index.roster import RosterEntry, global_roster, project_roster
from learning.outcomes.mistakes import Search, counts_words, detectors_of, method_by, method_of, search
from learning.outcomes.overrides import Overrides, as_recorded
from learning.outcomes.repeats import Repeat, read_repeats
from learning.outcomes.tallies import Book, GuardChange, Mark, Track, open_book


@dataclass(frozen=True)
class Counts:
    """A project's lessons, with all that is known of their past."""

    entries: list[RosterEntry]
    book: Book
    repeats: dict[str, list[Repeat]]
    unreadable: list[str]  # why, for each lesson that cannot be read
    waiting: int  # the repository's lessons that are not accepted
    found: Search = field(default_factory=Search)


def record_baseline(project: Project, lessons: Sequence[Lesson]) -> None:
    """Note that these lessons were saved just now, with each earlier mistake, since transcripts expire."""
    if lessons:
        count_occurrences(project, lessons, just_saved=True)


def count_occurrences(
    project: Project,
    lessons: Sequence[Lesson] = (),
    *,
    just_saved: bool = False,
    with_replays: bool = False,
    max_bytes: int | None = None,
) -> Counts:
    """Count for `lessons` and for every active one, since the transcripts may be gone by the next time.

    Lessons that were `just_saved` are counted alone, because the user is waiting.
    """
    now = time.time()
    local = project_roster(project)
    shared = global_roster()
    unreadable = [*local.unreadable.values(), *shared.unreadable.values()]
    given = [RosterEntry.of(lesson, "project") for lesson in lessons]
    entries = _first_of_each_name([*local.entries, *shared.entries, *given])
    if just_saved:
        names = {lesson.name for lesson in lessons}
        entries = [entry for entry in entries if entry.lesson.name in names]
    repeats = read_repeats(project)
    if not entries:
        return Counts([], Book(), repeats, unreadable, len(local.waiting))

    found = search(project, entries, max_bytes, with_replays=with_replays)
    acts_of = defaultdict(list)
    excused = set()
    for act in ledger.read_ledger(project.root):
        acts_of[act.lesson].append(act)
        # A call that a guard stopped did not happen, and one that it asked about was the user's to decide.
        if act.event in ("blocked", "asked"):
            excused.add(as_recorded(act).tool_use_id)

    all_pauses = read_pauses(str(project.root))
    overrides = Overrides(project)

    with open_book(project) as book:
        for conversation, start in found.conversations.items():
            book.conversations[conversation] = min(start, book.conversations.get(conversation, start))
        for entry in entries:
            name = entry.lesson.name
            if just_saved or name not in book.lessons:
                saved = now if just_saved else _estimate_saving(entry, project, acts_of[name])
                book.lessons[name] = Track(
                    saved=saved, estimated=not just_saved, counted_from=saved, method=method_of(entry)
                )
            track = book.lessons[name]
            track.seen = now
            _widen(track, found)
            _adopt_method(track, entry, found)
            _add_acts(track, entry, acts_of[name], found)
            pauses = [pause for pause in all_pauses if pause.lesson == name]
            _add_overrides(track, entry, overrides, acts_of[name], pauses)
            for ref, mark in found.mistakes[name].items():
                is_paused = any(pause.covers(mark.time, mark.conversation) for pause in pauses)
                if ref not in excused and not is_paused:
                    track.add_mistake(ref, mark)
            _add_words(track, entry, repeats.get(name, []), found)
    return Counts(entries, book, repeats, unreadable, len(local.waiting), found)


def _first_of_each_name(entries: list[RosterEntry]) -> list[RosterEntry]:
    by_name: dict[str, RosterEntry] = {}
    for entry in entries:
        by_name.setdefault(entry.lesson.name, entry)
    return list(by_name.values())


def _estimate_saving(entry: RosterEntry, project: Project, acts: list[ledger.LedgerEntry]) -> float:
    """When a lesson was saved, if we did not see that.

    It errs late, so that the mistake which taught the lesson is not taken for a relapse.
    """
    lesson = entry.lesson
    written = lesson.path.stat().st_mtime
    day = parse_day(lesson.created)
    if ":" in lesson.created and (exact := parse_time(lesson.created)):
        written = exact
    elif day and date(1971, 1, 1) < day < date.fromtimestamp(written):
        written = datetime(day.year, day.month, day.day).timestamp() + DAY - 1
    if entry.origin == "team":  # it did nothing here until it was accepted
        written = max(written, os.path.getmtime(accepted_path(project.root)))
    if acts and (first_act := parse_time(acts[0].time)):
        return min(written, first_act)
    return min(written, time.time())


def _widen(track: Track, found: Search) -> None:
    """Take in the conversations of this search, since an earlier one may have read less of the past."""
    starts = found.conversations.values()
    track.counted_from = min([track.counted_from, *starts])
    earlier = sum(start <= track.saved for start in starts)
    track.conversations_before = max(track.conversations_before, earlier)


def _adopt_method(track: Track, entry: RosterEntry, found: Search) -> None:
    """If a guard was added or edited, drop the mistakes that can be counted afresh. The rest stand."""
    method = method_of(entry)
    if track.method == method:
        return
    if not detectors_of(entry) and track.method in map(method_by, entry.guards):
        # Each call that this guard reminded on was taken for a mistake, and none is known to be one.
        track.forget_mistakes()
    for tally in (track.before, track.after):
        tally.marks = {
            ref: mark for ref, mark in tally.marks.items() if mark.conversation not in found.conversations
        }
    track.method = method
    track.mixed = track.before.total + track.after.total > 0


def _add_acts(track: Track, entry: RosterEntry, acts: Iterable[ledger.LedgerEntry], found: Search) -> None:
    """Count what the ledger says that the lesson did."""
    # These show that a call matched the guard and ran, even after its transcript has gone.
    detectors = detectors_of(entry) if entry.guards else []
    proofs = {"recalled" if guard.is_on_a_failure else "reminded" for guard in detectors}
    first_noted: dict[tuple[str, str], str] = {}
    for act in acts:
        at = parse_time(act.time)
        # The ledger is exact to the second. What it holds from earlier belongs to an undone namesake.
        if not at or at + 1 <= track.saved:
            continue
        example = found.examples.get(as_recorded(act).tool_use_id, "")
        mark = Mark(max(at, track.saved), act.conversation, example)
        ref = act.tool_use_id or f"{act.conversation} {act.time}"
        if first_noted.setdefault((act.event, ref), act.time) != act.time:
            ref += f" {act.time}"  # the same call made again has the same fingerprint
        track.tallies[act.event].add(ref, mark)
        if act.event in proofs and act.tool_use_id and act.conversation not in found.conversations:
            track.after.add(act.tool_use_id, mark)


def _add_overrides(
    track: Track, entry: RosterEntry, finder: Overrides, acts: list[ledger.LedgerEntry], pauses: list[Pause]
) -> None:
    """Record the overrides since it was saved, and each change of its guard, which settles them."""
    for ref, override in list(finder.new(acts, pauses, track.overrides)):
        if override.time + 1 > track.saved:
            track.overrides[ref] = override
    guard = describe_all(entry.guards)
    exceptions = sum(len(values) for each in entry.guards for values in each.unless.values())
    if track.guard and track.guard != guard:
        when = min(entry.lesson.path.stat().st_mtime, time.time())
        track.guard_changes.append(GuardChange(when, guard, exceptions > track.exceptions))
    track.guard = guard
    track.exceptions = exceptions


def _add_words(track: Track, entry: RosterEntry, repeats: list[Repeat], found: Search) -> None:
    """Count the times that the user said the lesson: as mistakes too, if the agent's work shows none."""
    name = entry.lesson.name
    judged = {repeat.ref: Mark(repeat.time, repeat.conversation, repeat.words) for repeat in repeats}
    # A correction in a conversation where the mistake was seen is that same mistake.
    failed_in = {mark.conversation for mark in found.mistakes[name].values()}
    # Words that led to an override name the lesson, and ask for its opposite.
    overriding = {ref for override in track.overrides.values() for ref in override.turns} - judged.keys()
    for ref in overriding:
        track.excuse(ref)
    for ref, mark in (found.said[name] | judged).items():
        if ref in overriding:
            continue
        track.said.add(ref, mark)
        if counts_words(entry) and mark.conversation not in failed_in:
            track.add_mistake(ref, mark)
