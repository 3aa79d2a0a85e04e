"""The commands of the review gate."""

from __future__ import annotations

import re
from pathlib import Path

import click

from learning.base.strings import short_path
from learning.cli.commands.prose.options import PATH, register_option
from learning.cli.output import emit, json_option
from learning.consent.drafts import discard_draft, load_draft, new_draft_path
from learning.workflows.prose.bundles import review_bundle
from learning.workflows.prose.findings import ReviewerNotes, undecided
from learning.workflows.prose.piece import path_for_review
from learning.workflows.prose.registers import choose_register
from learning.workflows.prose.snapshots import findings_text, save_post_fixes, save_post_review


@click.command()
@click.argument("file", type=PATH)
@register_option
@json_option
def review(file: Path, register: str | None, as_json: bool) -> None:
    """Write out a draft and its rules for the two reviewers."""
    parts, draft = review_bundle(path_for_review(file), choose_register(register)), new_draft_path()
    lines = [*(f"Read: {part}" for part in parts), f"Draft: {draft}"]
    emit(as_json, {"bundle": parts, "draft": draft}, lines)


@click.group()
def snapshot() -> None:
    """Save a piece as Claude left it, to compare your edits with."""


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
    decisions: dict[int, str] = {}
    for decision, listed in rows.items():
        for part in listed.replace(",", " ").split():
            span = re.fullmatch(r"(\d{1,3})(?:-(\d{1,3}))?", part)
            if not span or not (numbers := range(int(span[1]), int(span[2] or span[1]) + 1)):
                raise click.UsageError(f'--{decision} takes row numbers such as 1,3-5, not "{part}".')
            for number in numbers:
                if decisions.setdefault(number, decision) != decision:
                    raise click.UsageError(f"Row {number} is both {decisions[number]} and {decision}.")
    return decisions
