"""Each lesson's outcome: where it came from, what was counted, and what that shows."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from learning.base.clock import timestamp
from learning.base.strings import clip, count, one_line
from learning.hosts.project import Project
from learning.index.roster import Entry
from learning.outcomes.evidence import LABELS, Period, judge
from learning.outcomes.mistakes import source_of
from learning.outcomes.occurrences import count_occurrences
from learning.outcomes.tallies import KINDS, Book, Mark, Track
from learning.text.inert import visible


@dataclass(frozen=True)
class Outcome:
    """Its texts are redacted, and on one line."""

    name: str
    title: str
    path: Path
    scope: str  # project, team or global
    source: str  # the user's words
    conversation: str  # the one that it was learned in
    guard: str  # its action
    track: Track
    conversations: list[float]  # when each that was searched began
    before: Period
    since: Period
    status: str
    reason: str

    @property
    def label(self) -> str:
        return LABELS[self.status]

    @property
    def advice(self) -> str:
        if self.status != "recurring":
            return ""
        if not self.guard:
            return "`/aprende --review` offers to give it a guard."
        if self.guard == "remind":
            return "Its guard only reminds; `/aprende --review` can tighten the lesson."
        return "If that was after it got its guard, see in `afterword guard list` that the guard is on."

    @property
    def counted_by(self) -> str:
        return self.track.method + ("; the oldest by an earlier method" if self.track.mixed else "")

    def total(self, kind: str) -> int:
        return self.track.tallies[kind].total

    def marks(self) -> list[tuple[str, Mark]]:
        """Everything that was counted, oldest first, each with its kind."""
        marks = [(kind, mark) for kind in KINDS for mark in self.track.tallies[kind].marks.values()]
        return sorted(marks, key=lambda each: each[1].time)

    def as_json(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "title": self.title,
            **{kind: self.total(kind) for kind in KINDS},
            "conversations": {"before": self.before.conversations, "after": self.since.conversations},
            "status": self.status,
            "reason": self.reason,
            "counted_by": self.counted_by,
            "origin": {
                "scope": self.scope,
                "path": self.path,
                "saved_at": timestamp(self.track.saved),
                "estimated": self.track.estimated,
                "conversation": self.conversation,
                "source": self.source,
            },
        }


@dataclass(frozen=True)
class Report:
    project: str
    outcomes: list[Outcome]  # those that need attention come first
    notes: list[str]


def build_report(project: Project) -> Report:
    counts = count_occurrences(project)
    outcomes = [_outcome(entry, counts.book) for entry in counts.entries]
    order = list(LABELS)
    outcomes.sort(key=lambda each: (order.index(each.status), -each.total("after"), -each.track.saved))
    notes = [f"Not counted: {problem}" for problem in counts.unreadable]
    if counts.waiting:
        notes.append(
            f"Left out: {count(counts.waiting, 'lesson')} that you have yet to accept (`afterword trust`)."
        )
    if not counts.complete:
        notes.append("The history is large, so only its newest transcripts were read this time.")
    return Report(_plain(project.root.name), outcomes, notes)


def _outcome(entry: Entry, book: Book) -> Outcome:
    lesson, track = entry.lesson, book.lessons[entry.lesson.name]
    searched = {name: start for name, start in book.conversations.items() if start >= track.counted_from}
    # The conversation that taught a lesson began before it, so it counts only if something happened later.
    later = {name for name, start in searched.items() if start > track.saved}
    later.update(*(track.tallies[kind].conversations() for kind in KINDS if kind != "before"))
    affected = len(track.tallies["before"].conversations())
    before = Period(max(track.conversations_before, affected), affected)
    since = Period(len(later), len(track.tallies["after"].conversations()))
    status, reason = judge(before, since, track.tallies["blocked"].total)
    return Outcome(
        name=_plain(lesson.name),
        title=_plain(lesson.title),
        path=lesson.path,
        scope=entry.origin,
        source=_plain(source_of(lesson)),
        conversation=_plain(lesson.session),
        guard=entry.guard.action if entry.guard else "",
        track=track,
        conversations=list(searched.values()),
        before=before,
        since=since,
        status=status,
        reason=reason,
    )


def _plain(text: str) -> str:
    return clip(one_line(visible(text)), 200)
