"""How records follow from one another: repair chains, and failures that a pass then closed.

One `acceptance_digest` is one objective. But a loop that writes new acceptance criteria for each repair gives
one piece of work many digests, and counting those as separate objectives would overstate a pattern.
"""

from __future__ import annotations

import re
from collections import defaultdict, deque
from dataclasses import dataclass
from pathlib import PurePosixPath

from learning.workflows.verdicts.verdict_format import VerdictRecord, files_in

REPAIR_WINDOW = 12 * 60 * 60
_OPEN_FAILURES = 20  # how many recent failures a record is compared with
_DIGEST = re.compile("[0-9a-f]{64}")


@dataclass(frozen=True)
class FailThenPass:
    failure: VerdictRecord
    success: VerdictRecord

    @property
    def basis(self) -> str:
        if self.failure.acceptance_digest != self.success.acceptance_digest:
            return "possible-repair"
        same_work = self.failure.subject_manifest_digest == self.success.subject_manifest_digest
        return "repeat-review" if same_work else "repair"


class Lineage:
    """Built from records in order of time."""

    def __init__(self, records: list[VerdictRecord]) -> None:
        self.pairs: dict[str, FailThenPass] = {}  # by the failure's digest
        self._merged: dict[str, str] = {}  # objective -> an earlier objective of the same work
        self._records = records
        unpassed: dict[str, list[VerdictRecord]] = defaultdict(list)
        failures: dict[str, VerdictRecord] = {}
        recent: deque[tuple[VerdictRecord, list[str]]] = deque(maxlen=_OPEN_FAILURES)
        for record in records:
            earlier = _repaired_by(record, failures, recent)
            if earlier and self.work_of(earlier) != self.work_of(record):
                self._merged[self.work_of(record)] = self.work_of(earlier)
            if record.failed:
                unpassed[record.acceptance_digest].append(record)
                failures[record.artifact_digest] = record
                recent.appendleft((record, _names_at_fault(record)))
                continue
            for failure in unpassed.pop(record.acceptance_digest, []):
                self.pairs[failure.artifact_digest] = FailThenPass(failure, record)
            if earlier:
                self.pairs.setdefault(earlier.artifact_digest, FailThenPass(earlier, record))
            # A pass ends its chain: a later failure on the same file is a new piece of work.
            still_open = [each for each in recent if self.work_of(each[0]) != self.work_of(record)]
            recent = deque(still_open, maxlen=_OPEN_FAILURES)

    def work_of(self, record: VerdictRecord) -> str:
        """A key that is equal for records of one objective or of one possible repair chain."""
        key = record.acceptance_digest
        while (parent := self._merged.get(key)) is not None:
            self._merged[key] = self._merged.get(parent, parent)
            key = parent
        return key

    def chains(self) -> list[list[VerdictRecord]]:
        """Runs of records that look like one piece of work, though their objectives differ."""
        groups: dict[str, list[VerdictRecord]] = defaultdict(list)
        for record in self._records:
            groups[self.work_of(record)].append(record)
        return [group for group in groups.values() if len({each.acceptance_digest for each in group}) > 1]


def _repaired_by(
    record: VerdictRecord, failures: dict[str, VerdictRecord], recent: deque[tuple[VerdictRecord, list[str]]]
) -> VerdictRecord | None:
    """The failure that this record cites, or that it soon follows while looking at the same file."""
    references = [reference for each in record.criteria for reference in each.evidence_refs]
    references += [reference for each in record.findings for reference in each.evidence_refs]
    text = "\n".join([*record.evidence_refs, *record.checked, *references])
    for digest in _DIGEST.findall(text):
        if digest in failures:
            return failures[digest]
    for failure, names in recent:
        if record.at - failure.at > REPAIR_WINDOW:
            break
        if any(name in text for name in names):
            return failure
    return None


def _names_at_fault(record: VerdictRecord) -> list[str]:
    """The files that its findings point at. One with a distinctive name is also known by that alone."""
    files = files_in(reference for finding in record.findings for reference in finding.evidence_refs)
    stems = {file: PurePosixPath(file).stem for file in files[:50]}
    return [stem if len(stem) >= 12 else file for file, stem in stems.items()]
