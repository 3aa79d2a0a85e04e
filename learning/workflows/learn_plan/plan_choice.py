"""Choose the plan and the conversations that belong to the work. What is in doubt is listed, not chosen."""

from __future__ import annotations

import posixpath
import re
from dataclasses import dataclass, field
from pathlib import Path

from learning.base.encoding import read_text
from learning.base.errors import AfterwordError
from learning.base.home import home_path
from learning.base.strings import short_path
from learning.hosts.access import Access
from learning.hosts.conversations import inside_client
from learning.hosts.layout import config_path
from learning.hosts.project import Project
from learning.text.inert import visible
from learning.workflows.learn_plan.landed_work import Diff
from learning.workflows.learn_plan.manifest import Role
from learning.workflows.learn_plan.ties import Clues, ProposedPlan, TiedConversation

MAX_PLAN_BYTES = 1024 * 1024
_PLAN_SUFFIXES = (".md", ".mdx", ".markdown", ".txt", ".rst", ".org")
_LOOKS_LIKE_A_PLAN = re.compile(r"(?:^|[/_.-])plans?[/_.-](?:.*\.)?md$", re.IGNORECASE)


@dataclass(frozen=True)
class PlanChoice:
    text: str = ""  # empty unless there is one plan
    origin: str = ""
    rivals: list[str] = field(default_factory=list)  # approved plans that could be the one
    rival_files: list[str] = field(default_factory=list)  # and files in the diff that could


@dataclass(frozen=True)
class Stretch:
    """The part of a conversation that played one role."""

    role: Role
    conversation: TiedConversation
    start: int = 0
    end: int | None = None


def plan_from_file(project: Project, path: Path) -> PlanChoice:
    """Read the plan that was named. This runs without a prompt, so it must not fetch just any file."""
    real = path.resolve()
    text = read_text(path, MAX_PLAN_BYTES)
    if real.suffix.lower() not in _PLAN_SUFFIXES:
        raise AfterwordError(f"{short_path(path)} is not a text document", "Give the plan as a .md file.")
    bundles = Path(home_path("bundles"))
    places = (project.worktree, project.root, Path(config_path("plans")), bundles)
    if inside_client() and not any(real.is_relative_to(place.resolve()) for place in places):
        raise AfterwordError(f"{short_path(real)} is outside the project", "Copy the plan into it first.")
    if not real.is_relative_to(bundles.resolve()):
        Access(project.launch).require(path)
    if not text.strip():
        raise AfterwordError(f"{short_path(path)} is empty", "Give another plan, or leave out --plan.")
    return PlanChoice(_tidy(text), project.show(real))


def approved_plan(conversations: list[TiedConversation], clues: Clues) -> PlanChoice:
    """The one plan that was approved for the work, or else those that could be it."""
    plans = {}
    for conversation in conversations:
        if conversation.tie:
            for proposal in _in_force(conversation, clues.branch):
                plans[_tidy(proposal.text)] = conversation
    if len(plans) == 1:
        ((text, conversation),) = plans.items()
        return PlanChoice(text, f"approved in conversation {conversation.id[:8]}")
    if plans or not clues.diff:
        return PlanChoice(rivals=list(plans))
    files = sorted(filter(_LOOKS_LIKE_A_PLAN.search, clues.diff.files))
    return PlanChoice(rivals=_left_for_later(conversations, clues.diff), rival_files=files)


def _left_for_later(conversations: list[TiedConversation], diff: Diff) -> list[str]:
    """The plans that nothing ties to the work, but that it may have followed, latest first.

    Naming one of its files is not enough, since most plans name a README or a main file. A plan that a
    conversation went on to carry out was for other work, and so was one approved at another time.
    """
    names = {posixpath.basename(file) for file in diff.files}
    carried_out = set()
    possible = []
    for conversation in reversed(conversations):
        for proposal in conversation.proposals:
            text = _tidy(proposal.text)
            is_timely = diff.began <= proposal.time <= diff.ended
            if conversation.last_action >= proposal.position:
                carried_out.add(text)
            elif proposal.is_approved and is_timely and names.intersection(re.findall(r"[\w.-]*\w", text)):
                possible.append(text)
    return [text for text in dict.fromkeys(possible) if text not in carried_out]


def stretches(conversations: list[TiedConversation], plan: PlanChoice, branch: str) -> list[Stretch]:
    """Split conversations by role: planning up to the plan, and implementation if they then acted."""
    found = []
    for conversation in conversations:
        split = _planning_end(conversation, plan, branch)
        acted = not split or conversation.last_action >= split
        if split:
            found.append(Stretch("planning", conversation, end=split if acted else None))
        if conversation.tie and acted:
            found.append(Stretch("implementation", conversation, start=split))
    return sorted(found, key=lambda stretch: stretch.role != "planning")


def _planning_end(conversation: TiedConversation, plan: PlanChoice, branch: str) -> int:
    same = [proposal for proposal in conversation.proposals if _tidy(proposal.text) == plan.text]
    if same:
        return same[-1].position
    if conversation.wrote_plan_at:
        return conversation.wrote_plan_at
    own = _in_force(conversation, branch) if conversation.tie else []
    return own[0].position if own else 0


def _in_force(conversation: TiedConversation, branch: str) -> list[ProposedPlan]:
    """The plans approved for this work. A long conversation has plans for other work too."""
    approved = [proposal for proposal in conversation.proposals if proposal.is_approved]
    if not conversation.deeds:
        if here := [proposal for proposal in approved if branch and proposal.branch == branch]:
            return here
        # Work is often planned before its branch is made. What was planned on leaving it is other work.
        if conversation.reached_branch_at is not None:
            return [each for each in approved if each.position <= conversation.reached_branch_at][-1:]
        return approved
    first = min(conversation.deeds)
    last = max(conversation.deeds)
    before = [proposal for proposal in approved if proposal.position <= first]
    return before[-1:] + [proposal for proposal in approved if first < proposal.position <= last]


def _tidy(text: str) -> str:
    return visible(text).strip()
