"""Narrow a guard that is wrong or noisy, and say which of its past firings that would lose."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from learning.base.strings import count
from learning.documents.lesson_pages import Lesson
from learning.guards.firings import Hit, Replay
from learning.guards.hindsight import is_about, needs_a_check
from learning.guards.keys import Guard
from learning.guards.observing import least_lines
from learning.guards.replay import replay_lessons
from learning.hosts.project import Project
from learning.index.roster import RosterEntry
from learning.lessons.written_guards import WrittenGuard, taught, with_exception, with_key
from learning.outcomes.overrides import THEN, Override

_WORTH_IT = 0.2  # the share of a noisy guard's firings that a narrower form has to lose
_TRIED = 2  # forms of each kind
_SHOWN = 3
_FLOORS = (20, 50, 200)  # for `min_lines`
_CLAUSE_END = re.compile(r"[,;:.!?](?:\s|$)|[、。，；！？]")
_LONGEST_PHRASE = 60  # characters
_KIND_OF_FILE = re.compile(r"(?:[._](?:test|spec))?\.\w+$")


@dataclass(frozen=True)
class Case:
    """What is known of one lesson's guards."""

    lesson: Lesson
    replays: Sequence[Replay]
    overrides: Sequence[Override] = ()

    @property
    def firings(self) -> list[Hit]:
        return _firings(self.replays)

    @property
    def needed(self) -> list[Hit]:
        return list(filter(self.was_needed, self.firings))

    def was_overridden(self, hit: Hit) -> bool:
        return any(hit.ref in override.calls for override in self.overrides)

    def was_needed(self, hit: Hit) -> bool:
        """Whether the user wanted this firing, or it really stopped a forbidden call and they let that be."""
        if self.was_overridden(hit):
            return False
        forbids = not any(each.guard.needs or each.guard.at_finish for each in self.replays)
        return hit.was_wanted or (forbids and hit.outcome == "blocked")


@dataclass(frozen=True)
class Narrowing:
    """Another guard for a lesson, beside the one that it has."""

    case: Case
    guard: WrittenGuard
    replays: Sequence[Replay]

    @property
    def lost(self) -> list[Hit]:
        kept = {hit.ref for hit in _firings(self.replays)}
        return [hit for hit in self.case.firings if hit.ref not in kept]

    @property
    def needed(self) -> list[Hit]:
        """The lost firings that were right."""
        return list(filter(self.case.was_needed, self.lost))

    @property
    def is_worth_offering(self) -> bool:
        """Whether it answers an override and loses nothing that was right, or else cuts much of the noise.

        The signs that a firing was wanted are rough, so a cut may lose a few: half of what chance would.
        """
        case = self.case
        if case.overrides:
            overridden = list(filter(case.was_overridden, case.firings))
            return not self.needed and (not overridden or any(hit in self.lost for hit in overridden))
        left = len(_firings(self.replays))
        if not left or not case.firings:
            return False
        cut = 1 - left / len(case.firings)
        return cut >= _WORTH_IT and len(self.needed) <= cut * len(case.needed) / 2

    def as_json(self) -> dict[str, object]:
        return {"guard": self.guard, "lost": len(self.lost), "wanted": len(self.needed)}

    def lines(self) -> list[str]:
        before = len(self.case.firings)
        lost = self.lost
        if not lost:
            return [f"In replay it loses none of the guard's {count(before, 'firing')}."] if before else []
        after = count(len(_firings(self.replays)), "time")
        stops = any(result.guard.action == "deny" and not result.guard.at_finish for result in self.replays)
        verb = "stop" if stops else "speak on"
        lines = [f"In replay it speaks {after}, down from {before:,}. It would no longer {verb}:"]
        ranked = sorted(lost, key=lambda hit: (self.case.was_needed(hit), hit.time), reverse=True)
        examples = list(dict.fromkeys(map(self._line, ranked)))
        lines += examples[:_SHOWN]
        if len(examples) > _SHOWN:
            lines.append(
                f"  and others. The guard seemed right in {len(self.needed):,} of the {len(lost):,}."
            )
        return lines

    def _line(self, hit: Hit) -> str:
        line = f"  {hit.time[:10]}  {hit.example}"
        if self.case.was_overridden(hit):
            return f"{line}  (you overrode the guard)"
        if self.case.was_needed(hit):
            return f"{line}  (the guard seemed right here)"
        return line


def compare(
    lesson: Lesson, guard: WrittenGuard, project: Project, overrides: Sequence[Override]
) -> Narrowing:
    """Replay the lesson's own guard and another, in one pass."""
    own = RosterEntry.of(lesson, "project").guards and lesson.guard  # it may be malformed
    old, new = replay_lessons([taught(lesson, own), taught(lesson, guard)], project)
    return Narrowing(Case(lesson, old, overrides), guard, new)


def best_narrowings(cases: Sequence[Case], project: Project) -> dict[str, Narrowing]:
    """For each lesson's name, the first simple form that is worth offering, if there is one."""
    tries = [(case, guard) for case in cases for guard in _forms(case) if guard]
    # A narrower form can speak only where the guard itself was met.
    met_in = {name for case, _ in tries for result in case.replays for name in result.met_in}
    replays = replay_lessons([taught(case.lesson, guard) for case, guard in tries], project, only_in=met_in)
    best: dict[str, Narrowing] = {}
    for (case, guard), results in zip(tries, replays):
        narrowing = Narrowing(case, guard, results)
        if narrowing.is_worth_offering:
            best.setdefault(case.lesson.name, narrowing)
    return best


def _forms(case: Case) -> Iterator[WrittenGuard]:
    """The forms to try, the likeliest to be what the user means first. None stands for one that cannot be."""
    written = case.lesson.guard
    guards = [result.guard for result in case.replays]
    if case.overrides:
        hits = [hit for result in case.replays for hit in result.hits if case.was_overridden(hit)]
        yield with_exception(written, "command", _commands(hits, guards))
        yield with_exception(written, "path", _files(hits, guards))
        yield with_exception(written, "prompt", _phrases(case.overrides, guards))
        return
    needless = [hit for hit in case.firings if not case.was_needed(hit)]
    if _may_spare_commands(case):
        for command in _commands(needless, guards)[:_TRIED]:
            yield with_exception(written, "command", [command])
    for glob in _side_files(needless):
        yield with_exception(written, "path", [glob])
    # One line can break a check, so only other needs get a floor.
    if not any(least_lines(guard) or needs_a_check(guard) for guard in guards):
        for floor in _FLOORS:
            yield with_key(written, "min_lines", floor)


def _may_spare_commands(case: Case) -> bool:
    """Whether the commands that drew no objection can be taken for harmless.

    Those that a guard denies cannot, until the user has objected to others. And to the report, a reminder
    that spares some commands says that all the rest are mistakes.
    """
    for result in case.replays:
        action = result.guard.action
        if action == "remind" or (action == "deny" and not result.guard.needs and not case.needed):
            return False
    return True


def _commands(hits: Sequence[Hit], guards: Sequence[Guard]) -> list[str]:
    """The commands of these hits, commonest first, that say more than a trigger: `npm view`, for `npm`."""
    trigger_words = {word for guard in guards for command in guard.command for word in command.split()}
    found = Counter(hit.command for hit in hits if hit.command)
    return [command for command, _ in found.most_common() if command.split()[-1] not in trigger_words]


def _files(hits: Sequence[Hit], guards: Sequence[Guard]) -> list[str]:
    """The files of these hits, unless a guard is about just one of them."""
    names = sorted({name for hit in hits for name in hit.files})
    guarded = {PurePosixPath(glob).name for guard in guards for glob in guard.path}
    if any(PurePosixPath(name).name in guarded for name in names):
        return []
    return names


def _side_files(hits: Sequence[Hit]) -> Iterator[str]:
    """Globs for the kinds and folders of files that come second. The first are what the guard is for."""
    names = [name for hit in hits for name in hit.files]
    kinds = Counter(f"*{kind[0]}" for name in names if (kind := _KIND_OF_FILE.search(name)))
    folders = Counter(f"{name.partition('/')[0]}/**" for name in names if "/" in name)
    for globs in (kinds, folders):
        for glob, _ in globs.most_common()[1 : 1 + _TRIED]:
            yield glob


def _phrases(overrides: Sequence[Override], guards: Sequence[Guard]) -> list[str]:
    """The clause in which the user named the guard's matter, each time. A model can choose a shorter one."""
    phrases = []
    for override in overrides:
        if override.how != "allowed":  # the words of a pause are about the guard, and ask for no call
            continue
        clauses = _CLAUSE_END.split(override.words.replace(THEN, ". ").lower())
        fitting = [clause.strip() for clause in clauses if any(is_about(each, clause) for each in guards)]
        phrases += [clause for clause in fitting if len(clause) <= _LONGEST_PHRASE][-1:]
    return phrases


def _firings(replays: Sequence[Replay]) -> list[Hit]:
    return [hit for result in replays for hit in result.firings]
