"""From a draft to a plan, and the list that the user chooses from."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path

from learning.activity.backlog import open_backlog
from learning.activity.conversation import mark
from learning.base.errors import AfterwordError
from learning.base.strings import short_path
from learning.changes.applying import preview
from learning.changes.workspace import Workspace
from learning.consent.declined import read_declined
from learning.consent.forms import next_step
from learning.consent.plans import Item, Plan
from learning.documents.learned import Learned
from learning.documents.memory_index import index_of
from learning.documents.owners import Owners
from learning.documents.places import global_folder
from learning.documents.statements import Statements, index_statements, instruction_statements
from learning.evidence.numbered import Sources, load_sources
from learning.guards.firings import total_lines
from learning.guards.replay import Taught, replay_lessons
from learning.hosts.conversations import session_id
from learning.hosts.installation import project_agents_files
from learning.hosts.layout import AGENTS, INSTRUCTIONS, OVERRIDE, project_folder
from learning.hosts.project import Project
from learning.index.lookup import shortlists
from learning.lessons.candidate import Candidate
from learning.lessons.holdings import lesson_named
from learning.lessons.instruction_entries import INSTEAD, generated_files
from learning.lessons.lesson_plans import KIND, LessonItem, second_question
from learning.lessons.phrases import Phrases
from learning.lessons.saving import Run, fit_memory, save_all
from learning.lessons.sharing import copy_in_force
from learning.signals.unreviewed import seen_lines
from learning.text.similarity import closest
from learning.workflows.aprende.improving import improve
from learning.workflows.aprende.lesson_draft import Draft, grounded
from learning.workflows.aprende.listing import Row, render_bare, render_listing

CAP = 15
_PARAGRAPHS = 2  # of a page, to compare a candidate with
_RANK = ("high", "medium", "low")


@dataclass(frozen=True)
class Proposal:
    plan: Plan | None  # None for a dry run, or when there is nothing to choose from
    listing: str
    rows: list[Row] = field(default_factory=list)
    left_out: int = 0
    diff: str = ""
    language: str = ""  # as the draft gives it

    def next_step(self) -> str:
        """What to do with the list, for the model or for a user at a terminal."""
        if not self.plan:
            return "Dry run: nothing will be saved." if self.rows else ""
        return next_step(self.plan, language=self.language)

    def as_json(self) -> dict[str, object]:
        candidates = [
            {
                "number": number,
                **asdict(row.candidate),
                "mends": [edit.path for edit in row.candidate.mends],
                "overlaps": row.overlaps or None,
                "creates": row.creates,
            }
            for number, row in enumerate(self.rows, 1)
        ]
        return {
            "plan": self.plan and self.plan.id,
            "candidates": candidates,
            "left_out": self.left_out,
            "listing": self.listing,
        }


def propose(
    draft: Draft,
    project: Project,
    *,
    sources: Sources | None = None,
    portable: bool = False,
    dry_run: bool = False,
) -> Proposal:
    """Check a draft against the evidence and against what is saved, and store the list as a plan.

    `sources` are what the draft's numbers stand for, if not those that this conversation last read.
    """
    of_rules = bool(draft.candidates) and all(each.rule_quote and not each.cites for each in draft.candidates)
    if not of_rules:
        mark(session_id(), "reviewed")
    proposal = _proposal(draft, project, sources, of_rules=of_rules, portable=portable, dry_run=dry_run)
    # Last, so that a run which fails leaves its prompts to be offered again.
    if session_id() and not (of_rules or dry_run):
        with suppress(OSError), open_backlog(project.root) as backlog:  # the sandbox may keep us out
            backlog.read_conversation(session_id())
    return proposal


def _proposal(
    draft: Draft, project: Project, sources: Sources | None, *, of_rules: bool, portable: bool, dry_run: bool
) -> Proposal:
    say = Phrases(draft.language)
    if not draft.candidates:
        return Proposal(None, say("found none"))
    if sources is None:
        sources = _last_read(draft, project, of_rules=of_rules)
    improved = improve(grounded(draft.candidates, sources, project, say), project, say)
    if not dry_run:
        improved.record(project)
    offered = [candidate.as_written() for candidate in improved.candidates]
    if not offered:
        return Proposal(None, "\n".join(improved.notes))

    if of_rules:
        source = "rules"
        rows = sorted(_replayed(offered, project, sources), key=_most_broken)[:CAP]
    else:
        is_history = sources.is_history or any(drafted.refs for drafted in draft.candidates)
        source = "history" if is_history else "conversation"
        rows = _replayed(_strongest(offered), project, sources)
        rows.sort(key=lambda row: -row.candidate.conversations)
        unspoken = {cited.text for cited in sources.numbered if not cited.is_spoken}
        for row in rows:
            is_from_here = not is_history and row.candidate.conversations == 1
            row.is_just_said = is_from_here and row.candidate.source_excerpt not in unspoken
    run = Run(portable, draft.language, seen_lines(project.root, session_id()))
    _annotate(rows, project, run)

    writable = [row.candidate for row in rows if not row.obstacle]
    files = _staged(writable, project, run)
    notes = improved.notes + fit_memory(writable, files, say) + _memory_moved(writable, project, say)
    notes += total_lines([replay for row in rows for replay in row.replays])
    left_out = len(offered) - len(rows)
    if left_out:
        notes.append(say("rules left out" if of_rules else "left out", CAP, left_out))
    listing = render_listing(rows, notes, say, source)
    if dry_run:
        return Proposal(None, listing, rows, left_out, files.diff())
    items = [_item(row.candidate, say) for row in rows]
    bare = render_bare(rows, notes, say, source)
    plan = KIND.save(project, items, run, label="/aprende", listing=listing, bare_listing=bare)
    return Proposal(plan, listing, rows, left_out, language=draft.language)


def _last_read(draft: Draft, project: Project, *, of_rules: bool) -> Sources:
    if of_rules:
        return load_sources(project, "rules")
    if any(drafted.cites for drafted in draft.candidates):
        return load_sources(project, "prompts")
    return Sources([])


def _strongest(candidates: list[Candidate]) -> list[Candidate]:
    """The `CAP` most confident and most repeated, in the draft's own order."""
    standings = [(_RANK.index(c.confidence), -c.conversations) for c in candidates]
    ranked = sorted(range(len(candidates)), key=standings.__getitem__)
    return [candidates[index] for index in sorted(ranked[:CAP])]


def _replayed(candidates: list[Candidate], project: Project, sources: Sources) -> list[Row]:
    transcripts = None if sources.transcripts is None else list(map(Path, sources.transcripts))
    replays = replay_lessons(list(map(_taught, candidates)), project, transcripts)
    return [Row(candidate, replays=own) for candidate, own in zip(candidates, replays)]


def _taught(candidate: Candidate) -> Taught:
    tellings = [candidate.source_excerpt, *(telling.words for telling in candidate.mentions)]
    return Taught(candidate.guards, f"{candidate.title}. {candidate.avoid}", tellings)


def _most_broken(row: Row) -> tuple[bool, int, int]:
    only_tells = all(replay.guard.action == "tell" for replay in row.replays)
    return only_tells, -len(row.breaches), -len(row.firings)


def _annotate(rows: list[Row], project: Project, run: Run) -> None:
    """Add to each row what saving it would touch, by trying it on the files as they are."""
    declined = read_declined(project).titles
    for row, overlap in zip(rows, _overlaps([row.candidate for row in rows], project)):
        candidate = row.candidate
        row.declined_before = candidate.title in declined
        # Those overlap with the very thing that they change.
        if not (candidate.revises or candidate.improves or candidate.displaces):
            row.overlaps = overlap
        row.mends = [project.show(edit.path) for edit in candidate.mends]
        row.supersedes = candidate.supersedes
        row.is_copied = run.portable and candidate.category in ("lesson", "memory")
        try:
            if candidate.category == "project-doc" and not candidate.replaces:
                row.generated = [project.show(path) for path in generated_files(candidate, project)]
            files = _staged([candidate], project, run)
            row.creates, row.changes = _instruction_files(files)
            if candidate.supersedes:
                copy = copy_in_force(files, lesson_named(candidate.supersedes, project).path)
                row.copy_stays = project.show(copy) if copy else ""
        except AfterwordError as error:
            row.obstacle = str(error)


def _staged(candidates: list[Candidate], project: Project, run: Run) -> Workspace:
    return preview(project, lambda files: save_all(candidates, files, session_id(), run))


def _overlaps(candidates: list[Candidate], project: Project) -> list[str]:
    """For each, the name or path of what is most like it, or "". That is only shown: the user decides."""
    instructions = instruction_statements(project)
    listed = [(name, text) for name, text in index_statements(project) if not name.startswith("lesson_")]
    nearest = shortlists(project, (f"{candidate.title} {candidate.summary}" for candidate in candidates))
    found = []
    for candidate, shortlist in zip(candidates, nearest):
        memories: Statements = []
        for learned in shortlist:
            if not (candidate.rule and learned.kind == "rule"):
                memories += _said(learned, project)
        memories += listed
        places = _places_to_look(candidate, memories, instructions, project)
        texts = [candidate.name, candidate.title, candidate.summary]
        found.append(next(filter(None, (closest(texts, known) for known in places)), ""))
    return found


def _places_to_look(
    candidate: Candidate, memories: Statements, instructions: Statements, project: Project
) -> list[Statements]:
    """First where it would be saved. Likeness to a rule that it enforces or replaces is the point."""
    if candidate.category == "skill":
        return [_skills(project)]
    if candidate.rule:
        return [memories]
    if candidate.replaces:
        return []
    if candidate.category == "project-doc":
        return [instructions, memories]
    return [memories, instructions]


def _instruction_files(files: Workspace) -> tuple[list[str], list[str]]:
    """The instruction files that would be created, and those that would be changed."""
    stand_in = project_agents_files(files.project).shared.name
    names = (INSTRUCTIONS, AGENTS, OVERRIDE, stand_in, INSTEAD, index_of(Path(global_folder())).name)
    edits = [edit for edit in files.edits() if edit.path.name in names]
    created = [files.project.show(edit.path) for edit in edits if edit.before is None]
    changed = [files.project.show(edit.path) for edit in edits if edit.before is not None]
    return created, changed


def _memory_moved(candidates: list[Candidate], project: Project, say: Phrases) -> list[str]:
    """Say where memory is, if not in its usual place. A repository's own settings can move it."""
    moved = project.memory.parent != Path(project_folder(project.root))
    uses_it = any(c.goes_to_project_memory for c in candidates)
    if moved and uses_it:
        return [say("memory moved", short_path(project.memory))]
    return []


def _item(candidate: Candidate, say: Phrases) -> Item[LessonItem]:
    return Item(
        candidate.title,
        candidate,
        candidate.confidence,
        must_show=[words for words in (candidate.replaces, candidate.replacement) if words],
        if_shown=candidate.guard_sentence(say),
        second_yes=second_question(candidate),
        asks="save",
    )


def _said(learned: Learned, project: Project) -> Statements:
    name = learned.name if learned.kind in ("lesson", "memory") else project.show(learned.path)
    reason, *paragraphs = learned.text.strip().split("\n\n")[:_PARAGRAPHS]
    return [(name, text) for text in (learned.title, learned.gist, f"{learned.title} {reason}", *paragraphs)]


def _skills(project: Project) -> Statements:
    said = []
    for owner in Owners(project):
        if owner.kind == "skill":
            folder = project.show(owner.path.parent)
            said += [(folder, owner.name), (folder, owner.description)]
    return said
