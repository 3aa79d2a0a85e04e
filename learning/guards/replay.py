"""When would these guards have spoken in past conversations? The hooks' engine is asked."""

from __future__ import annotations

import os
from collections.abc import Callable, Container, Iterator, Sequence
from functools import cache, lru_cache
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from learning.base.strings import clip, one_line
from learning.guards.engine import ASK_MARK, PUT_RIGHT, SPOKEN, Engine, Verdict
from learning.guards.firings import Hit, Replay
from learning.guards.hindsight import Hindsight, landmarks, outcome_of
from learning.guards.keys import Guard
from learning.guards.past import Events, Past
from learning.guards.triggers import Surroundings, asks_to_allow, meets
from learning.hosts.events import (
    AssistantText,
    Command,
    Compaction,
    Event,
    HumanTurn,
    Interrupt,
    Kind,
    Place,
    SentBack,
    TaskEnded,
    ToolCall,
    ToolResult,
)
from learning.hosts.project import Project
from learning.hosts.tools import ToolUse
from learning.text.inert import visible

_MAX_UNANSWERED = 1000
_EXAMPLE = 100  # characters


class Taught(NamedTuple):
    """A lesson, saved or drafted, as replay needs it."""

    guards: Sequence[Guard]
    advice: str
    tellings: Sequence[str] = ()  # the user's own words


def replay(
    guards: list[Guard],
    project: Project,
    transcripts: Sequence[Path] | None = None,
    only_in: Container[str] | None = None,
) -> list[Replay]:
    """One `Replay` for each guard, from one pass over the project's transcripts or over those given.

    With `only_in`, other conversations are counted and not judged.
    """
    if not guards:
        return []
    past = Past(project.transcripts(subagents=True) if transcripts is None else transcripts)
    replayer = Replayer(guards, project, past)
    for _ in replayer.events(only_in):
        pass
    return replayer.replays()


def replay_lessons(
    lessons: Sequence[Taught],
    project: Project,
    transcripts: Sequence[Path] | None = None,
    only_in: Container[str] | None = None,
) -> list[list[Replay]]:
    """The replays of each lesson's guards, read in the light of that lesson. The history is read once."""
    guards = [guard for lesson in lessons for guard in lesson.guards]
    results = iter(replay(guards, project, transcripts, only_in))
    replays = [list(islice(results, len(lesson.guards))) for lesson in lessons]
    read_in_light_of(lessons, replays)
    return replays


def read_in_light_of(lessons: Sequence[Taught], replays: Sequence[Sequence[Replay]]) -> None:
    """Let each lesson's replays take in what it says.

    One turn may correct a call and add a rule. If one guard has met that call, the others missed nothing.
    """
    met: set[str] = set()
    for lesson, own in zip(lessons, replays):
        for result in own:
            result.in_light_of(lesson.advice, lesson.tellings)
            if result.asked_after:
                met.update(filter(None, lesson.tellings))
    for lesson, own in zip(lessons, replays):
        if not met.isdisjoint(lesson.tellings):
            for result in own:
                result.misses_its_lesson = False


class Replayer:
    """Tries guards on a history while a caller reads its events."""

    def __init__(self, guards: list[Guard], project: Project, past: Past) -> None:
        self._trials = [_Trial(guard) for guard in guards]
        self._project = project
        self._past = past
        self._prompts = 0

    def events(self, only_in: Container[str] | None = None) -> Iterator[Event]:
        """The main agent's events, one conversation after another."""
        surroundings_at = cache(Surroundings)
        for name, events in self._past:
            trials = self._trials if only_in is None or name in only_in else []
            earlier_hits = {trial: len(trial.result.hits) for trial in trials}
            for event in _Playback(trials, str(self._project.root), surroundings_at).play(events):
                if isinstance(event, HumanTurn):
                    self._prompts += 1
                yield event
            for trial in trials:
                if len(trial.result.hits) > earlier_hits[trial]:
                    trial.result.met_in.add(name)

    def replays(self) -> list[Replay]:
        results = [trial.result for trial in self._trials]
        for result in results:
            result.hits.sort(key=lambda hit: hit.time)
            result.conversations = len(self._past.began)
            result.complete = self._past.complete
            result.prompts = self._prompts
        return results


class _Trial:
    """One guard, and what it has met in all the conversations so far."""

    def __init__(self, guard: Guard) -> None:
        self.guard = guard
        self.result = Replay(guard)
        self.hindsight = Hindsight(self.result)
        # As with hooks, it is woken only for the kinds of call that could matter to it.
        self.judges = {kind for kind in Kind if guard.looks_at(_sort_of(kind), is_after=False)}
        self.observes = {kind for kind in Kind if guard.looks_at(_sort_of(kind), is_after=True)}


class _Playback:
    """One conversation. Each guard has an engine of its own, so that a strict one hides no other."""

    def __init__(
        self, trials: list[_Trial], root: str, surroundings_at: Callable[[str], Surroundings]
    ) -> None:
        self._surroundings_at = surroundings_at
        self._where = surroundings_at(root).on_branches(self._branch_of)
        self._engines = {trial: Engine([trial.guard], self._where) for trial in trials}
        self._unanswered: dict[str, tuple[ToolCall, str]] = {}
        self._last_words: AssistantText | None = None
        self._sent_back: dict[_Trial, Hit] | None = None  # the first finish of a turn that a hook continued
        self._place = Place()
        self._is_placed = False

    def play(self, events: Events) -> Iterator[Event]:
        for event, agent in events:
            if not self._is_placed and event.place.cwd:
                self._settle_in(event.place.cwd)
            if isinstance(event, ToolCall) and len(self._unanswered) < _MAX_UNANSWERED:
                self._unanswered[event.id] = event, agent
            elif isinstance(event, ToolResult) and event.id in self._unanswered:
                self._call(*self._unanswered.pop(event.id), event)
            elif isinstance(event, Compaction):
                for engine in self._engines.values():
                    engine.compacted(agent)
            elif isinstance(event, TaskEnded):
                for engine in self._engines.values():
                    engine.task_ended(event)
            if not agent:
                self._follow_turn(event)
                yield event
        for call, agent in self._unanswered.values():
            self._call(call, agent, None)
        self._finish()
        for trial in self._engines:
            trial.hindsight.hear("")

    def _settle_in(self, cwd: str) -> None:
        """Take `cwd` as the root if it is outside the project: on another machine, or in a lost worktree."""
        self._is_placed = True
        if not self._where.paths.names(cwd):
            self._where = self._surroundings_at(cwd).on_branches(self._branch_of)
            self._engines = {trial: Engine([trial.guard], self._where) for trial in self._engines}

    def _branch_of(self, folder: str) -> str:
        return self._place.branch if self._where.paths.names(folder) else ""

    def _follow_turn(self, event: Event) -> None:
        """Find the finishes, which a transcript does not mark: the user speaks after the agent's words."""
        if isinstance(event, AssistantText):
            self._last_words = event
            for trial in self._engines:
                trial.hindsight.see(event.text)
        elif isinstance(event, Interrupt):
            self._last_words = None
            for trial in self._engines:
                trial.hindsight.interrupted()
        elif isinstance(event, (ToolCall, ToolResult)):
            self._last_words = None
        elif isinstance(event, SentBack):
            hits = self._finish()
            self._sent_back = {**hits, **(self._sent_back or {})}
        elif isinstance(event, (HumanTurn, Command)):
            via = event.via if isinstance(event, HumanTurn) else "prompt"
            if via == "prompt":
                self._finish()
                self._sent_back = None
            for trial, engine in self._engines.items():
                if isinstance(event, HumanTurn):
                    trial.hindsight.hear(event.typed)
                if via in ("prompt", "queued"):
                    self._prompt(trial, engine, event)

    def _prompt(self, trial: _Trial, engine: Engine, event: HumanTurn | Command) -> None:
        place = event.place
        if place.branch:
            self._place = place
        text = event.text if isinstance(event, HumanTurn) else f"/{event.name} {event.arguments}"
        if engine.prompt(text, place.cwd):
            example = _around(text, trial.guard.phrases)
            trial.result.hits.append(Hit(place.time, place.session, place.uuid, example, "ok", True))

    def _finish(self) -> dict[_Trial, Hit]:
        words = self._last_words
        self._last_words = None
        hits: dict[_Trial, Hit] = {}
        if not words:
            return hits
        place = self._place = words.place
        cwd = place.cwd or self._where.root
        continued = self._sent_back is not None
        for trial, engine in self._engines.items():
            if not trial.guard.at_finish:
                continue
            verdicts = engine.finish(words.text, cwd, continued)
            _suppose_checks_pass(engine, verdicts)
            for verdict in verdicts[:1]:
                if verdict.event != PUT_RIGHT and trial in (self._sent_back or {}):
                    continue  # it has had its say in this turn
                if verdict.event != PUT_RIGHT:
                    example = _finish_example(trial.guard, verdict, words.text)
                    hits[trial] = Hit(place.time, place.session, place.uuid, example, "ok", _speaks(verdict))
                    hits[trial].files = verdict.files
                    trial.hindsight.note(hits[trial])
                elif self._sent_back and trial in self._sent_back:
                    self._sent_back[trial].outcome = "blocked"  # so the slip never reached the user
        return hits

    def _call(self, call: ToolCall, agent: str, result: ToolResult | None) -> None:
        place = self._place = call.place
        place.cwd = place.cwd or self._where.root
        use = ToolUse.of(call, result)
        is_asking = asks_to_allow(use)
        outcome = outcome_of(None, result)
        for trial, engine in self._engines.items():
            trial.hindsight.watch(use)
            if trial.guard.is_on_a_failure:
                error = result.text if result and result.status == "failed" else ""
                if error and meets(trial.guard, use, self._where, error):
                    self._note(trial, call, use, result, speaks=True)
            elif is_asking:
                engine.before(use, call.id, agent)
                if result and result.status == "ok":
                    engine.after(use, True, call.id)
            else:
                judged = engine.before(use, call.id, agent) if use.kind in trial.judges else []
                if verdicts := [each for each in judged if each.event != PUT_RIGHT]:
                    _suppose_checks_pass(engine, verdicts)
                    self._note(trial, call, use, result, speaks=any(map(_speaks, verdicts)))
                if outcome in ("ok", "failed") and use.kind in trial.observes:
                    # Not under its own id, or the engine would take it that the user was asked and said yes.
                    engine.after(use, outcome == "ok", "replayed", result)

    def _note(
        self, trial: _Trial, call: ToolCall, use: ToolUse, result: ToolResult | None, *, speaks: bool
    ) -> None:
        example = _around(use.script.replace(ASK_MARK, ""), landmarks(trial.guard))
        if not example:
            subject = use.subject
            if os.path.isabs(subject) and (names := self._where.paths.names(subject)):
                subject = "./" + names[0]
            example = clip(one_line(visible(f"{use.tool} {subject}")), _EXAMPLE)
        place = call.place
        hit = Hit(place.time, place.session, call.id, example, outcome_of(use, result), speaks)
        hit.files = [name for change in use.changes for name in self._where.paths.names(change.path)[:1]]
        trial.hindsight.note(hit, use.steps)


def _sort_of(kind: Kind) -> str:
    """The kind as `Guard.looks_at` names it."""
    if kind.edits_files:
        return "edit"
    return kind.value if kind in (Kind.SHELL, Kind.READ, Kind.SEARCH) else "other"


def _suppose_checks_pass(engine: Engine, verdicts: list[Verdict]) -> None:
    """A replay runs nothing. Each check that was due counts once, and is due again only after a change."""
    for verdict in verdicts:
        if verdict.is_check_due:
            engine.checked(verdict.guard, verdict.worktree, passed=True)


def _speaks(verdict: Verdict) -> bool:
    """Whether it is a firing. The recorded agent never saw the first, so one for the same changes is not."""
    return verdict.event in SPOKEN and not verdict.again


def _finish_example(guard: Guard, verdict: Verdict, reply: str) -> str:
    if not verdict.files:
        return _around(reply, guard.phrases)
    return clip(one_line(visible(f"finished after changing {', '.join(verdict.files)}")), _EXAMPLE)


def _around(text: str, words: Sequence[str]) -> str:
    """The text, redacted, from a little before the first of these words."""
    text = _shown(text)
    at = min((text.find(word) for word in words if word in text), default=0)
    if at >= 60:
        text = "…" + text[at - 20 :]
    return clip(text, _EXAMPLE)


@lru_cache(maxsize=1)  # the forms of one guard hit the same call
def _shown(text: str) -> str:
    return one_line(visible(text))
