"""An analysis of verdicts, and a sample of reviews, for scripts."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from typing import Any

from learning.secrets.redact import redact, redact_all
from learning.workflows.verdicts.claims import Ask, Check
from learning.workflows.verdicts.recurring import CONFIDENCE, Analysis, Citation, Cited, Observation
from learning.workflows.verdicts.remarks import Remark, Remarks


def to_json(analysis: Analysis, checks: list[Check]) -> dict[str, Any]:
    sample = analysis.sample
    store = analysis.store
    objectives = len({record.acceptance_digest for record in sample})
    verdicts = Counter(record.verdict for record in sample)
    return {
        "advisory": True,
        "folder": store.folder,
        "sample": {
            "valid": len(sample),
            "rejected": len(store.rejected),
            "older": len(store.records) - len(sample),
            "verdicts": {name: verdicts[name] for name in ("FAIL", "NOT_PROVEN", "PASS")},
            "objectives": objectives,
            "repeat_reviews": len(sample) - objectives,
        },
        "rejected": [{"file": redact(name), "reason": why} for name, why in store.rejected.items()],
        "repair_chains": [[record.artifact_digest for record in chain] for chain in analysis.chains],
        "observations": [_observation(found) for found in analysis.observations],
        "seen_once": [
            {**_citation(one), "summary": redact(one.finding.summary)} for one in analysis.seen_once
        ],
        "pruned": [_lost(cited) for cited in analysis.pruned],
        "checks": [_check(check, analysis) for check in checks if check.citations],
        "unresolved": _unresolved(checks),
    }


def _observation(found: Observation) -> dict[str, Any]:
    return {
        "summary": redact(found.summary),
        "recurring": len(found.records) > 1,
        "confidence": CONFIDENCE[found.confidence],
        "matched_by": found.bases,
        "records": len(found.records),
        "failures": found.failures,
        "objectives": found.objectives,
        "repeat_reviews": found.repeat_reviews,
        "possible_repair_chain": found.independent < found.objectives,
        "pairs": [
            {
                "failed": pair.failure.artifact_digest,
                "passed": pair.success.artifact_digest,
                "basis": pair.basis,
            }
            for pair in found.pairs
        ],
        "citations": [_citation(each) for each in found.citations],
        "files": redact_all(found.files),
        "pruned": [_lost(cited) for cited in found.pruned],
        "pruned_files": redact_all(found.gone_files),
    }


def _check(check: Check, analysis: Analysis) -> dict[str, Any]:
    citations = [_citation(each) for each in check.citations]
    return {"check": check.text, "observations": analysis.numbers_of(check.citations), "citations": citations}


def _citation(citation: Citation) -> dict[str, str]:
    return {
        "verdict": citation.record.artifact_digest,
        "finding": redact(citation.finding.id),
        "finding_digest": citation.finding.digest,
        "result": citation.record.verdict,
    }


def _lost(cited: Cited) -> dict[str, str]:
    return {"verdict": cited.verdict, "finding": cited.finding.id}


def reviews_json(remarks: Remarks, asks: list[Ask]) -> dict[str, Any]:
    sample = remarks.sample
    return {
        "repository": sample.repository,
        "pull_requests": {"total": sample.total, "sampled": sample.numbers, "unread": sample.unread},
        "problem": sample.problem or None,
        "left_out": remarks.left_out,
        "remarks": [_remark(remark) for remark in remarks.kept],
        "asks": [_ask(ask) for ask in asks if ask.citations],
        "unresolved": _unresolved(asks),
    }


def _remark(remark: Remark) -> dict[str, Any]:
    return {
        "id": remark.handle,
        "pull_request": remark.pull.number,
        "kind": remark.kind,
        "state": remark.state or None,
        "path": remark.thread.path if remark.thread else None,
        "comments": [
            {
                "by": each.login,
                "role": remark.role(each),
                "time": each.created_at,
                "url": each.url,
                "body": each.body,
            }
            for each in remark.comments
        ],
    }


def _ask(ask: Ask) -> dict[str, Any]:
    return {
        "ask": ask.text,
        "check": ask.check or None,
        "pull_requests": ask.pulls,
        "changes_requested": ask.pulls_held_up,
        "asked_by": ask.askers,
        "confidence": ask.confidence,
        "citations": [
            {"id": each.remark.handle, "quote": each.quote, "url": each.comment.url} for each in ask.citations
        ],
    }


def _unresolved(claims: Iterable[Check | Ask]) -> list[dict[str, str]]:
    unresolved = []
    for claim in claims:
        unresolved += [{"citation": written, "reason": why} for written, why in claim.unresolved.items()]
    return unresolved
