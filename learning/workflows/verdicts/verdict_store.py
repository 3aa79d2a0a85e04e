"""A folder of verdict records: finding it, reading it, and sealing a review into it."""

from __future__ import annotations

import json
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, field_validator

from learning.base.clock import timestamp
from learning.base.dates import parse_day, parse_time
from learning.base.encoding import read_text
from learning.base.errors import AfterwordError
from learning.base.git import GitError, git
from learning.base.strings import fold, one_line, short_path, slugify
from learning.changes.applying import apply_change
from learning.hosts.access import Access
from learning.hosts.project import Project
from learning.workflows.verdicts.verdict_format import (
    VERSION,
    Invalid,
    Result,
    Text,
    VerdictRecord,
    digest_of,
    parse_record,
)

FOLDER = Path(".agents", "ao", "verdicts", "sha256")
MAX_BYTES = 4 * 1024 * 1024


class NoRecords(AfterwordError):
    """The project keeps no verdict records."""


@dataclass(frozen=True)
class Store:
    folder: Path
    records: list[VerdictRecord]  # the valid ones, oldest first
    rejected: dict[str, str]  # file name, and why

    @property
    def checkout(self) -> Path | None:
        """The tree that the records' file references are relative to, if the folder lies in one."""
        return next((folder.parent for folder in self.folder.parents if folder.name == ".agents"), None)


def read_records(folder: Path, project: Project) -> Store:
    """Read and check each record. A report quotes them, so one that is kept from the model is rejected."""
    access = Access(project.launch)
    records: dict[str, VerdictRecord] = {}
    rejected: dict[str, str] = {}
    for name in _record_names(folder):
        try:
            access.require(folder / name)
            record = parse_record(read_text(folder / name, MAX_BYTES))
        except Invalid as error:
            rejected[name] = str(error)
        except AfterwordError as error:
            rejected[name] = error.cause.replace(short_path(folder / name), "the file")
        else:
            if Path(name).stem == record.artifact_digest:
                records[record.artifact_digest] = record
            else:
                rejected[name] = f"its name is not its digest, which begins {record.artifact_digest[:12]}"
    # Within one second a failure is taken to precede a pass.
    in_order = sorted(records.values(), key=lambda record: (record.at, not record.failed))
    return Store(folder, in_order, rejected)


def find_folder(project: Project, given: Path | None) -> Path:
    """The folder of records. `given` may be a checkout, that folder, or any on the way between them."""
    if given is None:
        candidates = [project.worktree / FOLDER, project.worktree / FOLDER.parent]
    elif given.is_dir():
        candidates = [given.joinpath(*FOLDER.parts[skip:]) for skip in range(len(FOLDER.parts))]
        candidates.append(given / FOLDER.parent if (given / ".git").exists() else given)
    else:
        cause = "is not a folder" if given.exists() else "does not exist"
        raise AfterwordError(
            f"{short_path(given)} {cause}", "Name the folder that holds the verdict records."
        )

    for folder in candidates:
        if folder.is_dir() and _record_names(folder):
            return folder.resolve()
    if given is None and not (project.worktree / ".git").exists():
        raise AfterwordError(
            f"{short_path(project.worktree)} is not in a git repository, and holds no verdict records",
            "Run this in your project, or name the folder: afterword verdicts DIR",
        )
    raise NoRecords(
        f"There are no verdict records in {short_path(candidates[-1])}",
        "Add --reviews to read pull-request reviews, name another folder, or see `afterword seal --help`.",
    )


def _record_names(folder: Path) -> list[str]:
    return sorted(name for name in os.listdir(folder) if name.lower().endswith(".json") and name[0] != ".")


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
        if (seconds := parse_time(value)) is not None:
            return timestamp(seconds)
        if ":" not in value and (day := parse_day(value)):
            return f"{day}T00:00:00Z"
        raise ValueError("should look like 2026-05-11 or 2026-05-11T09:41:00Z")


def seal(project: Project, review: UnsealedReview) -> Path:
    """Returns the record's path. Sealing the same review of the same commit again adds nothing."""
    fields = _record(review, *_commit(project, review.commit))
    folder = project.worktree / FOLDER
    sealed = read_records(folder, project).records if folder.is_dir() else []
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
    findings = []
    for number, finding in enumerate(review.findings, 1):
        fields = {
            "id": f"f{number}",
            "summary": finding.summary,
            "evidence_refs": finding.evidence or evidence,
        }
        if finding.kind:
            fields["class"] = finding.kind
        findings.append(fields)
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
