"""Carry out a plan of structural changes, and journal each answer."""

from __future__ import annotations

from learning.changes.apply import Change
from learning.changes.workspace import Workspace
from learning.consent.declined import journal_line
from learning.consent.plans import Choice, Plan
from learning.text.inert import inert_line
from learning.workflows.save_learnings import team
from learning.workflows.save_learnings.journal import STRUCTURAL, Journal
from learning.workflows.save_learnings.proposals import PROPOSALS, keys_of, substance_of
from learning.workflows.save_learnings.question import stage_unanswered, unanswered
from learning.workflows.save_learnings.structure import stage_proposal

AMENDMENTS = ()


def stage(plan: Plan, choice: Choice, files: Workspace) -> list[str]:
    journal, agent = Journal(files), plan.data["agent"]
    lines, owned = [], []
    decided = list(zip(choice, PROPOSALS.validate_python([each.item.data for each in choice])))
    for decision, proposal in decided:
        title = decision.item.title
        described = inert_line(f"{title} — {substance_of(proposal)}")
        if decision.verdict == "reject":
            journal.add(agent, STRUCTURAL, journal_line(described, keys_of(proposal)))
            lines.append(f"{title} — declined; /save-learnings will not propose it again")
        elif not decision.accepted:
            lines.append(f"{title} — left for the next save")
        elif path := stage_proposal(files, proposal):
            journal.add(agent, STRUCTURAL, f"Approved: {described} ({journal.link(agent, path)})")
            lines.append(f"{title} — written to {files.project.show(path)}")
            if proposal.change != "new-rule":
                owned.append(path)
        else:
            lines.append(f"{title} — already there")
    journal.stage()
    answered = [proposal for decision, proposal in decided if decision.verdict != "skip"]
    stage_unanswered(files, [proposal for proposal in unanswered(plan.project) if proposal not in answered])
    team.expect(files, owned)
    return lines


def finish(plan: Plan, choice: Choice, change: Change) -> list[str]:
    return team.share()
