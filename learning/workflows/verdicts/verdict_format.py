"""The verdict.v2 format: its fields, the rules for a PASS, its digest, and the files that it refers to."""

import hashlib
import json
import os
import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Literal, Optional

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from learning.base.dates import parse_time
from learning.base.strings import clip
from learning.consent.drafts import without_repeats
from learning.secrets.redact import redact

VERSION = "verdict.v2"

Text = Annotated[str, Field(min_length=1)]
Digest = Annotated[str, Field(pattern="^[0-9a-f]{64}$")]
Result = Literal["PASS", "FAIL", "NOT_PROVEN"]

_RFC_3339 = re.compile(r"(?ai)\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:\d\d)")

# A relative path with an extension, then perhaps `#anchor`, `:line` or `::symbol`.
_FILE = re.compile(r"(?:file:|path:)?(?:\./)?((?:[\w.@+-]+/)*[\w.@+-]+\.[A-Za-z]\w{0,5})(?:#.*|:\d.*|::.*)?")


class Invalid(Exception):
    """Why some JSON is not a verdict.v2 record."""


class _ExactKeys(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid")


class Attestation(_ExactKeys):
    source: Literal["runtime", "caller"]
    attester_identity: Text


class Criterion(_ExactKeys):
    id: Text
    result: Result
    evidence_refs: list[Text]
    reason: str = ""


class VerdictFinding(_ExactKeys):
    id: Text
    kind: Text = Field(default="", alias="class")
    summary: Text
    evidence_refs: list[Text] = Field(min_length=1)

    @property
    def digest(self) -> str:
        return digest_of(self.model_dump(by_alias=True, exclude_unset=True))


class VerdictRecord(_ExactKeys):
    schema_version: Literal["verdict.v2"]
    artifact_digest: Digest
    acceptance_digest: Digest  # names the objective
    subject_manifest_digest: Digest  # names the work that was judged
    verdict: Result
    validated_at: str
    author_context_id: Optional[Text]
    validator_context_id: Optional[Text]
    freshness_attestation: Optional[Attestation]
    criteria: list[Criterion] = Field(min_length=1)
    findings: list[VerdictFinding]
    evidence_refs: list[Text]
    checked: list[Text]
    not_checked: list[Text]

    @property
    def failed(self) -> bool:
        return self.verdict != "PASS"

    @cached_property
    def at(self) -> float:
        return parse_time(self.validated_at) or 0.0


def digest_of(value: dict[str, Any]) -> str:
    """SHA-256 of the canonical JSON, which leaves out `artifact_digest`."""
    content = {key: item for key, item in value.items() if key != "artifact_digest"}
    canonical = json.dumps(content, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    return hashlib.sha256(canonical.encode()).hexdigest()


def parse_record(text: str) -> VerdictRecord:
    """Raises `Invalid`, with the first reason."""
    data = _parse_object(text)
    version = data.get("schema_version")
    if version != VERSION:
        found = "no schema_version" if version is None else f"unknown version {_quote(version)}"
        raise Invalid(f"{found}; afterword reads {VERSION}")
    try:
        record = VerdictRecord.model_validate(data)
        digest = digest_of(data)
    except ValidationError as error:
        first = error.errors()[0]
        raise Invalid(f"{_quote('.'.join(map(str, first['loc'])))}: {first['msg'].lower()}") from None
    except UnicodeEncodeError:
        raise Invalid("it holds text that is not valid Unicode") from None
    if not _RFC_3339.fullmatch(record.validated_at) or parse_time(record.validated_at) is None:
        raise Invalid("validated_at is not an RFC 3339 time with an offset")
    if not record.failed and (lack := next(_lacks_for_a_pass(record), None)):
        raise Invalid(f"a PASS needs {lack}")
    if digest != record.artifact_digest:
        raise Invalid("its content does not match artifact_digest, so it changed after it was sealed")
    return record


def _parse_object(text: str) -> dict[str, Any]:
    try:
        data = json.loads(text, object_pairs_hook=without_repeats)
    except RecursionError:
        raise Invalid("its JSON is nested too deeply") from None
    except ValueError as error:
        raise Invalid(f"not valid JSON ({error})") from None
    if not isinstance(data, dict):
        raise Invalid("not a JSON object")
    return data


def _lacks_for_a_pass(record: VerdictRecord) -> Iterator[str]:
    if len({record.author_context_id, record.validator_context_id} - {None}) < 2:
        yield "an author and a validator who are not the same"
    if not record.freshness_attestation:
        yield "a freshness_attestation"
    if not all(each.result == "PASS" and each.evidence_refs for each in record.criteria):
        yield "every criterion to pass, with evidence"
    if not record.evidence_refs:
        yield "evidence_refs"
    if not record.checked:
        yield "something in checked"
    if record.not_checked:
        yield "not_checked to be empty"


def _quote(value: object) -> str:
    return ascii(clip(redact(str(value)), 60))


def files_in(references: Iterable[str]) -> list[str]:
    matches = (_FILE.fullmatch(reference) for reference in references if len(reference) < 500)
    return list(dict.fromkeys(match[1] for match in matches if match and ".." not in match[1].split("/")))


def is_gone(file: str, checkout: Optional[Path]) -> bool:
    """Whether a file is missing. A bare name could be in any folder, so only a path can be."""
    return checkout is not None and "/" in file and not os.path.lexists(checkout / file)
