"""The one batched question about structural changes: asking it, carrying out the answer, and what waits."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, Optional

from learning.base.errors import AfterwordError
from learning.base.store import read_json, write_json
from learning.base.strings import clip, count, one_line
from learning.changes.applying import Change
from learning.changes.edits import DocumentEdit, Effect, stage_edits
from learning.changes.structure import rule_named
from learning.changes.workspace import Workspace
from learning.consent.choices import Amendment
from learning.consent.declined import journal_line
from learning.consent.forms import next_step, opening, whole_list
from learning.consent.kinds import PlanKind
from learning.consent.picker import MAX_FORMS, MAX_OPTIONS
from learning.consent.plans import Choice, Decision, Item, Plan, used_mark
from learning.hosts.access import Access
from learning.hosts.conversations import inside_client
from learning.hosts.project import Project
from learning.lessons.candidate import Candidate
from learning.lessons.lesson_plans import GUARD_AMENDMENTS, LessonItem, guard_described
from learning.lessons.saving import Run, save_chosen, start_counting
from learning.text.inert import inert_line, visible
from learning.workflows.save_learnings import team
from learning.workflows.save_learnings.draft import CoreEdit, NewOwner, NewRule, Proposal
from learning.workflows.save_learnings.journal import STRUCTURAL, Journal
from learning.workflows.save_learnings.proposals import PROPOSALS, edits_for, keys_of, substance_of, title_of

AT_ONCE = MAX_FORMS * MAX_OPTIONS
BY_REQUEST = "/rule"  # the label of a plan that the user asked for, and /save-learnings did not propose
_FINAL = "/save-learnings will not propose"
_QUEUE = "proposals.json"
_MOST_QUEUED = 500


@dataclass(frozen=True)
class Asker:
    agent: str  # whose journal takes the answers


@dataclass(frozen=True)
class Asked:
    """An item of the question."""

    proposal: Proposal  # as it was drafted: the queue and the journal know it by that
    edits: list[DocumentEdit]
    lesson: Optional[Candidate] = None  # whose guard enforces a new rule; one yes approves both


def _stage(plan: Plan[Asked, Asker], choice: Choice[Asked], files: Workspace) -> list[str]:
    lines = _stage_answers(plan, choice, files)
    if any(each.item.data.lesson and each.accepted and not each.saw_it for each in choice):
        lines.append("Its guard was left out, because the question was shown without it.")
    if lessons := _lessons_in(choice):
        lines += save_chosen(lessons, files, plan.session, Run())
    return lines


def _stage_answers(plan: Plan[Asked, Asker], choice: Choice[Asked], files: Workspace) -> list[str]:
    """Make the changes that were approved, and journal each answer."""
    journal = Journal(files)
    agent = plan.data.agent
    was_proposed = plan.label != BY_REQUEST
    lines = []
    owned = []
    for decision in choice:
        title = decision.item.title
        asked = decision.item.data
        described = inert_line(f"{title} — {substance_of(asked.proposal, asked.edits)}")
        if decision.verdict == "reject":
            journal.add(agent, STRUCTURAL, journal_line(described, keys_of(asked.proposal)))
            lines.append(f"{title} — declined; {_FINAL} it again" if was_proposed else f"{title} — declined")
        elif not decision.accepted:
            lines.append(f"{title} — left for the next save" if was_proposed else f"{title} — not saved")
        else:
            with files.unless_outdated(title):
                if stage_edits(files, asked.edits) is Effect.NONE:
                    lines.append(f"{title} — already there")
                    continue
                path = files.project.worktree / asked.edits[0].path
                journal.add(agent, STRUCTURAL, f"Approved: {described} ({journal.link(agent, path)})")
                lines.append(f"{title} — written to {files.project.show(path)}")
                if not isinstance(asked.proposal, NewRule):
                    owned.append(path)
    journal.stage()
    answered = [decision.item.data.proposal for decision in choice if decision.verdict != "skip"]
    stage_unanswered(files, [proposal for proposal in unanswered(files.project) if proposal not in answered])
    team.expect(files, owned)
    return lines


def _finish(plan: Plan[Asked, Asker], choice: Choice[Asked], change: Change) -> list[str]:
    start_counting(_lessons_in(choice), plan.project, change)
    return team.share()


def _lessons_in(choice: Choice[Asked]) -> Choice[Candidate]:
    """The lessons of the approved rules whose guard the user saw and kept."""
    lessons = []
    for decision in choice:
        lesson = decision.item.data.lesson
        if lesson and lesson.guard and decision.accepted and decision.saw_it:
            lessons.append(Decision(decision.item.holding(lesson), "accept", shown=decision.shown))
    return lessons


def _on_its_lesson(amendment: Amendment[LessonItem]) -> Amendment[Asked]:
    """Let a reply amend a rule's guard as it would any lesson's."""

    def change(item: Item[Asked]) -> Item[Asked] | None:
        if not item.data.lesson:
            return None
        changed = amendment.change(item.holding(item.data.lesson))
        if not changed or not isinstance(changed.data, Candidate):
            return None
        return changed.holding(replace(item.data, lesson=changed.data))

    return Amendment(amendment.name, change, guard_described)


KIND: PlanKind[Asked, Asker] = PlanKind(
    "knowledge",
    item=Asked,
    shared=Asker,
    stage=_stage,
    finish=_finish,
    amendments=list(map(_on_its_lesson, GUARD_AMENDMENTS)),
)


def unanswered(project: Project) -> list[Proposal]:
    with suppress(ValueError):  # a damaged queue costs only its questions: the learnings are in the journal
        return PROPOSALS.validate_python(read_json(project.state(_QUEUE), []))
    return []


def stage_unanswered(files: Workspace, proposals: list[Proposal]) -> None:
    path = files.project.state(_QUEUE)
    if proposals:
        queue = PROPOSALS.dump_json(proposals[:_MOST_QUEUED], exclude_none=True)
        files.write_bytes(path, queue, undo="if-untouched")
    elif files.exists(path):
        files.delete(path, undo="if-untouched")


def make_plan(project: Project, proposals: Sequence[Proposal], agent: str) -> Plan[Asked, Asker]:
    """A plan for the first that fit in one question. Asking the same again uses the same plan."""
    items: list[Item[Asked]] = []
    for proposal in proposals[:AT_ONCE]:
        item = item_for(project, proposal)
        if any(other.title == item.title for other in items):
            item = replace(item, title=f"{item.title} (change {len(items) + 1})")
        items.append(item)
    latest = project.state("proposals-plan.json")
    with suppress(AfterwordError):
        plan = KIND.load(read_json(latest, ""))
        if plan.items == items and plan.project == project and not used_mark(plan.id).exists():
            return plan
    described = [item.describe(number) for number, item in enumerate(items, 1)]
    bare = "\n".join([*described, f"{_FINAL} again what you decline."])
    label = "structural changes"
    plan = KIND.save(project, items, Asker(agent), label=label, bare_listing=bare, editable=False)
    write_json(latest, plan.id)
    return plan


def questions_for(plan: Plan) -> list[dict[str, Any]]:
    """The picker's question, for --json. It holds the whole list, since no hook shows a notice above it."""
    first, *others = opening(plan).forms
    forms = [first._replace(body=whole_list(plan), is_abridged=False), *others]
    return [form.question("en").as_json() for form in forms]


def how_to_ask(plan: Plan) -> list[str]:
    return [
        f"{count(len(plan.items), 'structural change')} to approve (`afterword diff {plan.id}`):",
        whole_list(plan),
        "",
        next_step(plan),
    ]


def item_for(project: Project, proposal: Proposal) -> Item[Asked]:
    edits = edits_for(project, proposal)
    substance = substance_of(proposal, edits)
    detail = ""
    if proposal.why:
        gap = "\n" if isinstance(proposal, CoreEdit) else " "  # each of its edits ends a line
        detail = f"{gap}Why: {clip(one_line(proposal.why), 200)}"
    if isinstance(proposal, NewOwner):
        detail += f"\nIt says: {clip(one_line(visible(proposal.text)), 300)}"
    if isinstance(proposal, NewRule) and (old := rule_named(project, proposal.name)):
        if inside_client() and not Access(project.launch).allows(old.path):
            detail += f" It replaces the rule of that name in {project.show(old.path)}."
        else:
            detail += f" It replaces “{clip(old.wording, 200)}”"
    return Item(title_of(proposal), Asked(proposal, edits), must_show=[substance], detail=substance + detail)
