"""Retire or restore a learning, together with the lesson, rule or memory that says the same."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from learning.base.errors import AfterwordError
from learning.base.strings import clip, one_line, short_path
from learning.changes.workspace import Workspace
from learning.consent.handler import nothing_to_finish
from learning.consent.plans import Choice, Item, Plan, save_plan
from learning.documents.learned import Learned
from learning.documents.lessons import Lesson
from learning.documents.naming import find_named
from learning.documents.written_rules import rule_has_changed
from learning.hosts.project import Project
from learning.text.inert import visible
from learning.text.words import plain
from learning.workflows.aprende.forgetting import (
    KINDS,
    Forgotten,
    bring_back,
    forget,
    read_forgotten,
    to_forget,
)
from learning.workflows.aprende.holdings import (
    AFFECTS_ALL,
    Holding,
    guard_lines,
    other_learnings,
    own_lesson,
    read_holdings,
    scope_of,
)
from learning.workflows.aprende.revision import Revision, revise

AMENDMENTS = ()
finish = nothing_to_finish


def plan_retiring(project: Project, words: str) -> Plan:
    holdings, others = read_holdings(project)[0], other_learnings(project)
    active = [each for each in holdings if each.lesson.active and each.scope != "team"]
    groups: list[Sequence[Holding | Learned]] = [active, [x for x in others if x.kind in KINDS], holdings]
    found = find_named(words, *groups, others)
    files, parts, staying = Workspace(project), [], []
    if isinstance(found, Holding):
        lessons = [own_lesson(found)]
        for other in (other for other in others if says_the_same(found.lesson, other)):
            try:
                parts.append(to_forget(files, other))
            except AfterwordError:
                staying.append(project.show(other.path))
        if found.lesson.rule and not (parts or staying or rule_has_changed(found.lesson, project)):
            staying.append(str(found.lesson.rule.get("file")))
    else:
        lessons = [each.lesson for each in active if says_the_same(each.lesson, found)]
        parts.append(to_forget(files, found))
    shown = [f"The {part.kind} is taken out of {project.show(part.place(project))}." for part in parts]
    shown += ["The lesson that says the same is retired too."] if parts and lessons else []
    notes = [f"{place} says this too, and stays as it is." for place in staying]
    return _plan(project, "retire", found.title, lessons, parts, shown, notes)


def plan_restoring(project: Project, words: str) -> Plan:
    holdings, forgotten = read_holdings(project)[0], read_forgotten(project)
    ended = [each for each in holdings if not each.lesson.active]
    groups: list[Sequence[Holding | Forgotten]] = [ended, forgotten, holdings]
    found = find_named(words, *groups)
    if isinstance(found, Holding):
        lessons, parts = [own_lesson(found)], [x for x in forgotten if says_the_same(found.lesson, x)]
    else:
        retired = (each.lesson for each in ended if each.status == "retired")
        lessons, parts = [lesson for lesson in retired if says_the_same(lesson, found)], [found]
    shown = [f"The {part.kind} goes back into {project.show(part.place(project))}." for part in parts]
    notes = [line for lesson in lessons for line in guard_lines(lesson.guard)]
    return _plan(project, "restore", found.title, lessons, parts, shown, notes)


def says_the_same(lesson: Lesson, other: Learned | Forgotten) -> bool:
    """A lesson that was made to enforce something begins with its title and its words. One may be edited."""
    return plain(lesson.title) == plain(other.title) or plain(lesson.avoid) == plain(other.gist)


def stage(plan: Plan, choice: Choice, files: Workspace) -> list[str]:
    (decision,) = choice
    if not decision.accepted:
        return []
    data = decision.item.data
    is_retiring, places = data["verb"] == "retire", []
    for page in data["lessons"]:
        places.append(short_path(revise(files, Revision(page, "retired" if is_retiring else "active"))))
    for part in (_looked_up(files, each, is_retiring=is_retiring) for each in data["parts"]):
        (forget if is_retiring else bring_back)(files, part)
        places.append(files.project.show(part.place(files.project)))
    if not files.edits():
        return [f'"{data["title"]}" is like that already.']
    if is_retiring:
        return [f'Retired "{data["title"]}". `afterword lessons restore` brings it back.', *places]
    return [f'Restored "{data["title"]}".', *places]


def _plan(
    project: Project,
    verb: str,
    title: str,
    lessons: list[Lesson],
    parts: list[Forgotten],
    shown: list[str],
    notes: list[str],
) -> Plan:
    title = clip(one_line(visible(title)), 200)
    if "global" in (*map(scope_of, lessons), *(part.folder for part in parts)):
        notes = [*notes, AFFECTS_ALL]
    data = {
        "verb": verb,
        "title": title,
        "lessons": [str(lesson.path) for lesson in lessons if verb == "retire" or not lesson.active],
        # A plan holds no exact copy of a user's file, so each part is looked up again.
        "parts": [_pointer(project, part) for part in parts],
    }
    detail = "\n".join(map(visible, [*shown, *notes]))
    item = Item(f'{verb.title()} "{title}"', data, must_show=shown, detail=detail)
    return save_plan("retiring", project, [item], label=item.title, editable=False)


def _pointer(project: Project, part: Forgotten) -> dict[str, str]:
    said = {key: getattr(part, key) for key in ("kind", "name", "title", "gist")}
    return {**said, "path": str(part.place(project)), "record": part.record(project).name}


def _looked_up(files: Workspace, part: dict[str, str], *, is_retiring: bool) -> Forgotten:
    project = files.project
    if is_retiring:
        learned = Learned(part["kind"], part["name"], part["title"], Path(part["path"]), "", part["gist"])
        found = [to_forget(files, learned)]
    else:
        found = read_forgotten(project)
    for each in found:
        if each.record(project).name == part["record"]:
            return each
    raise AfterwordError(f'"{part["title"]}" has changed since you were asked', "Start again.")
