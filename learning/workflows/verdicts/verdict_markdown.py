"""An analysis for people: the same Markdown is printed and saved."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from learning.base.strings import clip, count, short_path
from learning.text.inert import inert_block, inert_line, visible
from learning.workflows.verdicts.claims import SHORT, Check, pruned_lines
from learning.workflows.verdicts.recurring import CONFIDENCE, Analysis, Citation, Observation
from learning.workflows.verdicts.verdict_format import VerdictRecord

ADVISORY = "Advisory. This is not a source of record: it alters no verdict and sets no rule."
_TERMS = (
    "An objective is one set of acceptance criteria; each further record of it is a repeat review. "
    "A citation is `VERDICT/FINDING`: the start of a record's digest, and the id of a finding in it."
)
_MAX_OBSERVATIONS = 20
_MAX_CITATIONS = 6
_MAX_LISTED = 20
_PAIRS = {
    "repair": "the same objective, after the work was changed",
    "repeat-review": "the same work, unchanged, so the reviews disagree or the evidence was supplied",
    "possible-repair": "which may be its repair",
}


def to_markdown(analysis: Analysis, checks: list[Check]) -> str:
    rejected = analysis.store.rejected.items()
    pruned = analysis.pruned
    paragraphs = [
        "# What the verdicts show",
        ADVISORY,
        *_sample(analysis),
        *_section("Rejected", [f"{_line(name)}: {_line(why)}" for name, why in rejected]),
        *_observations(analysis),
        *_section("Seen once", [_citation(each) for each in analysis.seen_once]),
        *_section(
            "Pruned: cited before, and no longer among the valid records",
            [f"{cited.verdict[:SHORT]}/{_line(cited.finding.id)}" for cited in pruned],
        ),
        *_checks(checks, analysis),
    ]
    return "\n\n".join(paragraphs) + "\n"


def _sample(analysis: Analysis) -> Iterator[str]:
    sample = analysis.sample
    store = analysis.store
    place = f"in {_line(short_path(store.folder))}, with {len(store.rejected):,} rejected"
    if not sample:
        yield f"Sample: no valid record {place}. There is nothing to learn from until one is valid."
        return
    size = count(len(store.records), "valid record")
    if len(sample) < len(store.records):
        size = f"the last {len(sample):,} of {size}"
    verdicts = Counter(record.verdict for record in sample)
    tally = ", ".join(
        f"{verdicts[name]:,} {name}" for name in ("FAIL", "NOT_PROVEN", "PASS") if verdicts[name]
    )
    days = " to ".join(dict.fromkeys(record.validated_at[:10] for record in (sample[0], sample[-1])))
    objectives = len({record.acceptance_digest for record in sample})
    yield f"Sample: {size} {place}.\n{tally}; {_spread(objectives, len(sample) - objectives)}; {days}."
    yield _TERMS
    if silent := sum(record.failed and not record.findings for record in sample):
        yield f"Nothing can be cited from the {count(silent, 'failure')} with no finding."
    for chain in analysis.chains[-3:]:
        yield (
            f"{len(chain):,} records may be one repair chain, though their objectives differ: "
            f"{_short(chain[0])} ({chain[0].verdict}) to {_short(chain[-1])} ({chain[-1].verdict}). "
            "Each cites a failure, or soon follows one and looks at the file that it faulted."
        )
    if len(analysis.chains) > 3:
        yield f"So may {count(len(analysis.chains) - 3, 'earlier run')} of records."


def _observations(analysis: Analysis) -> Iterator[str]:
    if analysis.sample and not analysis.observations:
        yield "No finding recurs, and none is from a failure that later passed."
    for number, found in enumerate(analysis.observations[:_MAX_OBSERVATIONS], 1):
        yield f"## {number}. {_line(found.summary, 200)}"
        yield "\n".join(_facts(found))
        yield _bullets([_citation(each) for each in reversed(found.citations)], _MAX_CITATIONS)
    if (more := len(analysis.observations) - _MAX_OBSERVATIONS) > 0:
        yield f"And {count(more, 'weaker observation')}; --json has them all."


def _facts(found: Observation) -> Iterator[str]:
    records = len(found.records)
    if records > 1:
        failed = f"{found.failures:,} failed" if found.failures else "all passed"
        spread = _spread(found.objectives, found.repeat_reviews)
        yield (
            f"Recurring in {records:,} records ({failed}): {spread}. Matched by {' and '.join(found.bases)}."
        )
    else:
        yield "In 1 record."
    if found.independent == 1 < found.objectives:
        yield "These records may be one repair chain, so they count as one piece of work."
    elif found.independent < found.objectives:
        yield f"Some may be one repair chain, so they count as {found.independent:,} pieces of work."
    for pair in found.pairs[-2:]:
        yield (
            f"{pair.failure.verdict} then PASS: {_short(pair.failure)} was followed by "
            f"{_short(pair.success)}, {_PAIRS[pair.basis]}."
        )
    if found.files:
        yield f"Files: {_some(found.files)}."
    lost = [f"verdict {cited.verdict[:SHORT]}" for cited in found.pruned] + found.gone_files
    if lost:
        since = "not recurred since, so confidence is lowered" if found.decayed else "recurred since"
        yield f"Pruned, as no longer there: {_some(lost)}. It has {since}."
    yield f"Confidence: {CONFIDENCE[found.confidence]}."


def _checks(checks: list[Check], analysis: Analysis) -> Iterator[str]:
    if not checks:
        return
    yield "## Candidate checks"
    yield "Proposed by a model, for a person to weigh. The citations are verified; no check has been run."
    for check in checks:
        if check.citations:
            numbers = " and ".join(map(str, analysis.numbers_of(check.citations)))
            yield f"### For observation {numbers}" if numbers else "### For a finding seen once"
            yield inert_block(check.text)
            yield "Cites " + ", ".join(map(_handle, check.citations)) + "."
    cited = [citation for check in checks for citation in check.citations]
    covered = {number for citation in cited for number in analysis.numbers_of([citation])}
    shown = range(1, min(len(analysis.observations), _MAX_OBSERVATIONS) + 1)
    if bare := [str(number) for number in shown if number not in covered]:
        yield f"Observations with no check: {', '.join(bare)}."
    yield from _section("Pruned from the proposal", pruned_lines(checks, "check"))


def _spread(objectives: int, repeats: int) -> str:
    return f"{count(objectives, 'objective')}, {count(repeats, 'repeat review')}"


def _citation(citation: Citation) -> str:
    record = citation.record
    finding = citation.finding
    about = f"{record.verdict}, {record.validated_at[:10]}, finding digest {finding.digest[:SHORT]}"
    return f"{_handle(citation)} ({about}): {_line(finding.summary)}"


def _handle(citation: Citation) -> str:
    """What a proposal cites. An id that could not be shown as it is gives way to the finding's digest."""
    name = citation.finding.id
    if not re.fullmatch(r"[\w.:/-]{1,80}", name) or visible(name) != name:
        name = citation.finding.digest[:SHORT]
    return f"`{_short(citation.record)}/{name}`"


def _section(title: str, items: Sequence[str]) -> list[str]:
    return [f"## {title}", _bullets(items, _MAX_LISTED)] if items else []


def _bullets(items: Sequence[str], limit: int) -> str:
    lines = [f"- {item}" for item in items[:limit]]
    if len(items) > limit:
        lines.append(f"- and {len(items) - limit:,} more; --json has them all")
    return "\n".join(lines)


def _some(names: list[str]) -> str:
    listed = ", ".join(map(_line, names[:4]))
    if len(names) > 4:
        listed += f" and {len(names) - 4:,} more"
    return listed


def _short(record: VerdictRecord) -> str:
    return record.artifact_digest[:SHORT]


def _line(text: str, limit: int = 300) -> str:
    return inert_line(clip(visible(text), limit))
