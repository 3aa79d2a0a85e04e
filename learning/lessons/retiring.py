"""Retire or restore a learning, together with the lesson, rule or memory that says the same."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from learning.base.errors import AfterwordError
from learning.base.strings import clip, one_line, short_path
from learning.changes.transactions import fingerprint
from learning.changes.workspace import Workspace
from learning.consent.handler import nothing_to_finish
from learning.consent.plans import Choice, Item, Plan, save_plan
from learning.documents.learned import Learned
from learning.documents.lessons import Lesson
from learning.documents.naming import find_named
from learning.documents.places import global_folder
from learning.documents.written_rules import rule_has_changed
from learning.hosts.folders import memory_folders
from learning.hosts.project import Project
from learning.index.compile import refresh_if_stale
from learning.index.last_good import Kept
from learning.lessons.forgetting import (
    KINDS,
    Forgotten,
    bring_back,
    forget,
    read_forgotten,
    to_forget,
)
from learning.lessons.holdings import (
    AFFECTS_ALL,
    Holding,
    guard_lines,
    other_learnings,
    own_lesson,
    read_holdings,
    read_restorable,
    scope_of,
)
from learning.lessons.revision import Revision, put_back, revise
from learning.lessons.sharing import copy_of, following_copy, lesson_in
from learning.text.inert import as_typed, visible
from learning.text.words import spelled_words

AMENDMENTS = ()
finish = nothing_to_finish


def plan_retiring(project: Project, words: str, *, for_team: bool = False) -> Plan:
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
    if for_team:
        shown += [f"The team's copy, {_team_copy(files, lesson)}, is retired too." for lesson in lessons]
    else:
        notes += [line for lesson in lessons for line in copy_stays(files, lesson.path)]
    return _plan(project, "retire", found.title, lessons, parts, shown, notes, for_team=for_team)


def copy_stays(files: Workspace, page: Path) -> list[str]:
    """What to say of a lesson that is retired for this user alone."""
    copy = copy_of(files, page)
    theirs = copy and lesson_in(files, copy)
    if not (copy and theirs and theirs.active):
        return []
    line = f"The team's copy, {files.project.show(copy)}, stays."
    if following_copy(files, page):
        line += f" To retire it too: afterword lessons retire {page.stem} --team"
    return [line]


def _team_copy(files: Workspace, lesson: Lesson) -> str:
    if copy := following_copy(files, lesson.path):
        return files.project.show(copy)
    if copy := copy_of(files, lesson.path):
        raise AfterwordError(
            f"{files.project.show(copy)} differs from your lesson", "Write `status: retired` in it yourself."
        )
    raise AfterwordError(f"{lesson.name} is not shared in this repository", "Leave out --team.")


def plan_restoring(project: Project, words: str) -> Plan:
    refresh_if_stale(project)  # which notices what was lost
    holdings, forgotten = read_holdings(project)[0], read_forgotten(project)
    ended = [each for each in holdings if not each.lesson.active]
    # One that was retired by hand gets only its status back.
    kept = [x for x in read_restorable(project) if x.lost_at or all(x.path != y.path for y in ended)]
    ended = [each for each in ended if all(each.path != x.path for x in kept)]
    groups: list[Sequence[Holding | Forgotten | Kept]] = [[*ended, *kept], forgotten, holdings]
    found = find_named(words, *groups)
    if isinstance(found, Kept):
        return _plan_putting_back(project, found)
    if isinstance(found, Holding):
        lessons, parts = [own_lesson(found)], [x for x in forgotten if says_the_same(found.lesson, x)]
    else:
        retired = (each.lesson for each in ended if each.status == "retired")
        lessons, parts = [lesson for lesson in retired if says_the_same(lesson, found)], [found]
    shown = [f"The {part.kind} goes back into {project.show(part.place(project))}." for part in parts]
    for lesson in lessons:
        copy = following_copy(Workspace(project), lesson.path)
        if copy and not lesson.active and not copy_stays(Workspace(project), lesson.path):
            shown.append(f"The team's copy, {project.show(copy)}, is restored too.")
    notes = [line for lesson in lessons for line in guard_lines(lesson.guard)]
    return _plan(project, "restore", found.title, lessons, parts, shown, notes)


def _plan_putting_back(project: Project, kept: Kept) -> Plan:
    title, shown = clip(one_line(visible(kept.title)), 200), guard_lines(kept.lesson(kept.to_restore).guard)
    notes = ["Its last good version replaces what the file now says."] if kept.path.exists() else []
    notes += [AFFECTS_ALL] if kept.path.parent == Path(global_folder()) else []
    data = {"verb": "put back", "title": title, "version": fingerprint(kept.to_restore)}
    item = Item(f'Restore "{title}"', data, must_show=shown, detail="\n".join([*shown, *notes]))
    return save_plan("retiring", project, [item], label=item.title, editable=False)


def _put_back(files: Workspace, title: str, version: str) -> list[str]:
    project = files.project
    for kept in read_restorable(project):
        if fingerprint(kept.to_restore) == version:
            # The client may keep this project's memory somewhere else by now.
            is_in_use = str(kept.path.parent) in (global_folder(), *memory_folders(project.root))
            page = kept.path if is_in_use else project.memory / kept.path.name
            put_back(files, page, kept.to_restore, kept.title)
            return [
                f'Restored "{title}".',
                *guard_lines(kept.lesson(kept.to_restore).guard),
                short_path(page),
            ]
    raise AfterwordError(f'"{title}" has changed since you were asked', "Start again.")


def says_the_same(lesson: Lesson, other: Learned | Forgotten) -> bool:
    """A lesson that was made to enforce something begins with its title and its words. One may be edited."""
    pairs = ((lesson.title, other.title), (lesson.avoid, other.gist))
    return any(mine and spelled_words(mine) == spelled_words(as_typed(theirs)) for mine, theirs in pairs)


def stage(plan: Plan, choice: Choice, files: Workspace) -> list[str]:
    (decision,) = choice
    if not decision.accepted:
        return []
    data = decision.item.data
    if data["verb"] == "put back":
        return _put_back(files, data["title"], data["version"])
    is_retiring, places = data["verb"] == "retire", []
    for page in data["lessons"]:
        revision = Revision(
            page, "retired" if is_retiring else "active", for_team=data.get("for_team", False)
        )
        places.append(short_path(revise(files, revision)))
        places += copy_stays(files, Path(page)) if is_retiring else []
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
    *,
    for_team: bool = False,
) -> Plan:
    title = clip(one_line(visible(title)), 200)
    if "global" in (*map(scope_of, lessons), *(part.folder for part in parts)):
        notes = [*notes, AFFECTS_ALL]
    data = {
        "verb": verb,
        "title": title,
        "for_team": for_team,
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
