"""`afterword prose`"""

from __future__ import annotations

import re
from dataclasses import asdict
from pathlib import Path

import click

from learning.base.encoding import read_text
from learning.base.strings import count, short_path
from learning.changes.apply import Change, apply_change
from learning.cli.output import emit, json_option
from learning.consent.drafts import discard_draft, load_draft, new_draft_path
from learning.consent.forms import next_step
from learning.consent.plans import load_plan
from learning.hosts.project import Project
from learning.text.inert import visible
from learning.workflows.prose import proposal
from learning.workflows.prose.bundles import describe_edits, learning_bundle, review_bundle
from learning.workflows.prose.cases import load_case, open_case
from learning.workflows.prose.earlier_data import Import, find_folders
from learning.workflows.prose.findings import ReviewerNotes, undecided
from learning.workflows.prose.locations import MAX_PIECE_BYTES
from learning.workflows.prose.pattern_report import PatternReport
from learning.workflows.prose.piece import Piece, load_piece, path_for_review, refuse_code
from learning.workflows.prose.registers import add_register, choose_register, measure, registers, template
from learning.workflows.prose.rule_book import progress
from learning.workflows.prose.snapshots import findings_text, save_post_fixes, save_post_review
from learning.workflows.prose.style_rules import rules_page

PATH = click.Path(path_type=Path, readable=False)

register_option = click.option("--register", metavar="NAME", help="The voice. Default: the one changed last.")


@click.group()
def command() -> None:
    """Write in your own voice, and turn your edits into rules."""


@command.command()
@register_option
@json_option
def rules(register: str | None, as_json: bool) -> None:
    """Print the rules with your changes, and one register."""
    name = choose_register(register)
    page = rules_page(name)
    emit(as_json, {"register": name, "registers": list(registers()), "text": page}, page)


@command.command()
@click.argument("files", metavar="[FILE]...", nargs=-1, type=PATH)
def samples(files: tuple[Path, ...]) -> None:
    """Measure your writing, and print a template for describing its voice."""
    if files:
        texts = [read_text(file.expanduser(), MAX_PIECE_BYTES) for file in files]
        click.echo("\n".join([*measure(texts), ""]))
    click.echo(f"Template:\n\n{template()}\nDraft: {new_draft_path('.md')}")


@command.command()
@click.argument("name")
@click.argument("draft", type=PATH)
@json_option
def register(name: str, draft: Path, as_json: bool) -> None:
    """Save a filled-in template as a new register, which describes one of your voices."""
    path, change = add_register(Project.here(), name, draft.expanduser())
    discard_draft(draft)
    _report(change, [f"The register {name} is in {short_path(path)}; edit it whenever you like."], as_json)


@command.command("import")
@click.argument("folders", metavar="[FOLDER]...", nargs=-1, type=PATH)
@json_option
def import_earlier(folders: tuple[Path, ...], as_json: bool) -> None:
    """Copy in the data of the original prose-craft plugin."""
    job = Import(find_folders([folder.expanduser() for folder in folders]))
    change = apply_change("import prose-craft data", Project.here(), job.stage)
    _report(change, job.summary(), as_json)


def _report(change: Change, lines: list[str], as_json: bool) -> None:
    undo = [f"To take this back: afterword undo {change.id}"] if change.id else []
    emit(as_json, {"change": change.id, "written": change.written, "summary": lines}, [*lines, *undo])


@command.command()
@click.argument("file", type=PATH)
@register_option
@json_option
def review(file: Path, register: str | None, as_json: bool) -> None:
    """Write out a draft and its rules for the two reviewers."""
    parts = review_bundle(path_for_review(file), choose_register(register))
    draft = new_draft_path()
    lines = [*(f"Read: {part}" for part in parts), f"Draft: {draft}"]
    emit(as_json, {"bundle": parts, "draft": draft}, lines)


@command.group()
def snapshot() -> None:
    """Save a piece as the agent left it, to compare your edits with."""


@snapshot.command("post-review")
@click.argument("file", type=PATH)
@register_option
@click.option("--findings", "draft", metavar="DRAFT", type=PATH, help="The reviewers' findings, as YAML.")
@json_option
def post_review(file: Path, register: str | None, draft: Path | None, as_json: bool) -> None:
    """Save a reviewed piece, and print the reviewers' suggestions as a table."""
    findings = load_draft(draft, ReviewerNotes) if draft else ReviewerNotes()
    entry = save_post_review(path_for_review(file), choose_register(register), findings)
    if draft:
        discard_draft(draft)
    table = findings.advisory_table() or ["There are no advisories."]
    emit(
        as_json,
        {"entry": entry.as_json()},
        [f"Saved the post-review snapshot of {short_path(file)}.", "", *table],
    )


@snapshot.command("post-fixes")
@click.argument("file", type=PATH)
@click.option(
    "--accepted", metavar="ROWS", default="", help="The rows of the table that you took, such as 1,3-5."
)
@click.option("--rejected", metavar="ROWS", default="", help="Those that you turned down.")
@click.option("--modified", metavar="ROWS", default="", help="Those that you reworded.")
@json_option
def post_fixes(file: Path, as_json: bool, **rows: str) -> None:
    """Save a piece once you have decided on each suggestion, and record your decisions."""
    entry = save_post_fixes(path_for_review(file), _decisions(rows))
    lines = [f"Saved the post-fixes snapshot of {short_path(file)}."]
    if open_rows := undecided(findings_text(entry)):
        lines.append(f"Rows with no decision: {', '.join(open_rows)}. Run this again to record them.")
    emit(as_json, {"entry": entry.as_json()}, lines)


def _decisions(rows: dict[str, str]) -> dict[int, str]:
    """The decision on each row, from the rows that were listed for each decision."""
    decisions: dict[int, str] = {}
    for decision, listed in rows.items():
        for part in listed.replace(",", " ").split():
            numbers = _row_numbers(part)
            if not numbers:
                raise click.UsageError(f'--{decision} takes row numbers such as 1,3-5, not "{part}".')
            for number in numbers:
                if decisions.setdefault(number, decision) != decision:
                    raise click.UsageError(f"Row {number} is both {decisions[number]} and {decision}.")
    return decisions


def _row_numbers(text: str) -> range | None:
    span = re.fullmatch(r"(\d{1,3})(?:-(\d{1,3}))?", text)
    if not span:
        return None
    return range(int(span[1]), int(span[2] or span[1]) + 1)


@command.command()
@click.argument("file", type=PATH, required=False)
@json_option
def diff(file: Path | None, as_json: bool) -> None:
    """Show your edits to a file since the agent last wrote it. Default: the latest piece."""
    piece = load_piece(file)
    data = {
        "file": piece.file,
        "source": piece.source,
        "edits": [asdict(edit) for edit in piece.edits],
        "asked": [asdict(edit) for edit in piece.requested],
    }
    lines = [_headline(piece, len(piece.edits)), *describe_edits([*piece.edits, *piece.requested])]
    emit(as_json, data, visible("\n".join(lines)))


@command.command()
@click.argument("file", type=PATH, required=False)
@click.option("--register", metavar="NAME", help="The voice. Default: the one that the piece was written in.")
@json_option
def prepare(file: Path | None, register: str | None, as_json: bool) -> None:
    """Write out the evidence on a piece for the learning agent. Default: the latest piece."""
    if file:
        refuse_code(file)
    piece = load_piece(file)
    case = open_case(piece, register)
    if not case.edits:
        proposal.count_unedited(case, Project.here())
        lines = [f"{short_path(piece.file)} needed no edit. That counts, and leaves nothing to analyse."]
        data: dict[str, object] = {"case": None, "register": case.voice, "bundle": [], "draft": None}
        emit(as_json, data, [*lines, *progress(case.analysis)])
        return
    parts = learning_bundle(piece, case)
    draft = new_draft_path(".json")
    decided = sum(edit.is_advice for edit in case.edits)
    lines = [_headline(piece, sum(edit.is_by_hand for edit in case.edits))]
    if asked := sum(bool(edit.request) for edit in case.edits):
        lines.append(f"And {count(asked, 'change')} that you asked for in the conversation.")
    if decided:
        lines.append(f"And {count(decided, 'decision')} on the reviewers' advice.")
    lines += [f"Register: {case.voice}", f"Case: {case.id}"]
    data = {"case": case.id, "register": case.voice, "bundle": parts, "draft": draft}
    emit(as_json, data, [*lines, *(f"Read: {part}" for part in parts), f"Draft: {draft}"])


@command.command()
@click.argument("case_id", metavar="CASE")
@click.argument("draft", type=PATH)
@json_option
def propose(case_id: str, draft: Path, as_json: bool) -> None:
    """Check the learning agent's report, and make a plan of it.

    CASE is the name that `afterword prose prepare` printed, and DRAFT is the file that holds the report.
    If it recommends no change to a rule, its observations are recorded at once.
    """
    case = load_case(case_id)
    offer = proposal.propose(load_draft(draft, PatternReport), case, Project.here())
    discard_draft(draft)
    lines = [*offer.notes, ""]
    for number, item in enumerate(offer.items, 1):
        lines += [f"### {number} of {len(offer.items)}: {item.title}", "", item.detail, ""]
    if offer.plan_id:
        lines.append(next_step(load_plan(offer.plan_id), "Put these to the user one at a time"))
    else:
        lines += ["No rule changes this time.", *offer.recorded]
        lines.append(f"To take this back: afterword undo {offer.change_id}")
        lines += progress(case.analysis)
    candidates = [{"title": item.title, "detail": item.detail} for item in offer.items]
    emit(as_json, {"plan": offer.plan_id, "candidates": candidates, "change": offer.change_id}, lines)


def _headline(piece: Piece, edits: int) -> str:
    baseline = "its last snapshot" if piece.entries else "the agent's last version in the transcripts"
    found = count(edits, "edit") if edits else "no edits"
    return f"{short_path(piece.file)}: {found} since {baseline}."
