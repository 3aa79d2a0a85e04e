"""The learning agent's report, and the checks that tie it to the real edits and the real rules."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal, NamedTuple, Optional

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from learning.base.errors import AfterwordError
from learning.base.strings import clip, one_line
from learning.changes.edits import ReplacePassage, times_said
from learning.consent.drafts import Word
from learning.evidence.citations import BadCitation, check_citations
from learning.workflows.prose.accumulator import name_key
from learning.workflows.prose.cases import Case
from learning.workflows.prose.diff.prose_edits import ProseEdit
from learning.workflows.prose.diff.tokens import Tokens
from learning.workflows.prose.style_rules import (
    REVIEW,
    WRITING,
    Text,
    defused,
    register_target,
    resolve_target,
    target_text,
)

Category = Literal[
    "hedging", "register shift", "structural rework", "redundancy", "tone", "formatting",
    "attribution", "concession", "emphasis", "specificity", "cut", "addition",
]  # fmt: skip
Group = Literal["Apply", "Contradiction", "Hold", "Reinforce"]

_MOST_FAULTS_NAMED = 12
_MARKS = ".,;:!?… "


class Quote(BaseModel):
    """An edit as the agent cites it."""

    model_config = ConfigDict(extra="forbid")

    before: Text
    after: Text
    context: Text = ""  # allowed but not trusted: the edit's own is used


class Pattern(BaseModel):
    """A habit that some edits show. To make it a rule, `old_text` in its target becomes `new_text`."""

    model_config = ConfigDict(extra="forbid")

    name: Annotated[str, Field(alias="pattern", pattern=r"\w", max_length=120), AfterValidator(one_line)]
    target: str
    category: Annotated[Category, Word]
    reason: Text = ""
    instances: list[Quote] = Field(min_length=1)
    dramatic: bool = False
    permits: bool = False  # the change only allows what a rule forbade, and asks for nothing
    old_text: Text = ""
    new_text: Optional[str] = None


class PatternReport(BaseModel):
    model_config = ConfigDict(extra="forbid")

    summary: str
    apply: list[Pattern] = []
    hold: list[Pattern] = []
    reinforce: list[Pattern] = []
    contradictions: list[Pattern] = []

    def grouped(self) -> dict[Group, list[Pattern]]:
        """The patterns in the order in which the writer sees them."""
        return {
            "Apply": self.apply,
            "Contradiction": self.contradictions,
            "Hold": self.hold,
            "Reinforce": self.reinforce,
        }


@dataclass(frozen=True)
class CitedPattern:
    """A pattern of the report, with the real edits that it quotes."""

    group: Group
    pattern: Pattern
    quotes: dict[ProseEdit, Quote]  # one edit that is quoted three times is one instance

    @property
    def changes_a_rule(self) -> bool:
        if self.group == "Contradiction":
            return bool(self.pattern.old_text) and self.pattern.new_text is not None
        return self.group == "Apply"


class QuoteFinder:
    """The edits of a case, ready to look quotes up in."""

    def __init__(self, edits: list[ProseEdit]) -> None:
        self._words = {edit: _Words.of(edit) for edit in edits}

    def look_up(self, quote: Quote) -> list[ProseEdit]:
        """The edits that a quote could mean: those that it gives whole, or else in part or with context."""
        quoted = _Words.of(quote)
        if exact := [edit for edit, made in self._words.items() if made == quoted]:
            return exact
        near = []
        for edit, made in self._words.items():
            if _is_part(quoted, made, edit) or _is_wider(quoted, made, edit):
                near.append(edit)
        if not near:
            raise BadCitation("is not one of the aligned edits")
        return near


def verify(report: PatternReport, case: Case) -> list[CitedPattern]:
    """The report's patterns, each with its edits and with its target spelled as we spell it.

    A report with any fault is refused, and the faults are named together, so that one more try can mend it.
    """
    finder = QuoteFinder(case.edits)
    found: list[CitedPattern] = []
    problems = []
    for group, patterns in report.grouped().items():
        for pattern in patterns:
            cited, faults = _checked(group, pattern, finder, case.voice)
            if any(name_key(other.pattern.name) == name_key(pattern.name) for other in found):
                faults.append("it is listed twice")
            found.append(cited)
            problems += [f'"{pattern.name}": {fault}' for fault in faults]
    if not problems:
        problems = list(_clashes([cited.pattern for cited in found if cited.changes_a_rule]))
    if problems:
        raise AfterwordError(
            f"The report was not accepted. {'; '.join(problems[:_MOST_FAULTS_NAMED])}",
            "Have the agent correct these, and run this again.",
        )
    return found


def _checked(
    group: Group, pattern: Pattern, finder: QuoteFinder, voice: str
) -> tuple[CitedPattern, list[str]]:
    """A pattern with the edits that it quotes, and what is wrong with it."""
    citations = check_citations(pattern.instances, finder.look_up)
    cited = CitedPattern(group, pattern, {})
    for quote, edit in citations.resolved:
        # The writer spoke once, however many changes Claude made of it.
        if not (edit.request and any(edit.request == other.request for other in cited.quotes)):
            cited.quotes.setdefault(edit, quote)
    faults = []
    for quote, why in citations.refused:
        faults.append(f'"{clip(quote.before, 50)}" → "{clip(quote.after, 50)}" {why}')
    target = resolve_target(pattern.target, voice)
    if target is None:
        faults.append(f"its target must be {register_target(voice)}, {WRITING} or {REVIEW}")
        return cited, faults
    pattern.target = target
    if cited.changes_a_rule and (fault := _fault_in_change(pattern)):
        faults.append(fault)
    if group == "Reinforce" and pattern.old_text and not times_said(target_text(target), pattern.old_text):
        faults.append(f"its old_text is not in {target}")
    return cited, faults


def _fault_in_change(pattern: Pattern) -> str | None:
    """Why the pattern's change cannot be made to its target, if it cannot."""
    if not pattern.old_text.strip() or pattern.new_text is None:
        return "it needs old_text and new_text"
    times = times_said(target_text(pattern.target), pattern.old_text)
    if times != 1:
        return (
            f"its old_text is in {pattern.target} {times} times, and must be there exactly once, "
            "in whole words"
        )
    if pattern.new_text.strip() == pattern.old_text.strip():
        return "its new_text changes nothing"
    try:
        _changed_target(pattern)
    except AfterwordError as error:
        return str(error)
    return None


def _changed_target(pattern: Pattern) -> str:
    new = defused(pattern.new_text or "", pattern.target)
    edit = ReplacePassage(Path(pattern.target), pattern.old_text, new)
    return edit.made_in(target_text(pattern.target), pattern.target)


def _clashes(changes: list[Pattern]) -> Iterator[str]:
    """Name each change that takes away the place of a later one, since the user may approve any of them."""
    for index, first in enumerate(changes):
        changed = _changed_target(first)
        for second in changes[index + 1 :]:
            if second.target == first.target and times_said(changed, second.old_text) != 1:
                yield f'"{first.name}" and "{second.name}" change the same text'


class _Words(NamedTuple):
    """Both sides of an edit or a quote, each as `_words` gives it."""

    before: str
    after: str

    @classmethod
    def of(cls, change: ProseEdit | Quote) -> _Words:
        return cls(_words(change.before), _words(change.after))


def _words(text: str) -> str:
    """Tokens between spaces, so that `in` finds whole words whatever the wrapping."""
    return "".join(f" {key}" for key in Tokens(text).keys) + " "


def _bare(words: str) -> str:
    """The words without their last marks: a quote may end on one that the edit left alone."""
    if not words.strip(_MARKS):
        return words
    return words.rstrip(_MARKS) + " "


def _is_part(quoted: _Words, made: _Words, edit: ProseEdit) -> bool:
    """Whether the quote is the telling part of a longer edit."""
    before = _bare(quoted.before)
    after = _bare(quoted.after)
    if before not in made.before or after not in made.after or not (before + after).strip():
        return False
    return edit.kind == "move" or before not in made.after or after not in made.before


def _is_wider(quoted: _Words, made: _Words, edit: ProseEdit) -> bool:
    """Whether the quote is the edit with some of the unchanged words around it."""
    before = quoted.before
    if not before.strip() or before not in _words(edit.context):
        return False
    for start in range(len(before)):
        end = start + len(made.before)
        if before[start:end] == made.before and before[:start] + made.after + before[end:] == quoted.after:
            return True
    return False
