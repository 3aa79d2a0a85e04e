"""One report from verdict records and the reviews of pull requests. A saved one is deleted once expired."""

from __future__ import annotations

import time
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from learning.base.clock import DAY, timestamp, today
from learning.base.dates import parse_time
from learning.base.encoding import read_text
from learning.base.errors import AfterwordError
from learning.base.strings import count
from learning.changes.applying import apply_change
from learning.changes.workspace import Workspace
from learning.hosts.project import Project
from learning.text.frontmatter import render_frontmatter, split_frontmatter
from learning.workflows.verdicts.claims import Ask, Check, ChecksDraft, verify, verify_asks
from learning.workflows.verdicts.recurring import Analysis, analyse, with_pattern
from learning.workflows.verdicts.remarks import Remarks
from learning.workflows.verdicts.review_text import asks_markdown
from learning.workflows.verdicts.verdict_json import reviews_json, to_json
from learning.workflows.verdicts.verdict_markdown import to_markdown
from learning.workflows.verdicts.verdict_store import NoRecords, find_folder, read_records

FOLDER = Path(".agents", "scratch", "learn")
GENERATOR = "afterword verdicts"


@dataclass
class AdvisoryReport:
    analysis: Analysis | None = None
    checks: list[Check] = field(default_factory=list)
    remarks: Remarks | None = None
    asks: list[Ask] = field(default_factory=list)

    @property
    def resolves(self) -> bool:
        """Whether every citation in the draft held."""
        claims: list[Check | Ask] = [*self.checks, *self.asks]
        return not any(claim.unresolved for claim in claims)

    def markdown(self) -> str:
        parts = []
        if self.analysis:
            parts.append(to_markdown(self.analysis, self.checks).rstrip())
        if self.remarks:
            parts += asks_markdown(self.remarks, self.asks)
        return "\n\n".join(parts) + "\n"

    def as_json(self) -> dict[str, Any]:
        data: dict[str, Any] = {"advisory": True}
        if self.analysis:
            data.update(to_json(self.analysis, self.checks))
        if self.remarks:
            data["reviews"] = reviews_json(self.remarks, self.asks)
        return data


def build_report(
    project: Project, folder: Path | None, last: int, proposed: ChecksDraft, remarks: Remarks | None
) -> AdvisoryReport:
    report = AdvisoryReport(remarks=remarks)
    if remarks:
        report.asks = verify_asks(proposed.asks, remarks)
    try:
        report.analysis = analyse(read_records(find_folder(project, folder), project), last)
    except NoRecords:
        if not remarks or proposed.checks:
            raise
    else:
        report.checks = verify(proposed, report.analysis)
        for check in sorted(report.checks, key=lambda check: -len(check.citations)):
            report.analysis = with_pattern(report.analysis, check.citations, check.pattern)
    return report


def keep_report(project: Project, report: AdvisoryReport, days: int | None) -> tuple[Path | None, list[str]]:
    """Delete expired reports, and save this one if it has `days` to live. Gives its path, and what to say."""
    notes = []
    with suppress(AfterwordError, OSError):  # tidying must not cost the user the report
        if expired := _delete_expired(project):
            notes.append(f"Deleted {count(len(expired), 'expired report')}.")
    if days is None:
        return None, notes
    path = _save_report(project, report.markdown(), days)
    notes.append(f"Saved {project.show(path)}, which expires in {count(days, 'day')}.")
    return path, notes


def _save_report(project: Project, markdown: str, days: int) -> Path:
    """Write today's report, in place of an earlier one of today."""
    path = project.worktree / FOLDER / f"verdicts-{today()}.md"
    now = time.time()
    header = {
        "generator": GENERATOR,
        "status": "advisory",
        "created_at": timestamp(now),
        "expires_at": timestamp(now + days * DAY),
    }

    def stage(files: Workspace) -> None:
        if files.exists(path) and _expiry(path) is None:
            raise AfterwordError(f"{project.show(path)} is not a report of ours", "Rename it and try again.")
        files.write(path, f"{render_frontmatter(header)}\n{markdown}")

    apply_change("Save observations from verdicts", project, stage)
    return path


def _delete_expired(project: Project) -> list[Path]:
    folder = project.worktree / FOLDER
    if not folder.resolve().is_relative_to(project.worktree.resolve()):
        return []
    reports = (path for path in sorted(folder.glob("verdicts-*.md")) if not path.is_symlink())
    expired = [path for path in reports if (expiry := _expiry(path)) is not None and expiry <= time.time()]

    def stage(files: Workspace) -> None:
        for path in expired:
            files.delete(path)

    if expired:
        apply_change("Delete expired observations", project, stage)
    return expired


def _expiry(path: Path) -> float | None:
    """When a report expires, or None if the file is not clearly one of ours."""
    try:
        fields, _ = split_frontmatter(read_text(path))
    except (AfterwordError, ValueError):
        return None
    if fields.get("generator") != GENERATOR:
        return None
    return parse_time(str(fields.get("expires_at")))
