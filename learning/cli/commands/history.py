from __future__ import annotations

import shlex
from datetime import date

import click

from learning.cli.history_scope import ProgressLine, scope_options, scope_words
from learning.cli.output import emit, json_option
from learning.consent.drafts import new_draft_path
from learning.hosts.conversations import inside_client
from learning.hosts.project import Project
from learning.workflows.history import pages, report
from learning.workflows.history.cache import open_cache
from learning.workflows.history.known import Known
from learning.workflows.history.scan import scan
from learning.workflows.history.sources import find_transcripts


@click.command()
@scope_options
@click.option("--page", type=click.IntRange(1), default=1, metavar="N", help="Show a later page.")
@json_option
def command(paths: list[str], everywhere: bool, since: date | None, page: int, as_json: bool) -> None:
    """Page through what past conversations can teach, turns with no cue word included.

    This is what /aprende --history reads. It covers what `afterword scan` does, and sends nothing.
    """
    project = Project.here()
    transcripts = find_transcripts(project, paths, everywhere)
    with open_cache() as cache:
        found = scan(transcripts, cache, since=since, remarks=True, progress=ProgressLine("Reading"))
    known = Known(project, adopt=bool(paths))
    shown = pages.page_of(found, known, page)
    draft = new_draft_path() if inside_client() and shown.items and page == 1 else None
    lines = pages.as_text(
        shown, known, shlex.join(["afterword", "history", *scope_words(paths, everywhere, since)])
    )
    lines = [*report.skipped_files(found), *lines, *([f"Write the draft to {draft}"] if draft else [])]
    emit(as_json, {**pages.as_json(shown, known), "draft": draft}, lines)
