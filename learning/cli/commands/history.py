from __future__ import annotations

import shlex
from datetime import date
from pathlib import Path
from typing import Any

import click

from learning.base.strings import count
from learning.cli.history_scope import past_transcripts, read_history, scope_options, scope_words
from learning.cli.output import emit, json_option
from learning.consent.drafts import new_draft_path
from learning.evidence.numbered import save_sources
from learning.evidence.paging import page_at
from learning.hand_edits.find import find_hand_edits
from learning.hosts.conversations import inside_client, session_id
from learning.hosts.project import Project
from learning.workflows.history import browsing as onward
from learning.workflows.history import prompt_pages as pages
from learning.workflows.history import scan_report as report
from learning.workflows.history.history_cache import open_cache
from learning.workflows.history.known import Known

_SKIPS_NAMED = 3  # a page has no room for more


@click.command()
@scope_options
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
    paths: list[str], everywhere: bool, since: date | None, page: int, turns: tuple[int, ...], as_json: bool
) -> None:
    """Page through every distinct prompt of past conversations, and the calls that kept failing.

    This is what /aprende --history reads. It covers what `afterword scan` does, and sends nothing.
    """
    project = Project.here()
    again = shlex.join(["afterword", "history", *scope_words(paths, everywhere, since)])
    key = f"pages {session_id()} {project.root}"
    with open_cache() as cache:
        # The first page fixes the numbers, or a prompt typed meanwhile would shift them under the reader.
        reading = cache.get(key, again) if page > 1 or turns else None
        if not reading:
            reading = _read(project, paths, everywhere, since)
            cache.put([(key, again, reading)])
    items, total = reading["items"], len(reading["pages"])
    if turns:
        chosen = onward.items_numbered(items, turns)
        emit(as_json, {"items": chosen}, onward.at_length(chosen))
        return
    shown = page_at(items or [[]], page, "history")
    draft = new_draft_path() if inside_client() and shown else None
    scanned = count(reading["conversations"], "conversation")
    lines = list(reading["skipped"]) if page == 1 else []
    if shown:
        lines += [f"Page {page} of {total}, from {scanned}.", reading["pages"][page - 1]]
        lines += onward.what_next(items, page, again)
        lines += [f"Write the draft to {draft}"] if draft and page >= min(total, pages.ONE_SITTING) else []
    else:
        lines.append(f"There is nothing to judge in {scanned}. --all covers every project.")
    data = {"conversations": reading["conversations"], "page": page, "pages": total or 1, "items": shown}
    emit(as_json, {**data, "draft": draft}, lines)


def _read(project: Project, paths: list[str], everywhere: bool, since: date | None) -> dict[str, Any]:
    transcripts = past_transcripts(project, paths, everywhere, since)
    found = read_history(transcripts, since)
    skipped = report.skipped_files(found)
    if len(skipped) > _SKIPS_NAMED:
        skipped = [f"Skipped {count(len(found.skipped), 'file')}; `afterword scan` says which, and why."]
    edits = find_hand_edits(map(Path, transcripts))
    layout = pages.lay_out(found, Known(project, adopt=bool(paths)), edits)
    save_sources(project, "prompts", layout.sources._replace(transcripts=transcripts if paths else None))
    return {
        "conversations": found.conversations,
        "skipped": skipped,
        "pages": layout.pages,
        "items": layout.items,
    }
