"""What `afterword lessons` does to one lesson: a plan of one item, whose title says what a yes does."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from learning.activity.pauses import paused_lessons
from learning.base.encoding import read_bytes
from learning.base.errors import AfterwordError
from learning.base.strings import one_line
from learning.changes.applying import INDEX_LATER, Change, after_change, apply_change
from learning.changes.transactions import fingerprint
from learning.changes.workspace import Workspace
from learning.consent.plans import Item
from learning.documents.learned import Learned
from learning.documents.lesson_pages import Lesson
from learning.documents.naming import find_named
from learning.documents.written_rules import rule_has_changed
from learning.guards.replay import replay_lessons
from learning.hosts.conversations import inside_client, session_id
from learning.hosts.installation import project_agents_files
from learning.hosts.project import Project
from learning.index.compile import refresh_if_stale, refresh_index
from learning.index.last_good import Kept
from learning.lessons.actions import PutBack, Restore, Retire, Revise, Share
from learning.lessons.candidate import enforcing, shown_title
from learning.lessons.forgetting import (
    KINDS,
    Forgotten,
    ForgottenPointer,
    read_forgotten,
    says_the_same,
    to_forget,
)
from learning.lessons.holdings import (
    Holding,
    find_holding,
    find_learning,
    other_learnings,
    own_lesson,
    read_holdings,
    read_restorable,
    scope_of,
)
from learning.lessons.lesson_plans import KIND, LessonItem, LessonPlan
from learning.lessons.memory_folder import read_lesson
from learning.lessons.narrowing import Case, Narrowing, best_narrowings, compare
from learning.lessons.phrases import Phrases
from learning.lessons.revision import Revision, stage_edited
from learning.lessons.saving import Run
from learning.lessons.sharing import (
    copy_in_force,
    copy_of,
    copy_stays,
    following_copy,
    quotations,
    share,
    version,
    what_becomes_of_copy,
)
from learning.lessons.written_guards import (
    changed_guard,
    excepted,
    guard_lines,
    replay_lines,
    taught,
    typed_guard,
)
from learning.outcomes.occurrences import count_occurrences
from learning.outcomes.overrides import Override
from learning.outcomes.wording import overridden
from learning.text.inert import as_written, visible

_AFFECTS_ALL = "It is global, so this affects every project."


def plan_rewording(
    project: Project, words: str, title: str, advice: str, phrases: Sequence[str]
) -> LessonPlan:
    """Give a lesson a new title or advice, or add phrases that bring it back."""
    lesson = own_lesson(find_holding(words, project))
    applies_when = []
    if phrases:
        added = [one_line(visible(phrase)) for phrase in phrases]
        applies_when = list(dict.fromkeys([*lesson.applies_when, *added]))
    revision = Revision(
        lesson.path,
        title=as_written(one_line(visible(title))),
        wording=as_written(advice),
        applies_when=applies_when,
    )
    return _plan_revision(project, lesson, revision, notes=[])


def plan_scope(project: Project, words: str, scope: str) -> LessonPlan:
    """Make a lesson hold in every project, or in this one only."""
    lesson = own_lesson(find_holding(words, project))
    title = shown_title(lesson.title)
    notes = guard_lines(lesson.guard)
    if scope == "global":
        question = f'Make "{title}" global, for every project'
        if lesson.guard:
            notes.insert(0, "Its guard will then act in every project on this machine.")
    else:
        question = f'Limit "{title}" to this project'
        notes += _reach([lesson])
    return _ask(project, question, Revise(title, Revision(lesson.path, scope=scope)), [], notes)


def plan_guard(project: Project, words: str, typed: str) -> LessonPlan:
    """Give a guard to anything that was learned. What is not a lesson gets one, and stays where it is."""
    guard = typed_guard(typed)
    saved = find_learning(words, project)
    if not isinstance(saved, Lesson):
        say = Phrases()
        new = enforcing(saved.title, saved.gist, project.show(saved.path), guard, say)
        # A page may have come with a clone, so the user sees the words that the model will be told.
        shown = [new.guard_sentence(say), say("told", new.avoid)]
        return _ask(
            project,
            f'Enforce "{new.title}"',
            new,
            shown,
            [new.rationale, *replay_lines(guard, project, saved.gist)],
        )
    if guard is None:
        return _plan_revision(project, saved, Revision(saved.path, drops_guard=True), notes=[])
    guard = changed_guard(saved, guard)
    change = compare(saved, guard, project, _overrides(project, saved))
    notes = [line for result in change.replays for line in result.lines(is_rule=bool(saved.rule))]
    if change.lost:
        notes += change.lines()
    return _plan_revision(project, saved, Revision(saved.path, guard=guard), notes)


def plan_exception(project: Project, words: str, key: str, values: Sequence[str]) -> LessonPlan:
    """Add these values to a guard's `unless`. With none, offer the exception that fits its overrides."""
    lesson = own_lesson(find_holding(words, project))
    if not lesson.guard:
        raise AfterwordError(f"{lesson.name} has no guard", "`afterword guard list` shows those that have.")
    overrides = _overrides(project, lesson)
    if values:
        narrowing = compare(lesson, excepted(lesson, key, values), project, overrides)
    else:
        narrowing = _fitting_exception(project, lesson, overrides)
    notes = [f"{overridden(override)}." for override in overrides[-1:]] + narrowing.lines()
    if pause := paused_lessons(str(project.root), session_id()).get(lesson.name):
        notes.append(f"It stays paused {pause.span}. `afterword guard on {lesson.name}` resumes it.")
    return _plan_revision(project, lesson, Revision(lesson.path, guard=narrowing.guard), notes)


def _fitting_exception(project: Project, lesson: Lesson, overrides: Sequence[Override]) -> Narrowing:
    (replays,) = replay_lessons([taught(lesson, lesson.guard)], project)
    if best := best_narrowings([Case(lesson, replays, overrides)], project):
        return best[lesson.name]
    cause = f"No simple exception fits {lesson.name}"
    if overrides:
        cause += f". {overridden(overrides[-1])}"
    raise AfterwordError(cause, "Name the case with --prompt, --command, --path, --branch or --text.")


def _overrides(project: Project, lesson: Lesson) -> list[Override]:
    """The overrides of the guard that the lesson now has."""
    if not lesson.guard:
        return []
    track = count_occurrences(project, [lesson]).book.lessons[lesson.name]
    return sorted(each for each in track.overrides.values() if each.time > track.guard_changed)


def _plan_revision(project: Project, lesson: Lesson, revision: Revision, notes: list[str]) -> LessonPlan:
    title = shown_title(lesson.title)
    shown = revision.details()
    if lesson.active:
        shown += what_becomes_of_copy(Workspace(project), lesson.path)
    return _ask(project, f'Change "{title}"', Revise(title, revision), shown, notes + _reach([lesson]))


def plan_sharing(project: Project, words: str, *, over_edits: bool) -> LessonPlan:
    lesson = own_lesson(find_holding(words, project))
    if not lesson.active:
        raise AfterwordError(f"{lesson.name} is {lesson.status}", "Restore it first.")
    files = Workspace(project)
    shown = quotations(lesson)
    replaces = ""
    if over_edits and (copy := copy_of(files, lesson.path)):
        replaces = version(files, copy)
        shown.append(f"It replaces {project.show(copy)}, with any edit that a teammate made there.")
    share(files, lesson.path, replaces=replaces)  # so that a refusal comes before the question
    agents = " and ".join(path.name for path in project_agents_files(project).paths)
    note = f"It is copied to .aprende/, without the message that it came from, and named in {agents}."
    action = Share(shown_title(lesson.title), lesson.path, replaces)
    question = f'Share "{action.title}" in this repository'
    item = Item(question, action, must_show=shown, detail="\n".join([note, *shown]))
    return KIND.save(project, [item], Run(), label=question, editable=False)


def plan_retiring(project: Project, words: str, *, for_team: bool) -> LessonPlan:
    """Retire a lesson, rule or memory, together with any other of them that says the same."""
    holdings = read_holdings(project)
    others = other_learnings(project)
    active = [each for each in holdings if each.lesson.active and each.scope != "team"]
    removable = [other for other in others if other.kind in KINDS]
    groups: list[Sequence[Holding | Learned]] = [active, removable, holdings, others]
    found = find_named(words, *groups)
    files = Workspace(project)
    if isinstance(found, Holding):
        lessons = [own_lesson(found)]
        parts, staying = _said_elsewhere(files, found.lesson, others)
    else:
        lessons = [each.lesson for each in active if says_the_same(each.lesson, found)]
        parts = [to_forget(files, found)]
        staying = []
    shown = [f"The {part.kind} is taken out of {project.show(part.place(project))}." for part in parts]
    if parts and lessons:
        shown.append("The lesson that says the same is retired too.")
    notes = [f"{place} says this too, and stays as it is." for place in staying]
    for lesson in lessons:
        if for_team:
            shown.append(f"The team's copy, {_copy_to_retire(files, lesson)}, is retired too.")
        else:
            notes += copy_stays(files, lesson.path)
    pointers = [ForgottenPointer.to(part, project) for part in parts]
    action = Retire(shown_title(found.title), [lesson.path for lesson in lessons], pointers, for_team)
    return _ask(project, f'Retire "{action.title}"', action, shown, notes + _reach(lessons, parts))


def _said_elsewhere(
    files: Workspace, lesson: Lesson, others: list[Learned]
) -> tuple[list[Forgotten], list[str]]:
    """What says the same as a lesson: that which can be taken out, and the files of that which cannot."""
    parts = []
    staying = []
    for other in others:
        if says_the_same(lesson, other):
            try:
                parts.append(to_forget(files, other))
            except AfterwordError:
                staying.append(files.project.show(other.path))
    if lesson.rule and not (parts or staying or rule_has_changed(lesson, files.project)):
        staying.append(str(lesson.rule.get("file")))
    return parts, staying


def _copy_to_retire(files: Workspace, lesson: Lesson) -> str:
    if copy := following_copy(files, lesson.path):
        return files.project.show(copy)
    if copy := copy_of(files, lesson.path):
        raise AfterwordError(
            f"{files.project.show(copy)} differs from your lesson", "Write `status: retired` in it yourself."
        )
    raise AfterwordError(f"{lesson.name} is not shared in this repository", "Leave out --team.")


def plan_restoring(project: Project, words: str) -> LessonPlan:
    """Bring back what was retired, with whatever went with it, or the last good version of a lesson."""
    refresh_if_stale(project)  # which notices what was lost
    holdings = read_holdings(project)
    forgotten = read_forgotten(project)
    ended = {each.path: each for each in holdings if not each.lesson.active}
    # One that was retired by hand gets only its status back.
    kept = [each for each in read_restorable(project) if each.lost_at or each.path not in ended]
    for each in kept:
        ended.pop(each.path, None)
    groups: list[Sequence[Holding | Forgotten | Kept]] = [[*ended.values(), *kept], forgotten, holdings]
    found = find_named(words, *groups)
    if isinstance(found, Kept):
        return _plan_putting_back(project, found)
    if isinstance(found, Holding):
        lessons = [own_lesson(found)]
        parts = [part for part in forgotten if says_the_same(found.lesson, part)]
    else:
        retired = [each.lesson for each in ended.values() if each.status == "retired"]
        lessons = [lesson for lesson in retired if says_the_same(lesson, found)]
        parts = [found]
    shown = [f"The {part.kind} goes back into {project.show(part.place(project))}." for part in parts]
    notes = []
    files = Workspace(project)
    for lesson in lessons:
        notes += guard_lines(lesson.guard)
        copy = following_copy(files, lesson.path)
        if copy and not lesson.active and not copy_in_force(files, lesson.path):
            shown.append(f"The team's copy, {project.show(copy)}, is restored too.")
    pages = [lesson.path for lesson in lessons if not lesson.active]
    action = Restore(shown_title(found.title), pages, [ForgottenPointer.to(part, project) for part in parts])
    return _ask(project, f'Restore "{action.title}"', action, shown, notes + _reach(lessons, parts))


def _plan_putting_back(project: Project, kept: Kept) -> LessonPlan:
    lesson = kept.lesson(kept.to_restore)
    notes = []
    if kept.path.exists():
        notes.append("Its last good version replaces what the file now says.")
    action = PutBack(shown_title(kept.title), fingerprint(kept.to_restore) or "")
    return _ask(
        project, f'Restore "{action.title}"', action, guard_lines(lesson.guard), notes + _reach([lesson])
    )


def edit_by_hand(
    project: Project, words: str, editor: Callable[[bytes], bytes | None]
) -> tuple[Change, list[str]]:
    """Pass a lesson through the user's editor. Saving there is their yes, so there is no plan."""
    lesson = own_lesson(find_holding(words, project))
    if inside_client():
        raise AfterwordError("There is no editor in a conversation", "Give --title, --avoid or --when.")
    before = read_bytes(lesson.path)
    of_copy = what_becomes_of_copy(Workspace(project), lesson.path)
    after = editor(before) or before
    label = f'Change "{shown_title(lesson.title)}"'
    change = apply_change(label, project, lambda files: stage_edited(files, lesson.path, before, after))
    with after_change(INDEX_LATER):
        refresh_index(project, written=change.written)
    if not change.id:
        return change, ["Nothing changed."]
    now = read_lesson(Workspace(project), lesson.path)
    lines = [f"Changed {lesson.name}.", *guard_lines(now.guard)]
    if lesson.guard and not now.guard:
        lines.append("It has no guard now.")
    if now.active:
        lines += of_copy
    else:
        lines.append(f"It is {now.status}.")
    return change, lines


def _reach(lessons: Sequence[Lesson], parts: Sequence[Forgotten] = ()) -> list[str]:
    """A warning, if any of these is global."""
    scopes = [*map(scope_of, lessons), *(part.folder for part in parts)]
    return [_AFFECTS_ALL] if "global" in scopes else []


def _ask(project: Project, question: str, data: LessonItem, shown: list[str], notes: list[str]) -> LessonPlan:
    """Store the plan. A yes counts only if the user has seen `shown`; `notes` follow it."""
    shown = list(map(visible, shown))
    item = Item(question, data, must_show=shown, detail="\n".join([*shown, *map(visible, notes)]))
    return KIND.save(project, [item], Run(), label=question, editable=False)
