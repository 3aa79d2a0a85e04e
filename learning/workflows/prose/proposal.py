"""From a checked report to what the user sees and decides on. Code applies the thresholds."""

from __future__ import annotations

from dataclasses import dataclass, field

from pydantic import BaseModel

from learning.base.clock import timestamp, today
from learning.base.strings import clip_middle, count
from learning.consent.plans import Item
from learning.documents.passages import find_passages
from learning.hosts.project import Project
from learning.outcomes.repeats import PROSE, record_repeat
from learning.text.inert import inert_line, visible
from learning.workflows.prose import tables
from learning.workflows.prose.accumulator import (
    Accumulator,
    HeldPattern,
    Instance,
    PatternSeen,
    accumulator_text,
    read_accumulator,
)
from learning.workflows.prose.bundles import Case
from learning.workflows.prose.cases import AnalysedPiece
from learning.workflows.prose.pattern_report import Pattern, PatternReport, QuoteFinder, verify
from learning.workflows.prose.style_rules import REVIEW, WRITING, checkout_copy, defused, target_text

ENOUGH_INSTANCES = 3
_QUOTE_LENGTH = 300
_MEANINGS = {
    "Contradiction": "you went against a rule, which stays unless you change it",
    "Hold": "noted, and watched for in later pieces",
    "Reinforce": "a rule already says this",
}


class Recommendation(BaseModel):
    """`old` becomes `head + wording + tail`. The user can replace the wording; the rest is context."""

    sighting: PatternSeen
    old: str
    head: str
    wording: str
    tail: str


class PieceRecord(BaseModel):
    """What is recorded of a piece whatever the user decides."""

    analysis: AnalysedPiece
    sets: list[str]
    sightings: list[PatternSeen]


@dataclass
class RuleProposal:
    lesson: PieceRecord
    items: list[Item] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # the lines that need no decision


def propose(report: PatternReport, case: Case, project: Project) -> RuleProposal:
    evidence, accumulator = QuoteFinder(case.edits), read_accumulator(accumulator_text())
    verify(report, case, evidence)
    _offer_exceptions(report)
    lesson = PieceRecord(analysis=case.analysis, sets=case.sets, sightings=[])
    proposal = RuleProposal(lesson, notes=[inert_line(report.summary)])
    taken = {id(accumulator.find(pattern.name)) for pattern in report.patterns()}
    groups = (
        ("Apply", report.apply),
        ("Contradiction", report.contradictions),
        ("Hold", report.hold),
        ("Reinforce", report.reinforce),
    )
    for group, pattern in ((group, pattern) for group, patterns in groups for pattern in patterns):
        quoted = evidence.edits_for(pattern.instances)
        instances = [
            Instance(_short(quote.before), _short(quote.after), _short(edit.context), today())
            for quote, edit in quoted
        ]
        known = accumulator.find(pattern.name) or _same_evidence(accumulator, pattern, instances, taken)
        taken.add(id(known))
        sighting = PatternSeen(
            known.name if known else pattern.name, pattern.target, pattern.category, instances
        )
        obstacle = _obstacle(group, pattern, instances, known)
        if group in ("Apply", "Contradiction") and pattern.old_text and not obstacle:
            proposal.items.append(_item(group, pattern, sighting, known, project))
            continue
        if group == "Reinforce" and not all(edit.is_advice for _, edit in quoted):
            _record_repeat(sighting, case, project)
        if group != "Reinforce" or known:
            lesson.sightings.append(sighting)
        proposal.notes += ["", *_note("Hold" if group == "Apply" else group, pattern, sighting, obstacle)]
    return proposal


def _record_repeat(sighting: PatternSeen, case: Case, project: Project) -> None:
    """The writer had to apply by hand what a rule already says. One piece counts once."""
    words = "; ".join(f"{each.before} → {each.after}" for each in sighting.instances)
    record_repeat(
        project,
        PROSE + sighting.name,
        ref=case.analysis.baseline,
        time=timestamp(),
        conversation="",
        words=words,
    )


def _offer_exceptions(report: PatternReport) -> None:
    """A contradiction that comes with no fix is still the user's to settle, so it is given one."""
    changes = [each for each in (*report.apply, *report.contradictions) if each.new_text is not None]
    for pattern in report.contradictions:
        if pattern.new_text is None or not pattern.old_text:
            taken = [each.old_text for each in changes if each.old_text and each.target == pattern.target]
            pattern.old_text = _last_free_line(target_text(pattern.target), taken)
            pattern.new_text = (
                f"{pattern.old_text}\n- {pattern.name.rstrip('.')}, whatever another rule says."
            )


def _last_free_line(text: str, taken: list[str]) -> str:
    """One that a rule can be added after, whichever of the other changes are approved."""
    for line in reversed(text.split("\n")):
        is_taken = any(old in line or line in old for old in taken)
        if not is_taken and len(find_passages(text, line)) == 1:
            return line
    return ""


def _same_evidence(
    accumulator: Accumulator, pattern: Pattern, instances: list[Instance], taken: set[int]
) -> HeldPattern | None:
    """An observation under another name is still this one if it records the very same change."""
    changes = {_change(instance) for instance in instances}
    for known in accumulator.observations:
        comparable = known.rejected or known.category == pattern.category
        if id(known) not in taken and comparable and changes & set(map(_change, known.instances)):
            return known
    return None


def _change(instance: Instance) -> tuple[str, ...]:
    return tuple(" ".join(text.strip('"“”,. ').lower().split()) for text in (instance.before, instance.after))


def _obstacle(group: str, pattern: Pattern, instances: list[Instance], known: HeldPattern | None) -> str:
    if known and known.rejected:
        return "you rejected it before"
    total = len(instances) + len(known.instances if known else ())
    if group == "Apply" and total < ENOUGH_INSTANCES and not pattern.dramatic:
        return f"{count(total, 'instance')} so far, and a rule needs {ENOUGH_INSTANCES}"
    return ""


def _item(
    group: str, pattern: Pattern, sighting: PatternSeen, known: HeldPattern | None, project: Project
) -> Item:
    old, new = pattern.old_text, pattern.new_text or ""
    # An added line is quoted with a neighbour, which must survive if the user rewords the addition.
    head = old.rstrip("\n") + "\n" if new.startswith(old.rstrip("\n") + "\n") else ""
    tail = "\n" + old.lstrip("\n") if not head and new.endswith("\n" + old.lstrip("\n")) else ""
    wording = defused(new[len(head) : len(new) - len(tail)], pattern.target)
    source = checkout_copy(project, pattern.target)
    earlier = known.instances if known else []
    why = "Contradicts a rule, which stays as it is if you reject this" if group == "Contradiction" else "Why"
    target = f"Target: {pattern.target}"
    if pattern.target in (WRITING, REVIEW):
        target += " (it ships with afterword, so your changes to it are kept in overrides.yaml)"
    if source:
        target += f", and its source {project.show(source)}"
    detail = [
        target,
        f"{why}: {inert_line(pattern.reason or pattern.category)}",
        "",
        *tables.header(("Before", "After", "Seen on")),
        *(tables.row((seen.before, seen.after, seen.session)) for seen in [*earlier, *sighting.instances]),
        "",
        _place_label(head, tail),
        *_quoted(old),
        "",
        "New text:",
        *_quoted(wording or "(nothing: the old text is removed)"),
    ]
    recommendation = Recommendation(sighting=sighting, old=old, head=head, wording=wording, tail=tail)
    return Item(inert_line(sighting.name), recommendation.model_dump(), detail=visible("\n".join(detail)))


def _place_label(head: str, tail: str) -> str:
    if head:
        return "Add after:"
    return "Add before:" if tail else "Old text:"


def _note(group: str, pattern: Pattern, sighting: PatternSeen, obstacle: str) -> list[str]:
    why = " ".join(filter(None, (pattern.reason, obstacle and f"Not proposed: {obstacle}.")))
    examples = (_example(seen) for seen in sighting.instances[:3])
    return [
        inert_line(f"{group} ({_MEANINGS[group]}): {sighting.name}, in {pattern.target}. {why}"),
        *(f"- {inert_line(example)}" for example in examples),
    ]


def _example(seen: Instance) -> str:
    if seen.before == seen.after:
        return f'kept "{seen.before}"'
    if not seen.before:
        return f'added "{seen.after}"'
    return f'"{seen.before}" → "{seen.after}"' if seen.after else f'cut "{seen.before}"'


def _quoted(text: str) -> list[str]:
    return [f"> {line}".rstrip() for line in text.strip("\n").split("\n")]


def _short(text: str) -> str:
    return clip_middle(text, _QUOTE_LENGTH)
