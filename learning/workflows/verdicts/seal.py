"""Store a review as a verdict.v2 record, for projects that have no other tool to write them."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, field_validator

from learning.base.clock import parse_time, timestamp
from learning.base.errors import AfterwordError
from learning.base.git import GitError, git
from learning.base.strings import fold, one_line, slugify
from learning.changes.apply import apply_change
from learning.hosts.project import Project
from learning.workflows.verdicts.schema import VERSION, Invalid, Result, Text, digest_of, parse_record
from learning.workflows.verdicts.store import FOLDER, read_records


class _WrittenByHand(BaseModel):
    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True)


class ReviewFinding(_WrittenByHand):
    summary: Text
    kind: str = Field(default="", alias="class")
    evidence: list[Text] = Field(default_factory=list)


class UnsealedReview(_WrittenByHand):
    objective: Text
    verdict: Result
    reviewer: Text
    author: str = ""  # by default, the commit's
    commit: Text = "HEAD"
    time: str = ""
    findings: list[ReviewFinding] = Field(default_factory=list)

    @field_validator("verdict", mode="before")
    @classmethod
    def _in_any_spelling(cls, value: object) -> str:
        return slugify(str(value)).upper().replace("-", "_")

    @field_validator("time")
    @classmethod
    def _in_utc(cls, value: str) -> str:
        if (seconds := parse_time(value)) is None:
            raise ValueError("should look like 2026-05-11T09:41:00Z")
        return timestamp(seconds)


def seal(project: Project, review: UnsealedReview) -> Path:
    """Returns the record's path. Sealing the same review of the same commit again adds nothing."""
    fields = _record(review, *_commit(project, review.commit))
    folder = project.worktree / FOLDER
    sealed = read_records(folder).records if folder.is_dir() else []
    for earlier in sealed:
        as_of_then = {**fields, "validated_at": review.time or earlier.validated_at}
        if digest_of(as_of_then) == earlier.artifact_digest:
            return folder / f"{earlier.artifact_digest}.json"

    digest = digest_of(fields)
    text = json.dumps({**fields, "artifact_digest": digest}, indent=2, ensure_ascii=False) + "\n"
    try:
        parse_record(text)
    except Invalid as error:
        raise AfterwordError(
            f"This review cannot be a verdict: {error}", "Correct it and try again."
        ) from None
    path = folder / f"{digest}.json"
    apply_change(f"Seal a {review.verdict} verdict", project, lambda files: files.write(path, text))
    return path


def _commit(project: Project, ref: str) -> tuple[str, str]:
    """The hash and the author of the commit that was reviewed."""
    if not (project.worktree / ".git").exists():
        raise AfterwordError("This is not a git repository", "Run this in the project that was reviewed.")
    try:
        found = git(
            project.worktree, "rev-parse", "--verify", "--end-of-options", f"{ref}^{{commit}}"
        ).strip()
    except GitError:
        raise AfterwordError(
            f"There is no commit {ref!a}", "Put the one that was reviewed in `commit:`."
        ) from None
    return found, git(project.worktree, "log", "-1", "--no-show-signature", "--format=%an", found).strip()


def _record(review: UnsealedReview, commit: str, author: str) -> dict[str, Any]:
    evidence = [f"git:{commit}"]
    findings = [
        {"id": f"f{number}", "summary": finding.summary, "evidence_refs": finding.evidence or evidence}
        | ({"class": finding.kind} if finding.kind else {})
        for number, finding in enumerate(review.findings, 1)
    ]
    return {
        "schema_version": VERSION,
        "acceptance_digest": digest_of({"objective": fold(one_line(review.objective))}),
        "subject_manifest_digest": digest_of({"commit": commit}),
        "author_context_id": review.author or author or None,
        "validator_context_id": review.reviewer,
        "freshness_attestation": {"source": "caller", "attester_identity": review.reviewer},
        "verdict": review.verdict,
        "criteria": [
            {
                "id": "objective",
                "result": review.verdict,
                "evidence_refs": evidence,
                "reason": review.objective,
            }
        ],
        "findings": findings,
        "evidence_refs": evidence,
        "checked": evidence,
        "not_checked": [],
        "validated_at": review.time or timestamp(),
    }
