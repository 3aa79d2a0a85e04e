"""The commands that learn from edits."""

from __future__ import annotations

from dataclasses import asdict
from pathlib import Path

import click

from learning.base.strings import count, short_path
from learning.changes.apply import apply_change
from learning.cli.commands.prose.options import PATH
from learning.cli.output import emit, json_option
from learning.consent.drafts import discard_draft, load_draft, new_draft_path
from learning.consent.plans import save_plan
from learning.hosts.project import Project
from learning.text.inert import visible
from learning.workflows.prose import proposal
from learning.workflows.prose.adoption import learn
from learning.workflows.prose.bundles import describe_edits, learning_bundle, load_case
from learning.workflows.prose.pattern_report import PatternReport
from learning.workflows.prose.piece import Piece, load_piece, refuse_code


@click.command()
@click.argument("file", type=PATH, required=False)
@json_option
def diff(file: Path | None, as_json: bool) -> None:
    """Show your edits to a file since Claude last wrote it. Default: the latest piece."""
    piece = load_piece(file)
    data = {"file": piece.file, "source": piece.source, "edits": [asdict(edit) for edit in piece.edits]}
    lines = [_headline(piece, len(piece.edits)), *describe_edits(piece.edits)]
    emit(as_json, data, visible("\n".join(lines)))


@click.command()
@click.argument("file", type=PATH, required=False)
@click.option("--register", metavar="NAME", help="The voice. Default: the one that the piece was written in.")
@json_option
def prepare(file: Path | None, register: str | None, as_json: bool) -> None:
    """Write out the evidence on a piece for the learning agent. Default: the latest piece."""
    if file:
        refuse_code(file)
    piece = load_piece(file)
    case, parts = learning_bundle(piece, register)
    draft = new_draft_path(".json")
    decided = sum(edit.is_advice for edit in case.edits)
    lines = [_headline(piece, len(case.edits) - decided), f"Register: {case.voice}", f"Case: {case.id}"]
    if decided:
        lines.insert(1, f"And {count(decided, 'decision')} on the reviewers' advice.")
    data = {"case": case.id, "register": case.voice, "bundle": parts, "draft": draft}
    emit(as_json, data, [*lines, *(f"Read: {part}" for part in parts), f"Draft: {draft}"])


@click.command()
@click.argument("case_id", metavar="CASE")
@click.argument("draft", type=PATH)
@json_option
def propose(case_id: str, draft: Path, as_json: bool) -> None:
    """Check the learning agent's report, and make a plan of it.

    CASE is the name that `afterword prose prepare` printed, and DRAFT is the file that holds the report.
    If it recommends no change to a rule, its observations are recorded at once.
    """
    case, project = load_case(case_id), Project.here()
    offer = proposal.propose(load_draft(draft, PatternReport), case, project)
    label, lines = f"learn from {Path(case.analysis.file).name}", [*offer.notes, ""]
    plan_id = change_id = None
    if offer.items:
        data = offer.lesson.model_dump()
        plan_id = save_plan("prose", project, offer.items, mode="each", label=label, data=data).id
        for number, item in enumerate(offer.items, 1):
            lines += [f"### {number} of {len(offer.items)}: {item.title}", "", item.detail, ""]
        lines.append(f"Plan: {plan_id}")
    else:
        lines.append("No rule changes this time.")
        change = apply_change(label, project, lambda files: lines.extend(learn(offer.lesson, [], files)))
        change_id = change.id
        lines.append(f"To take this back: afterword undo {change_id}")
    discard_draft(draft)
    candidates = [{"title": item.title, "detail": item.detail} for item in offer.items]
    emit(as_json, {"plan": plan_id, "candidates": candidates, "change": change_id}, lines)


def _headline(piece: Piece, edits: int) -> str:
    baseline = "its last snapshot" if piece.entries else "Claude's last version in the transcripts"
    found = count(edits, "edit") if edits else "no edits"
    return f"{short_path(piece.file)}: {found} since {baseline}."
