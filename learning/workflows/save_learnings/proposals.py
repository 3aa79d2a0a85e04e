"""Which structural changes are worth the user's attention, the edits that each comes to, and its words."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from pydantic import TypeAdapter

from learning.base.errors import AfterwordError
from learning.base.strings import one_line
from learning.changes.edits import AddEntry, DocumentEdit, Effect, ReplacePassage, SetField, stage_edits
from learning.changes.structure import core_edits, definition_edit, rule_edit, written_description
from learning.changes.workspace import Workspace
from learning.consent.declined import Declined
from learning.documents.owners import Owners
from learning.hosts.project import Project
from learning.markers.comments import digest
from learning.text.inert import visible
from learning.text.words import plain
from learning.workflows.save_learnings.draft import CoreEdit, NewOwner, NewRule, Proposal
from learning.workflows.save_learnings.routing import Learning

PROPOSALS: TypeAdapter[list[Proposal]] = TypeAdapter(list[Proposal])

_TITLES = {
    "new-skill": "New skill",
    "new-rule": "New rule",
    "new-agent": "New agent",
    "agent-identity": "Agent identity",
    "skill-core": "Skill core",
}
SKILL_INSTANCES = 2

_CODE = re.compile(r"`[^`]*`|\"[^\"]*\"|“[^”]*”")
_ABSOLUTE = re.compile(r"(?<![\w./=-])(?:always|never)(?![\w/=-])", re.IGNORECASE)
_REASON = re.compile(r"[,;:—–-]?\s+(?:because|since|so that|as otherwise|otherwise)\b|[.!](?=\s+[A-Z])")
# These weaken an instruction, but are ordinary in its reason: "never X, because it may fail".
_HEDGE_IN_RULE = r"""may|might|could|usually|generally|typically|normally|mostly|often|sometimes|occasionally|
    probably|possibly|likely|seems?|appears?\ to|tends?\ to|ideally|preferably|consider|try\ (?:not\ )?to|
    try\ (?:always|never)|aim\ to|unless|except|rarely|in\ general|more\ or\ less|(?<!always\ )prefer"""
_HEDGE_ANYWHERE = r"""maybe|perhaps|(?:i|we)\ (?:think|guess|believe|suspect)|not\ sure|
    for\ (?:now|the\ moment)|in\ most\ cases|most\ of\ the\ time|rule\ of\ thumb|
    (?:if|when|where|whenever|wherever)\ (?:at\ all\ )?(?:possible|practical|feasible|convenient|you\ can)|
    makes\ sense|(?:with\ (?:some|a\ few)|there\ are)\ exceptions|
    (?:almost|nearly|not|n't|practically|virtually|pretty\ much)\ (?:always|never)"""
_IN_RULE = re.compile(rf"(?<![\w-])(?:{_HEDGE_IN_RULE})(?![\w-])", re.IGNORECASE | re.VERBOSE)
_ANYWHERE = re.compile(rf"(?:\b|(?=n't))(?:{_HEDGE_ANYWHERE})\b", re.IGNORECASE | re.VERBOSE)
_EXCEPTION = re.compile(r"\b(?:unless|except)\b", re.IGNORECASE)


@dataclass
class Screening:
    ask: list[Proposal] = field(default_factory=list)
    dropped: list[str] = field(default_factory=list)  # a line for each of the others, with the reason


def shortfall(proposal: Proposal) -> str:
    """Why there is too little evidence for it, or ''. Whether a rule is firm is for the model to judge."""
    if not (isinstance(proposal, NewOwner) and proposal.kind == "skill"):
        return ""
    seen = len({plain(instance) for instance in proposal.instances} - {""})
    if seen >= SKILL_INSTANCES:
        return ""
    return f"a skill needs {SKILL_INSTANCES} different instances, and it has {seen}"


def rules_from(learnings: Sequence[Learning]) -> Iterator[NewRule]:
    """The latest convention on each topic, if it says always or never and the draft did not place it."""
    for learning in {each.topic: each for each in learnings}.values():
        body = visible(learning.body)
        if learning.kind == "convention" and not learning.routed and is_plainly_a_rule(body):
            rule, why = _split_reason(one_line(body))
            yield NewRule(name=learning.topic, rule=rule, why=why or f"Settled on {learning.time[:10]}.")


def screen(
    project: Project, proposals: Sequence[Proposal], declined: Declined, earlier: Sequence[Proposal]
) -> Screening:
    """Try each on the files as they are. If a new one cannot be made, the draft has to be corrected."""
    screening = Screening()
    seen: set[str] = set()
    still_open = [proposal for proposal in earlier if _is_still_possible(project, proposal)]
    for proposal in (*proposals, *still_open):
        keys = keys_of(proposal)
        if seen.intersection(keys):
            continue
        seen.update(keys)
        if declined.refs.intersection(keys):
            screening.dropped.append(f"{title_of(proposal)}: you declined it before")
        elif reason := shortfall(proposal):
            screening.dropped.append(f"{title_of(proposal)}: {reason}")
        elif _changes_something(project, proposal):
            screening.ask.append(proposal)
        else:
            screening.dropped.append(f"{title_of(proposal)}: it is already there")
    return screening


def edits_for(project: Project, proposal: Proposal) -> list[DocumentEdit]:
    """The edits that make the change, all to one file. A new skill or agent has none if its name is taken."""
    if isinstance(proposal, NewRule):
        return [
            rule_edit(
                project, proposal.name, proposal.rule, proposal.why, proposal.apply_when, proposal.paths
            )
        ]
    owners = Owners(project)
    if isinstance(proposal, CoreEdit):
        owner = owners.get(proposal.kind, proposal.name)
        return core_edits(
            project, owner, proposal.text, proposal.replace, proposal.section, proposal.description
        )
    if owners.find(proposal.kind, proposal.name):
        return []
    return [definition_edit(proposal.kind, proposal.name, proposal.description, proposal.text)]


def _changes_something(project: Project, proposal: Proposal) -> bool:
    """Try it on the files as they are. Raises if it cannot be made."""
    return stage_edits(Workspace(project), edits_for(project, proposal)) is not Effect.NONE


def keys_of(proposal: Proposal) -> list[str]:
    """What a refusal is remembered by. Neither a new name nor new wording alone makes a new proposal."""
    wording = plain(proposal.rule if isinstance(proposal, NewRule) else proposal.text)
    if isinstance(proposal, CoreEdit):
        return [digest(proposal.change, proposal.name, wording)]
    return [digest(proposal.change, proposal.name), digest(proposal.change, "", wording)]


def title_of(proposal: Proposal) -> str:
    return f"{_TITLES[proposal.change]}: {proposal.name}"


def substance_of(proposal: Proposal, edits: list[DocumentEdit]) -> str:
    """What the user has to have seen before their yes counts."""
    if isinstance(proposal, NewRule):
        when = f" Apply when: {proposal.apply_when}" if proposal.apply_when else ""
        where = f" Only for: {', '.join(proposal.paths)}." if proposal.paths else ""
        return one_line(proposal.rule + when + where)
    if isinstance(proposal, NewOwner):
        return written_description(proposal.kind, proposal.description)
    sentences = []
    for edit in edits:
        if isinstance(edit, ReplacePassage):
            sentences.append(edit.describe())
        elif isinstance(edit, AddEntry) and edit.section:
            sentences.append(f'Under "{edit.section}", add "{edit.text}"')
        elif isinstance(edit, AddEntry):
            sentences.append(f'Add "{edit.text}"')
        elif isinstance(edit, SetField):
            sentences.append(f'Describe it as "{edit.value}"')
    return "\n".join(sentences)


def _is_still_possible(project: Project, proposal: Proposal) -> bool:
    try:
        return _changes_something(project, proposal)
    except AfterwordError:
        return False


def _split_reason(text: str) -> tuple[str, str]:
    """The instruction, up to the end of its always or never clause, and the reason that follows."""
    masked = _CODE.sub(lambda code: "x" * len(code[0]), text)
    absolute = _ABSOLUTE.search(masked)
    reason = _REASON.search(masked, absolute.end() if absolute else 0)
    if not reason:
        return text, ""
    why = re.sub(r"^[\s.!,;:—–-]*(?:(?:because|since)\s+(?!of\b))?", "", text[reason.start() :])
    return text[: reason.start()] + ".", why


def is_plainly_a_rule(text: str) -> bool:
    """Whether it says always or never, in English and with no hedge.

    This only finds rules to propose. It never overrules the model, which reads any language.
    """
    prose = " ".join(_CODE.sub("x", text).replace("’", "'").split())
    if not _ABSOLUTE.search(prose):
        return False
    rule, reason = _split_reason(prose)
    if _ANYWHERE.search(prose) or _IN_RULE.search(rule) or _EXCEPTION.search(reason):
        return False
    if _ABSOLUTE.search(reason):  # a further rule, which has to hold up too
        return len(reason) >= 1000 or is_plainly_a_rule(reason)
    return not rule.endswith("?")
