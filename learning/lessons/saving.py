"""Write the candidates that the user chose."""

from __future__ import annotations

import os
from dataclasses import dataclass, field, replace
from pathlib import Path

from learning.activity.pauses import paused_lessons
from learning.base.strings import one_line, short_path
from learning.base.switches import is_on
from learning.changes.applying import Change
from learning.changes.edits import size_warnings, stage_edits
from learning.changes.workspace import Workspace
from learning.consent.choices import NoConsent
from learning.consent.declined import stage_declined
from learning.consent.plans import Choice, Decision
from learning.documents.lesson_pages import read_lessons
from learning.documents.memory_index import INDEX, fullness, index_of
from learning.documents.places import LOADED_CHARACTERS, LOADED_LINES
from learning.documents.written_rules import rule_place
from learning.guards.checks import checks_of
from learning.guards.sentence import describe_all
from learning.hosts.conversations import inside_client, memory_is_off
from learning.hosts.installation import project_agents_files
from learning.hosts.project import Project
from learning.index.accepting import accept_checks
from learning.lessons.candidate import Candidate, Telling
from learning.lessons.forgetting import forget
from learning.lessons.holdings import lesson_named
from learning.lessons.instruction_entries import name_in_agents, save_instruction
from learning.lessons.memory_folder import ARCHIVE, keep_loaded
from learning.lessons.new_pages import save_page, save_skill
from learning.lessons.phrases import Phrases
from learning.lessons.revision import Revision, revise
from learning.lessons.sharing import copy_stays, mirror
from learning.outcomes.occurrences import record_baseline
from learning.outcomes.repeats import record_repeat
from learning.signals.signal_file import signals_lock, signals_paths
from learning.signals.unreviewed import without
from learning.text.inert import as_typed, inert_line


@dataclass(frozen=True)
class Run:
    """What the candidates of one run of /aprende have in common."""

    portable: bool = False  # they are copied into the repository too
    language: str = "en"
    signals: list[str] = field(default_factory=list)  # the lines of the signals file that it saw


def save_chosen(choice: Choice[Candidate], files: Workspace, session: str, run: Run) -> list[str]:
    """Save what was taken from the list, and remember what was refused."""
    chosen = _to_save(choice)
    redrafts = [_redraft_note(decision) for decision in choice if _needs_redrafting(decision)]
    if redrafts and not chosen:
        raise NoConsent(" ".join(redrafts).rstrip("."), _how_to_redraft())
    refused = [decision.item for decision in choice if decision.verdict == "reject"]
    stage_declined(files, [(item.title, item.data.refs) for item in refused])
    if not chosen:
        return []
    candidates = list(map(_as_chosen, chosen))
    lines = save_all(candidates, files, session, run)
    lines += _guards_active(candidates, files.project, session)
    for decision in chosen:
        lines += accept_checks(files, checks_of(_as_shown(decision).guards), decision.shown)
        if not decision.saw_it:
            title = decision.item.title
            lines.append(f'The guard of "{title}" was left out, because the list was shown without it.')
    if any(item.data.refs for item in refused):
        lines.append("Later scans will not offer the ones that were left out.")
    if redrafts:
        lines += [f"Not saved yet: {note}" for note in redrafts]
        lines.append(_how_to_redraft())
    _consume_signals(files, run.signals)
    return lines + fit_memory(candidates, files, Phrases()) + size_warnings(files)


def _guards_active(candidates: list[Candidate], project: Project, session: str) -> list[str]:
    """Say that each saved guard acts from now on, or else why it does not."""
    guarded = [candidate for candidate in candidates if candidate.guard]
    if guarded and not is_on("guards", project.root):
        return ["Guards are off in this project. `afterword guard on` turns them on."]
    paused = paused_lessons(str(project.root), session)
    if len(guarded) > 1 and not paused:  # the user has just read each of them
        return [f"The guards of {len(guarded)} lessons are now active."]
    lines = []
    for candidate in guarded:
        pause = paused.get(Path(candidate.revises).stem)
        state = f"stays paused {pause.span}" if pause else "is now active"
        lines.append(f"The guard {state}: {describe_all(candidate.guards)}.")
    return lines


def start_counting(choice: Choice[Candidate], project: Project, change: Change) -> None:
    """Record how often each new lesson's mistake was made before, so that the report can compare."""
    candidates = list(map(_as_chosen, _to_save(choice)))
    if not any(candidate.category == "lesson" for candidate in candidates):
        return
    created = {path for path in change.written if change.before[path] is None}
    stems = {path.stem for path in created}
    saved = [each for each in read_lessons(project) if each.name in stems and each.path.resolve() in created]
    names = {lesson.title: lesson.name for lesson in saved}
    for candidate in candidates:
        if name := names.get(as_typed(inert_line(candidate.title))):
            record_tellings(project, name, candidate.mentions)
    record_baseline(project, saved)


def record_tellings(project: Project, lesson: str, tellings: list[Telling]) -> None:
    for ref, conversation, time, words in tellings:
        record_repeat(project, lesson, ref=ref, time=time, conversation=conversation, words=words)


def save_all(candidates: list[Candidate], files: Workspace, session: str, run: Run) -> list[str]:
    """Stage each candidate, and return a ✓ line for it."""
    lines = []
    pages = []
    for candidate in candidates:
        if candidate.category == "skill":
            lines += _save_stub(candidate, files)
        elif candidate.category == "project-doc":
            lines.append(_save_doc(candidate, files))
        elif candidate.revises:
            pages.append(revise(files, _as_revision(candidate)))
            lines.append(_tick("lesson", short_path(pages[-1]), "changed"))
        else:
            page, said = _save_memory(candidate, files, session, portable=run.portable)
            pages.append(page)
            lines += said
    # Last, so that an AGENTS.md made for the pointer is not taken for one that was there before.
    if run.portable:
        lines += [_copy_for_others(page, files, Phrases(run.language)) for page in pages]
    return lines


def fit_memory(candidates: list[Candidate], files: Workspace, say: Phrases) -> list[str]:
    """Keep what was saved to this project's memory in the part that is loaded. Returns notes on that."""
    if not any(candidate.goes_to_project_memory for candidate in candidates):
        return []
    if memory_is_off(files.project.launch):
        return [say("memory off")]
    room = keep_loaded(files)
    notes = []
    if room.moved:
        notes.append(say("memory moves", room.moved, ARCHIVE))
    if room.dropped:
        notes.append(say("memory drops", room.dropped))
    if fullness(files.read(files.project.memory / INDEX) or "") > 1:
        notes.append(say("memory full", LOADED_LINES, LOADED_CHARACTERS))
    return notes


def _to_save(choice: Choice[Candidate]) -> Choice[Candidate]:
    return [decision for decision in choice if decision.accepted and not _needs_redrafting(decision)]


def _as_shown(decision: Decision[Candidate]) -> Candidate:
    candidate = decision.item.data
    return candidate if decision.saw_it else replace(candidate, guard=None)


def _as_chosen(decision: Decision[Candidate]) -> Candidate:
    candidate = _as_shown(decision)
    return candidate.reworded(decision.text) if decision.verdict == "edit" else candidate


def _needs_redrafting(decision: Decision[Candidate]) -> bool:
    return decision.verdict == "edit" and not _as_shown(decision).can_be_reworded


def _redraft_note(decision: Decision[Candidate]) -> str:
    candidate = _as_shown(decision)
    if candidate.guard:
        part = "guard"
    elif candidate.revises:
        part = "saved lesson"
    else:
        part = "replacement"
    return f'the edit "{one_line(decision.text)}" may not fit the {part} of "{candidate.title}".'


def _how_to_redraft() -> str:
    if not inside_client():
        return "Change it in the draft, and run `afterword propose` again."
    return (
        "Draft it again as the user means it, with a guard or replacement that agrees. "
        "Run `afterword propose`, show the new list, and wait."
    )


def _save_memory(
    candidate: Candidate, files: Workspace, session: str, *, portable: bool
) -> tuple[Path, list[str]]:
    """Save a memory or a lesson. Returns its page, and lines to print."""
    old = None
    if candidate.supersedes:
        old = lesson_named(candidate.supersedes, files.project)
        candidate = replace(candidate, related=[*candidate.related, old.name])
    if candidate.rule and candidate.is_global:  # other projects have a CLAUDE.md of their own
        file = rule_place(candidate.rule["file"], files.project, is_global=True)
        candidate = replace(candidate, rule={**candidate.rule, "file": file})
    path, is_new = save_page(candidate, files, session)
    note = f"+{index_of(path.parent).name}" if is_new else "already saved"
    if candidate.displaces:
        forget(files, replace(candidate.displaces.in_force(files), was_displaced=True))
        note += f"; takes the place of {candidate.displaces.name}"
    of_copy = []
    if old and old.path != path:
        revise(files, Revision(old.path, status=f"superseded-by-{path.stem}", for_team=portable))
        note += f"; supersedes {old.name}"
        of_copy = copy_stays(files, old.path)
        if of_copy and not portable:
            of_copy.append(f"To share the new one: afterword lessons share {path.stem}")
    return path, [_tick(candidate.category, short_path(path), note), *of_copy]


def _as_revision(candidate: Candidate) -> Revision:
    return Revision(
        Path(candidate.revises),
        status="active",
        wording=candidate.avoid,
        guard=candidate.guard,
        applies_when=candidate.applies_when,
        scope=candidate.scope,
    )


def _save_stub(candidate: Candidate, files: Workspace) -> list[str]:
    path, is_new = save_skill(candidate, files)
    shown = files.project.show(path)
    if not is_new:
        return [_tick("skill", shown, "already saved")]
    return [
        _tick("skill", shown, "stub — finish before use"),
        f"Skill stub written at {shown}. "
        "Run the skill-creator plugin (or edit manually) to flesh it out before publishing.",
    ]


def _copy_for_others(page: Path, files: Workspace, say: Phrases) -> str:
    copy = files.project.show(mirror(files, page))
    if named := name_in_agents(files, say):
        return _tick("portable", copy, f"+index.md, named in {' and '.join(named)}")
    agents = project_agents_files(files.project).shared.name
    return _tick("portable", copy, f"+index.md; {agents} is generated, so name it in the source")


def _save_doc(candidate: Candidate, files: Workspace) -> str:
    if candidate.mends:
        stage_edits(files, candidate.mends)
        names = " + ".join(files.project.show(edit.path) for edit in candidate.mends)
        return _tick("project", names, "reworded" if candidate.replacement else "words removed")
    paths, heading = save_instruction(candidate, files)
    if not paths:
        return _tick("project", candidate.title, "already there")
    return _tick("project", " + ".join(map(files.project.show, paths)), heading)


def _consume_signals(files: Workspace, seen: list[str]) -> None:
    """Remove the signals that this run saw, and no others: a parallel conversation keeps its own."""
    root = files.project.root
    paths = [Path(path) for path in signals_paths(root) if seen and os.path.exists(path)]
    if paths:
        files.hold(signals_lock(root))
    for path in paths:
        if rest := without(files.read(path) or "", seen):
            files.write(path, rest, undo="if-untouched")
        else:
            files.delete(path, undo="if-untouched")


def _tick(kind: str, where: str, note: str) -> str:
    return f"✓ {kind:8} → {where}  ({note})"
