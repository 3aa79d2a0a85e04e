"""A candidate about something that is saved already becomes that thing's next step, and no second copy."""

from __future__ import annotations

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, datetime, timezone
from pathlib import Path
from typing import Any

from learning.base.clock import parse_day, parse_time, today
from learning.base.encoding import read_text
from learning.base.errors import AfterwordError
from learning.base.strings import clip
from learning.documents.learned import Learned
from learning.documents.lessons import Lesson, parse_lesson
from learning.documents.places import global_folder
from learning.guards.firings import Replay
from learning.guards.language import ACTIONS, parse_guards
from learning.guards.replay import replay
from learning.hosts.conversations import session_id
from learning.hosts.project import Project
from learning.index.lookup import shortlists
from learning.index.roster import RosterEntry, folders
from learning.lessons.candidate import Candidate
from learning.lessons.holdings import scope_of
from learning.lessons.managing import as_lesson, changed_guard, find_learning
from learning.lessons.new_pages import lesson_named
from learning.lessons.phrases import Phrases
from learning.lessons.revision import with_action
from learning.outcomes.repeats import read_repeats, record_repeat
from learning.text.similarity import similarity
from learning.text.words import plain, word_set

_SAME_TITLE = 0.7  # below this, the list only marks the overlap, and the user decides
_MOST_PHRASES = 20


@dataclass
class Improvements:
    candidates: list[Candidate] = field(default_factory=list)  # the others too, in the draft's order
    notes: list[str] = field(default_factory=list)
    repeats: list[tuple[str, list[str]]] = field(default_factory=list)  # a lesson's name, and a mention

    def record(self, project: Project) -> None:
        """That the user had to say it again is a fact, whatever they choose from the list."""
        for name, (ref, conversation, when, words) in self.repeats:
            record_repeat(project, name, ref=ref, time=when, conversation=conversation, words=words)


def improve(candidates: list[Candidate], project: Project, say: Phrases) -> Improvements:
    result = Improvements()
    for candidate, closest in zip(candidates, shortlists(project, [each.title for each in candidates])):
        if candidate.supersedes:  # by name from here on, since its words will fit the new lesson too
            candidate = replace(candidate, supersedes=lesson_named(candidate.supersedes, project).name)
        named = candidate.repeats or candidate.improves
        saved = find_learning(named, project) if named else _saved_twin(candidate, closest, project)
        if saved is None:
            result.candidates.append(candidate)
        elif isinstance(saved, Lesson):
            _strengthen(candidate, saved, project, result, say)
        elif candidate.guard:
            lesson = as_lesson(saved.title, saved.gist, project.show(saved.path), candidate.guard, say)
            result.candidates.append(_with_evidence(lesson, candidate))
        else:
            raise AfterwordError(
                f'"{clip(saved.title, 80)}" is in {project.show(saved.path)}, and is not a lesson',
                "Give it a guard, which makes it one, or draft a lesson in full.",
            )
    return result


def _saved_twin(candidate: Candidate, closest: list[Learned], project: Project) -> Lesson | None:
    """The lesson that was drafted anew, if the draft adds to it or shows that the user said it again."""
    if candidate.category != "lesson" or candidate.supersedes or candidate.rule:
        return None
    for saved in closest:
        if saved.kind != "lesson" or not _same_title(candidate.title, saved.title):
            continue
        if saved.path.parent not in map(Path, [*folders(project)[0], global_folder()]):
            continue  # it came with the repository
        lesson = parse_lesson(saved.path, read_text(saved.path), saved.title)
        if not lesson or (candidate.is_global and scope_of(lesson) != "global"):
            continue
        adds = (candidate.guard and not lesson.guard) or (candidate.applies_when and not lesson.applies_when)
        if adds or _said_since(lesson, _mentions(candidate, lesson, project)):
            return lesson
    return None


def _same_title(first: str, second: str) -> bool:
    """One may say a little more. "Run the API tests" and "Run the web tests" are two lessons."""
    one, other = word_set(first), word_set(second)
    return (one <= other or other <= one) and similarity(first, second) >= _SAME_TITLE


def _strengthen(
    candidate: Candidate, lesson: Lesson, project: Project, result: Improvements, say: Phrases
) -> None:
    mentions = [] if candidate.improves else _mentions(candidate, lesson, project)
    result.repeats += [(lesson.name, mention) for mention in mentions]
    repeated = _said_since(lesson, mentions)
    guard = _drafted_guard(candidate, lesson)
    phrases = [phrase for phrase in candidate.applies_when if phrase not in lesson.applies_when]
    if guard in (None, lesson.guard):
        guard = stricter(lesson) if repeated else None
    if repeated and not (guard or phrases):
        phrases = [words for *_, words in repeated if words and words not in lesson.applies_when][:3]
    advice = candidate.avoid if candidate.repeats or candidate.improves else ""
    if not (guard or phrases or advice):
        result.notes.append(say("no step", lesson.title))
        return
    step = Candidate(
        "lesson",
        lesson.title,
        say("said again" if repeated else "saved already"),
        candidate.confidence,
        scope=scope_of(lesson),
        revises=str(lesson.path),
        guard=guard,
        avoid=advice,
        applies_when=[*lesson.applies_when, *phrases][-_MOST_PHRASES:] if phrases else [],
        source_excerpt=candidate.source_excerpt,
        conversations=candidate.conversations,
    )
    result.candidates.append(step)


def _mentions(candidate: Candidate, lesson: Lesson, project: Project) -> list[list[str]]:
    """The turns that were cited. With none, the quoted words date from when they were first drafted."""
    if candidate.mentions:
        return candidate.mentions
    is_elsewhere = candidate.source_excerpt and session_id() and session_id() != lesson.session
    if not (candidate.repeats or is_elsewhere) or candidate.refs:
        return []
    ref = f"{session_id() or today()}:{plain(candidate.source_excerpt)[:60]}"
    known = (repeat.time for repeat in read_repeats(project).get(lesson.name, ()) if repeat.ref == ref)
    when = datetime.fromtimestamp(next(known, time.time()), timezone.utc)
    return [[ref, session_id(), when.isoformat(timespec="milliseconds"), candidate.source_excerpt]]


def _drafted_guard(candidate: Candidate, lesson: Lesson) -> Any:
    if not candidate.guard:
        return None
    if candidate.repeats or candidate.improves or not lesson.guard:
        return changed_guard(lesson, candidate.guard)
    # It was drafted without knowing the saved one, so it can only join that.
    saved, drafted = (each if isinstance(each, list) else [each] for each in (lesson.guard, candidate.guard))
    matched = [with_action(guard, "remind") for guard in saved]
    new = [guard for guard in drafted if with_action(guard, "remind") not in matched]
    return [*saved, *new] if new else None


def _said_since(lesson: Lesson, mentions: list[list[str]]) -> list[list[str]]:
    return [mention for mention in mentions if is_news(lesson, parse_time(mention[2]) or 0)]


def _with_evidence(lesson: Candidate, drafted: Candidate) -> Candidate:
    return replace(
        lesson,
        improves=drafted.repeats or drafted.improves,
        avoid=drafted.avoid or lesson.avoid,
        applies_when=drafted.applies_when,
        source_excerpt=drafted.source_excerpt,
        refs=drafted.refs,
        mentions=drafted.mentions,
        conversations=drafted.conversations,
    )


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
