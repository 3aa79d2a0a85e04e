"""Reviews for scripts."""

from __future__ import annotations

from typing import Any

from learning.workflows.verdicts.reviews.asks import Ask
from learning.workflows.verdicts.reviews.remarks import Remark, Remarks


def reviews_json(remarks: Remarks, asks: list[Ask]) -> dict[str, Any]:
    sample = remarks.sample
    return {
        "repository": sample.repository,
        "pull_requests": {"total": sample.total, "sampled": sample.numbers, "unread": sample.unread},
        "problem": sample.problem or None,
        "left_out": remarks.left_out,
        "remarks": [_remark(remark) for remark in remarks.kept],
        "asks": [_ask(ask) for ask in asks if ask.citations],
        "unresolved": [
            {"citation": written, "reason": why} for ask in asks for written, why in ask.unresolved.items()
        ],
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
