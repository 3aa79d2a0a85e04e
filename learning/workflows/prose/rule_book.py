"""The rules that a writer has adopted or had to apply, and how each has fared since.

It is read off the record of the pieces. A rule is known by its place in the rules as they stand, so it keeps
its name whatever the agent calls it, and one that the writer has deleted or undone drops out.
"""

from __future__ import annotations

import re
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path

from learning.base.errors import AfterwordError
from learning.base.strings import one_line
from learning.outcomes.outcome import Report
from learning.outcomes.writing import PieceEffort, RuleRecord, Voice
from learning.text.inert import visible
from learning.text.markdown import sections
from learning.text.similarity import CLOSE, similarity
from learning.workflows.prose.accumulator import name_key
from learning.workflows.prose.cases import AnalysedPiece, RuleEvent, analysed_pieces, earlier_analysis
from learning.workflows.prose.registers import registers
from learning.workflows.prose.style_rules import REVIEW, SHIPPED_RULES, target_text

PIECES_FOR_A_CHECK = 2
_PIECES_AFTER_A_RUN = 8
_CHECK_OPENING = re.compile(r'^.*? that goes against this rule(?:, listed under ".*?")?: ')
_BETWEEN_RULES = re.compile(r"\n\s*\n|\n(?=\s*(?:[-*+]|\d+\.|#+) )")


@dataclass
class Rule:
    """A rule, and what the record says of it."""

    name: str
    target: str
    wording: str = ""  # as it stands now
    was_quoted: bool = False  # if so, and it has no wording now, it is gone
    adopted: float | None = None
    only_permits: bool = False  # it lifted a ban, so no draft can break it
    check: str = ""  # the words of its check for the reviewer
    checked: float | None = None  # when that was added
    is_check_refused: bool = False
    broken_in: list[AnalysedPiece] = field(default_factory=list)

    def governs(self, piece: AnalysedPiece) -> bool:
        """Whether Claude had this rule when it wrote the piece."""
        return self.holds_in(piece.voice) and piece.written >= (self.adopted or 0)

    def also_broken_in(self, piece: AnalysedPiece) -> list[AnalysedPiece]:
        """The other pieces, written under the rule, in which the writer had to apply it."""
        return [each for each in self.broken_in if self.governs(each) and not piece.is_same_piece(each)]

    def holds_in(self, voice: str) -> bool:
        return self.target in SHIPPED_RULES or Path(self.target).stem == voice


class RuleBook:
    def __init__(self, pieces: list[AnalysedPiece]) -> None:
        self._text = cache(_text_if_any)
        self._pieces = sorted(pieces, key=lambda piece: piece.written)
        rules: dict[tuple[str, str], Rule] = {}
        events = [(event, piece) for piece in pieces for event in piece.rules]
        for event, piece in sorted(events, key=lambda each: each[0].time):
            rule = rules.setdefault((event.target, event.name), Rule(event.name, event.target))
            self._take_in(rule, event, piece)
        self.rules = [rule for rule in rules.values() if rule.wording or not rule.was_quoted]

    def _take_in(self, rule: Rule, event: RuleEvent, piece: AnalysedPiece) -> None:
        if event.what == "check refused":
            rule.is_check_refused = True
        elif event.what == "check added":
            rule.check = event.wording
            rule.checked = event.time
        elif event.wording:
            rule.was_quoted = True
            rule.wording = self.standing(event.target, event.wording) or rule.wording
        if event.what == "permitted" and not rule.adopted:
            rule.adopted = event.time
            rule.only_permits = True
        if event.what == "adopted" and (rule.only_permits or not rule.adopted):
            rule.adopted = event.time
            rule.only_permits = False
        if event.what == "by hand" and piece not in rule.broken_in:
            if not (rule.adopted or rule.broken_in):
                rule.broken_in += self._held_before(rule, piece)
            rule.broken_in.append(piece)

    def _held_before(self, rule: Rule, piece: AnalysedPiece) -> list[AnalysedPiece]:
        """The earlier pieces that showed the pattern, before it was seen that a rule says this."""
        earlier = [each for each in self._pieces if each.written < piece.written]
        return [each for each in earlier if name_key(rule.name) in map(name_key, each.patterns)]

    def standing(self, target: str, words: str) -> str:
        """The whole rule in a target that has these words, or nearly. "" if there is none."""
        wanted = next(iter(_rules_in(words)), "")
        if not wanted:
            return ""
        rules = _rules_in(self._text(target))
        if holding := [rule for rule in rules if wanted in rule]:
            return min(holding, key=len)
        closest = max(rules, key=lambda rule: _likeness(wanted, rule), default="")
        return closest if _likeness(wanted, closest) >= CLOSE else ""

    def heading(self, rule: Rule) -> str:
        """What the rule is listed under. It can turn the meaning round, as "Habits to leave out" does."""
        title = lead_in = ""
        for block in _BETWEEN_RULES.split(self._text(rule.target)):
            line = one_line(block)
            if line.startswith("#"):
                title = one_line(block.strip().partition("\n")[0]).lstrip("# ")
                lead_in = ""
            elif line.lstrip("-*+ ") == rule.wording:
                return ": ".join(filter(None, [title, lead_in]))
            elif line.rstrip("*_").endswith(":") and not line.startswith(("- ", "* ", "+ ")):
                lead_in = line.strip("*_:")
        return ""

    def find(self, voice: str, name: str, wording: str) -> Rule | None:
        """The rule with this wording, or else the one with this name."""
        rules = [rule for rule in self.rules if rule.holds_in(voice)]
        by_wording = (rule for rule in rules if wording and rule.wording == wording)
        by_name = (rule for rule in rules if name_key(rule.name) == name_key(name))
        return next(by_wording, None) or next(by_name, None)

    def is_checked(self, rule: Rule) -> bool:
        """Whether breaking it is a hard fail, which the review fixes before the writer sees the piece."""
        if rule.target == REVIEW and rule.wording in _rules_in(hard_fails(self._text(REVIEW))):
            return True
        return bool(self.standing(REVIEW, rule.check))

    def is_due_a_check(self, rule: Rule, piece: AnalysedPiece) -> bool:
        """Whether to offer a check, now that the writer has had to apply the rule in this piece too."""
        if rule.is_check_refused or self.is_checked(rule) or not rule.governs(piece):
            return False
        return len(rule.also_broken_in(piece)) + 1 >= PIECES_FOR_A_CHECK

    def voices(self) -> list[Voice]:
        """What the report shows. A piece that an earlier release recorded has no figures, and is left out."""
        by_voice: dict[str, list[AnalysedPiece]] = {}
        for piece in self._pieces:
            if piece.words:
                by_voice.setdefault(piece.voice, []).append(piece)
        voices = []
        for name, pieces in by_voice.items():
            records = [self._record(rule, pieces) for rule in self.rules if rule.holds_in(name)]
            records = [record for record in records if record.adopted or record.by_hand]
            records.sort(key=lambda record: record.adopted or 0)
            voices.append(Voice(visible(name), [_effort(piece) for piece in pieces], records))
        return voices

    def _record(self, rule: Rule, pieces: list[AnalysedPiece]) -> RuleRecord:
        broken = [piece in rule.broken_in for piece in pieces if rule.governs(piece)]
        checked = [piece for piece in pieces if rule.checked and piece.written >= rule.checked]
        clean_run = 0  # the pieces since the last in which it was broken
        for is_broken in broken:
            clean_run = 0 if is_broken else clean_run + 1
        return RuleRecord(
            name=visible(rule.name),
            adopted=rule.adopted,
            pieces=len(broken),
            by_hand=sum(broken),
            clean_run=clean_run,
            is_checked=self.is_checked(rule),
            checked=rule.checked,
            checked_pieces=len(checked),
            missed=sum(piece in rule.broken_in for piece in checked),
            only_permits=rule.only_permits,
        )


def read_rule_book() -> RuleBook:
    return RuleBook(analysed_pieces())


def with_writing(report: Report) -> Report:
    """The report with the writer's voices. Damage to their files does not cost the lessons theirs."""
    try:
        return replace(report, voices=read_rule_book().voices())
    except AfterwordError as error:
        return replace(report, notes=[*report.notes, f"Your writing is left out: {error}"])


def progress(piece: AnalysedPiece) -> list[str]:
    """How a run ends: this piece's edits beside those of the latest pieces in its voice."""
    recorded = earlier_analysis(piece)
    if not (recorded and recorded.words):
        return []
    effort = _effort(recorded)
    (voice,) = (voice for voice in read_rule_book().voices() if effort in voice.pieces)
    headline = (
        f"This piece: {effort.rate:.1f} edits for each 100 words ({effort.describe()}), "
        f"and {effort.changed:.0%} of the words changed."
    )
    return ["", headline, *voice.lines(_PIECES_AFTER_A_RUN)]


def hard_fails(review_rules: str) -> str:
    """That section of the review rules, or all of them if the writer has done away with it."""
    for section in sections(review_rules):
        if section.title.lower() == "hard fails":
            return "\n".join(review_rules.split("\n")[section.start : section.end])
    return review_rules


def _text_if_any(target: str) -> str:
    if target in SHIPPED_RULES or Path(target).stem in registers():
        return target_text(target)
    return ""


def _rules_in(text: str) -> list[str]:
    """Each list item and paragraph, on one line and without its bullet."""
    blocks = [one_line(block).lstrip("-*+ ") for block in _BETWEEN_RULES.split(text)]
    return [block for block in blocks if block and not block.startswith("#")]


def _likeness(one: str, other: str) -> float:
    """How alike two rules are. Every check opens in the same words, so those count for nothing."""
    if bool(_CHECK_OPENING.match(one)) != bool(_CHECK_OPENING.match(other)):
        return 0.0
    return similarity(_CHECK_OPENING.sub("", one), _CHECK_OPENING.sub("", other))


def _effort(piece: AnalysedPiece) -> PieceEffort:
    return PieceEffort(
        file=piece.file,
        written=piece.written,
        words=piece.words,
        edits=len(piece.by_hand),
        asked=len(piece.asked),
        replaced=piece.replaced,
    )
