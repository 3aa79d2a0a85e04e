from __future__ import annotations

import shlex
from datetime import date

import click

from learning.cli.history_scope import read_history, scope_options, scope_words
from learning.cli.output import emit, json_option
from learning.consent.drafts import new_draft_path
from learning.documents.written_rules import files_that_apply
from learning.hosts.conversations import inside_client
from learning.hosts.layout import AGENTS, INSTRUCTIONS
from learning.hosts.project import Project
from learning.workflows.history.instruction_pages import InstructionPages
from learning.workflows.history.scan_scope import past_transcripts


@click.command()
@scope_options
@click.option("--page", type=click.IntRange(1), default=1, metavar="N", help="Show a later page.")
@json_option
def command(paths: list[str], everywhere: bool, since: date | None, page: int, as_json: bool) -> None:
    """Show the instruction files that apply here: CLAUDE.md, AGENTS.md, rules, and what they import.

    This is what /aprende --rules reads. PATH and the options choose the history that the rules are tried on.
    """
    project = Project.here()
    files = files_that_apply(project)
    if not files:
        none = f"No {INSTRUCTIONS}, {AGENTS} or file of rules applies here."
        emit(as_json, {"files": [], "pages": 0}, none)
        return
    transcripts = past_transcripts(project, paths, everywhere, since)
    reading = InstructionPages.of(project, files, read_history(transcripts, since), transcripts)
    lines = reading.lines(page)
    last = len(reading.pages)
    draft = None
    if page < last:
        again = shlex.join(["afterword", "instructions", *scope_words(paths, everywhere, since)])
        lines.append(f"Next page: {again} --page {page + 1}")
    elif inside_client():
        draft = new_draft_path()
        lines.append(f"That is the last page. Write the draft to {draft}")
    text = "\n".join(reading.page(page))
    emit(as_json, {"files": files, "page": page, "pages": last, "text": text, "draft": draft}, lines)
