"""From a store of records to observations, each bound to the findings that it rests on.

What a run cites is remembered, so that a later run can tell which citations no longer resolve.
"""

from __future__ import annotations

import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from learning.base.clock import DAY
from learning.base.home import ensure_home, home_path, project_key
from learning.base.store import read_json, write_private
from learning.secrets.redact import redact_all
from learning.workflows.verdicts.clusters import cluster
from learning.workflows.verdicts.lineage import FailThenPass, Lineage
from learning.workflows.verdicts.verdict_format import VerdictFinding, VerdictRecord, files_in, is_gone
from learning.workflows.verdicts.verdict_store import Store

KEEP_DAYS = 30
MAX_REMEMBERED = 2000
BY_THE_MODEL = "the model"

CONFIDENCE = ("very low", "low", "medium", "high")  # 1, 2, and 3 or more independent pieces of work


class Cited(BaseModel):
    """A citation, as it stood the last time that it resolved."""

    verdict: str
    finding: VerdictFinding  # redacted; it finds the observation again, and its words are never shown
    confidence: int = Field(ge=0, le=3)
    newest: float  # the time of the newest record then: one that is newer still has come since
    seen: float


_LIST = TypeAdapter(list[Cited])


def _recall_citations(folder: Path) -> list[Cited]:
    try:
        earlier = _LIST.validate_python(read_json(_path(folder), []))
    except (ValidationError, OSError):
        return []
    return [cited for cited in earlier if time.time() - cited.seen < KEEP_DAYS * DAY]


def _remember_citations(folder: Path, citations: Iterable[Cited]) -> None:
    """Store what was cited. Of two for one finding, the later is kept."""
    kept = {(cited.verdict, cited.finding.id): cited for cited in citations}.values()
    freshest = sorted(kept, key=lambda cited: -cited.seen)[:MAX_REMEMBERED]
    with suppress(OSError):  # in a read-only sandbox the report is still worth printing
        ensure_home()
        write_private(_path(folder), _LIST.dump_json(freshest, by_alias=True, exclude_unset=True))


def _path(folder: Path) -> str:
    return home_path("cache", f"verdicts-{project_key(folder)}.json")


@dataclass(frozen=True)
class Citation:
    record: VerdictRecord
    finding: VerdictFinding


@dataclass(frozen=True)
class Observation:
    citations: list[Citation]  # oldest first
    bases: list[str]  # what made its findings one cluster
    independent: int  # its objectives, with those of a possible repair chain counted as one
    pairs: list[FailThenPass]
    files: list[str]
    gone_files: list[str]
    pruned: list[Cited]
    decayed: bool  # a source is gone, and the finding has not recurred since
    title: str = ""  # what the model calls it

    @property
    def summary(self) -> str:
        return self.title or self.citations[-1].finding.summary

    def holds(self, citations: Iterable[Citation]) -> bool:
        return all(citation in self.citations for citation in citations)

    @property
    def records(self) -> list[VerdictRecord]:
        return list({each.record.artifact_digest: each.record for each in self.citations}.values())

    @property
    def failures(self) -> int:
        return sum(record.failed for record in self.records)

    @property
    def objectives(self) -> int:
        return len({record.acceptance_digest for record in self.records})

    @property
    def repeat_reviews(self) -> int:
        return len(self.records) - self.objectives

    @property
    def confidence(self) -> int:
        """An index into `CONFIDENCE`."""
        earned = min(self.independent, 3)
        if not self.decayed:
            return earned
        if self.pruned:
            return max(min(earned, *(cited.confidence - 1 for cited in self.pruned)), 0)
        return earned - 1


@dataclass(frozen=True)
class Analysis:
    store: Store
    sample: list[VerdictRecord]  # oldest first
    chains: list[list[VerdictRecord]]
    observations: list[Observation]  # failures first
    seen_once: list[Citation]
    pruned: list[Cited]

    def numbers_of(self, citations: list[Citation]) -> list[int]:
        """The number, from 1, of each observation that holds all of these findings."""
        return [number for number, found in enumerate(self.observations, 1) if found.holds(citations)]


def analyse(store: Store, last: int) -> Analysis:
    sample = store.records[-last:]
    lineage = Lineage(sample)
    earlier = _recall_citations(store.folder)
    present = {record.artifact_digest for record in store.records}
    pruned = [cited for cited in earlier if cited.verdict not in present]

    observations = []
    seen_once = []
    for found in _candidates(store, sample, lineage, pruned):
        if len(found.records) > 1 or found.pairs or found.pruned:
            observations.append(found)
        else:
            seen_once += found.citations
    observations.sort(key=_rank, reverse=True)
    seen_once.sort(key=lambda each: (not each.record.failed, -each.record.at))

    _remember_citations(store.folder, [*earlier, *islice(_cited(observations, sample), MAX_REMEMBERED)])
    return Analysis(store, sample, lineage.chains(), observations, seen_once, pruned)


def with_pattern(analysis: Analysis, citations: list[Citation], title: str) -> Analysis:
    """The analysis, in which findings that the model cites together are an observation.

    Their words may share nothing, so only the model sees the cause. The counts are still made here.
    """
    if len(citations) < 2 or analysis.numbers_of(citations):
        return analysis
    observations = []
    lost: list[Cited] = []
    for found in analysis.observations:
        if all(each in citations for each in found.citations):
            lost += found.pruned
        else:
            observations.append(found)
    in_order = sorted(citations, key=lambda each: each.record.at)
    pattern = _observe(in_order, [BY_THE_MODEL], lost, analysis.store, Lineage(analysis.sample))
    observations.append(replace(pattern, title=title))
    folder = analysis.store.folder
    _remember_citations(folder, [*_recall_citations(folder), *_cited([pattern], analysis.sample)])
    return replace(
        analysis,
        observations=sorted(observations, key=_rank, reverse=True),
        seen_once=[each for each in analysis.seen_once if each not in citations],
    )


def _candidates(
    store: Store, sample: list[VerdictRecord], lineage: Lineage, pruned: list[Cited]
) -> Iterator[Observation]:
    live = [Citation(record, finding) for record in sample for finding in record.findings]
    # Lost findings are clustered along with the others, which tells whose citations they were.
    for group in cluster([each.finding for each in live] + [each.finding for each in pruned]):
        citations = [live[index] for index in group.members if index < len(live)]
        lost = [pruned[index - len(live)] for index in group.members if index >= len(live)]
        if citations:
            yield _observe(citations, sorted(group.bases), lost, store, lineage)


def _observe(
    citations: list[Citation], bases: list[str], lost: list[Cited], store: Store, lineage: Lineage
) -> Observation:
    files = files_in(reference for each in citations for reference in each.finding.evidence_refs)
    gone = {file for file in files if is_gone(file, store.checkout)}
    latest = citations[-1]
    has_not_recurred = any(latest.record.at <= cited.newest for cited in lost)
    points_at_nothing = not gone.isdisjoint(files_in(latest.finding.evidence_refs))
    digests = dict.fromkeys(each.record.artifact_digest for each in citations)
    return Observation(
        citations=citations,
        bases=bases,
        independent=len({lineage.work_of(each.record) for each in citations}),
        pairs=[lineage.pairs[digest] for digest in digests if digest in lineage.pairs],
        files=[file for file in files if file not in gone],
        gone_files=sorted(gone),
        pruned=lost,
        decayed=has_not_recurred or points_at_nothing,
    )


def _rank(found: Observation) -> tuple[object, ...]:
    """Greater for an observation that teaches more."""
    failures = found.failures
    recurs = len(found.records) > 1
    newest = found.citations[-1].record.at
    return failures > 0, failures > 1, bool(found.pairs), recurs, found.independent, failures, newest


def _cited(observations: list[Observation], sample: list[VerdictRecord]) -> Iterator[Cited]:
    now = time.time()
    for found in observations:
        confidence = found.confidence
        for each in reversed(found.citations):
            finding = redact_all(each.finding.model_dump(by_alias=True, exclude_unset=True))
            finding.update(summary=finding["summary"][:1000], evidence_refs=finding["evidence_refs"][:10])
            yield Cited(
                verdict=each.record.artifact_digest,
                finding=finding,
                confidence=confidence,
                newest=sample[-1].at,
                seen=now,
            )
