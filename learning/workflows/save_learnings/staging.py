"""Save learnings, and mark their markers as done, in one change."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from learning.base.strings import count
from learning.changes.workspace import Workspace
from learning.consent.declined import read_declined
from learning.documents.links import real_target
from learning.documents.owners import Owner, Owners
from learning.documents.reader import journal_folder, wiki_folder
from learning.markers.progress import MarkerState, ledger_path
from learning.markers.waiting import Waiting
from learning.text.inert import inert_line
from learning.workflows.save_learnings import team
from learning.workflows.save_learnings.draft import NewOwner, Proposal, SaveDraft
from learning.workflows.save_learnings.inbox import Inbox, mark_done
from learning.workflows.save_learnings.journal import CREATED, NOTES, SUMMARY, Journal, note_of, with_earlier
from learning.workflows.save_learnings.owner_pages import (
    PageChange,
    add_to_page,
    keep_hand_written,
    rebuild_section,
)
from learning.workflows.save_learnings.page_text import page_paths
from learning.workflows.save_learnings.proposals import rules_from, screen, shortfall
from learning.workflows.save_learnings.question import AT_ONCE, stage_unanswered, unanswered
from learning.workflows.save_learnings.routing import Learning, route, stated
from learning.workflows.save_learnings.wiki_index import rebuild_index
from learning.workflows.save_learnings.wiki_pages import WikiChange, facts_of, other_sections, update_page


@dataclass
class Saved:
    """What a save did, or would do."""

    learnings: list[Learning] = field(default_factory=list)  # those that are new to the journal
    repeats: int = 0
    journals: list[Path] = field(default_factory=list)
    wiki: dict[Path, WikiChange] = field(default_factory=dict)  # each page, and what became of it
    unchecked: dict[Path, list[str]] = field(default_factory=dict)  # a replaced page's other sections
    unmerged: list[Path] = field(default_factory=list)  # pages that got several learnings, side by side
    indexes: list[Path] = field(default_factory=list)
    is_first: bool = False  # the first save of markers in this project
    owned: dict[Owner, dict[Path, PageChange]] = field(default_factory=dict)
    to_ask: list[Proposal] = field(default_factory=list)
    not_asked: list[str] = field(default_factory=list)
    declined: list[str] = field(default_factory=list)
    noted: dict[str, str] = field(default_factory=dict)  # workflows that were seen once, by name
    notes: list[str] = field(default_factory=list)


def stage_save(files: Workspace, inbox: Inbox | None, draft: SaveDraft, agent: str, saved: Saved) -> None:
    """Stage a save, and note in `saved` what it does. Without an inbox, the markers are left alone."""
    state = None
    waiting: list[Waiting] = []
    known: set[str] = set()
    if inbox:
        state = MarkerState(files.project.root)
        saved.notes += state.notes
        waiting = inbox.waiting(state)
        known = {sighting.hash for sighting in inbox.sightings}
    saved.is_first = bool(waiting) and _is_first_save(files)
    journal = Journal(files)
    draft = _with_earlier_occasions(draft, journal)
    saved.noted = {occasion.name: occasion.text for occasion in journal.occasions}
    learnings = [*route(waiting, draft.learnings, known, agent), *_seen_once(draft, agent)]

    placed = []
    for learning in learnings:
        if is_new := journal.add_learning(learning):
            saved.learnings.append(learning)
        # A marker that is journalled has had its turn, and must not overwrite what came after it.
        if is_new or learning.routed or not learning.marker:
            placed.append(learning)
    saved.repeats = len({learning.key for learning in learnings}) - len(saved.learnings)
    _stage_wiki(files, [each for each in placed if each.to == "wiki"], journal, saved)
    _stage_owned(files, [each for each in placed if each.to in ("agent", "skill")], journal, saved)
    _stage_journal(journal, draft, agent, saved)
    outdated = {path.stem.lower() for path, outcome in saved.wiki.items() if outcome == "kept"}
    current = [each for each in saved.learnings if each.topic not in outdated]
    _stage_proposals(files, [*draft.proposals, *rules_from(current)], saved)
    if state and waiting:
        mark_done(files, state, [item.marker.hash for item in waiting], "entries")


def _is_first_save(files: Workspace) -> bool:
    """One sign is not enough: a journal may be a teammate's, and a ledger may hold only dismissals."""
    project = files.project
    return not (Path(ledger_path(project.root)).exists() and journal_folder(project.worktree).exists())


def _with_earlier_occasions(draft: SaveDraft, journal: Journal) -> SaveDraft:
    """The draft, with each skill that it proposes also counting the times that the journal noted it."""
    proposals = []
    for proposal in draft.proposals:
        if isinstance(proposal, NewOwner) and proposal.kind == "skill":
            proposal = with_earlier(proposal, journal.occasions)
        proposals.append(proposal)
    return draft.model_copy(update={"proposals": proposals})


def _seen_once(draft: SaveDraft, agent: str) -> list[Learning]:
    """A note for the journal on each workflow that is no skill yet."""
    return [
        stated(proposal.name, "note", note_of(proposal), agent)
        for proposal in draft.proposals
        if isinstance(proposal, NewOwner) and shortfall(proposal)
    ]


def _stage_wiki(files: Workspace, learnings: list[Learning], journal: Journal, saved: Saved) -> None:
    pages: dict[Path, list[Learning]] = defaultdict(list)
    paths = page_paths(files, wiki_folder(files.project.worktree), [each.topic for each in learnings])
    for path, learning in zip(paths, learnings):
        pages[path].append(learning)
    for path, group in pages.items():
        if outcome := update_page(files, path, group, journal):
            saved.wiki[path] = outcome
        if outcome == "replaced" and (titles := other_sections(files.read(path) or "")):
            saved.unchecked[path] = titles
        if outcome in ("new", "replaced") and len(facts_of(group)) > 1:
            saved.unmerged.append(path)
    if pages:
        listing = rebuild_index(files)
        saved.indexes = listing.files
        if listing.note:
            saved.notes.append(listing.note)


def _stage_owned(files: Workspace, learnings: list[Learning], journal: Journal, saved: Saved) -> None:
    if not learnings:
        return
    owners = Owners(files.project)
    for learning in learnings:
        owner = owners.get(learning.to, learning.skill if learning.to == "skill" else learning.agent)
        real_target(owner.path, files.project)  # its pages go wherever a link to it leads
        (path,) = page_paths(files, owner.folder, [learning.topic])
        pages = saved.owned.setdefault(owner, {})
        if outcome := add_to_page(files, path, learning):
            pages.setdefault(path, outcome)
            verb = "Created" if pages[path] == "new" else "Extended"
            journal.add(learning.agent, CREATED, f"{verb} {journal.link(learning.agent, path)}.")
    touched = []
    for owner, pages in saved.owned.items():
        if page := keep_hand_written(files, owner):
            pages.setdefault(page, "moved")
            definition = files.project.show(owner.path)
            saved.notes.append(
                f"What was written by hand under {owner.heading} in {definition} "
                f"is now in {files.project.show(page)}, which that section lists."
            )
        rebuild_section(files, owner)
        touched += [owner.path, *pages]
    team.expect(files, touched)


def _stage_journal(journal: Journal, draft: SaveDraft, agent: str, saved: Saved) -> None:
    for note in draft.notes:
        journal.add(agent, NOTES, inert_line(note))
    for writer, number in journal.agents().items():
        topics = list(dict.fromkeys(each.topic for each in saved.learnings if each.agent == writer))
        tally = f"Saved {count(number, 'learning')}: {', '.join(topics[:12])}."
        if draft.summary or number:
            journal.add(writer, SUMMARY, inert_line(draft.summary or tally))
    saved.journals = journal.stage()


def _stage_proposals(files: Workspace, proposals: list[Proposal], saved: Saved) -> None:
    declined = read_declined(files.project)
    screening = screen(files.project, proposals, declined, unanswered(files.project))
    saved.to_ask = screening.ask
    saved.not_asked = screening.dropped
    saved.declined = declined.titles
    stage_unanswered(files, screening.ask)
    if (later := len(screening.ask) - AT_ONCE) > 0:
        saved.notes.append(f"The next save will ask about {count(later, 'more structural change')}.")
