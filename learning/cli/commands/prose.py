"""`afterword prose`"""

from __future__ import annotations

import re
from pathlib import Path

import click

from learning.base.encoding import read_text
from learning.base.strings import short_path
from learning.changes.applying import apply_change
from learning.cli.carry_out import report_change
from learning.cli.output import emit, json_option
from learning.consent.drafts import discard_draft, load_draft, new_draft_path
from learning.hosts.project import Project
from learning.workflows.prose import proposal
from learning.workflows.prose.bundles import prepare_case, review_bundle, show_edits
from learning.workflows.prose.cases import load_case
from learning.workflows.prose.earlier_data import Import, find_folders
from learning.workflows.prose.findings import ReviewerNotes, undecided
from learning.workflows.prose.locations import MAX_PIECE_BYTES
from learning.workflows.prose.pattern_report import PatternReport
from learning.workflows.prose.piece import load_piece, path_for_review
from learning.workflows.prose.registers import add_register, choose_register, measure, registers, template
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
    report_change(
        change, [f"The register {name} is in {short_path(path)}; edit it whenever you like."], as_json
    )


@command.command("import")
@click.argument("folders", metavar="[FOLDER]...", nargs=-1, type=PATH)
@json_option
def import_earlier(folders: tuple[Path, ...], as_json: bool) -> None:
    """Copy in the data of the original prose-craft plugin."""
    job = Import(find_folders([folder.expanduser() for folder in folders]))
    change = apply_change("import prose-craft data", Project.here(), job.stage)
    report_change(change, job.summary(), as_json)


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
    emit(as_json, *show_edits(load_piece(file)))


@command.command()
@click.argument("file", type=PATH, required=False)
@click.option("--register", metavar="NAME", help="The voice. Default: the one that the piece was written in.")
@json_option
def prepare(file: Path | None, register: str | None, as_json: bool) -> None:
    """Write out the evidence on a piece for the learning agent. Default: the latest piece."""
    emit(as_json, *prepare_case(Project.here(), file, register))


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
    emit(as_json, *offer.printout(case))
