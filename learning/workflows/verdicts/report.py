"""One report from both kinds of evidence: verdict records, and the reviews of pull requests."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from learning.hosts.project import Project
from learning.workflows.verdicts.as_json import to_json
from learning.workflows.verdicts.as_markdown import to_markdown
from learning.workflows.verdicts.checks import Check, ChecksDraft, verify
from learning.workflows.verdicts.observations import Analysis, analyse
from learning.workflows.verdicts.reviews.as_json import reviews_json
from learning.workflows.verdicts.reviews.as_text import asks_markdown
from learning.workflows.verdicts.reviews.asks import Ask, verify_asks
from learning.workflows.verdicts.reviews.remarks import Remarks
from learning.workflows.verdicts.store import NoRecords, find_folder, read_records


@dataclass
class AdvisoryReport:
    analysis: Analysis | None = None
    checks: list[Check] = field(default_factory=list)
    remarks: Remarks | None = None
    asks: list[Ask] = field(default_factory=list)

    @property
    def resolves(self) -> bool:
        return not any(each.unresolved for each in self.checks) and not any(
            ask.unresolved for ask in self.asks
        )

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
        report.analysis = analyse(read_records(find_folder(project, folder)), last)
    except NoRecords:
        if not remarks or proposed.checks:
            raise
    else:
        report.checks = verify(proposed, report.analysis)
    return report
