"""From a checked report to what the user sees and decides on. Code applies the thresholds."""

from __future__ import annotations

import time
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from learning.base.clock import timestamp, today
from learning.base.printout import Printout
from learning.base.strings import clip, clip_middle, count
from learning.changes.applying import apply_change
from learning.changes.edits import ReplacePassage, times_said
from learning.consent.forms import next_step
from learning.consent.plans import Item, load_plan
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
from learning.workflows.prose.adoption import KIND, PieceRecord, Recommendation, learn
from learning.workflows.prose.cases import Case, RuleEvent
from learning.workflows.prose.pattern_report import CitedPattern, Group, Pattern, PatternReport, verify
from learning.workflows.prose.rule_book import Rule, RuleBook, hard_fails, progress, read_rule_book
from learning.workflows.prose.style_rules import (
    REVIEW,
    SHIPPED_RULES,
    checkout_copy,
    defused,
    target_text,
)

ENOUGH_INSTANCES = 3
_QUOTE_LENGTH = 300
_REQUEST_LENGTH = 80
_MEANINGS: dict[Group, str] = {
    "Contradiction": "you went against a rule, which stays unless you change it",
    "Hold": "noted, and watched for in later pieces",
    "Reinforce": "a rule already says this",
}


@dataclass
class RuleProposal:
    """What came of a report: a plan if it recommends a change to a rule, and otherwise a finished change."""

    notes: list[str]  # the lines that need no decision
    items: list[Item[Recommendation]] = field(default_factory=list)
    plan_id: str | None = None
    change_id: str | None = None
    recorded: list[str] = field(default_factory=list)  # what the change did

    def printout(self, case: Case) -> Printout:
        lines = [*self.notes, ""]
        for number, item in enumerate(self.items, 1):
            lines += [f"### {number} of {len(self.items)}: {item.title}", "", item.detail, ""]
        if self.plan_id:
            lines.append(next_step(load_plan(self.plan_id), "Put these to the user one at a time"))
        else:
            lines += ["No rule changes this time.", *self.recorded]
            lines.append(f"To take this back: afterword undo {self.change_id}")
            lines += progress(case.analysis)
        candidates = [{"title": item.title, "detail": item.detail} for item in self.items]
        return Printout({"plan": self.plan_id, "candidates": candidates, "change": self.change_id}, lines)


def propose(report: PatternReport, case: Case, project: Project) -> RuleProposal:
    """Check a report, and make a plan of the rules that it comes to. With none, record the piece at once."""
    piece = PieceRecord(analysis=case.analysis, sets=case.sets, sightings=[])
    proposal = _sorted_out(report, case, piece, project)
    if proposal.items:
        proposal.plan_id = KIND.save(project, proposal.items, piece, mode="each", label=case.label).id
    else:
        change = apply_change(
            case.label, project, lambda files: proposal.recorded.extend(learn(piece, [], files))
        )
        proposal.change_id = change.id
    return proposal


def _sorted_out(report: PatternReport, case: Case, piece: PieceRecord, project: Project) -> RuleProposal:
    """Sort the patterns into rules to offer, and observations, which are added to `piece`."""
    accumulator = read_accumulator(accumulator_text())
    patterns = verify(report, case)
    _offer_exceptions(report)
    book = read_rule_book()
    proposal = RuleProposal(notes=[inert_line(report.summary)])
    due: dict[str, tuple[Rule, PatternSeen]] = {}  # the rules to offer a check for, by name
    for cited, held in zip(patterns, _observations_of(patterns, accumulator)):
        rule = _rule_of(cited, held, book, case.voice)
        name = held.name if held else cited.pattern.name
        if rule and all(item.data.sighting.name != rule.name for item in proposal.items):
            name = rule.name
        sighting = PatternSeen(name, cited.pattern.target, cited.pattern.category, _instances(cited))
        is_broken = cited.group != "Contradiction" and not all(edit.is_advice for edit in cited.quotes)
        if rule and rule.only_permits:
            is_broken = False
            if cited.group == "Reinforce":  # no rule asks for it yet, so the evidence goes towards one
                cited = replace(cited, group="Hold")
        if rule and is_broken:
            _record_repeat(rule, sighting, case, project)
        obstacle = _obstacle(cited, held)
        if cited.changes_a_rule and not obstacle:
            proposal.items.append(_item(cited, sighting, held, project))
            continue
        if rule and is_broken and book.is_due_a_check(rule, case.analysis):
            due[rule.name] = (rule, sighting)
        if cited.group == "Reinforce" and held and not held.rejected:
            piece.sightings.append(replace(sighting, name=held.name, outcome="graduated"))
        elif cited.group != "Reinforce" or held:
            piece.sightings.append(sighting)
        proposal.notes += ["", *_note(cited, sighting, obstacle)]
    taken = [item.data.edit.old for item in proposal.items]
    for rule, sighting in due.values():
        check = _check(rule, book.heading(rule), sighting, taken)
        proposal.items.append(_check_item(rule, check, case, project))
    return proposal


def _rule_of(cited: CitedPattern, held: HeldPattern | None, book: RuleBook, voice: str) -> Rule | None:
    """The rule that a pattern is about, if that exists already. One that has no name takes the pattern's."""
    pattern = cited.pattern
    is_an_addition = pattern.old_text.strip() in (pattern.new_text or "").split("\n")
    wording = ""
    if cited.group == "Reinforce" or not is_an_addition:
        wording = book.standing(pattern.target, pattern.old_text)
    rule = book.find(voice, pattern.name, wording)
    if rule is None and cited.group == "Reinforce":
        return Rule(held.name if held else pattern.name, pattern.target, wording)
    return rule


def _offer_exceptions(report: PatternReport) -> None:
    """Give each contradiction that has no fix one that adds an exception, so that the user can settle it."""
    changes = [each for each in (*report.apply, *report.contradictions) if each.new_text is not None]
    for pattern in report.contradictions:
        if pattern.new_text is not None and pattern.old_text:
            continue
        taken = [each.old_text for each in changes if each.old_text and each.target == pattern.target]
        text = target_text(pattern.target)
        pattern.old_text = _last_free_line(text, text, taken)
        pattern.new_text = f"{pattern.old_text}\n- {pattern.name.rstrip('.')}, whatever another rule says."


def _last_free_line(part: str, text: str, taken: list[str]) -> str:
    """The last line in a part of `text` that a rule can follow, whichever other changes are approved."""
    for line in reversed(part.split("\n")):
        is_taken = any(old in line or line in old for old in taken)
        if not is_taken and times_said(text, line) == 1:
            return line
    return ""


def _observations_of(patterns: list[CitedPattern], accumulator: Accumulator) -> list[HeldPattern | None]:
    """For each pattern, the observation that it continues, if any.

    That is the one of its name. Failing that, it is one under another name that records the very same edit.
    """
    found = [accumulator.find(cited.pattern.name) for cited in patterns]
    for number, cited in enumerate(patterns):
        for held in accumulator.observations:
            if found[number] is None and held not in found and _has_same_evidence(held, cited):
                found[number] = held
    return found


def _has_same_evidence(held: HeldPattern, cited: CitedPattern) -> bool:
    if held.category != cited.pattern.category and not held.rejected:
        return False
    recorded = {_bare_change(instance) for instance in held.instances}
    return any(_bare_change(instance) in recorded for instance in _instances(cited))


def _bare_change(instance: Instance) -> tuple[str, ...]:
    """Both sides of an edit, without their case, wrapping and outer marks."""
    return tuple(" ".join(text.strip('"“”,. ').lower().split()) for text in (instance.before, instance.after))


def _instances(cited: CitedPattern) -> list[Instance]:
    instances = []
    for edit, quote in cited.quotes.items():
        seen_on = today()
        if edit.request:
            seen_on += f', when you asked "{clip(edit.request, _REQUEST_LENGTH)}"'
        instances.append(Instance(_short(quote.before), _short(quote.after), _short(edit.context), seen_on))
    return instances


def _short(text: str) -> str:
    return clip_middle(text, _QUOTE_LENGTH)


def _obstacle(cited: CitedPattern, held: HeldPattern | None) -> str:
    """Why the pattern may not be offered as a rule, or "" if it may."""
    total = len(cited.quotes)
    if held:
        if held.rejected:
            return "you rejected it before"
        total += len(held.instances)
    if cited.group == "Apply" and total < ENOUGH_INSTANCES and not cited.pattern.dramatic:
        return f"{count(total, 'instance')} so far, and a rule needs {ENOUGH_INSTANCES}"
    return ""


def _record_repeat(rule: Rule, sighting: PatternSeen, case: Case, project: Project) -> None:
    """Note that the writer had to apply by hand what a rule already says. One piece counts once."""
    event = RuleEvent(
        what="by hand", name=rule.name, target=rule.target, wording=rule.wording, time=time.time()
    )
    case.analysis.rules.append(event)
    words = "; ".join(f"{each.before} → {each.after}" for each in sighting.instances)
    record_repeat(
        project,
        PROSE + rule.name,
        ref=case.analysis.baseline,
        time=timestamp(),
        conversation="",
        words=words,
    )


def _item(
    cited: CitedPattern, sighting: PatternSeen, held: HeldPattern | None, project: Project
) -> Item[Recommendation]:
    """A change to a rule as the user is asked about it: where, why, on what evidence, and in which words."""
    pattern = cited.pattern
    change = _recommendation(pattern, sighting)
    why = "Why"
    if cited.group == "Contradiction":
        why = "Contradicts a rule, which stays as it is if you reject this"
    instances = list(sighting.instances)
    if held:
        instances = held.instances + instances
    reason = f"{why}: {inert_line(pattern.reason or pattern.category)}"
    return _shown(sighting.name, change, reason, instances, project)


def _check(rule: Rule, heading: str, sighting: PatternSeen, taken: list[str]) -> Recommendation:
    """The change that makes a rule a hard fail. It leaves alone what other offers have `taken`."""
    review = target_text(REVIEW)
    anchor = _last_free_line(hard_fails(review), review, taken)
    place = f', listed under "{heading}"' if heading else ""
    check = f"Anything that goes against this rule{place}: {rule.wording or rule.name}"
    if rule.target == REVIEW and rule.wording:
        check = rule.wording  # an advisory is worded as a fault already
    elif rule.target not in SHIPPED_RULES:
        check = f"In the register {Path(rule.target).stem}, a{check[1:]}"
    head = f"{anchor}\n"
    return Recommendation(
        sighting=replace(sighting, target=REVIEW),
        edit=ReplacePassage(Path(REVIEW), anchor, head + defused(f"- {check}", REVIEW)),
        head=head,
        checks=rule.target,
    )


def _check_item(rule: Rule, change: Recommendation, case: Case, project: Project) -> Item[Recommendation]:
    others = ", ".join(Path(piece.file).name for piece in rule.also_broken_in(case.analysis))
    reason = (
        f"Why: You had to apply this rule yourself in {inert_line(others)}, and in this piece, as below. "
        "As a check, the reviewer looks for it in each draft, and the agent fixes it before you read."
    )
    return _shown(f"Have the reviewer check: {rule.name}", change, reason, change.sighting.instances, project)


def _shown(
    title: str, change: Recommendation, reason: str, instances: Sequence[Instance], project: Project
) -> Item[Recommendation]:
    detail = [
        _target_line(change.sighting.target, project),
        reason,
        "",
        *tables.header(("Before", "After", "Seen on")),
        *(tables.row((seen.before, seen.after, seen.session)) for seen in instances),
        "",
        _place_label(change),
        *_quoted(change.edit.old),
        "",
        "New text:",
        *_quoted(change.wording or "(nothing: the old text is removed)"),
    ]
    return Item(inert_line(title), change, detail=visible("\n".join(detail)))


def _recommendation(pattern: Pattern, sighting: PatternSeen) -> Recommendation:
    """A pattern's change, with its wording set apart.

    An added line is quoted with a neighbour, which must survive if the user rewords the addition.
    """
    new = pattern.new_text or ""
    above = pattern.old_text.rstrip("\n") + "\n"
    below = "\n" + pattern.old_text.lstrip("\n")
    head = tail = ""
    if new.startswith(above):
        head = above
    elif new.endswith(below):
        tail = below
    wording = defused(new.removeprefix(head).removesuffix(tail), pattern.target)
    edit = ReplacePassage(Path(pattern.target), pattern.old_text, head + wording + tail)
    return Recommendation(sighting=sighting, edit=edit, head=head, tail=tail, permits=pattern.permits)


def _target_line(target: str, project: Project) -> str:
    line = f"Target: {target}"
    if target in SHIPPED_RULES:
        line += " (it ships with afterword, so your changes to it are kept in overrides.yaml)"
    if source := checkout_copy(project, target):
        line += f", and its source {project.show(source)}"
    return line


def _place_label(change: Recommendation) -> str:
    if change.head:
        return "Add after:"
    if change.tail:
        return "Add before:"
    return "Old text:"


def _quoted(text: str) -> list[str]:
    return [f"> {line}".rstrip() for line in text.strip("\n").split("\n")]


def _note(cited: CitedPattern, sighting: PatternSeen, obstacle: str) -> list[str]:
    """The lines that tell of a pattern which needs no decision."""
    group: Group = "Hold" if cited.group == "Apply" else cited.group
    heading = f"{group} ({_MEANINGS[group]}): {sighting.name}, in {sighting.target}."
    if cited.pattern.reason:
        heading += f" {cited.pattern.reason}"
    if obstacle:
        heading += f" Not proposed: {obstacle}."
    examples = []
    for edit, seen in zip(cited.quotes, sighting.instances[:3]):
        example = _example(seen)
        if edit.request:
            example += f', when you asked "{clip(edit.request, _REQUEST_LENGTH)}"'
        examples.append(f"- {inert_line(example)}")
    if more := len(cited.pattern.instances) - len(examples):
        examples.append(
            f"- and {more} more; an edit or a request is one instance, so this is {len(cited.quotes)}"
        )
    return [inert_line(heading), *examples]


def _example(seen: Instance) -> str:
    if seen.before == seen.after:
        return f'kept "{seen.before}"'
    if not seen.before:
        return f'added "{seen.after}"'
    if not seen.after:
        return f'cut "{seen.before}"'
    return f'"{seen.before}" → "{seen.after}"'
