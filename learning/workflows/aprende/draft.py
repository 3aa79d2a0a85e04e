"""What the model proposes."""

from __future__ import annotations

from typing import Annotated, Any, Literal, Optional, Union

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, StringConstraints, model_validator

from learning.base.errors import AfterwordError
from learning.base.strings import clip, fold, one_line
from learning.guards.language import parse_guards
from learning.text.inert import visible


def _word(value: object) -> object:
    return value.strip().lower().replace("_", "-") if isinstance(value, str) else value


def _line(value: object) -> object:
    return one_line(visible(value)) if isinstance(value, str) else value


def _passage(value: object) -> object:
    return visible(value).strip() if isinstance(value, str) else value


def _language(value: object) -> object:
    """The list has English and Spanish. For any other language its frame is English."""
    name = fold(str(_word(value))).partition("-")[0]
    return "es" if name in ("es", "espanol", "spanish") else "en"


def _list(value: object) -> object:
    return [value] if isinstance(value, str) else value


def _numbers(value: object) -> object:
    """`12`, `12, 40` and `[#12]` are lists of numbers too."""
    text = " ".join(map(str, value)) if isinstance(value, list) else str(value)
    return text.replace(",", " ").replace("#", " ").split()


Line = Annotated[str, StringConstraints(max_length=2000), BeforeValidator(_line)]
Text = Annotated[str, StringConstraints(strip_whitespace=True, max_length=20_000)]
Passage = Annotated[str, StringConstraints(max_length=4000), BeforeValidator(_passage)]
Lines = Annotated[list[Line], BeforeValidator(_list), Field(max_length=200)]
Word = BeforeValidator(_word)


class DraftCandidate(BaseModel):
    """See `candidates.Candidate` for what the keys mean."""

    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)

    category: Annotated[Literal["memory", "lesson", "skill", "project-doc"], Word]
    title: Annotated[str, StringConstraints(min_length=1, max_length=200), BeforeValidator(_line)]
    rationale: Annotated[str, StringConstraints(min_length=1, max_length=2000), BeforeValidator(_line)]
    confidence: Annotated[Literal["high", "medium", "low"], Word]
    source_excerpt: Line = ""
    scope: Annotated[Optional[Literal["project", "global"]], Word] = None
    body: Text = ""
    refs: Lines = []
    related: Lines = []
    type: Annotated[Literal["user", "project", "reference", "feedback", "lesson"], Word] = "feedback"
    apply: Text = ""
    what: Text = ""
    why: Text = ""
    avoid: Text = ""
    detect: Text = ""
    guard: Union[dict[str, Any], list[dict[str, Any]], None] = None
    supersedes: Line = ""
    applies_when: Annotated[list[Line], BeforeValidator(_list), Field(max_length=20)] = []
    cites: Annotated[list[Annotated[int, Field(ge=1)]], BeforeValidator(_numbers), Field(max_length=500)] = []
    rule: Line = ""
    repeats: Line = ""
    improves: Line = ""
    section: Line = ""
    replaces: Passage = ""
    replacement: Passage = ""
    name: Line = ""
    when: Text = ""
    steps: Lines = []
    examples: Text = ""
    safety: Text = ""

    @model_validator(mode="before")
    @classmethod
    def _without_blanks(cls, given: object) -> object:
        if not isinstance(given, dict):
            return given
        fields = {key.lower(): value for key, value in given.items() if value is not None}
        if isinstance(rule := fields.get("rule"), str):
            return {"category": "lesson", "confidence": "high", "rationale": f"“{clip(rule, 240)}”", **fields}
        if saved := clip(str(fields.get("repeats") or fields.get("improves") or ""), 200):
            return {"title": saved, "rationale": saved, "confidence": "high", **fields, "category": "lesson"}
        if "replaces" in fields:
            if "replacement" not in fields:
                raise ValueError('needs a replacement: the new words, or "" to remove the old ones')
            return {"category": "project-doc", **fields}
        return fields

    @model_validator(mode="after")
    def _fits_its_category(self) -> DraftCandidate:
        self.scope = self.scope or ("global" if self.category == "skill" else "project")
        if self.replacement and not self.replaces:
            raise ValueError("has a replacement, so it needs `replaces`, with the words that are there now")
        if self.replaces and self.category != "project-doc":
            raise ValueError("needs category: project-doc to replace words; a lesson has `supersedes`")
        if self.category != "lesson":
            if self.guard or self.rule or self.supersedes or self.type == "lesson":
                raise ValueError("needs category: lesson to have a guard or rule, supersede one or be one")
            return self
        if self.repeats or self.improves:
            return self  # what is saved has the four parts, and the guard is checked against its own
        if self.rule and not self.guard:
            raise ValueError("needs a guard, since the rule is written down already")
        missing = [key for key in ("what", "why", "avoid", "detect") if not getattr(self, key)]
        if missing and not self.rule:
            raise ValueError(f"is a lesson, so it needs {', '.join(missing)}")
        if self.guard:
            try:
                parse_guards(self.guard)
            except AfterwordError as error:
                raise ValueError(f"has a bad guard. {error}".rstrip(".")) from None
        return self


class Draft(BaseModel):
    model_config = ConfigDict(extra="forbid")

    candidates: Annotated[list[DraftCandidate], Field(max_length=500)]
    language: Annotated[Literal["en", "es"], BeforeValidator(_language)] = "en"

    @model_validator(mode="before")
    @classmethod
    def _from_a_bare_list(cls, given: object) -> object:
        return {"candidates": given} if isinstance(given, list) else given
