"""The checks that the model proposes, with every citation verified against the sample."""

from __future__ import annotations

from dataclasses import dataclass

from pydantic import BaseModel, ConfigDict, Field

from learning.workflows.verdicts.observations import Analysis, Citation
from learning.workflows.verdicts.reviews.asks import ProposedAsk

SHORT = 12  # digits of a digest that are shown
_MIN_PREFIX = 8


class ProposedCheck(BaseModel):
    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True)

    check: str = Field(min_length=1, max_length=2000)
    cites: list[str] = Field(min_length=1, max_length=200)


class ChecksDraft(BaseModel):
    model_config = ConfigDict(extra="forbid")

    checks: list[ProposedCheck] = Field(default=[], max_length=200)
    asks: list[ProposedAsk] = Field(default=[], max_length=200)  # from pull-request reviews


@dataclass(frozen=True)
class Check:
    text: str
    citations: list[Citation]  # with none left, the check is dropped
    observations: list[int]  # the numbers of those that it cites, from 1
    unresolved: dict[str, str]  # a citation as it was written, and what is wrong with it


def verify(draft: ChecksDraft, analysis: Analysis) -> list[Check]:
    numbers = {
        id(each.finding): number
        for number, observation in enumerate(analysis.observations, 1)
        for each in observation.citations
    }
    checks = []
    for proposal in draft.checks:
        results = {written: _resolve(written, analysis) for written in proposal.cites}
        found = {id(each.finding): each for each in results.values() if isinstance(each, Citation)}
        unresolved = {written: why for written, why in results.items() if isinstance(why, str)}
        cited = sorted({numbers[key] for key in found if key in numbers})
        checks.append(Check(proposal.check, list(found.values()), cited, unresolved))
    return checks


def _resolve(written: str, analysis: Analysis) -> Citation | str:
    """`VERDICT/FINDING`: a digest or its start, then the finding's id, or its digest or the start of that."""
    verdict, _, name = written.strip("`").partition("/")
    verdict = verdict.lower().removeprefix("sha256:")
    if len(verdict) < _MIN_PREFIX or not name:
        return f"it is not DIGEST/FINDING, with at least {_MIN_PREFIX} digits of the digest"
    records = [record for record in analysis.sample if record.artifact_digest.startswith(verdict)]
    if len(records) != 1:
        return "several verdicts begin with those digits" if records else "no such verdict is in the sample"
    for finding in records[0].findings:
        if finding.id == name or (len(name) >= _MIN_PREFIX and finding.digest.startswith(name)):
            return Citation(records[0], finding)
    return "that verdict has no such finding"
