"""A guard as a lesson's frontmatter holds it, a mapping or a list of them: describe one, and change one."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, Union

from learning.base.errors import AfterwordError
from learning.base.strings import clip
from learning.documents.lesson_pages import Lesson
from learning.guards.keys import ACTIONS, EXEMPTIONS, Guard
from learning.guards.language import parse_guards
from learning.guards.replay import Taught, replay_lessons
from learning.guards.sentence import describe
from learning.hosts.project import Project
from learning.index.roster import RosterEntry
from learning.text.inert import visible
from learning.text.yaml_text import BadYaml, load_yaml

WrittenGuard = Union[dict[str, Any], list[dict[str, Any]], None]

GUARD_EXAMPLE = 'Write it as "command: npm, action: deny", in quotes.'
# `tell` is not on the ladder: its trigger is only the occasion for the lesson, and no mistake to stop.
_LADDER = ("remind", "ask", "deny")


def guard_lines(guard: object) -> list[str]:
    """The guard in words, or what is wrong with it."""
    if not guard:
        return []
    try:
        return [f"Guard: {describe(each)}" for each in parse_guards(guard)]
    except AfterwordError as problem:
        return [str(problem)]


def replay_lines(guard: WrittenGuard, project: Project, advice: str = "") -> list[str]:
    """How the guard of a rule would have done in past conversations. It need not have been broken yet."""
    (replays,) = replay_lessons([Taught(parse_guards(guard), advice)], project)
    return [line for result in replays for line in result.lines(is_rule=True)]


def taught(lesson: Lesson, guard: object) -> Taught:
    """The lesson with this guard, to replay."""
    return Taught(parse_guards(guard) if guard else [], lesson.advice, [lesson.source])


def typed_guard(typed: str) -> Any:
    """Read a guard from the command line, where it may be just an action, or "none"."""
    word = typed.strip().lower()
    if word == "none":
        return None
    if word in ACTIONS:
        return {"action": word}
    is_whole = word.startswith(("{", "[")) or "\n" in word
    try:
        guard = load_yaml(typed if is_whole else f"{{{typed}}}")
    except BadYaml as error:
        raise AfterwordError(f"The guard cannot be read: {error}", GUARD_EXAMPLE) from None
    if ":" not in typed or not guard:
        raise AfterwordError(f'"{clip(visible(typed), 60)}" is not a guard or an action', GUARD_EXAMPLE)
    return guard


def is_only_an_action(guard: object) -> bool:
    return isinstance(guard, dict) and guard.keys() == {"action"}


def changed_guard(lesson: Lesson, given: Any) -> Any:
    """The lesson's next guard: the given one, or its own with the action that is all that was given."""
    if not is_only_an_action(given):
        parse_guards(given)
        return given
    if not lesson.guard:
        raise AfterwordError(f"{lesson.name} has no guard whose action could change", GUARD_EXAMPLE)
    if changed := with_action(lesson.guard, given["action"]):
        return changed
    raise AfterwordError(
        f"The guard of {lesson.name} cannot {given['action']}", "Give another action, or a whole new guard."
    )


def excepted(lesson: Lesson, key: str, values: Sequence[str]) -> Any:
    """The lesson's guard with an exception that the user has named, or the reason why it cannot have it."""
    if guard := with_exception(lesson.guard, key, values):
        return guard
    first = parse_guards(lesson.guard)[0]
    if others := _rivals(first, key):
        raise AfterwordError(
            f"The guard of {lesson.name} has an exception by {min(others)}, and cannot have one by {key} too",
            f"Name this case with --{min(others)}, or give a whole new guard with `afterword lessons guard`.",
        )
    # A value that no guard could have is refused here, in the language's own words.
    parse_guards({"command": "x", "unless": {key: list(values)}})
    raise AfterwordError(f"The guard of {lesson.name} cannot have an exception by {key}", "Try another kind.")


def with_action(guard: object, action: str) -> Any:
    return with_key(guard, "action", action)


def with_key(guard: object, key: str, value: object) -> Any:
    """The guard with this key set, or None if it cannot have it. Of a list, those change that can."""
    if isinstance(guard, list):
        return _each_that_can(guard, lambda each: with_key(each, key, value))
    if not isinstance(guard, dict):
        return None
    result = {name: old for name, old in guard.items() if name.lower() not in (key, "action")}
    result[key] = value
    for name, action in guard.items():  # last, where people write it
        if name.lower() == "action":
            result.setdefault("action", action)
    try:
        parse_guards(result)
    except AfterwordError:
        return None
    return result


def with_exception(guard: object, key: str, values: Sequence[str]) -> Any:
    """The guard with these values under `unless`, or None if it cannot have them."""
    if isinstance(guard, list):
        return _each_that_can(guard, lambda each: with_exception(each, key, values))
    parsed = parse_guards(guard)[0]
    if not values or _rivals(parsed, key):
        return None
    unless: dict[str, list[str]] = {name: list(old) for name, old in parsed.unless.items()}
    unless[key] = list(dict.fromkeys([*unless.get(key, ()), *values]))
    written = {name: each if len(each) > 1 else each[0] for name, each in unless.items()}
    return with_key(guard, "unless", written)


def _rivals(guard: Guard, key: str) -> set[str]:
    """The keys of its `unless` that would have to match as well. Adding this one would undo them."""
    of_a_call = {row.name for row in EXEMPTIONS.values() if not row.lasts_the_turn}
    if key not in of_a_call:
        return set()
    return of_a_call.intersection(guard.unless) - {key}


def stricter(lesson: Lesson) -> Any:
    """The lesson's guard one step stricter, or None."""
    if not RosterEntry.of(lesson, "project").guards:
        return None
    if isinstance(lesson.guard, list):
        return _each_that_can(lesson.guard, _one_stricter)
    return _one_stricter(lesson.guard)


def _one_stricter(guard: object) -> Any:
    action = parse_guards(guard)[0].action
    if action in _LADDER:
        for higher in _LADDER[_LADDER.index(action) + 1 :]:
            if raised := with_action(guard, higher):
                return raised
    return None


def _each_that_can(guards: list[Any], change: Callable[[Any], Any]) -> list[Any] | None:
    changed = list(map(change, guards))
    if not any(changed):
        return None
    return [new or old for new, old in zip(changed, guards)]
