"""What a draft of candidates has to hold, and how each is tied to the evidence that it cites."""

from __future__ import annotations

import re
from dataclasses import fields, replace
from typing import Annotated

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from learning.base.errors import AfterwordError
from learning.base.strings import clip, fold
from learning.documents.lesson_pages import SUBHEADS
from learning.documents.written_rules import WrittenRule, files_that_apply, rule_quoted, rules_in, written_at
from learning.evidence.numbered import Citable, Sources, conversations_in, refs_in
from learning.guards.language import parse_guards
from learning.hosts.project import Project
from learning.lessons.candidate import LOOKED_UP, Candidate, Scope, Telling
from learning.lessons.instruction_entries import mending
from learning.lessons.phrases import Phrases

_DRAFTED = {each.name for each in fields(Candidate)}.difference(LOOKED_UP)
_MAX_MENTIONS = 200
_LINE = 2000  # characters, for a key that has no limit below, and for each entry of a list
_LIMITS = {
    "title": 200,
    **dict.fromkeys(("replaces", "replacement"), 4000),
    **dict.fromkeys(
        ("body", "apply", "what", "why", "avoid", "detect", "when", "examples", "safety"), 20_000
    ),
    **dict.fromkeys(("refs", "related", "steps"), 200),
    "applies_when": 20,
    "cites": 500,
}


def _completed(given: object) -> object:
    """Refuse keys that are not the model's to set, and fill in those that follow from the others."""
    if not isinstance(given, dict):
        raise ValueError("should be a list of keys and values")
    keys = {str(key).lower(): value for key, value in given.items() if value is not None}
    for key in keys:
        if key not in _DRAFTED:
            raise ValueError(f"{key} is not a known key")
    if str(keys.get("category")).strip().lower() == "skill":
        keys.setdefault("scope", "global")
    if "rule" in keys:
        quote = keys["rule_quote"] = keys.pop("rule")
        if not isinstance(quote, str):
            raise ValueError("rule should be the words of the rule")
        return {"category": "lesson", "confidence": "high", "rationale": f"“{clip(quote, 240)}”", **keys}
    if saved := clip(str(keys.get("repeats") or keys.get("improves") or ""), 200):
        return {"title": saved, "rationale": saved, "confidence": "high", **keys, "category": "lesson"}
    if "replaces" in keys:
        if "replacement" not in keys:
            raise ValueError('needs a replacement: the new words, or "" to remove the old ones')
        return {"category": "project-doc", **keys}
    return keys


def _within_limits(candidate: Candidate) -> Candidate:
    for key in ("title", "rationale"):
        if not getattr(candidate, key):
            raise ValueError(f"{key} should have at least 1 character")
    for key, value in vars(candidate).items():
        limit = _LIMITS.get(key, _LINE)
        if isinstance(value, str) and len(value) > limit:
            raise ValueError(f"{key} should have at most {limit} characters")
        if isinstance(value, list) and len(value) > limit:
            raise ValueError(f"{key} should have at most {limit} items")
        if isinstance(value, list) and key != "guard" and any(len(str(entry)) > _LINE for entry in value):
            raise ValueError(f"{key} should have at most {_LINE} characters in each item")
    return candidate


def _fitting_its_category(candidate: Candidate) -> Candidate:
    if candidate.replacement and not candidate.replaces:
        raise ValueError("has a replacement, so it needs `replaces`, with the words that are there now")
    if candidate.replaces and candidate.category != "project-doc":
        raise ValueError("needs category: project-doc to replace words; a lesson has `supersedes`")
    if candidate.category != "lesson":
        if candidate.guard or candidate.rule_quote or candidate.supersedes or candidate.type == "lesson":
            raise ValueError("needs category: lesson to have a guard or rule, supersede one or be one")
        return candidate
    if candidate.saved_as:
        return candidate  # what is saved has the four parts, and the guard is checked against its own
    if candidate.rule_quote and not candidate.guard:
        raise ValueError("needs a guard, since the rule is written down already")
    missing = [part for part in SUBHEADS if not getattr(candidate, part)]
    if missing and not candidate.rule_quote:
        raise ValueError(f"is a lesson, so it needs {', '.join(missing)}")
    if candidate.guard:
        try:
            parse_guards(candidate.guard)
        except AfterwordError as error:
            raise ValueError(f"has a bad guard. {error}".rstrip(".")) from None
    return candidate


def _language(value: object) -> str:
    """The code of the user's language, or "" if it is none."""
    name = re.split("[-_]", fold(str(value)).strip())[0]
    if name in ("espanol", "spanish"):
        return "es"
    return name if re.fullmatch("[a-z]{2}", name) else ""


Drafted = Annotated[
    Candidate,
    BeforeValidator(_completed),
    AfterValidator(_within_limits),
    AfterValidator(_fitting_its_category),
]


class Draft(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)

    candidates: Annotated[list[Drafted], Field(max_length=500)]
    language: Annotated[str, BeforeValidator(_language)] = ""

    @model_validator(mode="before")
    @classmethod
    def _from_a_bare_list(cls, given: object) -> object:
        return {"candidates": given} if isinstance(given, list) else given


def grounded(drafted: list[Candidate], sources: Sources, project: Project, say: Phrases) -> list[Candidate]:
    """Look up what each cites. The model gives numbers and quotations; code finds them and counts."""
    rules: list[WrittenRule] = []
    if any(candidate.rule_quote for candidate in drafted):
        for path in files_that_apply(project):
            rules += rules_in(path)
    candidates = []
    for candidate in drafted:
        if candidate.cites:
            candidate = _with_citations(candidate, sources.cited(candidate.cites))
        if candidate.rule_quote:
            candidate = _with_rule(candidate, rule_quoted(candidate.rule_quote, rules), project, say)
        if candidate.replaces:
            mends = mending(candidate.replaces, candidate.replacement, project)
            scope: Scope = "project" if mends[0].path.is_relative_to(project.worktree) else "global"
            candidate = replace(candidate, mends=mends, scope=scope)
        candidates.append(candidate)
    return candidates


def _with_citations(candidate: Candidate, cited: list[Citable]) -> Candidate:
    spoken = [source for source in cited if source.is_spoken]
    mentions = []
    for source in spoken:
        mentions += [Telling(*mention, clip(source.text, 160)) for mention in source.mentions]
    return replace(
        candidate,
        refs=list(dict.fromkeys([*candidate.refs, *refs_in(cited)]))[:_MAX_MENTIONS],
        mentions=mentions[:_MAX_MENTIONS],
        conversations=conversations_in(cited),
        source_excerpt=candidate.source_excerpt or (spoken or cited)[0].text,
    )


def _with_rule(candidate: Candidate, rule: WrittenRule, project: Project, say: Phrases) -> Candidate:
    """Point a lesson at its rule, which says what the four parts would."""
    file = project.show(rule.path)
    return replace(
        candidate,
        rule=rule.pointer(project),
        rule_place=f"{file}:{rule.line}",
        rule_written=written_at(rule.path, rule.line),
        what=candidate.what or say("rule what", file),
        why=candidate.why or say("rule why", file),
        avoid=candidate.avoid or candidate.rule_quote,
        detect=candidate.detect or say("rule detect"),
    )
