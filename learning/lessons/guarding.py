"""What `afterword guard` does: list the guards, try or replay them, and turn them off and on."""

from __future__ import annotations

from learning.activity.conversation import session_file
from learning.base.errors import AfterwordError
from learning.base.printout import Printout
from learning.base.store import read_json
from learning.base.strings import count
from learning.base.switches import is_on, set_switch
from learning.changes.applying import after_change
from learning.guards.checks import is_accepted
from learning.guards.firings import total_lines, total_rate
from learning.guards.replay import replay
from learning.guards.sentence import describe
from learning.guards.state import GuardState
from learning.guards.supposing import Supposition
from learning.hosts.conversations import session_id
from learning.hosts.project import Project
from learning.index.compile import guard_problems, refresh_index
from learning.index.pausing import ListedGuard, Span, listed_guards, pause, resume, strictest_action
from learning.index.roster import project_roster
from learning.outcomes.assessment import build_report
from learning.outcomes.occurrences import count_occurrences
from learning.outcomes.wording import deeds, deeds_line

_NONE = "No lesson here has a guard. /aprende drafts one when a lesson can be checked mechanically."
_OFF = "Guards are off in this project. `afterword guard on` turns them on."
_SILENT = "  It is silent here. Suppose what came before with --changed and --ran."
_DUE = "  Its check is due here, and has not been run. If that passes, the guard says nothing."
_WEEK_OF_TRANSCRIPTS = 100 * 1024 * 1024  # bytes; a conversation is waiting to start
_TODAYS_TRANSCRIPTS = 20 * 1024 * 1024


def overview(project: Project) -> Printout:
    """The guards that apply, and those that would but for a fault or an acceptance."""
    refresh_index(project)
    guards = listed_guards(project)
    problems = guard_problems(project)
    waiting = sum(entry.guard is not None for entry in project_roster(project).waiting)
    on = is_on("guards", project.root)
    lines = [_line(each, project) for each in guards]
    lines += [f"Not acting: {problem}" for problem in problems]
    if waiting:
        lines.append(f"Not accepted: {count(waiting, 'guard')} from the repository. See `afterword trust`.")
    report = {"on": on, "guards": list(map(_row, guards)), "problems": problems, "waiting": waiting}
    return Printout(report, _with_switch(project, lines or [_NONE]))


def tried(project: Project, supposed: Supposition) -> Printout:
    """What the guards would do, supposing that."""
    speaking = []
    lines = []
    for listed in listed_guards(project):
        if supposed.wakes(listed.guard):
            speaking.append(listed)
            lines.append(_line(listed, project))
            if listed.guard.only_checks:
                lines.append(_DUE)
        elif listed.guard.needs_memory and supposed.is_trigger_of(listed.guard):
            lines += [_line(listed, project), _SILENT]
    action = strictest_action(speaking) if is_on("guards", project.root) else None
    report = {"action": action, "guards": list(map(_row, speaking))}
    return Printout(report, _with_switch(project, lines or ["No guard matches."]))


def replayed(project: Project) -> Printout:
    """What each guard would have done in past conversations, beside what it has really done."""
    outcomes = {outcome.path: outcome for outcome in build_report(project, with_replays=True).outcomes}
    replays = []
    rows = []
    lines = []
    for listed in listed_guards(project):
        outcome = outcomes.get(listed.entry.lesson.path)
        if outcome:
            result = outcome.replays[listed.entry.guards.index(listed.guard)]
            done = {kind.replace(" ", "_"): total for kind, total in deeds(outcome).items()}
        else:  # the report counts only the first lesson of each name
            (result,) = replay([listed.guard], project)
            done = {}
        replays.append(result)
        rows.append({**_row(listed), **result.as_json(), "since_saved": done})
        lines.append(_line(listed, project))
        if outcome and done:
            lines.append(f"  {deeds_line(outcome)}.")
        lines += [f"  {line}" for line in result.lines()]
    prompts = replays[0].prompts if replays else 0
    report = {"guards": rows, "prompts": prompts, "per_100_prompts": round(total_rate(replays), 1)}
    return Printout(report, lines + total_lines(replays) or [_NONE])


def switch(project: Project, only_here: bool, *, on: bool) -> str:
    """Turn all guards on or off, and say where that now holds."""
    word = "on" if on else "off"
    set_switch("guards", on, project.root if only_here else None)
    if is_on("guards", project.root) != on:
        return f"Guards are {word}, except in this project. To change that too, add --project."
    return f"Guards are {word} {'in this project' if only_here else 'for all projects'}."


def pause_lesson(project: Project, words: str, span: Span, why: str) -> str:
    paused = pause(project, words, span, why)
    with after_change("The next report will record the words that led to it."):
        count_occurrences(project, max_bytes=_TODAYS_TRANSCRIPTS)
    name = paused.lesson
    return f"Paused the guard of {name} {paused.span}. `afterword guard on {name}` resumes it."


def resume_lesson(project: Project, words: str) -> str:
    return " ".join(_with_switch(project, [f"Resumed the guard of {resume(project, words)}."]))


def require_denied_call() -> None:
    """Refuse unless a guard has just denied a call here, which the user could now allow."""
    session = session_id()
    if not session or not GuardState.from_json(read_json(session_file(session, "guards.json"), {})).allowing:
        raise AfterwordError(
            "No guard has just denied a call in this conversation",
            "To pause one, run `afterword guard off LESSON`.",
        )


def count_the_week(project: Project) -> None:
    count_occurrences(project, max_bytes=_WEEK_OF_TRANSCRIPTS)


def _row(listed: ListedGuard) -> dict[str, object]:
    return {
        "lesson": listed.entry.lesson.name,
        "action": listed.guard.action,
        "description": describe(listed.guard),
        "origin": listed.entry.origin,
        "paused": listed.is_paused,
        "path": listed.entry.lesson.path,
    }


def _line(listed: ListedGuard, project: Project) -> str:
    line = f"{listed.entry.lesson.name}: {describe(listed.guard)}"
    notes = []
    if listed.entry.origin != "project":
        notes.append(listed.entry.origin)
    if listed.is_paused:
        notes.append("paused")
    if listed.guard.check and not is_accepted(project.root, listed.guard.check):
        notes.append("the agent runs its check until you accept it with `afterword trust`")
    return f"{line} ({', '.join(notes)})" if notes else line


def _with_switch(project: Project, lines: list[str]) -> list[str]:
    """The lines, and then a warning if guards are off."""
    return lines if is_on("guards", project.root) else [*lines, _OFF]
