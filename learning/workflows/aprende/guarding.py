"""Give a guard to anything that was learned. What is not a lesson yet becomes one, and stays where it is."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from learning.base.errors import AfterwordError
from learning.base.strings import clip, one_line
from learning.consent.plans import Item, Plan, save_plan
from learning.documents.learned import Learned
from learning.documents.lessons import Lesson
from learning.documents.naming import find_named
from learning.guards.language import ACTIONS, parse_guards
from learning.guards.replay import replay
from learning.hosts.project import Project
from learning.text.inert import visible
from learning.text.yaml_text import BadYaml, load_yaml
from learning.workflows.aprende.candidates import Candidate
from learning.workflows.aprende.holdings import Holding, other_learnings, own_lesson, read_holdings
from learning.workflows.aprende.manage import plan_change
from learning.workflows.aprende.phrases import Phrases
from learning.workflows.aprende.revision import Revision, with_action

_EXAMPLE = 'Write it as "command: npm, action: deny", in quotes.'


def find_learning(words: str, project: Project) -> Lesson | Learned:
    """An active lesson is preferred to anything else that the words fit."""
    holdings = [holding for holding in read_holdings(project)[0] if holding.lesson.active]
    others = other_learnings(project)
    pages = [other for other in others if other.kind != "bug fix"]  # the journal repeats what they say
    own = [holding for holding in holdings if holding.scope != "team"]
    groups: list[Sequence[Holding | Learned]] = [own, holdings, pages, others]
    found = find_named(words, *groups, what="learning")
    return own_lesson(found) if isinstance(found, Holding) else found


def plan_guard(project: Project, words: str, typed: str) -> Plan:
    guard, saved = _typed_guard(typed), find_learning(words, project)
    if not isinstance(saved, Lesson):
        lesson = as_lesson(saved.title, saved.gist, project.show(saved.path), guard, Phrases())
        return _plan_lesson(project, lesson)
    if guard is None:
        return plan_change(project, saved, "edit", Revision(str(saved.path), drops_guard=True), [])
    guard = changed_guard(saved, guard)
    notes = tried(guard, project, is_rule=bool(saved.rule))
    return plan_change(project, saved, "edit", Revision(str(saved.path), guard=guard), notes)


def changed_guard(lesson: Lesson, given: Any) -> Any:
    """A guard that names only an action is the lesson's own guard with that action."""
    if not _is_only_an_action(given):
        parse_guards(given)
        return given
    if not lesson.guard:
        raise AfterwordError(f"{lesson.name} has no guard whose action could change", _EXAMPLE)
    if changed := with_action(lesson.guard, given["action"]):
        return changed
    raise AfterwordError(
        f"The guard of {lesson.name} cannot {given['action']}", "Give another action, or a whole new guard."
    )


def as_lesson(title: str, advice: str, place: str, guard: Any, say: Phrases) -> Candidate:
    if not guard or _is_only_an_action(guard):
        raise AfterwordError(f"That is in {place}, and has no guard yet", _EXAMPLE)
    parse_guards(guard)
    return Candidate(
        "lesson",
        clip(one_line(visible(title)), 200),
        say("written", place),
        "high",
        what=say("rule what", place),
        why=say("rule why", place),
        avoid=clip(one_line(visible(advice or title)), 400),
        detect=say("rule detect"),
        guard=guard,
    ).as_written()


def tried(guard: Any, project: Project, *, is_rule: bool = True) -> list[str]:
    """A guard for something that is written down already need not have been broken yet."""
    results = replay(parse_guards(guard), project)
    return [line for result in results for line in result.lines(is_rule=is_rule)]


def _plan_lesson(project: Project, lesson: Candidate) -> Plan:
    """A page may have come with a clone, so the user sees the words that the model will be told."""
    shown = [lesson.guard_sentence(Phrases()), Phrases()("told", lesson.avoid)]
    detail = "\n".join([*shown, lesson.rationale, *tried(lesson.guard, project)])
    item = Item(f'Enforce "{lesson.title}"', asdict(lesson), must_show=shown, detail=detail)
    data = {"portable": False, "signals": []}
    return save_plan("lessons", project, [item], label=item.title, data=data, editable=False)


def _is_only_an_action(guard: Any) -> bool:
    return isinstance(guard, dict) and guard.keys() == {"action"}


def _typed_guard(typed: str) -> Any:
    word = typed.strip().lower()
    if word == "none":
        return None
    if word in ACTIONS:
        return {"action": word}
    is_whole = word.startswith(("{", "[")) or "\n" in word
    try:
        guard = load_yaml(typed if is_whole else f"{{{typed}}}")
    except BadYaml as error:
        raise AfterwordError(f"The guard cannot be read: {error}", _EXAMPLE) from None
    if ":" not in typed or not guard:
        raise AfterwordError(f'"{clip(visible(typed), 60)}" is not a guard or an action', _EXAMPLE)
    return guard
