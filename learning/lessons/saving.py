"""Write the candidates that the user chose."""

from __future__ import annotations

import os
from dataclasses import replace
from pathlib import Path

from learning.base.clock import today
from learning.base.strings import one_line, short_path, slugify
from learning.changes.apply import Change
from learning.changes.edits import size_warnings
from learning.changes.workspace import Workspace
from learning.consent.choices import NoConsent
from learning.consent.declined import stage_declined
from learning.consent.plans import Choice, Decision, Plan
from learning.documents.lessons import read_lessons
from learning.documents.memory_index import INDEX, fullness, index_of
from learning.documents.owners import skill_path
from learning.documents.places import LOADED_CHARACTERS, LOADED_LINES
from learning.documents.written_rules import rule_place
from learning.hosts.agents_md import project_agents_files
from learning.hosts.conversations import inside_client
from learning.hosts.folders import memory_is_loaded
from learning.lessons import amendments
from learning.lessons.candidate import Candidate
from learning.lessons.instruction_entries import mend, name_in_agents, save_instruction
from learning.lessons.memory_folder import ARCHIVE, keep_loaded
from learning.lessons.new_pages import lesson_named, numbered, save_page, set_status, skill_page
from learning.lessons.phrases import Phrases
from learning.lessons.revision import Revision, revise
from learning.lessons.sharing import mirror, mirror_follows
from learning.outcomes.repeats import record_repeat
from learning.signals.signal_file import signals_lock, signals_paths
from learning.signals.unreviewed import without
from learning.text.frontmatter import body_start
from learning.text.inert import as_typed, inert_line

AMENDMENTS = amendments.AMENDMENTS


def stage(plan: Plan, choice: Choice, files: Workspace) -> list[str]:
    chosen = _to_save(choice)
    redrafts = [_redraft_note(decision) for decision in choice if _needs_redrafting(decision)]
    if redrafts and not chosen:
        raise NoConsent(" ".join(redrafts).rstrip("."), _how_to_redraft())
    refused = (decision.item for decision in choice if decision.verdict == "reject")
    stage_declined(files, ((item.title, item.data["refs"]) for item in refused))
    if not chosen:
        return []
    candidates = list(map(_as_chosen, chosen))
    say = Phrases(plan.data.get("language", "en"))  # only a draft has one
    lines = save_all(candidates, files, plan.session, say, portable=plan.data["portable"])
    lines += [
        f'The guard of "{decision.item.title}" was left out, because the list was shown without it.'
        for decision in chosen
        if not decision.saw_it
    ]
    if any(decision.verdict == "reject" and decision.item.data["refs"] for decision in choice):
        lines.append("Later scans will not offer the ones that were left out.")
    if redrafts:
        lines += [*(f"Not saved yet: {note}" for note in redrafts), _how_to_redraft()]
    _consume_signals(files, plan.data["signals"])
    return lines + fit_memory(candidates, files, Phrases()) + size_warnings(files)


def finish(plan: Plan, choice: Choice, change: Change) -> list[str]:
    created = {path for path in change.written if change.before[path] is None}
    if any(decision.item.data["category"] == "lesson" for decision in _to_save(choice)):
        from learning.outcomes.occurrences import record_baseline  # slow to load, and only lessons need it

        names = {path.stem for path in created}
        saved = [x for x in read_lessons(plan.project) if x.name in names and x.path.resolve() in created]
        _record_mentions(plan, choice, {lesson.title: lesson.name for lesson in saved})
        record_baseline(plan.project, saved)
    return []


def _record_mentions(plan: Plan, choice: Choice, names: dict[str, str]) -> None:
    """The turns that a lesson rests on are the times that the user had to say it before it was saved."""
    for candidate in map(_as_chosen, _to_save(choice)):
        if name := names.get(as_typed(inert_line(candidate.title))):
            for ref, conversation, time, words in candidate.mentions:
                record_repeat(plan.project, name, ref=ref, time=time, conversation=conversation, words=words)


def save_all(
    candidates: list[Candidate], files: Workspace, session: str, say: Phrases, *, portable: bool
) -> list[str]:
    """One ✓ line for each."""
    lines, pages = [], []
    for candidate in candidates:
        if candidate.category == "skill":
            lines += _save_skill(candidate, files)
        elif candidate.category == "project-doc":
            lines.append(_save_doc(candidate, files))
        elif candidate.revises:
            pages.append(_revise(candidate, files))
            lines.append(_tick("lesson", short_path(pages[-1]), "changed"))
        else:
            path, line = _save_memory(candidate, files, session, portable=portable)
            lines.append(line)
            pages.append(path)
    # Last, so that an AGENTS.md made for the pointer is not taken for one that was there before.
    for path in pages if portable else ():
        copy = files.project.show(mirror(files, path))
        if named := name_in_agents(files, say):
            lines.append(_tick("portable", copy, f"+index.md, named in {' and '.join(named)}"))
        else:
            agents = project_agents_files(files.project).shared.name
            lines.append(
                _tick("portable", copy, f"+index.md; {agents} is generated, so name it in the source")
            )
    return lines


def fit_memory(candidates: list[Candidate], files: Workspace, say: Phrases) -> list[str]:
    """Keep what was saved to this project's memory in the part that is loaded. Returns notes on that."""
    if not any(c.goes_to_project_memory for c in candidates):
        return []
    if not memory_is_loaded(files.project.launch):
        return [say("memory off")]
    room, notes = keep_loaded(files), []
    if room.moved:
        notes.append(say("memory moves", room.moved, ARCHIVE))
    if room.dropped:
        notes.append(say("memory drops", room.dropped))
    if fullness(files.read(files.project.memory / INDEX) or "") > 1:
        notes.append(say("memory full", LOADED_LINES, LOADED_CHARACTERS))
    return notes


def _to_save(choice: Choice) -> list[Decision]:
    return [decision for decision in choice if decision.accepted and not _needs_redrafting(decision)]


def _needs_redrafting(decision: Decision) -> bool:
    return decision.verdict == "edit" and not _as_shown(decision).can_be_reworded


def _redraft_note(decision: Decision) -> str:
    candidate = _as_shown(decision)
    part = "replacement" if candidate.replaces else "guard"
    if candidate.revises and not candidate.guard:
        part = "saved lesson"
    return f'the edit "{one_line(decision.text)}" may not fit the {part} of "{candidate.title}".'


def _how_to_redraft() -> str:
    if not inside_client():
        return "Change it in the draft, and run `afterword propose` again."
    return (
        "Draft it again as the user means it, with a guard or replacement that agrees. "
        "Run `afterword propose`, show the new list, and wait."
    )


def _as_shown(decision: Decision) -> Candidate:
    candidate = Candidate(**decision.item.data)
    return candidate if decision.saw_it else replace(candidate, guard=None)


def _as_chosen(decision: Decision) -> Candidate:
    candidate = _as_shown(decision)
    return candidate.reworded(decision.text) if decision.verdict == "edit" else candidate


def _revise(candidate: Candidate, files: Workspace) -> Path:
    revision = Revision(
        candidate.revises,
        status="active",
        wording=candidate.avoid,
        guard=candidate.guard,
        applies_when=candidate.applies_when,
        scope=candidate.scope,
    )
    return revise(files, revision)


def _save_memory(candidate: Candidate, files: Workspace, session: str, *, portable: bool) -> tuple[Path, str]:
    old = lesson_named(candidate.supersedes, files.project) if candidate.supersedes else None
    if old:
        candidate = replace(candidate, related=[*candidate.related, old.name])
    if candidate.rule and candidate.is_global:  # other projects have a CLAUDE.md of their own
        file = rule_place(candidate.rule["file"], files.project, is_global=True)
        candidate = replace(candidate, rule={**candidate.rule, "file": file})
    path, is_new = save_page(candidate, files, session)
    notes = [f"+{index_of(path.parent).name}" if is_new else "already saved"]
    if old and old.path != path:
        with mirror_follows(files, old.path, to_the_end=portable):
            set_status(files, old.path, f"superseded-by-{path.stem}")
        notes.append(f"supersedes {old.name}")
    return path, _tick(candidate.category, short_path(path), "; ".join(notes))


def _save_doc(candidate: Candidate, files: Workspace) -> str:
    if candidate.replaces:
        for path in map(Path, candidate.mends):
            mend(files, path, candidate.replaces, candidate.replacement)
        names = " + ".join(files.project.show(Path(path)) for path in candidate.mends)
        return _tick("project", names, "reworded" if candidate.replacement else "words removed")
    paths, heading = save_instruction(candidate, files)
    if not paths:
        return _tick("project", candidate.title, "already there")
    return _tick("project", " + ".join(map(files.project.show, paths)), heading)


def _save_skill(candidate: Candidate, files: Workspace) -> list[str]:
    for name in numbered(slugify(candidate.name or candidate.title)):
        path = skill_path(files.project, name, is_global=candidate.is_global)
        page, shown = skill_page(candidate, name, today()), files.project.show(path)
        if not files.exists(path.parent) and not files.exists(path):
            break
        if (files.read_bytes(path) or b"").endswith(page[body_start(page) :].encode()):
            return [_tick("skill", shown, "already saved")]
    files.write(path, page)
    return [
        _tick("skill", shown, "stub — finish before use"),
        f"Skill stub written at {shown}. "
        "Run the skill-creator plugin (or edit manually) to flesh it out before publishing.",
    ]


def _consume_signals(files: Workspace, seen: list[str]) -> None:
    """Only those that this run saw: a parallel conversation keeps its own."""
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
