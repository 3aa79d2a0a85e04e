"""Assess each lesson: what its counts allow us to say of it."""

from __future__ import annotations

import time
from collections.abc import Mapping
from datetime import date
from math import comb

from learning.activity.pauses import Pause, paused_lessons
from learning.base.clock import DAY
from learning.base.dates import parse_day
from learning.base.strings import clip, count, one_line
from learning.base.switches import is_on
from learning.hosts.conversations import session_id
from learning.hosts.project import Project
from learning.index.roster import RosterEntry
from learning.outcomes.mistakes import BY_WORDS, detectors_of
from learning.outcomes.occurrences import Counts, count_occurrences
from learning.outcomes.outcome import LABELS, Outcome, Period, Report, Saying, Status
from learning.outcomes.overrides import Override
from learning.outcomes.repeats import PROSE, Repeat
from learning.outcomes.tallies import ACTS, Tally, Track
from learning.text.inert import visible

MIN_CONVERSATIONS = 5
BY_CHANCE = 0.1  # a fall that luck alone would give more often than this is no evidence
_OPEN_DAYS = 30  # after which an override that led to nothing is only history
_OVERRULED = 3  # calls that an `ask` guard put to the user, all allowed. One is what such a guard is for.


def build_report(project: Project, *, with_replays: bool = False) -> Report:
    """Bring the project's counts up to date, and assess each lesson.

    `with_replays` replays each lesson's guards in the same pass over the history.
    """
    counts = count_occurrences(project, with_replays=with_replays)
    paused = paused_lessons(str(project.root), session_id())
    outcomes = [_outcome(entry, counts, paused) for entry in counts.entries]
    outcomes.sort(key=_urgency)
    prose = {}
    for name, repeats in counts.repeats.items():
        if name.startswith(PROSE):
            prose[_plain(name.removeprefix(PROSE))] = [_judged(repeat) for repeat in repeats]
    notes = [f"Not counted: {problem}" for problem in counts.unreadable]
    if counts.waiting:
        notes.append(
            f"Left out: {count(counts.waiting, 'lesson')} that you have yet to accept (`afterword trust`)."
        )
    if not is_on("guards", project.root) and any(entry.guards for entry in counts.entries):
        notes.append("Guards are off in this project. `afterword guard on` turns them on.")
    if not counts.found.complete:
        notes.append("The history is large, so only its newest transcripts were read this time.")
    return Report(_plain(project.root.name), outcomes, prose, notes)


def _urgency(outcome: Outcome) -> tuple[float, ...]:
    """A sort key: by status, then the most repeated, the most broken and the newest."""
    track = outcome.track
    return list(LABELS).index(outcome.status), -len(outcome.said_since), -track.after.total, -track.saved


def _outcome(entry: RosterEntry, counts: Counts, paused: Mapping[str, Pause]) -> Outcome:
    lesson = entry.lesson
    book = counts.book
    pause = paused.get(lesson.name) if entry.guards else None
    track = book.lessons[lesson.name]
    searched = {name: start for name, start in book.conversations.items() if start >= track.counted_from}
    sayings = _sayings(track, counts.repeats.get(lesson.name, []))
    said_since = [saying for saying in sayings if saying.time > track.saved]
    earlier = max(track.conversations_before, len(track.before.conversations()))
    before = Period(earlier, _affected(track, track.before))
    since = Period(_conversations_since(track, searched, said_since), _affected(track, track.after))
    watched = bool(detectors_of(entry))
    held = _held(entry, track)
    estimates = sum(saying.estimated for saying in said_since)
    status, reason = judge(before, since, held, len(said_since) - estimates, watched, estimates)
    unsettled = _unsettled(entry, track)
    if pause:
        status = "paused"
        reason = f"Its guard is paused {pause.span}. What the agent does meanwhile is not counted."
    elif unsettled and status != "recurring":
        status = "overridden"
        reason = "You overrode its guard, which is neither a mistake nor a repeat."
        if held:
            reason += f" It also stopped {count(held, 'attempt')}."
    return Outcome(
        name=_plain(lesson.name),
        title=_plain(lesson.title),
        path=lesson.path,
        scope=entry.origin,
        source=_plain(lesson.source),
        conversation=_plain(lesson.session),
        guard=entry.guard.action if entry.guard else "",
        track=track,
        conversations=list(searched.values()),
        said_before=[saying for saying in sayings if saying.time <= track.saved],
        said_since=said_since,
        watched=watched,
        before=before,
        since=since,
        status=status,
        reason=reason,
        pause=pause,
        unsettled=unsettled,
        replays=counts.found.replays.get(lesson.name, []),
    )


def _unsettled(entry: RosterEntry, track: Track) -> list[Override]:
    """The overrides that still call for a narrower guard."""
    if not entry.guard:
        return []
    since = max(track.guard_changed, time.time() - _OPEN_DAYS * DAY)
    confirmed = parse_day(entry.lesson.validated) or date.min
    found = sorted(
        override
        for override in track.overrides.values()
        if override.time > since and date.fromtimestamp(override.time) >= confirmed
    )
    if entry.guard.action == "ask":
        asked = [ref for ref, mark in track.tallies["asked"].marks.items() if mark.time > since]
        if len(asked) < _OVERRULED or not all(ref in track.overrides for ref in asked):
            return [override for override in found if override.how == "paused"]
    return found


def _conversations_since(track: Track, starts: dict[str, float], said_since: list[Saying]) -> int:
    """How many conversations came after a lesson. An earlier one counts if something happened later."""
    later = {name for name, start in starts.items() if start > track.saved}
    for kind in ("after", *ACTS):
        later |= track.tallies[kind].conversations()
    later |= {saying.conversation for saying in said_since}
    return len(later)


def _sayings(track: Track, repeats: list[Repeat]) -> list[Saying]:
    """The times that the user said a lesson, oldest first. A model's judgement replaces our estimate."""
    sayings = {ref: Saying(*mark, estimated=True) for ref, mark in track.said.marks.items()}
    for repeat in repeats:
        sayings[repeat.ref] = _judged(repeat)
    return sorted(sayings.values())


def _judged(repeat: Repeat) -> Saying:
    return Saying(repeat.time, repeat.conversation, _plain(repeat.words), estimated=False)


def _affected(track: Track, mistakes: Tally) -> int:
    """In how many conversations the agent's work showed the mistake.

    A fall is judged on the work alone, which is searched as thoroughly since the lesson as before it.
    """
    if track.method == BY_WORDS and not track.mixed:
        return 0
    return len({mark.conversation for mark in track.in_the_work(mistakes)})


def _held(entry: RosterEntry, track: Track) -> int:
    """How often the guard stopped the mistake. A finish sent back for something counts once that is done."""
    overruled = {denial for override in track.overrides.values() for denial in override.denials}
    blocked = track.blocked.total - len(overruled)
    if any(guard.at_finish and guard.needs for guard in entry.guards):
        return blocked + min(track.sent_back.total, track.put_right.total)
    if detectors_of(entry):
        return blocked + track.sent_back.total
    return blocked


def _plain(text: str) -> str:
    return clip(one_line(visible(text)), 200)


def judge(
    before: Period, since: Period, held: int, repeats: int = 0, watched: bool = True, estimates: int = 0
) -> tuple[Status, str]:
    """What the counts allow us to say about a lesson, and the reason in a sentence.

    `held` is how often the guard stopped the mistake, and `repeats` how often the user has said the lesson
    since. Unless the agent's work is `watched` for the mistake, finding nothing shows nothing. `estimates`
    are turns that only look like repeats: too often wrong to fault a lesson, but enough to withhold praise.
    """
    passed = count(since.conversations, "conversation")
    fell = since.conversations >= MIN_CONVERSATIONS and chance_of_fall(before, since) <= BY_CHANCE
    earlier = f"{before.affected:,} of {before.conversations:,} before"
    if since.affected:
        reason = f"It happened in {since.affected:,} of {passed} since, against {earlier}."
        if fell and not repeats:
            return "rarer", reason
        return "recurring", reason
    if repeats:
        return "recurring", "The agent still needs to be told."
    if held:
        return "guarded", f"The guard stopped {count(held, 'attempt')}, and none got through."
    if estimates:
        return "unseen", "That rests on like words alone. `/aprende --history` has a model judge it."
    if fell:
        return "working", f"Not once in {passed} since, against {earlier}."
    if not since.conversations:
        return "too-early", "There has been no conversation since it was saved."
    if since.conversations < MIN_CONVERSATIONS:
        return "too-early", f"Not seen again, but only in {passed}."
    if not watched:
        return (
            "unseen",
            f"Only your words could be searched in the {passed} since, and that misses most repeats.",
        )
    if not before.affected:
        return "unseen", f"Not seen in {passed} since, but it was not found before either."
    return "too-early", f"Not seen in {passed} since, but at {earlier} that could be luck."


def chance_of_fall(before: Period, since: Period) -> float:
    """How often so few affected conversations would come after, if the lesson did nothing: Fisher's test."""
    affected = before.affected + since.affected
    total = before.conversations + since.conversations
    ways = sum(
        comb(since.conversations, later) * comb(before.conversations, affected - later)
        for later in range(since.affected + 1)
    )
    return ways / comb(total, affected)
