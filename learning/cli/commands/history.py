from __future__ import annotations

import shlex
from datetime import date

import click

from learning.cli.history_scope import read_history, scope_options, scope_words
from learning.cli.output import emit, json_option
from learning.consent.drafts import new_draft_path
from learning.evidence.paging import page_at
from learning.hosts.conversations import inside_client
from learning.hosts.project import Project
from learning.workflows.history.browsing import (
    Reading,
    at_length,
    held_reading,
    items_numbered,
    note_page,
    number_history,
    page_lines,
)
from learning.workflows.history.scan_scope import past_transcripts


@click.command()
@scope_options
@click.option("--full", is_flag=True, help="In a conversation, also show what earlier ones have read.")
@click.option("--dry-run", is_flag=True, help="Do not count these prompts as read.")
@click.option("--page", type=click.IntRange(1), default=1, metavar="N", help="Show a later page.")
@click.option(
    "--turn",
    "turns",
    type=click.IntRange(1),
    multiple=True,
    metavar="N",
    help="Show one prompt at more length, after what the agent had said. It can be repeated.",
)
@json_option
def command(
    paths: list[str],
    everywhere: bool,
    since: date | None,
    full: bool,
    dry_run: bool,
    page: int,
    turns: tuple[int, ...],
    as_json: bool,
) -> None:
    """Page through every distinct prompt of past conversations, and the calls that kept failing.

    This is what /aprende --history reads. It covers what `afterword scan` does, and sends nothing.
    """
    project = Project.here()
    again = shlex.join(["afterword", "history", *scope_words(paths, everywhere, since)])
    if full:
        again += " --full"
    if dry_run:
        again += " --dry-run"

    def read() -> Reading:
        transcripts = past_transcripts(project, paths, everywhere, since)
        found = read_history(transcripts, since)
        return number_history(
            project, found, transcripts, were_named=bool(paths), everywhere=everywhere, in_full=full
        )

    reading = held_reading(project, again, read, afresh=page == 1 and not turns)
    if turns:
        chosen = items_numbered(reading.items, turns)
        emit(as_json, {"items": chosen}, at_length(chosen))
        return
    shown = page_at(reading.items or [[]], page, "history")
    if not dry_run:
        note_page(project, reading, page, were_named=bool(paths))
    draft = new_draft_path() if inside_client() and shown else None
    data = {
        "conversations": reading.conversations,
        "page": page,
        "pages": len(reading.pages) or 1,
        "items": shown,
        "draft": draft,
    }
    emit(as_json, data, page_lines(reading, page, again, draft))
