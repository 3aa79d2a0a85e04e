"""Carry out the user's decisions: the rules, then the accumulator, then the cleanup, as one change."""

from __future__ import annotations

import re
import textwrap
import time
from dataclasses import replace
from pathlib import Path

from pydantic import BaseModel

from learning.base.clock import today
from learning.base.errors import AfterwordError
from learning.base.strings import short_path
from learning.changes.applying import Change, apply_change
from learning.changes.edits import ReplacePassage
from learning.changes.workspace import Workspace
from learning.consent.kinds import PlanKind
from learning.consent.plans import Choice, Decision, Plan
from learning.hosts.project import Project
from learning.secrets.redact import redact
from learning.text.inert import visible
from learning.workflows.prose import findings, tables
from learning.workflows.prose.accumulator import PatternSeen, Standing, read_accumulator, update
from learning.workflows.prose.cases import AnalysedPiece, Case, RuleEvent, earlier_analysis, record_analysis
from learning.workflows.prose.locations import accumulator_path, data_path
from learning.workflows.prose.rule_book import progress
from learning.workflows.prose.snapshots import clear_away, findings_text, load_manifest
from learning.workflows.prose.style_rules import change_rule, defused

_VERDICTS = {"accept": "approved", "edit": "modified", "reject": "rejected", "skip": "deferred"}
_OUTCOMES: dict[str, Standing] = {
    "accept": "graduated",
    "edit": "graduated",
    "reject": "rejected",
    "skip": "hold",
}
_BULLET = re.compile(r"\s*(?:[-*+]|\d+\.) ")


class Recommendation(BaseModel):
    """A plan's item: an edit to a target, whose new text is `head + wording + tail`.

    The user can replace the wording.
    """

    sighting: PatternSeen
    edit: ReplacePassage
    head: str = ""  # the neighbour above, if the wording is added after one
    tail: str = ""  # or the neighbour below
    checks: str = ""  # if it is a check for the reviewer, the target of the rule that it checks
    permits: bool = False

    @property
    def wording(self) -> str:
        return self.edit.new.removeprefix(self.head).removesuffix(self.tail)

    def reworded(self, users_wording: str) -> Recommendation:
        """The same, with the user's wording if they gave one.

        People type a rule without its bullet, and without the neighbour that it was to follow.
        """
        if not users_wording:
            return self
        text = defused(users_wording, self.sighting.target)
        if (bullet := _BULLET.match(self.wording)) and not _BULLET.match(text):
            text = bullet[0] + text
        if self.edit.old.strip() in text:
            new = text + _final_newlines(self.edit.old)
        else:
            new = self.head + text + _final_newlines(self.wording) + self.tail
        return self.model_copy(update={"edit": replace(self.edit, new=new)})


class PieceRecord(BaseModel):
    """What is recorded of a piece whatever the user decides."""

    analysis: AnalysedPiece
    sets: list[str]
    sightings: list[PatternSeen]


def learn(piece: PieceRecord, choice: Choice[Recommendation], files: Workspace) -> list[str]:
    """Stage all that follows from a piece and the user's decisions on it, and return lines to print."""
    earlier = earlier_analysis(piece.analysis)
    if earlier and set(piece.analysis.edits) <= set(earlier.edits):
        raise AfterwordError(
            f"These edits were already learned from, on {earlier.date}", "Nothing was changed."
        )
    lines = []
    sightings = list(piece.sightings)
    analysis = piece.analysis.model_copy(deep=True)
    for decision in choice:
        lines.append(_carry_out(decision, files))
        analysis.rules += _rule_events(decision)
        if not decision.item.data.checks:
            sightings.append(replace(decision.item.data.sighting, outcome=_OUTCOMES[decision.verdict]))
    lines += _accumulate(files, sightings, earlier.patterns if earlier else None)
    analysis.date = today()
    analysis.patterns = [sighting.name for sighting in sightings]
    record_analysis(files, analysis)
    _keep_summary(files, piece, choice)
    clear_away(files, piece.sets)
    if piece.sets:
        lines.append("Cleared the piece's snapshots, and kept a summary of the decisions.")
    return lines


def count_unedited(case: Case, project: Project) -> None:
    """Count a piece that needed no edit, once. It keeps its snapshots, since the writer may yet edit it."""
    if not earlier_analysis(case.analysis):
        piece = PieceRecord(analysis=case.analysis, sets=[], sightings=[])
        apply_change(case.label, project, lambda files: learn(piece, [], files))


def _stage(
    plan: Plan[Recommendation, PieceRecord], choice: Choice[Recommendation], files: Workspace
) -> list[str]:
    return learn(plan.data, choice, files)


def _finish(
    plan: Plan[Recommendation, PieceRecord], choice: Choice[Recommendation], change: Change
) -> list[str]:
    return progress(plan.data.analysis)


KIND = PlanKind("prose", item=Recommendation, shared=PieceRecord, stage=_stage, finish=_finish)


def _rule_events(decision: Decision[Recommendation]) -> list[RuleEvent]:
    """What the rule book needs to know of a decision."""
    proposed = decision.item.data
    wording = proposed.reworded(decision.text).wording
    event = RuleEvent(
        what="permitted" if proposed.permits else "adopted",
        name=proposed.sighting.name,
        target=proposed.checks or proposed.sighting.target,
        wording=wording,
        time=time.time(),
    )
    if proposed.checks and decision.verdict != "skip":
        event.what = "check added" if decision.accepted else "check refused"
        return [event]
    return [event] if decision.accepted and wording.strip() else []


def _carry_out(decision: Decision[Recommendation], files: Workspace) -> str:
    """Change the rule if the user agreed, and say what became of it."""
    line = f"{_VERDICTS[decision.verdict].capitalize()}: {decision.item.title}"
    if not decision.accepted:
        return line
    agreed = decision.item.data.reworded(decision.text)
    written = change_rule(files, agreed.edit, agreed.sighting.name)
    line += " → " + " and ".join(files.project.show(path) for path in written)
    if decision.text:
        line += f", which now says:\n{textwrap.indent(visible(agreed.edit.new).strip(), '    ')}"
    return line


def _final_newlines(text: str) -> str:
    return text.removeprefix(text.rstrip("\n"))


def _accumulate(files: Workspace, sightings: list[PatternSeen], counted: list[str] | None) -> list[str]:
    """Update the accumulator, and say what it now watches for and what it has dropped."""
    old = files.read(accumulator_path()) or ""
    new = update(old, sightings, counted)
    files.write(accumulator_path(), new, undo="if-untouched")  # each later piece rewrites its counts
    before = read_accumulator(old)
    after = read_accumulator(new)
    seen = [before.find(sighting.name) for sighting in sightings]
    watched = [held.name for held in after.observations if not held.rejected]
    forgotten = [held.name for held in before.observations if held not in seen and not after.find(held.name)]
    lines = []
    if watched:
        lines.append(visible(f"Watched for in later pieces: {'; '.join(watched)}."))
    if forgotten:
        lines.append(visible(f"Forgotten, not having come up again: {'; '.join(forgotten)}."))
    return lines


def _keep_summary(files: Workspace, piece: PieceRecord, choice: Choice[Recommendation]) -> None:
    """Add the decisions on advisories and rules to `decisions.md`, since the snapshots are about to go."""
    lines = []
    for entry in load_manifest().snapshots:
        if entry.post_review in piece.sets:
            lines += findings.summary(redact(findings_text(entry)))
    for decision in choice:
        lines.append(f'- Rule "{decision.item.title}": {_VERDICTS[decision.verdict]}')
    if not lines:
        return
    path = data_path("learning", "decisions.md")
    earlier = files.read(path) or "# Decisions"
    title = f"## {today()} {tables.escape(short_path(Path(piece.analysis.file)))}"
    files.write(path, "\n".join([earlier.rstrip(), "", title, "", *lines, ""]))
