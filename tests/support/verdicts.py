"""Make verdict.v2 records. The digest is worked out here too, so that the product's is checked against it."""

import hashlib
import json
from datetime import datetime, timedelta, timezone
from pathlib import Path

START = datetime(2026, 3, 2, 9, tzinfo=timezone.utc)


def sha(text):
    return hashlib.sha256(text.encode()).hexdigest()


def finding(summary, name="f1", kind=None, evidence=("probe:run",)):
    return {
        "id": name,
        "summary": summary,
        "evidence_refs": list(evidence),
        **({"class": kind} if kind else {}),
    }


def record(result="FAIL", *findings, hour=0, objective=None, subject=None, **fields):
    """By default each hour has an objective and a subject of its own."""
    return {
        "schema_version": "verdict.v2",
        "acceptance_digest": sha(objective or f"objective {hour}"),
        "subject_manifest_digest": sha(subject or f"subject {hour}"),
        "author_context_id": "author",
        "validator_context_id": "validator",
        "freshness_attestation": {"source": "runtime", "attester_identity": "ci"},
        "verdict": result,
        "criteria": [{"id": "works", "result": result, "evidence_refs": ["probe:run"]}],
        "findings": list(findings),
        "evidence_refs": ["probe:run"],
        "checked": ["the change"],
        "not_checked": [],
        "validated_at": (START + timedelta(hours=hour)).isoformat(),
        **fields,
    }


def sealed(fields):
    canonical = json.dumps(fields, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    return {**fields, "artifact_digest": sha(canonical)}


class Verdicts:
    """The records of one checkout."""

    def __init__(self, checkout):
        self.folder = Path(checkout, ".agents", "ao", "verdicts", "sha256")
        self.folder.mkdir(parents=True, exist_ok=True)

    def add(self, *args, **fields):
        """Takes what `record` takes, and returns the digest."""
        content = sealed(record(*args, **fields))
        text = json.dumps(content, indent=2, ensure_ascii=False)
        self.path(content["artifact_digest"]).write_text(text + "\n", encoding="utf-8")
        return content["artifact_digest"]

    def path(self, digest):
        return self.folder / f"{digest}.json"
