"""How each lesson has fared, as the report, its page and the review read it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, NamedTuple

from learning.activity.pauses import Pause
from learning.base.clock import timestamp
from learning.guards.firings import Replay
from learning.outcomes.overrides import Override
from learning.outcomes.tallies import ACTS, KINDS, Mark, Track
from learning.outcomes.writing import Voice

Status = Literal["recurring", "paused", "overridden", "guarded", "rarer", "working", "too-early", "unseen"]

# In the order in which they are shown: what needs attention comes first.
LABELS: dict[Status, str] = {
    "recurring": "still happening",
    "paused": "paused",
    "overridden": "overridden",
    "guarded": "held by its guard",
    "rarer": "rarer",
    "working": "working",
    "too-early": "too early to tell",
    "unseen": "cannot tell",
}


class Saying(NamedTuple):
    """One time that the user said a lesson."""

    time: float
    conversation: str
    words: str
    estimated: bool  # found by its words alone; otherwise a model judged it

    def as_json(self) -> dict[str, Any]:
        return {**self._asdict(), "time": timestamp(self.time)}


class Counted(NamedTuple):
    """A mark, and what it was counted as: one of `KINDS`, overridden or estimated."""

    kind: str
    mark: Mark

    @property
    def is_mistake(self) -> bool:
        return self.kind in ("before", "after", "estimated")

    @property
    def name(self) -> str:
        if self.kind == "estimated":
            return "may be a repeat"
        return "mistake" if self.is_mistake else self.kind


@dataclass(frozen=True)
class Period:
    """The time before a lesson, or since.

    It is measured in conversations: ten tries in one of them are not ten pieces of evidence.
    """

    conversations: int
    affected: int  # those in which the mistake showed in the agent's work


@dataclass(frozen=True)
class Outcome:
    """How one lesson has fared. Its texts are redacted, and on one line."""

    name: str
    title: str
    path: Path
    scope: str  # project, team or global
    source: str  # the user's words
    conversation: str  # the one that it was learned in
    guard: str  # its action
    track: Track
    conversations: list[float]  # when each that was searched began
    said_before: list[Saying]  # oldest first
    said_since: list[Saying]
    watched: bool  # whether the agent's work can show its mistake
    before: Period
    since: Period
    status: Status
    reason: str
    pause: Pause | None  # one that holds now
    unsettled: list[Override]  # those that the guard has not been changed or confirmed since; oldest first
    replays: list[Replay]  # one for each guard, if the report was built with them

    @property
    def label(self) -> str:
        return LABELS[self.status]

    @property
    def is_uneventful(self) -> bool:
        """Whether there is nothing to tell yet: no verdict, no repeat, and no guard has spoken."""
        has_acted = any(self.total(kind) for kind in (*ACTS, "overridden") if kind != "recalled")
        return self.status in ("too-early", "unseen") and not (has_acted or self.said_since)

    @property
    def advice(self) -> str:
        """What to do about a lesson whose mistake goes on, or whose guard is in the way."""
        name = self.name.removeprefix("lesson_")
        exception = f"`afterword lessons except {name}` offers an exception"
        if self.scope == "team":
            exception = "The team's copy can be given an `unless`"
        if self.status == "paused":
            return f"{exception}, and `afterword guard on {name}` resumes it."
        if self.status == "overridden":
            return f"{exception} for such cases."
        if self.status != "recurring":
            return ""
        if not self.guard:
            return "`/aprende --review` offers to give it a guard."
        if self.guard in ("remind", "tell") or not self.watched:
            return "Its guard is only a reminder; `/aprende --review` can tighten the lesson."
        if not self.since.affected:
            return "Its guard did not see this."
        return "If that was after it got its guard, see in `afterword guard list` that the guard is on."

    @property
    def overrides(self) -> list[Override]:
        return sorted(self.track.overrides.values())

    @property
    def times_broken(self) -> int:
        """How often the mistake has been made or corrected since it was saved, estimates aside."""
        track = self.track
        made = track.after.older + len(track.in_the_work(track.after))
        return max(made, sum(not saying.estimated for saying in self.said_since))

    @property
    def counted_by(self) -> str:
        if self.track.mixed:
            return f"{self.track.method}; the oldest by an earlier method"
        return self.track.method

    def total(self, kind: str) -> int:
        if kind == "overridden":
            return len(self.track.overrides)
        return self.track.tallies[kind].total

    def marks(self) -> list[Counted]:
        """Everything that was counted, oldest first. Each saying of the lesson shows as a mistake."""
        sayings = {}
        for saying in (*self.said_before, *self.said_since):
            kind = "before"
            if saying.time > self.track.saved:
                kind = "estimated" if saying.estimated else "after"
            sayings[Mark(saying.time, saying.conversation, saying.words)] = kind
        counted = [Counted(kind, mark) for mark, kind in sayings.items()]
        for kind in KINDS:
            marks = self.track.tallies[kind].marks.values()
            counted += [Counted(kind, mark) for mark in marks if mark not in sayings]
        for each in self.overrides:
            counted.append(Counted("overridden", Mark(each.time, each.conversation, each.call)))
        return sorted(counted, key=lambda each: each.mark.time)

    def as_json(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "title": self.title,
            "repeats": {
                "before": [saying.as_json() for saying in self.said_before],
                "after": [saying.as_json() for saying in self.said_since],
            },
            **{kind.replace(" ", "_"): self.total(kind) for kind in (*KINDS, "overridden")},
            "overrides": [_override_json(override) for override in self.overrides],
            "paused": self.pause is not None,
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


def _override_json(override: Override) -> dict[str, str]:
    return {
        "time": timestamp(override.time),
        "conversation": override.conversation,
        "how": override.how,
        "call": override.call,
        "words": override.words,
    }


@dataclass(frozen=True)
class Report:
    project: str
    outcomes: list[Outcome]  # those that need attention come first
    prose: dict[str, list[Saying]]  # the writing rules that the user had to enforce by hand, by title
    notes: list[str]
    voices: Sequence[Voice] = ()

    @property
    def other_prose(self) -> dict[str, list[Saying]]:
        """The writing rules in `prose` that no voice gives an account of."""
        named = {rule.name for voice in self.voices for rule in voice.rules}
        return {title: sayings for title, sayings in self.prose.items() if title not in named}
