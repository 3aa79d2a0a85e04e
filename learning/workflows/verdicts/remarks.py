"""Which comments are worth the model's reading. A remark is a thread, a review's body or a lone comment."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from learning.workflows.verdicts.pull_requests import (
    Connection,
    Pull,
    PullComment,
    PullSample,
    ReviewThread,
    fetch_sample,
    repository_of,
    stored_sample,
)

# Other reasons to hide a comment, such as "resolved", say that it was a real one.
_UNWANTED = ("spam", "abuse", "off-topic")
_OUTSIDERS = ("NONE", "FIRST_TIMER", "FIRST_TIME_CONTRIBUTOR")
_LETTERS = {"thread": "t", "review": "r", "comment": "c"}


@dataclass(frozen=True)
class Remark:
    pull: Pull
    kind: str  # thread, review or comment
    comments: list[PullComment]
    thread: ReviewThread | None = None

    @property
    def handle(self) -> str:
        """What the model cites. The number is GitHub's own, which ends the comment's address."""
        number = re.split(r"\D", self.comments[0].url)[-1]
        return f"pr{self.pull.number}/{_LETTERS[self.kind]}{number}"

    @property
    def state(self) -> str:
        if self.thread:
            return "resolved" if self.thread.is_resolved else "unresolved"
        return self.comments[0].state.lower().replace("_", " ")

    def role(self, comment: PullComment) -> str:
        if comment.by_bot:
            return "bot"
        if self.pull.author and comment.login == self.pull.author.login:
            return "author"
        return "outsider" if comment.author_association in _OUTSIDERS else "reviewer"

    def held_up_the_pull(self, comment: PullComment) -> bool:
        """Whether whoever wrote this also requested changes."""
        reviews = self.pull.reviews.entries
        return any(each.state == "CHANGES_REQUESTED" and each.login == comment.login for each in reviews)


@dataclass
class Remarks:
    sample: PullSample
    kept: list[Remark] = field(default_factory=list)
    left_out: Counter[str] = field(default_factory=Counter)  # comments, by the reason


def read_remarks(checkout: Path, remote: str | None, last: int, *, with_bots: bool, afresh: bool) -> Remarks:
    """The remarks on the last pull requests. Unless `afresh`, they are those that were last shown."""
    repository = repository_of(checkout, remote)
    sample = fetch_sample(checkout, repository, last) if afresh else stored_sample(repository)
    remarks = Remarks(sample)
    for pull in sample.sampled:
        for remark in _all_remarks(pull, remarks.left_out):
            if not remark.comments:
                continue
            if reason := _why_left_out(remark, with_bots):
                remarks.left_out[reason] += len(remark.comments)
            else:
                remarks.kept.append(remark)
    remarks.left_out = +remarks.left_out  # without the zeroes
    return remarks


def _all_remarks(pull: Pull, left_out: Counter[str]) -> Iterator[Remark]:
    for review in _published(pull.reviews, left_out):
        yield Remark(pull, "review", [review])
    left_out["too long"] += pull.review_threads.total_count - len(pull.review_threads.entries)
    for thread in pull.review_threads.entries:
        yield Remark(pull, "thread", _published(thread.comments, left_out), thread)
    for comment in _published(pull.comments, left_out):
        yield Remark(pull, "comment", [comment])


def _published(comments: Connection[PullComment], left_out: Counter[str]) -> list[PullComment]:
    left_out["too long"] += comments.total_count - len(comments.entries)
    kept = []
    for comment in comments.entries:
        if (comment.minimized_reason or "").lower().replace("_", "-") in _UNWANTED:
            left_out["hidden"] += 1
        elif comment.state == "PENDING":
            left_out["pending"] += 1
        elif comment.body:
            kept.append(comment)
    return kept


def _why_left_out(remark: Remark, with_bots: bool) -> str:
    """The reason, or "". An author's threads stay: whoever opens an agent's pull request often reviews it."""
    roles = [remark.role(comment) for comment in remark.comments]
    if roles[0] == "bot" and "reviewer" not in roles and not with_bots:
        return "bots"
    if roles[0] == "author" and remark.kind == "comment":
        return "author"
    return ""
