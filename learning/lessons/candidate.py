"""Something that may be learned: as the model drafts it, as the list shows it, and as a plan stores it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Annotated, Literal, NamedTuple, Optional

from pydantic import BeforeValidator, Field, StringConstraints

from learning.base.errors import AfterwordError
from learning.base.strings import clip, one_line
from learning.changes.edits import ReplacePassage
from learning.changes.workspace import Workspace
from learning.consent.drafts import Word, as_list
from learning.documents.learned import Learned
from learning.guards.checks import notices
from learning.guards.keys import Guard
from learning.guards.language import parse_guards
from learning.hosts.project import Project
from learning.lessons.forgetting import ForgottenPointer, to_forget
from learning.lessons.phrases import Phrases
from learning.lessons.written_guards import GUARD_EXAMPLE, WrittenGuard, is_only_an_action
from learning.text.inert import as_written, visible, with_code_spans


def _tidied(tidy: Callable[[str], str]) -> BeforeValidator:
    """Tidy a string as it is read. Anything else is left for pydantic to convert or refuse."""
    return BeforeValidator(lambda value: tidy(value) if isinstance(value, str) else value)


def _numbers(value: object) -> object:
    """Read `12`, `12, 40` and `[#12]` as lists of numbers too."""
    text = " ".join(map(str, value)) if isinstance(value, list) else str(value)
    return text.replace(",", " ").replace("#", " ").split()


Line = Annotated[str, _tidied(lambda text: one_line(visible(text)))]
Lines = Annotated[list[Line], BeforeValidator(as_list)]
Text = Annotated[str, StringConstraints(strip_whitespace=True)]
Passage = Annotated[str, _tidied(lambda text: visible(text).strip())]
Numbers = Annotated[list[Annotated[int, Field(ge=1)]], BeforeValidator(_numbers)]
Scope = Literal["project", "global"]


class Telling(NamedTuple):
    """One time that the user said it."""

    ref: str
    conversation: str
    time: str
    words: str


@dataclass(frozen=True)
class Candidate:
    category: Annotated[Literal["memory", "lesson", "skill", "project-doc"], Word]
    title: Line
    rationale: Line
    confidence: Annotated[Literal["high", "medium", "low"], Word]
    source_excerpt: Line = ""
    scope: Annotated[Scope, Word] = "project"
    body: Text = ""
    cites: Numbers = field(default_factory=list)  # in the digest or history that the model read
    refs: Lines = field(default_factory=list)  # the signals that it came from
    related: Lines = field(default_factory=list)  # names of other memories
    # A memory's type, and how to apply it.
    type: Annotated[Literal["user", "project", "reference", "feedback", "lesson"], Word] = "feedback"
    apply: Text = ""
    # A lesson's four parts, its guard, and the name of the lesson that it replaces.
    what: Text = ""
    why: Text = ""
    avoid: Text = ""
    detect: Text = ""
    guard: WrittenGuard = None
    supersedes: Line = ""
    applies_when: Lines = field(default_factory=list)  # what a user might type when it matters
    # Something saved that the user said again, or that this adds to.
    repeats: Line = ""
    improves: Line = ""
    # The heading for a project-doc entry, or else the words that it replaces, and what with.
    section: Line = ""
    replaces: Passage = ""
    replacement: Passage = ""
    # A skill stub.
    name: Line = ""
    when: Text = ""
    steps: Lines = field(default_factory=list)
    examples: Text = ""
    safety: Text = ""

    # Code fills in the rest, and a draft cannot set them: see `LOOKED_UP`.
    conversations: int = 0  # in how many of them the cited words came up
    mentions: list[Telling] = field(default_factory=list)
    revises: str = ""  # the page of the lesson that it repeats or improves
    displaces: Optional[ForgottenPointer] = None  # the memory whose place it takes
    mends: list[ReplacePassage] = field(default_factory=list)  # one for each file that holds `replaces`
    rule_quote: Line = ""  # the written rule that a lesson enforces, as the draft quotes it under `rule`
    rule: Optional[dict[str, str]] = None  # that rule, as the lesson's frontmatter will point to it
    rule_place: str = ""  # its file and line
    rule_written: str = ""  # when, if that is known
    change: Literal["save"] = "save"

    @property
    def is_global(self) -> bool:
        return self.scope == "global"

    @property
    def goes_to_project_memory(self) -> bool:
        return self.category in ("memory", "lesson") and not self.is_global

    @property
    def saved_as(self) -> str:
        """The draft's words for what is saved already, or "" for something new."""
        return self.repeats or self.improves

    @property
    def guards(self) -> list[Guard]:
        return parse_guards(self.guard) if self.guard else []

    def guard_sentence(self, say: Phrases) -> str:
        """What the user must have seen for the guard to be saved."""
        sentences = [say.guard(guard) for guard in self.guards]
        return "\n      ".join([*sentences, *notices(self.guards, say.language)])

    @property
    def summary(self) -> str:
        return f"{self.title} — {self.rationale}" if self.rationale else self.title

    @property
    def can_be_reworded(self) -> bool:
        """Whether `edit N:` will do. Words cannot settle a guard, a replacement or a saved lesson."""
        return not (self.guard or self.replaces or self.revises)

    def as_written(self) -> Candidate:
        """The candidate with its words as they will stand in a file, so that the list shows just those."""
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

    def in_place_of(self, memory: Learned, project: Project, *, keeps_its_words: bool = True) -> Candidate:
        """The lesson that also takes a memory out of force, so that MEMORY.md says the thing once."""
        pointer = ForgottenPointer.to(to_forget(Workspace(project), memory), project)
        body = self.body
        if keeps_its_words:
            body = f"{body}\n\n{visible(memory.text).strip()}".strip()
        return replace(self, displaces=pointer, body=body)

    def reworded(self, wording: str) -> Candidate:
        """The candidate after `edit N:`. Its words replace the advice too, which might contradict them."""
        title, _, rationale = one_line(wording).partition(" — ")
        whole = title if len(title) > 200 else ""
        return replace(
            self,
            title=clip(title, 200),
            rationale=rationale,
            body=self.body if self.displaces else whole,
            apply=title,
            avoid=one_line(wording),
        )


LOOKED_UP = (
    "conversations",
    "mentions",
    "revises",
    "displaces",
    "mends",
    "rule_quote",
    "rule_place",
    "rule_written",
    "change",
)


def enforcing(title: str, advice: str, place: str, guard: WrittenGuard, say: Phrases) -> Candidate:
    """A lesson that gives a guard to a rule, memory or page at `place`."""
    if not guard or is_only_an_action(guard):
        raise AfterwordError(f"That is in {place}, and has no guard yet", GUARD_EXAMPLE)
    parse_guards(guard)
    return Candidate(
        "lesson",
        shown_title(title),
        say("written", place),
        "high",
        what=say("rule what", place),
        why=say("rule why", place),
        avoid=clip(one_line(visible(advice or title)), 400),
        detect=say("rule detect"),
        guard=guard,
    ).as_written()


def shown_title(title: str) -> str:
    """A title as a question or a list shows it."""
    return clip(one_line(visible(title)), 200)
