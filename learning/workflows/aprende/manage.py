"""One change to one lesson, as a plan of one item. Its title says what a yes does."""

from __future__ import annotations

from dataclasses import asdict, replace
from pathlib import Path

from learning.base.errors import AfterwordError
from learning.base.strings import clip, one_line, short_path
from learning.changes.unread import size_warnings
from learning.changes.workspace import Workspace
from learning.consent.handler import nothing_to_finish
from learning.consent.plans import Choice, Item, Plan, save_plan
from learning.documents.lessons import Lesson, parse_lesson
from learning.hosts.agents_md import project_agents_files
from learning.hosts.project import Project
from learning.text.inert import visible
from learning.workflows.aprende.amendments import OF_AN_ACTION
from learning.workflows.aprende.holdings import AFFECTS_ALL, guard_lines, scope_of
from learning.workflows.aprende.instructions import name_in_agents
from learning.workflows.aprende.phrases import language_of
from learning.workflows.aprende.revision import Revision, revise
from learning.workflows.aprende.sharing import copy_of, quotations, share, version, what_becomes_of_copy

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
