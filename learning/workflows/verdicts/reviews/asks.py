"""What the model says that reviewers keep asking for, with each citation checked and all counts made here."""

from __future__ import annotations

import re
from dataclasses import dataclass

from pydantic import BaseModel, ConfigDict, Field

from learning.base.strings import fold
from learning.workflows.verdicts.reviews.remarks import Remark, Remarks
from learning.workflows.verdicts.reviews.shapes import PullComment

_LEAST_QUOTED = 10  # letters and digits, unless the comment has fewer


class ProposedAsk(BaseModel):
    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True)

    ask: str = Field(min_length=1, max_length=300)
    check: str = Field(default="", max_length=2000)
    cites: dict[str, str] = Field(min_length=1, max_length=200)  # a remark's handle, and words from it


@dataclass(frozen=True)
class CitedRemark:
    remark: Remark
    comment: PullComment  # the one that holds the quote
    quote: str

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
        """By pull requests, so that one long review is not a pattern. Bots and passers-by add nothing."""
        trusted = (each for each in self.citations if each.role in ("reviewer", "author"))
        pulls = len({each.remark.pull.number for each in trusted})
        return ("low", "low", "medium", "high")[min(pulls, 3)]


def verify_asks(proposed: list[ProposedAsk], remarks: Remarks) -> list[Ask]:
    """Those that recur come first, and among them those that held up a pull request."""
    by_handle = {remark.handle: remark for remark in remarks.kept}
    asks = []
    for each in proposed:
        citations, unresolved = {}, {}
        for written, quote in each.cites.items():
            found = _resolve(by_handle.get(written.strip("` ").lower()), quote)
            if isinstance(found, str):
                unresolved[written] = found
            else:
                citations[found.remark.handle] = found
        asks.append(Ask(each.ask, each.check, list(citations.values()), unresolved))
    return sorted(asks, key=lambda ask: (ask.pulls > 1, ask.pulls_held_up, ask.pulls), reverse=True)


def _resolve(remark: Remark | None, quote: str) -> CitedRemark | str:
    if remark is None:
        return "no such comment is in the sample"
    wanted = _letters(quote)
    comment = next((each for each in remark.comments if wanted in _letters(each.body)), None)
    if comment is None:
        return "the comment does not hold the quoted words"
    if len(wanted) < min(_LEAST_QUOTED, len(_letters(comment.body))):
        return "the quote is too short to show what was asked"
    return CitedRemark(remark, comment, quote)


def _letters(text: str) -> str:
    """Blind to case, wrapping and Markdown, which a model changes when it quotes."""
    return re.sub(r"[\W_]+", "", fold(text))
