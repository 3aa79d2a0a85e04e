"""From a draft to a plan, and the list that the user chooses from."""

from __future__ import annotations

from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

from learning.activity.conversation import mark
from learning.base.errors import AfterwordError
from learning.base.strings import clip, short_path
from learning.changes.apply import preview
from learning.changes.workspace import Workspace
from learning.consent.declined import read_declined
from learning.consent.plans import Item, Plan, save_plan
from learning.documents.learned import Learned
from learning.documents.memory_index import index_of
from learning.documents.owners import Owners
from learning.documents.places import global_folder
from learning.documents.statements import Statements, index_statements, instruction_statements
from learning.documents.written_rules import WrittenRule, files_that_apply, rule_quoted, rules_in, written_at
from learning.evidence.numbered import Citable, Sources, load_sources
from learning.guards.replay import replay
from learning.hosts.agents_md import AGENTS, OVERRIDE, project_agents_files
from learning.hosts.conversations import session_id
from learning.hosts.folders import project_folder
from learning.hosts.project import Project
from learning.index.lookup import shortlists
from learning.lessons.amendments import second_question
from learning.lessons.candidate import Candidate
from learning.lessons.instruction_entries import INSTEAD, files_saying, generated_files
from learning.lessons.new_pages import lesson_named
from learning.lessons.phrases import Phrases
from learning.lessons.saving import fit_memory, save_all
from learning.signals.unreviewed import seen_lines
from learning.text.similarity import closest
from learning.workflows.aprende.draft import Draft, DraftCandidate
from learning.workflows.aprende.improving import improve
from learning.workflows.aprende.listing import Row, render_listing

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


_MAX_MENTIONS = 200


def grounded(
    drafted: list[DraftCandidate], sources: Sources, project: Project, say: Phrases
) -> list[Candidate]:
    rules: list[WrittenRule] = []
    if any(draft.rule for draft in drafted):
        rules = [rule for path in files_that_apply(project) for rule in rules_in(path)]
    candidates = []
    for draft in drafted:
        candidate = Candidate(**draft.model_dump(exclude={"cites", "rule"}))
        if draft.cites:
            candidate = _with_citations(candidate, sources.cited(draft.cites))
        if draft.rule:
            candidate = _enforcing(candidate, rule_quoted(draft.rule, rules), draft.rule, project, say)
        if draft.replaces:
            paths = files_saying(draft.replaces, project)
            is_shared = paths[0].is_relative_to(project.worktree)
            scope = "project" if is_shared else "global"
            candidate = replace(candidate, mends=list(map(str, paths)), scope=scope)
        candidates.append(candidate)
    return candidates


def _with_citations(candidate: Candidate, cited: list[Citable]) -> Candidate:
    refs = [mention.ref for source in cited for mention in source.mentions]
    spoken = [source for source in cited if source.is_spoken]
    mentions = [[*mention, clip(source.text, 160)] for source in spoken for mention in source.mentions]
    return replace(
        candidate,
        refs=list(dict.fromkeys([*candidate.refs, *refs]))[:_MAX_MENTIONS],
        mentions=mentions[:_MAX_MENTIONS],
        conversations=len({mention.conversation for source in cited for mention in source.mentions}),
        source_excerpt=candidate.source_excerpt or (spoken or cited)[0].text,
    )


def _enforcing(
    candidate: Candidate, rule: WrittenRule, quote: str, project: Project, say: Phrases
) -> Candidate:
    """The rule itself says what the lesson's four parts would."""
    place = f"{project.show(rule.path)}:{rule.line}"
    return replace(
        candidate,
        rule=rule.pointer(project),
        rule_place=place,
        rule_written=written_at(rule.path, rule.line),
        what=candidate.what or say("rule what", project.show(rule.path)),
        why=candidate.why or say("rule why", project.show(rule.path)),
        avoid=candidate.avoid or quote,
        detect=candidate.detect or say("rule detect"),
    )


_PARAGRAPHS = 2


def overlaps(candidates: list[Candidate], project: Project) -> list[str]:
    """For each, the name or path of what is most like it, or "". It looks first where it would be saved."""
    instructions = instruction_statements(project)
    listed = [(name, text) for name, text in index_statements(project) if not name.startswith("lesson_")]
    nearest = shortlists(project, (f"{candidate.title} {candidate.summary}" for candidate in candidates))
    found = []
    for candidate, shortlist in zip(candidates, nearest):
        if candidate.rule:  # its likeness to the rule that it enforces is the point
            shortlist = [learned for learned in shortlist if learned.kind != "rule"]
        memories = [statement for learned in shortlist for statement in _said(learned, project)] + listed
        if candidate.category == "skill":
            places = [_skills(project)]
        elif candidate.rule or candidate.replaces:  # its likeness to an instruction is the point
            places = [memories] if candidate.rule else []
        else:
            places = (
                [instructions, memories] if candidate.category == "project-doc" else [memories, instructions]
            )
        texts = [candidate.name, candidate.title, candidate.summary]
        found.append(next(filter(None, (closest(texts, known) for known in places)), ""))
    return found


def _said(learned: Learned, project: Project) -> Statements:
    name = learned.name if learned.kind in ("lesson", "memory") else project.show(learned.path)
    reason, *paragraphs = learned.text.strip().split("\n\n")[:_PARAGRAPHS]
    return [(name, text) for text in (learned.title, learned.gist, f"{learned.title} {reason}", *paragraphs)]


def _skills(project: Project) -> Statements:
    skills = (owner for owner in Owners(project) if owner.kind == "skill")
    return [(project.show(x.path.parent), text) for x in skills for text in (x.name, x.description)]
