"""What the model proposes from verdicts and reviews. Each citation is checked, and all counts made, here."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial

from pydantic import BaseModel, ConfigDict, Field

from learning.base.strings import clip
from learning.evidence.citations import BadCitation, check_citations, quoted_from
from learning.text.inert import inert_line, visible
from learning.workflows.verdicts.pull_requests import PullComment
from learning.workflows.verdicts.recurring import Analysis, Citation
from learning.workflows.verdicts.remarks import Remark, Remarks

SHORT = 12  # digits of a digest that are shown
_MIN_PREFIX = 8


class ProposedCheck(BaseModel):
    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True)

    check: str = Field(min_length=1, max_length=2000)
    pattern: str = Field(default="", max_length=300)  # the cause that the findings share
    cites: list[str] = Field(min_length=1, max_length=200)


class ProposedAsk(BaseModel):
    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True)

    ask: str = Field(min_length=1, max_length=300)
    check: str = Field(default="", max_length=2000)
    cites: dict[str, str] = Field(min_length=1, max_length=200)  # a remark's handle, and words from it


class ChecksDraft(BaseModel):
    model_config = ConfigDict(extra="forbid")

    checks: list[ProposedCheck] = Field(default=[], max_length=200)
    asks: list[ProposedAsk] = Field(default=[], max_length=200)  # from pull-request reviews


@dataclass(frozen=True)
class Check:
    text: str
    pattern: str
    citations: list[Citation]  # with none left, the check is dropped
    unresolved: dict[str, str]  # a citation as it was written, and what is wrong with it


def verify(draft: ChecksDraft, analysis: Analysis) -> list[Check]:
    """The proposed checks, each with the findings that it really cites."""
    checks = []
    for proposal in draft.checks:
        checked = check_citations(proposal.cites, partial(_findings_named, analysis))
        checks.append(Check(proposal.check, proposal.pattern, checked.items, dict(checked.refused)))
    return checks


def pruned_lines(claims: Sequence[Check | Ask], what: str) -> list[str]:
    """A line for each citation that did not hold. `what` is the word for a claim."""
    lines = []
    for claim in claims:
        dropped = "" if claim.citations else f"; its {what} is dropped"
        for written, why in claim.unresolved.items():
            lines.append(f"{inert_line(clip(visible(written), 100))}: {why}{dropped}")
    return lines


def _findings_named(analysis: Analysis, written: str) -> list[Citation]:
    """Look up `VERDICT/FINDING`: a digest or its start, then the finding's id, or its digest or its start."""
    verdict, _, name = written.strip("`").partition("/")
    verdict = verdict.lower().removeprefix("sha256:")
    if len(verdict) < _MIN_PREFIX or not name:
        raise BadCitation(f"it is not DIGEST/FINDING, with at least {_MIN_PREFIX} digits of the digest")
    records = [record for record in analysis.sample if record.artifact_digest.startswith(verdict)]
    if not records:
        raise BadCitation("no such verdict is in the sample")
    if len(records) > 1:
        raise BadCitation("several verdicts begin with those digits")
    for finding in records[0].findings:
        if finding.id == name or (len(name) >= _MIN_PREFIX and finding.digest.startswith(name)):
            return [Citation(records[0], finding)]
    raise BadCitation("that verdict has no such finding")


@dataclass(frozen=True)
class CitedRemark:
    remark: Remark
    # A remark counts once, whatever is quoted from it.
    comment: PullComment = field(compare=False)  # the one that holds the quote
    quote: str = field(compare=False)

    @property
    def role(self) -> str:
        return self.remark.role(self.comment)


@dataclass(frozen=True)
class Ask:
    text: str
    check: str
    citations: list[CitedRemark]  # with none left, the ask is dropped
    unresolved: dict[str, str]  # a handle as it was written, and what is wrong with it

    @property
    def pulls(self) -> int:
        return len({each.remark.pull.number for each in self.citations})

    @property
    def pulls_held_up(self) -> int:
        held_up = (each for each in self.citations if each.remark.held_up_the_pull(each.comment))
        return len({each.remark.pull.number for each in held_up})

    @property
    def askers(self) -> dict[str, str]:
        """Each one's login and role."""
        return {each.comment.login: each.role for each in self.citations}

    def threads(self, state: str) -> int:
        return sum(each.remark.state == state for each in self.citations)

    @property
    def confidence(self) -> str:
        """Low, medium or high, by pull requests, so that one long review is no pattern.

        Bots and passers-by add nothing.
        """
        trusted = (each for each in self.citations if each.role in ("reviewer", "author"))
        pulls = len({each.remark.pull.number for each in trusted})
        if pulls >= 3:
            return "high"
        return "medium" if pulls == 2 else "low"


def verify_asks(proposed: list[ProposedAsk], remarks: Remarks) -> list[Ask]:
    """The proposed asks, checked. Those that recur lead, and among them those that held up a pull request."""
    by_handle = {remark.handle: remark for remark in remarks.kept}
    asks = []
    for each in proposed:
        checked = check_citations(each.cites, partial(_remarks_quoted, by_handle, each.cites))
        asks.append(Ask(each.ask, each.check, checked.items, dict(checked.refused)))
    return sorted(asks, key=lambda ask: (ask.pulls > 1, ask.pulls_held_up, ask.pulls), reverse=True)


def _remarks_quoted(by_handle: dict[str, Remark], quotes: dict[str, str], written: str) -> list[CitedRemark]:
    """Look up a remark by its handle, and the comment in it that holds the words quoted."""
    remark = by_handle.get(written.strip("` ").lower())
    if remark is None:
        raise BadCitation("no such comment is in the sample")
    position = quoted_from((comment.body for comment in remark.comments), quotes[written])
    return [CitedRemark(remark, remark.comments[position], quotes[written])]
