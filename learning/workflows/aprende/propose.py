"""From a draft to a plan, and the list that the user chooses from."""

from __future__ import annotations

from dataclasses import asdict, dataclass, field
from pathlib import Path

from learning.activity.conversation import mark
from learning.base.errors import AfterwordError
from learning.base.strings import short_path
from learning.changes.apply import preview
from learning.changes.workspace import Workspace
from learning.consent.declined import read_declined
from learning.consent.plans import Item, Plan, save_plan
from learning.documents.memory_index import index_of
from learning.documents.places import global_folder
from learning.evidence.numbered import Sources, load_sources
from learning.guards.replay import replay
from learning.hosts.agents_md import AGENTS, OVERRIDE, project_agents_files
from learning.hosts.conversations import session_id
from learning.hosts.folders import project_folder
from learning.hosts.project import Project
from learning.signals.unreviewed import seen_lines
from learning.workflows.aprende.amendments import second_question
from learning.workflows.aprende.apply import fit_memory, save_all
from learning.workflows.aprende.candidates import Candidate
from learning.workflows.aprende.draft import Draft
from learning.workflows.aprende.grounding import grounded
from learning.workflows.aprende.improving import improve
from learning.workflows.aprende.instructions import INSTEAD, generated_files
from learning.workflows.aprende.listing import Row, render_listing
from learning.workflows.aprende.memory import lesson_named
from learning.workflows.aprende.overlaps import overlaps
from learning.workflows.aprende.phrases import Phrases

CAP = 15
_RANK = ("high", "medium", "low")


@dataclass(frozen=True)
class Proposal:
    plan: Plan | None  # None for a dry run, or when there is nothing to choose from
    listing: str
    rows: list[Row] = field(default_factory=list)
    left_out: int = 0
    diff: str = ""


def propose(
    draft: Draft,
    project: Project,
    *,
    sources: Sources | None = None,
    portable: bool = False,
    dry_run: bool = False,
) -> Proposal:
    """`sources` are what the draft's numbers stand for, if not those that this conversation last read."""
    say = Phrases(draft.language)
    mark(session_id(), "reviewed")
    if not draft.candidates:
        return Proposal(None, say("found none"))
    of_rules = all(drafted.rule and not drafted.cites for drafted in draft.candidates)
    if sources is None and (of_rules or any(drafted.cites for drafted in draft.candidates)):
        sources = load_sources(project, "rules" if of_rules else "prompts")
    sources = sources or Sources([])
    improved = improve(grounded(draft.candidates, sources, project, say), project, say)
    if not dry_run:
        improved.record(project)
    if not (offered := [candidate.as_written() for candidate in improved.candidates]):
        return Proposal(None, "\n".join(improved.notes))
    if of_rules:
        rows = sorted(_replayed(offered, project, sources), key=_most_broken)[:CAP]
    else:
        rows = _replayed(_strongest(offered), project, sources)
        rows.sort(key=lambda row: -row.candidate.conversations)
    _annotate(rows, project, say, portable)
    candidates = [row.candidate for row in rows]
    writable = [row.candidate for row in rows if not row.obstacle]
    files = _staged(writable, project, say, portable)
    notes = improved.notes + fit_memory(writable, files, say) + _memory_moved(writable, project, say)
    left_out = len(offered) - len(candidates)
    if left_out:
        notes.append(say("rules left out" if of_rules else "left out", CAP, left_out))
    from_history = sources.is_history or any(drafted.refs for drafted in draft.candidates)
    source = "history" if from_history else "conversation"
    listing = render_listing(rows, notes, say, "rules" if of_rules else source)
    if dry_run:
        return Proposal(None, listing, rows, left_out, files.diff())
    data = {
        "portable": portable,
        "language": draft.language,
        "signals": seen_lines(project.root, session_id()),
    }
    plan = save_plan(
        "lessons",
        project,
        [_item(candidate, say) for candidate in candidates],
        label="/aprende",
        data=data,
        listing=listing,
    )
    return Proposal(plan, listing, rows, left_out)


def _strongest(candidates: list[Candidate]) -> list[Candidate]:
    """At most `CAP`, in the draft's own order."""
    standings = [(_RANK.index(c.confidence), -c.conversations) for c in candidates]
    ranked = sorted(range(len(candidates)), key=standings.__getitem__)
    return [candidates[index] for index in sorted(ranked[:CAP])]


def _replayed(candidates: list[Candidate], project: Project, sources: Sources) -> list[Row]:
    guards = [candidate.guards for candidate in candidates]
    transcripts = None if sources.transcripts is None else list(map(Path, sources.transcripts))
    replays = iter(replay([guard for own in guards for guard in own], project, transcripts))
    return [Row(c, replays=[next(replays) for _ in own]) for c, own in zip(candidates, guards)]


def _most_broken(row: Row) -> tuple[bool, int, int]:
    only_tells = all(replay.guard.action == "tell" for replay in row.replays)
    return only_tells, -len(row.breaches), -len(row.firings)


def _annotate(rows: list[Row], project: Project, say: Phrases, portable: bool) -> None:
    declined = read_declined(project).titles
    for row, overlap in zip(rows, overlaps([row.candidate for row in rows], project)):
        candidate = row.candidate
        row.overlaps, row.declined_before = overlap, candidate.title in declined
        if candidate.revises or candidate.improves:
            row.overlaps = ""  # with the very thing that it changes
        row.mends = [project.show(Path(path)) for path in candidate.mends]
        if candidate.supersedes:
            row.supersedes = lesson_named(candidate.supersedes, project).name
        row.is_copied = portable and candidate.category in ("lesson", "memory")
        try:
            if candidate.category == "project-doc" and not candidate.replaces:
                row.generated = [project.show(path) for path in generated_files(candidate, project)]
            row.creates, row.changes = _instruction_files(_staged([candidate], project, say, portable))
        except AfterwordError as error:
            row.obstacle = str(error)


def _staged(candidates: list[Candidate], project: Project, say: Phrases, portable: bool) -> Workspace:
    return preview(project, lambda files: save_all(candidates, files, session_id(), say, portable=portable))


def _instruction_files(files: Workspace) -> tuple[list[str], list[str]]:
    """Those that would be created, and those that would be changed."""
    stand_in = project_agents_files(files.project).shared.name
    names = ("CLAUDE.md", AGENTS, OVERRIDE, stand_in, INSTEAD, index_of(Path(global_folder())).name)
    is_new = {files.project.show(e.path): e.before is None for e in files.edits() if e.path.name in names}
    return [name for name in is_new if is_new[name]], [name for name in is_new if not is_new[name]]


def _memory_moved(candidates: list[Candidate], project: Project, say: Phrases) -> list[str]:
    """A repository's own settings can move it, so the user hears where it is."""
    moved = project.memory.parent != Path(project_folder(project.root))
    uses_it = any(c.goes_to_project_memory for c in candidates)
    return [say("memory moved", short_path(project.memory))] if moved and uses_it else []


def _item(candidate: Candidate, say: Phrases) -> Item:
    return Item(
        candidate.title,
        asdict(candidate),
        candidate.confidence,
        must_show=[words for words in (candidate.replaces, candidate.replacement) if words],
        if_shown=candidate.guard_sentence(say),
        second_yes=second_question(candidate),
    )
