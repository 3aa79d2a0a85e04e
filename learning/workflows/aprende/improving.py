"""A candidate about something that is saved already becomes that thing's next step, and no second copy."""

from __future__ import annotations

import time
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from datetime import date, datetime, timezone
from pathlib import Path
from typing import Any

from learning.base.clock import today
from learning.base.dates import parse_day, parse_time
from learning.base.encoding import read_text
from learning.base.errors import AfterwordError
from learning.base.strings import clip
from learning.changes.workspace import Workspace
from learning.documents.learned import Learned, advice_in_memory
from learning.documents.lesson_pages import Lesson, parse_lesson
from learning.documents.places import global_folder
from learning.hosts.conversations import session_id
from learning.hosts.project import Project
from learning.index.lookup import shortlists
from learning.index.roster import folders
from learning.lessons.candidate import Candidate, Telling, enforcing, shown_title
from learning.lessons.holdings import find_learning, lesson_named, scope_of
from learning.lessons.memory_folder import index_line
from learning.lessons.phrases import Phrases
from learning.lessons.saving import record_tellings
from learning.lessons.written_guards import changed_guard, stricter, with_action
from learning.outcomes.repeats import read_repeats
from learning.text.similarity import ALIKE, Topic, similarity, topic
from learning.text.words import plain, word_set

_SAME_TITLE = 0.7  # below this, the list only marks the overlap, and the user decides
_MOST_PHRASES = 20


@dataclass
class Improvements:
    candidates: list[Candidate] = field(default_factory=list)  # the others too, in the draft's order
    notes: list[str] = field(default_factory=list)
    repeats: dict[str, list[Telling]] = field(default_factory=dict)  # by the lesson's name

    def record(self, project: Project) -> None:
        """Record that the user had to say these again. That is a fact, whatever they choose from the list."""
        for name, tellings in self.repeats.items():
            record_tellings(project, name, tellings)


def improve(candidates: list[Candidate], project: Project, say: Phrases) -> Improvements:
    result = Improvements()
    memories = {memory.name: memory for memory in advice_in_memory(project)}  # each can be taken once
    for candidate, closest in zip(candidates, shortlists(project, [each.title for each in candidates])):
        if wrong := memories.pop(candidate.supersedes.removesuffix(".md"), None):
            candidate = replace(candidate, supersedes="").in_place_of(wrong, project, keeps_its_words=False)
        elif candidate.supersedes:  # by name from here on, since its words will fit the new lesson too
            candidate = replace(candidate, supersedes=lesson_named(candidate.supersedes, project).name)
        saved: Lesson | Learned | None
        if candidate.saved_as:
            saved = find_learning(candidate.saved_as, project)
        else:
            saved = _saved_twin(candidate, closest, project)
        if saved is None:
            if twin := _memory_twin(candidate, memories.values()):
                candidate = candidate.in_place_of(memories.pop(twin.name), project)
            result.candidates.append(candidate)
        elif isinstance(saved, Lesson):
            _strengthen(candidate, saved, project, result, say)
        elif candidate.guard:
            lesson = enforcing(saved.title, saved.gist, project.show(saved.path), candidate.guard, say)
            if saved.kind == "memory" and saved.name in memories:
                lesson = _from_memory(lesson, memories.pop(saved.name), project, say)
            result.candidates.append(_with_evidence(lesson, candidate))
        else:
            raise AfterwordError(
                f'"{clip(saved.title, 80)}" is in {project.show(saved.path)}, and is not a lesson',
                "Give it a guard, which makes it one, or draft a lesson in full.",
            )
    return result


def _saved_twin(candidate: Candidate, closest: list[Learned], project: Project) -> Lesson | None:
    """The lesson that was drafted anew, if the draft adds to it or shows that the user said it again."""
    if candidate.category != "lesson" or candidate.supersedes or candidate.displaces or candidate.rule:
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


def _from_memory(lesson: Candidate, memory: Learned, project: Project, say: Phrases) -> Candidate:
    """The lesson that a memory becomes. Its line in MEMORY.md goes on saying what the memory's did."""
    listed = index_line(Workspace(project), memory.path)
    rationale = shown_title(listed.hook) if listed and listed.hook else say("memory why")
    lesson = replace(lesson, rationale=rationale, what=say("memory what"), why=say("memory why"))
    return lesson.in_place_of(memory, project)


def _memory_twin(candidate: Candidate, memories: Iterable[Learned]) -> Learned | None:
    """The memory that says what a new lesson does. One that is only like it is left to the model to name."""
    if candidate.category != "lesson" or candidate.displaces:
        return None
    title = Topic(topic(candidate.title))
    for memory in memories:
        says_it_all = Topic(topic(f"{memory.title}. {memory.gist}")).holds(title)
        is_about_it = similarity(candidate.title, memory.title) >= ALIKE
        if _same_title(candidate.title, memory.title) or (says_it_all and is_about_it):
            return memory
    return None


def _same_title(first: str, second: str) -> bool:
    """Whether one only adds a little to the other. "Run the API tests" is not "Run the web tests"."""
    one = word_set(first)
    other = word_set(second)
    return (one <= other or other <= one) and similarity(first, second) >= _SAME_TITLE


def _strengthen(
    candidate: Candidate, lesson: Lesson, project: Project, result: Improvements, say: Phrases
) -> None:
    """Add the saved lesson's next step to `result`, or a note that the draft gives none."""
    mentions = []
    if not candidate.improves:
        mentions = _mentions(candidate, lesson, project)
    result.repeats.setdefault(lesson.name, []).extend(mentions)
    repeated = _said_since(lesson, mentions)
    guard = _drafted_guard(candidate, lesson)
    phrases = [phrase for phrase in candidate.applies_when if phrase not in lesson.applies_when]
    if guard in (None, lesson.guard):
        guard = stricter(lesson) if repeated else None
    if repeated and not (guard or phrases):
        said = [each.words for each in repeated if each.words]
        phrases = [words for words in said if words not in lesson.applies_when][:3]
    advice = candidate.avoid if candidate.saved_as else ""
    if not (guard or phrases or advice):
        result.notes.append(say("no step", lesson.title))
        return
    if phrases:
        phrases = [*lesson.applies_when, *phrases][-_MOST_PHRASES:]
    step = Candidate(
        "lesson",
        lesson.title,
        say("said again" if repeated else "saved already"),
        candidate.confidence,
        scope=scope_of(lesson),
        revises=str(lesson.path),
        guard=guard,
        avoid=advice,
        applies_when=phrases,
        source_excerpt=candidate.source_excerpt,
        conversations=candidate.conversations,
    )
    result.candidates.append(step)


def _mentions(candidate: Candidate, lesson: Lesson, project: Project) -> list[Telling]:
    """The turns that were cited. With none, the quoted words date from when they were first drafted."""
    if candidate.mentions:
        return candidate.mentions
    is_elsewhere = candidate.source_excerpt and session_id() and session_id() != lesson.session
    if not (candidate.repeats or is_elsewhere) or candidate.refs:
        return []
    ref = f"{session_id() or today()}:{plain(candidate.source_excerpt)[:60]}"
    known = (repeat.time for repeat in read_repeats(project).get(lesson.name, ()) if repeat.ref == ref)
    when = datetime.fromtimestamp(next(known, time.time()), timezone.utc)
    return [Telling(ref, session_id(), when.isoformat(timespec="milliseconds"), candidate.source_excerpt)]


def _drafted_guard(candidate: Candidate, lesson: Lesson) -> Any:
    if not candidate.guard:
        return None
    if candidate.saved_as or not lesson.guard:
        return changed_guard(lesson, candidate.guard)
    # It was drafted without knowing the saved one, so it can only join that.
    saved = lesson.guard if isinstance(lesson.guard, list) else [lesson.guard]
    drafted = candidate.guard if isinstance(candidate.guard, list) else [candidate.guard]
    matched = [with_action(guard, "remind") for guard in saved]
    new = [guard for guard in drafted if with_action(guard, "remind") not in matched]
    return [*saved, *new] if new else None


def _said_since(lesson: Lesson, mentions: list[Telling]) -> list[Telling]:
    return [mention for mention in mentions if is_news(lesson, parse_time(mention.time) or 0)]


def _with_evidence(lesson: Candidate, drafted: Candidate) -> Candidate:
    return replace(
        lesson,
        improves=drafted.saved_as,
        avoid=drafted.avoid or lesson.avoid,
        applies_when=drafted.applies_when,
        source_excerpt=drafted.source_excerpt,
        refs=drafted.refs,
        mentions=drafted.mentions,
        conversations=drafted.conversations,
    )


def is_news(lesson: Lesson, when: float) -> bool:
    """Whether that is after the lesson was last changed or checked. Earlier words cannot fault it."""
    day = parse_day(lesson.validated) or parse_day(lesson.created)
    if day and day >= date.today():
        return when >= lesson.path.stat().st_mtime
    return not day or date.fromtimestamp(when) > day
