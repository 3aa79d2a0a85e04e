"""A candidate as a plan stores it. It is a plain dataclass so that `apply` need not load pydantic."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import Any

from learning.base.strings import clip, one_line
from learning.guards.language import Guard, parse_guards
from learning.lessons.phrases import Phrases
from learning.text.inert import as_written, with_code_spans


@dataclass(frozen=True)
class Candidate:
    category: str  # memory, lesson, skill or project-doc
    title: str
    rationale: str
    confidence: str
    source_excerpt: str = ""
    scope: str = "project"  # or global
    body: str = ""
    refs: list[str] = field(default_factory=list)  # the signals that it came from
    conversations: int = 0  # in how many of them, if the draft cited them by number
    mentions: list[list[str]] = field(default_factory=list)  # ref, conversation, time and the user's words
    related: list[str] = field(default_factory=list)  # names of other memories
    # A memory's type, and how to apply it.
    type: str = "feedback"
    apply: str = ""
    # A lesson's four parts, its guard, and the name of the lesson that it replaces.
    what: str = ""
    why: str = ""
    avoid: str = ""
    detect: str = ""
    guard: dict[str, Any] | list[dict[str, Any]] | None = None
    supersedes: str = ""
    applies_when: list[str] = field(default_factory=list)  # what a user might type when it matters
    # Something saved that the user said again, or that this adds to; and the page of that lesson, once found.
    repeats: str = ""
    improves: str = ""
    revises: str = ""
    # The written rule that a lesson enforces, and its file and line.
    rule: dict[str, str] | None = None
    rule_place: str = ""
    rule_written: str = ""  # when, if that is known
    # The heading for a project-doc entry.
    section: str = ""
    # Or else the words that it replaces, what with, and the files that hold them.
    replaces: str = ""
    replacement: str = ""
    mends: list[str] = field(default_factory=list)
    # A skill stub.
    name: str = ""
    when: str = ""
    steps: list[str] = field(default_factory=list)
    examples: str = ""
    safety: str = ""

    @property
    def is_global(self) -> bool:
        return self.scope == "global"

    @property
    def goes_to_project_memory(self) -> bool:
        return self.category in ("memory", "lesson") and not self.is_global

    @property
    def guards(self) -> list[Guard]:
        return parse_guards(self.guard) if self.guard else []

    def guard_sentence(self, say: Phrases) -> str:
        """What the user must have seen for the guard to be saved."""
        return "\n      ".join(say("guard", guard.describe(say.language)) for guard in self.guards)

    @property
    def summary(self) -> str:
        return f"{self.title} — {self.rationale}" if self.rationale else self.title

    @property
    def can_be_reworded(self) -> bool:
        """New words alone cannot say what becomes of a guard, a replacement or a saved lesson."""
        return not (self.guard or self.replaces or self.revises)

    def as_written(self) -> Candidate:
        """With its words as they will stand in a file, so that the list shows just those."""
        if self.replaces:  # its title is not saved, and its replacement is saved as it is
            return self
        skill = self.category == "skill"
        body = one_line(self.body) if self.category == "project-doc" else self.body
        return replace(
            self,
            title=self.title if self.revises else as_written(self.title, skill=skill),
            rationale=as_written(self.rationale, skill=skill),
            body=as_written(body, skill=skill),
            avoid=as_written(self.avoid),
            apply=with_code_spans(self.apply),
            what=with_code_spans(self.what),
            why=with_code_spans(self.why),
            detect=with_code_spans(self.detect),
            steps=list(map(with_code_spans, self.steps)),
        )

    def reworded(self, wording: str) -> Candidate:
        """After `edit N:`. The user's words also replace the advice, which might now contradict them."""
        title, _, rationale = one_line(wording).partition(" — ")
        whole = title if len(title) > 200 else ""
        return replace(
            self,
            title=clip(title, 200),
            rationale=rationale,
            body=whole,
            apply=title,
            avoid=one_line(wording),
        )
