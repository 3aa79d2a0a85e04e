"""Tie a candidate to what it cites. The model gives numbers and quotations; code looks them up and counts."""

from __future__ import annotations

from dataclasses import replace

from learning.base.strings import clip
from learning.documents.rule_dates import written_at
from learning.documents.written_rules import WrittenRule, files_that_apply, rule_quoted, rules_in
from learning.evidence.numbered import Citable, Sources
from learning.hosts.project import Project
from learning.workflows.aprende.candidates import Candidate
from learning.workflows.aprende.draft import DraftCandidate
from learning.workflows.aprende.mending import files_saying
from learning.workflows.aprende.phrases import Phrases

_MAX_MENTIONS = 200


def grounded(
    drafted: list[DraftCandidate], sources: Sources, project: Project, say: Phrases
) -> list[Candidate]:
    rules: list[WrittenRule] = []
    if any(draft.rule for draft in drafted):
        rules = [rule for path in files_that_apply(project) for rule in rules_in(path)]
    candidates = []
    for draft in drafted:
        candidate = Candidate(**draft.model_dump(exclude={"cites", "rule"}))
        if draft.cites:
            candidate = _with_citations(candidate, sources.cited(draft.cites))
        if draft.rule:
            candidate = _enforcing(candidate, rule_quoted(draft.rule, rules), draft.rule, project, say)
        if draft.replaces:
            paths = files_saying(draft.replaces, project)
            is_shared = paths[0].is_relative_to(project.worktree)
            scope = "project" if is_shared else "global"
            candidate = replace(candidate, mends=list(map(str, paths)), scope=scope)
        candidates.append(candidate)
    return candidates


def _with_citations(candidate: Candidate, cited: list[Citable]) -> Candidate:
    refs = [mention.ref for source in cited for mention in source.mentions]
    spoken = [source for source in cited if source.is_spoken]
    mentions = [[*mention, clip(source.text, 160)] for source in spoken for mention in source.mentions]
    return replace(
        candidate,
        refs=list(dict.fromkeys([*candidate.refs, *refs]))[:_MAX_MENTIONS],
        mentions=mentions[:_MAX_MENTIONS],
        conversations=len({mention.conversation for source in cited for mention in source.mentions}),
        source_excerpt=candidate.source_excerpt or (spoken or cited)[0].text,
    )


def _enforcing(
    candidate: Candidate, rule: WrittenRule, quote: str, project: Project, say: Phrases
) -> Candidate:
    """The rule itself says what the lesson's four parts would."""
    place = f"{project.show(rule.path)}:{rule.line}"
    return replace(
        candidate,
        rule=rule.pointer(project),
        rule_place=place,
        rule_written=written_at(rule.path, rule.line),
        what=candidate.what or say("rule what", project.show(rule.path)),
        why=candidate.why or say("rule why", project.show(rule.path)),
        avoid=candidate.avoid or quote,
        detect=candidate.detect or say("rule detect"),
    )
