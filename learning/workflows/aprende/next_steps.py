"""What would make a lesson work better. The steps are phrases, then a guard, then a stricter action."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from datetime import date
from pathlib import Path
from typing import Any

from learning.base.clock import parse_day
from learning.documents.lessons import Lesson
from learning.guards.firings import Replay
from learning.guards.language import ACTIONS, parse_guards
from learning.guards.replay import replay
from learning.hosts.project import Project
from learning.index.roster import RosterEntry
from learning.outcomes.repeats import read_repeats
from learning.workflows.aprende.revision import with_action

# `tell` is not on the ladder: its trigger is only the occasion for the lesson, and no mistake to stop.
_LADDER = ("remind", "ask", "deny")
_EXAMPLES = "a few examples of what you might ask when it matters, so that Claude is reminded of it then."
_OVERRULED = 3  # times that the user let a call through, with none that they refused


def stricter(lesson: Lesson) -> Any:
    """Its guard as it would be written one step stricter, or None."""
    if not RosterEntry.of(lesson, "project").guards:
        return None
    if not isinstance(lesson.guard, list):
        return _one_stricter(lesson.guard)
    raised = list(map(_one_stricter, lesson.guard))
    return [new or old for new, old in zip(raised, lesson.guard)] if any(raised) else None


def next_steps(project: Project, lessons: Sequence[Lesson], broken: Mapping[str, int]) -> dict[Path, str]:
    """`broken` counts, by name, the times that each mistake was made again, the user's repeats included."""
    guards = [RosterEntry.of(lesson, "project").guards for lesson in lessons]
    replays, repeats = (
        iter(replay([guard for own in guards for guard in own], project)),
        read_repeats(project),
    )
    steps = {}
    for lesson, own in zip(lessons, guards):
        created = parse_day(lesson.created) or date.min
        said = [x.time for x in repeats.get(lesson.name, ()) if date.fromtimestamp(x.time) >= created]
        steps[lesson.path] = _next_step(
            lesson,
            is_broken=broken.get(lesson.name, 0) > len(said),
            is_repeated=any(is_news(lesson, when) for when in said),
            replays=[next(replays) for _ in own],
        )
    return steps


def is_news(lesson: Lesson, when: float) -> bool:
    """What was said before a lesson was last changed or checked does not show that it fails as it stands."""
    day = parse_day(lesson.validated) or parse_day(lesson.created)
    if day and day >= date.today():
        return when >= lesson.path.stat().st_mtime
    return not day or date.fromtimestamp(when) > day


def _next_step(lesson: Lesson, *, is_broken: bool, is_repeated: bool, replays: Sequence[Replay]) -> str:
    """In a sentence for the user, or "" if the lesson needs nothing."""
    if not is_repeated and (nuisance := next(filter(None, (_nuisance(lesson, x) for x in replays)), "")):
        return f"a narrower guard. {nuisance}, and you have not had to repeat the lesson."
    if (is_broken or is_repeated) and (raised := stricter(lesson)):
        action = min((guard.action for guard in parse_guards(raised)), key=ACTIONS.index)
        return f'a stricter guard. Reply "make it {action}" for that.'
    if is_repeated and lesson.guard:
        return "a wider guard, since this one missed what you had to repeat."
    if (is_broken or is_repeated) and not lesson.guard:
        return "a guard." if lesson.applies_when else f"a guard, or {_EXAMPLES}"
    return "" if lesson.applies_when else _EXAMPLES


def _one_stricter(guard: Any) -> Any:
    action = parse_guards(guard)[0].action
    above = _LADDER[_LADDER.index(action) + 1 :] if action in _LADDER else ()
    return next(filter(None, (with_action(guard, higher) for higher in above)), None)


def _nuisance(lesson: Lesson, tried: Replay) -> str:
    if tried.nags and not tried.asked_after:
        return f"It speaks {tried.rate:.0f} times in 100 prompts"
    created = parse_day(lesson.created)
    since = [hit for hit in tried.firings if created and hit.time[:10] > created.isoformat()]
    if tried.guard.action == "ask" and len(since) >= _OVERRULED and all(hit.went_well for hit in since):
        return f"You allowed all {len(since)} calls that it asked about"
    return ""
