"""`afterword lessons`: look at what is saved, and change one lesson."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress

import click

from learning.base.encoding import read_bytes
from learning.base.errors import AfterwordError
from learning.base.strings import one_line, short_path
from learning.base.switches import is_on
from learning.changes.apply import INDEX_LATER, after_change, apply_change
from learning.changes.workspace import Workspace
from learning.cli.carry_out import carry_out, report_change
from learning.cli.output import emit, json_option
from learning.consent.plans import Plan
from learning.documents.lessons import Lesson
from learning.hosts.conversations import inside_client
from learning.hosts.project import Project
from learning.index.compile import refresh_if_stale, refresh_index
from learning.lessons.forgetting import read_forgotten
from learning.lessons.holdings import (
    Holding,
    find_holding,
    guard_lines,
    own_lesson,
    read_holdings,
    read_restorable,
)
from learning.lessons.managing import plan_change, plan_guard, plan_sharing
from learning.lessons.retiring import plan_restoring, plan_retiring
from learning.lessons.revision import Revision, stage_edited
from learning.lessons.sharing import what_becomes_of_copy
from learning.text.inert import as_typed, as_written, visible

_lesson_argument = click.argument("words", metavar="LESSON", nargs=-1, required=True)


@click.group()
def command() -> None:
    """See and change your lessons.

    LESSON is a lesson's name, or words that fit only one title. In a terminal a change is made at once, and
    `afterword undo` takes it back. Inside Claude Code it waits for your yes.
    """


@command.command("list")
@json_option
def list_lessons(as_json: bool) -> None:
    """List the lessons that apply in this project, retired ones last."""
    project = Project.here()
    with suppress(OSError):  # a sandbox may let us only read
        refresh_if_stale(project)
    holdings, problems = read_holdings(project)
    lost = [kept for kept in read_restorable(project) if kept.lost_at]
    holdings.sort(key=lambda holding: not holding.lesson.active)
    lines = [line for holding in holdings for line in _summary(holding)]
    lines += [f"{one_line(x.title)}  ({x.name}, retired {x.kind})" for x in read_forgotten(project)]
    lines += [f"Not read: {problem}" for problem in problems]
    lines += [
        f'"{one_line(x.title)}" was deleted or lost a part. '
        f"To have it back: afterword lessons restore {x.name}"
        for x in lost
    ]
    if any(holding.lesson.guard for holding in holdings) and not is_on("guards", project.root):
        lines.append("All guards are off here. `afterword guard on` turns them on.")
    report = {"lessons": list(map(_as_data, holdings)), "lost": [x.name for x in lost], "problems": problems}
    emit(as_json, report, map(visible, lines or ["There are no lessons yet. /aprende saves some."]))


@command.command()
@_lesson_argument
@json_option
def show(words: tuple[str, ...], as_json: bool) -> None:
    """Show one lesson in full."""
    holding = find_holding(" ".join(words), Project.here())
    lesson = holding.lesson
    lines = [*_summary(holding), f"    {short_path(lesson.path)}"]
    if lesson.applies_when:
        lines.append(f"    Comes back on: {'; '.join(lesson.applies_when)}")
    # What a repository says reaches the model only once the user has accepted it.
    is_held_back = holding.status == "not accepted" and inside_client()
    body = "`afterword trust` shows it, for the user to accept." if is_held_back else visible(lesson.body)
    report = {**_as_data(holding), "applies_when": lesson.applies_when, "body": body}
    emit(as_json, report, [*map(visible, lines), "", as_typed(body)])


@command.command()
@_lesson_argument
@click.option("--title", help="A new title.")
@click.option("--avoid", metavar="TEXT", help='New text for "How to avoid", which is what the model is told.')
@click.option(
    "--when", multiple=True, metavar="PHRASE", help="Something that you might type when it matters. Adds one."
)
@json_option
def edit(
    words: tuple[str, ...], title: str | None, avoid: str | None, when: Sequence[str], as_json: bool
) -> None:
    """Reword a lesson. With no option, open it in your editor."""
    if any(text is not None and not text.strip() for text in (title, avoid, *when)):
        raise click.UsageError("--title, --avoid and --when each need some words.")
    project, lesson = _own(words)
    if not (title or avoid or when):
        _in_editor(project, lesson, as_json)
        return
    phrases = list(dict.fromkeys([*lesson.applies_when, *map(_line, when)])) if when else []
    revision = Revision(
        str(lesson.path),
        title=as_written(_line(title or "")),
        wording=as_written(avoid or ""),
        applies_when=phrases,
    )
    _put(plan_change(project, lesson, "edit", revision, []), as_json)


@command.command()
@_lesson_argument
@click.option("--team", "for_team", is_flag=True, help="Retire its copy in the repository too.")
@json_option
def retire(words: tuple[str, ...], for_team: bool, as_json: bool) -> None:
    """Stop a lesson and its guard, a rule or a memory, with any other of them that says the same."""
    _put(plan_retiring(Project.here(), " ".join(words), for_team=for_team), as_json)


@command.command()
@_lesson_argument
@json_option
def restore(words: tuple[str, ...], as_json: bool) -> None:
    """Bring back what was retired or superseded, or the last good version of a lesson."""
    _put(plan_restoring(Project.here(), " ".join(words)), as_json)


@command.command()
@_lesson_argument
@click.option("--replace", is_flag=True, help="Write over a copy that someone else has edited.")
@json_option
def share(words: tuple[str, ...], replace: bool, as_json: bool) -> None:
    """Copy a lesson into the repository's .aprende/, for teammates. Its guard still acts once."""
    project, lesson = _own(words)
    _put(plan_sharing(project, lesson, over_edits=replace), as_json)


@command.command()
@_lesson_argument
@click.argument("where", type=click.Choice(["global", "project"], case_sensitive=False))
@json_option
def scope(words: tuple[str, ...], where: str, as_json: bool) -> None:
    """Make a lesson hold in every project, or in this one only."""
    project, lesson = _own(words)
    revision = Revision(str(lesson.path), scope=where)
    _put(plan_change(project, lesson, where, revision, guard_lines(lesson.guard)), as_json)


@command.command()
@click.argument("words", metavar="LEARNING", nargs=-1, required=True)
@click.argument("guard")
@json_option
def guard(words: tuple[str, ...], guard: str, as_json: bool) -> None:
    """Give a lesson a guard, or make a guarded lesson of a rule, a memory or a page.

    GUARD is written as in a lesson, such as "command: npm, action: deny". For a lesson that has one, it may
    also be just an action (deny, ask, remind, tell) or "none".
    """
    _put(plan_guard(Project.here(), " ".join(words), guard), as_json)


def _own(words: Sequence[str]) -> tuple[Project, Lesson]:
    project = Project.here()
    return project, own_lesson(find_holding(" ".join(words), project))


def _put(plan: Plan, as_json: bool) -> None:
    """In a terminal, typing the command is the user's yes."""
    if not inside_client():
        carry_out(plan, ["yes"], True, as_json)
        return
    (item,) = plan.items
    question = "\n".join(filter(None, [f"{item.title}?", item.detail]))
    next_step = f"Ask the user that, word for word, and wait for the reply. Then run: {plan.apply_command}"
    emit(as_json, {"plan": plan.id, "question": question}, [question, "", next_step])


def _in_editor(project: Project, lesson: Lesson, as_json: bool) -> None:
    if inside_client():
        raise AfterwordError("There is no editor in a conversation", "Give --title, --avoid or --when.")
    before, of_copy = read_bytes(lesson.path), what_becomes_of_copy(Workspace(project), lesson.path)
    after = click.edit(before, extension=".md", require_save=False) or before
    label = f'Change "{one_line(visible(lesson.title))}"'
    change = apply_change(label, project, lambda files: stage_edited(files, lesson.path, before, after))
    with after_change(INDEX_LATER):
        refresh_index(project, written=change.written)
    if not change.id:
        report_change(change, ["Nothing changed."], as_json)
        return
    now = find_holding(str(lesson.path), project).lesson
    lines = [f"Changed {lesson.name}.", *guard_lines(now.guard)]
    if lesson.guard and not now.guard:
        lines.append("It has no guard now.")
    report_change(change, [*lines, *(of_copy if now.active else [f"It is {now.status}."])], as_json)


def _summary(holding: Holding) -> list[str]:
    marks = [mark for mark in (holding.status, holding.scope) if mark not in ("active", "project")]
    if holding.is_shared:
        marks.append("shared")
    if holding.is_paused:
        marks.append("paused")
    heading = f"{one_line(holding.title)}  ({', '.join([holding.name, *marks])})"
    guards = guard_lines(holding.lesson.guard) if holding.status == "active" else []
    if holding.status == "active" and holding.lesson.stray_guard:
        guards.append(holding.lesson.stray_guard)
    if guards and holding.is_paused:
        guards.append(f"To resume it here: afterword guard on {holding.name}")
    return [heading, *(f"    {line}" for line in guards)]


def _as_data(holding: Holding) -> dict[str, object]:
    return {
        "name": holding.name,
        "title": visible(holding.title),
        "status": holding.status,
        "scope": holding.scope,
        "guard": holding.lesson.guard,
        "shared": holding.is_shared,
        "paused": holding.is_paused,
        "path": holding.path,
    }


def _line(text: str) -> str:
    return one_line(visible(text))
