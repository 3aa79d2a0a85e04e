"""The guards that are in the user's way, with the evidence and a narrower form of each, for the review."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from learning.base.strings import count
from learning.documents.lesson_pages import Lesson
from learning.guards.firings import FEW, total_rate
from learning.hosts.project import Project
from learning.lessons.narrowing import Case, Narrowing, best_narrowings
from learning.outcomes.outcome import Outcome
from learning.outcomes.wording import day, deeds_line, overridden

_NOTICEABLE = 5  # firings for each 100 prompts
_MOST = 5  # noisy guards in one review, besides those that were overridden
_CASES = 3


@dataclass(frozen=True)
class Noise:
    case: Case
    outcome: Outcome
    offer: Narrowing | None = None

    @property
    def firings(self) -> int:
        return len(self.case.firings)

    @property
    def rate(self) -> float:
        return total_rate(self.case.replays)

    @property
    def is_loud(self) -> bool:
        """Whether it often holds up the work with no sign that the user wanted that."""
        needless = self.firings - len(self.case.needed)
        holds_up = all(result.holds_up for result in self.case.replays)
        return holds_up and needless >= FEW and self.rate >= _NOTICEABLE

    def lines(self) -> list[str]:
        """How often the guard spoke, really and in replay, and a few cases."""
        lines = [f"{deeds_line(self.outcome)}."]
        if pause := self.outcome.pause:
            lines.append(f"It is paused {pause.span}. `afterword guard on {pause.lesson}` resumes it.")
        lines += [f"  {day(each.time)}  {overridden(each)}" for each in self.case.overrides[-_CASES:]]
        if not self.firings:
            return lines
        summary = f"Replay: it speaks {count(self.firings, 'time')}, {self.rate:.0f} for each 100 prompts."
        lines.append(f"{summary} There is a sign that you wanted {len(self.case.needed):,} of them.")
        for result in self.case.replays:
            others = [hit for hit in result.examples() if not self.case.was_overridden(hit)]
            for hit in others[: max(_CASES // len(self.case.replays), 1)]:
                lines += [f"  {line}" for line in result.story(hit)]
        return lines


def find_noise(project: Project, lessons: Sequence[tuple[Lesson, Outcome]]) -> dict[Path, Noise]:
    """The guards that the user has overridden, and the noisiest of the rest."""
    overruled = []
    loud = []
    for lesson, outcome in lessons:
        if not outcome.replays:
            continue
        noise = Noise(Case(lesson, outcome.replays, outcome.unsettled), outcome)
        if outcome.unsettled or outcome.pause:
            overruled.append(noise)
        elif noise.is_loud:
            loud.append(noise)
    loud.sort(key=lambda noise: -noise.firings)
    found = overruled + loud[:_MOST]
    offers = best_narrowings([noise.case for noise in found], project)
    return {
        noise.case.lesson.path: replace(noise, offer=offers.get(noise.case.lesson.name)) for noise in found
    }
