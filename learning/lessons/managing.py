"""One change to one lesson, as a plan of one item. Its title says what a yes does."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from learning.base.errors import AfterwordError
from learning.base.strings import clip, one_line, short_path
from learning.changes.edits import size_warnings
from learning.changes.workspace import Workspace
from learning.consent.handler import nothing_to_finish
from learning.consent.plans import Choice, Item, Plan, save_plan
from learning.documents.learned import Learned
from learning.documents.lessons import Lesson, parse_lesson
from learning.documents.naming import find_named
from learning.guards.language import ACTIONS, parse_guards
from learning.guards.replay import replay
from learning.hosts.agents_md import project_agents_files
from learning.hosts.project import Project
from learning.lessons.amendments import OF_AN_ACTION
from learning.lessons.candidate import Candidate
from learning.lessons.holdings import (
    AFFECTS_ALL,
    Holding,
    guard_lines,
    other_learnings,
    own_lesson,
    read_holdings,
    scope_of,
)
from learning.lessons.instruction_entries import name_in_agents
from learning.lessons.phrases import Phrases, language_of
from learning.lessons.revision import Revision, revise, with_action
from learning.lessons.sharing import copy_of, quotations, share, version, what_becomes_of_copy
from learning.text.inert import visible
from learning.text.yaml_text import BadYaml, load_yaml

AMENDMENTS = OF_AN_ACTION
finish = nothing_to_finish

# The question, and what is said once it is done.
_WORDS = {
    "edit": ('Change "{}"', 'Changed "{}".'),
    "global": ('Make "{}" global, for every project', '"{}" now holds in every project.'),
    "project": ('Limit "{}" to this project', '"{}" now holds in this project only.'),
}


def plan_change(project: Project, lesson: Lesson, verb: str, revision: Revision, notes: list[str]) -> Plan:
    """`notes` are shown with the question."""
    title, details = clip(one_line(visible(lesson.title)), 200), revision.details()
    if verb == "edit" and lesson.active:
        details += what_becomes_of_copy(Workspace(project), lesson.path)
    if scope_of(lesson) == "global" and verb != "global":
        notes = [*notes, AFFECTS_ALL]
    if verb == "global" and lesson.guard:
        notes = ["Its guard will then act in every project on this machine.", *notes]
    data = {"verb": verb, "title": title, "guard": revision.guard, "revision": asdict(revision)}
    item = Item(_WORDS[verb][0].format(title), data, must_show=details, detail="\n".join([*details, *notes]))
    return save_plan("manage", project, [item], label=item.title, editable=False)


def plan_sharing(project: Project, lesson: Lesson, *, over_edits: bool) -> Plan:
    if not lesson.active:
        raise AfterwordError(f"{lesson.name} is {lesson.status}", "Restore it first.")
    files, shown, replaces = Workspace(project), quotations(lesson), ""
    if over_edits and (copy := copy_of(files, lesson.path)):
        replaces = version(files, copy)
        shown.append(f"It replaces {project.show(copy)}, with any edit that a teammate made there.")
    share(files, lesson.path, replaces=replaces)  # so that a refusal comes before the question
    title = clip(one_line(visible(lesson.title)), 200)
    data = {"verb": "share", "title": title, "guard": None, "revision": {"path": str(lesson.path)}}
    agents = " and ".join(path.name for path in project_agents_files(project).paths)
    note = f"It is copied to .aprende/, without the message that it came from, and named in {agents}."
    item = Item(
        f'Share "{title}" in this repository',
        {**data, "replaces": replaces},
        must_show=shown,
        detail="\n".join([note, *shown]),
    )
    return save_plan("manage", project, [item], label=item.title, editable=False)


def stage(plan: Plan, choice: Choice, files: Workspace) -> list[str]:
    (decision,) = choice
    if not decision.accepted:
        return []
    data = decision.item.data
    revision = replace(Revision(**data["revision"]), guard=data["guard"])
    if data["verb"] == "share":
        return _share(files, Path(revision.path), data["title"], data.get("replaces", ""))
    of_copy = what_becomes_of_copy(files, Path(revision.path)) if data["verb"] == "edit" else []
    page = revise(files, revision)
    if not files.edits():
        return [f'"{data["title"]}" is like that already.']
    return [
        _WORDS[data["verb"]][1].format(data["title"]),
        *guard_lines(revision.guard),
        short_path(page),
        *of_copy,
    ]


def _share(files: Workspace, page: Path, title: str, replaces: str) -> list[str]:
    copy = files.project.show(share(files, page, replaces=replaces))
    lesson = parse_lesson(page, files.read(page) or "")
    named = name_in_agents(files, language_of(lesson))
    if not files.edits():
        return [f'"{title}" is shared already, in {copy}.']
    to_commit = " and ".join([".aprende/", *named[:1]])
    lines = [
        f'Shared "{title}". The copy is {copy}, and follows your later changes.',
        *(quotations(lesson) if lesson else []),
        f"Commit {to_commit}. A teammate accepts the lesson with `afterword trust`.",
    ]
    if not named:
        agents = project_agents_files(files.project).shared.name
        lines.append(f"{agents} is generated, so name .aprende/index.md in its source.")
    return lines + size_warnings(files)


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
