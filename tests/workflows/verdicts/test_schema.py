import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from learning.workflows.verdicts.verdict_format import Invalid, parse_record
from tests.support.verdicts import finding, record, sealed, sha

GOOD = json.dumps(sealed(record("PASS")))


@pytest.mark.parametrize(
    "fields",
    [
        record("PASS"),
        record("FAIL", finding("Año \u2028 \\u2028 🙂", kind="text"), validator_context_id="author"),
        record(
            "NOT_PROVEN", author_context_id=None, freshness_attestation=None, checked=[], not_checked=["all"]
        ),
        record(validated_at="2026-03-02t09:00:00.123456789z"),
    ],
)
def test_valid_records(fields):
    assert parse_record(json.dumps(sealed(fields))).artifact_digest == sealed(fields)["artifact_digest"]


@pytest.mark.parametrize(
    ("fields", "reason"),
    [
        (record(schema_version="verdict.v3"), "unknown version 'verdict.v3'; afterword reads verdict.v2"),
        (record(Verdict="PASS"), "'Verdict': extra"),
        (record(verdict="fail"), "'verdict'"),
        (record(findings=None), "'findings'"),
        (record(criteria=[]), "'criteria'"),
        (record(checked=[""]), "'checked.0'"),
        (record(author_context_id=""), "'author_context_id'"),
        (record(acceptance_digest="a" * 64 + "\n"), "'acceptance_digest'"),
        (record("FAIL", finding("x", evidence=[])), "'findings.0.evidence_refs'"),
        (record("FAIL", {**finding("x"), "class": None}), "'findings.0.class'"),
        (record("FAIL", {**finding("x"), "kind": "a"}), "'findings.0.kind'"),
        (record(validated_at="2026-03-02T09:00:00"), "offset"),
        (record(validated_at="2026-02-31T09:00:00Z"), "validated_at"),
        (record("PASS", validator_context_id="author"), "not the same"),
        (record("PASS", author_context_id=None), "not the same"),
        (record("PASS", freshness_attestation=None), "freshness_attestation"),
        (record("PASS", criteria=record("FAIL")["criteria"]), "every criterion"),
        (record("PASS", evidence_refs=[]), "evidence_refs"),
        (record("PASS", checked=[]), "checked"),
        (record("PASS", not_checked=["docs"]), "not_checked"),
    ],
)
def test_a_good_digest_does_not_excuse_a_broken_rule(fields, reason):
    with pytest.raises(Invalid, match=reason):
        parse_record(json.dumps(sealed(fields)))


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (GOOD.replace("the change", "everything"), "does not match artifact_digest"),
        (GOOD.replace('"source"', '"source": "caller", "source"'), '"source" appears twice'),
        (GOOD.replace("+00:00", "\\ud800"), "Unicode"),
        (GOOD + "{}", "not valid JSON"),
        (GOOD[:-9], "not valid JSON"),
        ("", "not valid JSON"),
        ("[]", "not a JSON object"),
        ("{}", "no schema_version"),
        pytest.param("[" * 500_000, "nested too deeply|not valid JSON", id="deep"),
    ],
)
def test_damaged_text(text, reason):
    with pytest.raises(Invalid, match=reason):
        parse_record(text)


def test_a_finding_is_digested_as_a_record_is():
    (parsed,) = parse_record(json.dumps(sealed(record("FAIL", finding("é", kind="k"))))).findings
    assert parsed.digest == sha('{"class":"k","evidence_refs":["probe:run"],"id":"f1","summary":"é"}')


@given(st.integers(0, len(GOOD) - 1), st.text(max_size=3))
def test_an_edit_is_rejected_unless_it_changes_nothing(at, new):
    text = GOOD[:at] + new + GOOD[at + 1 :]
    try:
        parse_record(text)
    except Invalid:
        return
    assert json.loads(text) == json.loads(GOOD)
