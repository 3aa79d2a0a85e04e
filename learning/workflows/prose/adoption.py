"""Carry out the user's decisions: the rules, then the accumulator, then the cleanup, as one change."""

from __future__ import annotations

import re
import textwrap
from dataclasses import replace
from pathlib import Path

from learning.base.clock import today
from learning.base.errors import AfterwordError
from learning.base.strings import short_path
from learning.changes.workspace import Workspace
from learning.consent.handler import nothing_to_finish
from learning.consent.plans import Choice, Decision, Plan
from learning.secrets.redact import redact
from learning.text.inert import visible
from learning.workflows.prose import cases, findings, tables
from learning.workflows.prose.accumulator import PatternSeen, read_accumulator, update
from learning.workflows.prose.locations import accumulator_path, data_path
from learning.workflows.prose.proposal import PieceRecord, Recommendation
from learning.workflows.prose.snapshots import clear_away, findings_text, load_manifest
from learning.workflows.prose.style_rules import Override, change_rule, defused

AMENDMENTS = ()
finish = nothing_to_finish
_VERDICTS = {"accept": "approved", "edit": "modified", "reject": "rejected", "skip": "deferred"}
_BULLET = re.compile(r"\s*(?:[-*+]|\d+\.) ")


def stage(plan: Plan, choice: Choice, files: Workspace) -> list[str]:
    return learn(PieceRecord.model_validate(plan.data), choice, files)


def learn(lesson: PieceRecord, choice: Choice, files: Workspace) -> list[str]:
    earlier = cases.earlier_analysis(lesson.analysis)
    if earlier and set(lesson.analysis.edits) <= set(earlier.edits):
        raise AfterwordError(
            f"These edits were already learned from, on {earlier.date}", "Nothing was changed."
        )
    decided = [_decide(decision, files) for decision in choice]
    sightings = [*lesson.sightings, *(sighting for sighting, _ in decided)]
    tally = _accumulate(files, sightings, earlier.patterns if earlier else None)
    patterns = [sighting.name for sighting in sightings]
    cases.record(files, lesson.analysis.model_copy(update={"date": today(), "patterns": patterns}))
    _keep_summary(files, lesson, choice)
    clear_away(files, lesson.sets)
    cleared = ["Cleared the piece's snapshots, and kept a summary of the decisions."] if lesson.sets else []
    return [*(line for _, line in decided), *tally, *cleared]


def _decide(decision: Decision, files: Workspace) -> tuple[PatternSeen, str]:
    proposed = Recommendation.model_validate(decision.item.data)
    sighting, line = proposed.sighting, f"{_VERDICTS[decision.verdict].capitalize()}: {decision.item.title}"
    if not decision.accepted:
        return replace(sighting, outcome="rejected" if decision.verdict == "reject" else "hold"), line
    offered = proposed.head + proposed.wording + proposed.tail
    new = _reworded(proposed, decision.text) if decision.text else offered
    change = Override(target=sighting.target, pattern=sighting.name, old=proposed.old, new=new)
    line += f" → {' and '.join(map(files.project.show, change_rule(files, change)))}"
    if decision.text:
        line += f", which now says:\n{textwrap.indent(visible(new).strip(), '    ')}"
    return replace(sighting, outcome="graduated"), line


def _reworded(proposed: Recommendation, text: str) -> str:
    """People type a rule without its bullet, and without the neighbour that it was to follow."""
    text = defused(text, proposed.sighting.target)
    if (bullet := _BULLET.match(proposed.wording)) and not _BULLET.match(text):
        text = bullet[0] + text
    if proposed.old.strip() in text:
        return text + proposed.old[len(proposed.old.rstrip("\n")) :]
    return proposed.head + text + proposed.wording[len(proposed.wording.rstrip("\n")) :] + proposed.tail


def _accumulate(files: Workspace, sightings: list[PatternSeen], counted: list[str] | None) -> list[str]:
    old = files.read(accumulator_path()) or ""
    new = update(old, sightings, counted)
    files.write(accumulator_path(), new, undo="if-untouched")  # each later piece rewrites its counts
    before, after = read_accumulator(old), read_accumulator(new)
    seen = [before.find(sighting.name) for sighting in sightings]
    groups = {
        "Watched for in later pieces": [o.name for o in after.observations if not o.rejected],
        "Forgotten, not having come up again": [
            o.name for o in before.observations if not after.find(o.name) and o not in seen
        ],
    }
    return [visible(f"{label}: {'; '.join(names)}.") for label, names in groups.items() if names]


def _keep_summary(files: Workspace, lesson: PieceRecord, choice: Choice) -> None:
    entries = [entry for entry in load_manifest().snapshots if entry.post_review in lesson.sets]
    lines = [line for entry in entries for line in findings.summary(redact(findings_text(entry)))]
    lines += [f'- Rule "{decision.item.title}": {_VERDICTS[decision.verdict]}' for decision in choice]
    if lines:
        path = data_path("learning", "decisions.md")
        title = f"## {today()} {tables.escape(short_path(Path(lesson.analysis.file)))}"
        files.write(
            path, "\n".join([(files.read(path) or "# Decisions").rstrip(), "", title, "", *lines, ""])
        )
