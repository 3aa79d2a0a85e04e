from __future__ import annotations

import shlex
from collections.abc import Iterator
from datetime import date
from pathlib import Path

import click

from learning.base.encoding import read_text
from learning.base.errors import AfterwordError
from learning.base.strings import count
from learning.cli.history_scope import past_transcripts, read_history, scope_options, scope_words
from learning.cli.output import emit, json_option
from learning.consent.drafts import new_draft_path
from learning.documents.written_rules import files_that_apply
from learning.evidence.numbered import Sources, save_sources
from learning.evidence.paging import page_at
from learning.hosts.conversations import inside_client
from learning.hosts.project import Project
from learning.workflows.aprende.instruction_pages import instruction_pages
from learning.workflows.history.habits import describe_habits
from learning.workflows.history.scan_report import project_names
from learning.workflows.history.sightings import distinct_projects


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
        emit(as_json, {"files": [], "pages": 0}, "No CLAUDE.md, AGENTS.md or file of rules applies here.")
        return
    transcripts = past_transcripts(project, paths, everywhere, since)
    found = read_history(transcripts, since)
    save_sources(project, "rules", Sources([], transcripts=transcripts))
    pages = instruction_pages(files, project, list(describe_habits(found.habits)))
    shown = page_at(pages, page, "reading")
    draft = new_draft_path() if inside_client() and page == len(pages) else None
    lines = [
        f"Page {page} of {len(pages)}, from {count(len(files), 'instruction file')}. "
        f"Guards will be tried on {count(found.conversations, 'past conversation')}.",
        *(f"Not read: {problem}" for problem in _unreadable(files)),
        *shown,
    ]
    if len(projects := distinct_projects(turn.project for turn in found.prompts)) > 1:
        lines.append(
            f"Tell the user that the conversations come from several projects ({project_names(projects)}), "
            "so a rule may count as broken where it did not apply."
        )
    if page < len(pages):
        again = shlex.join(["afterword", "instructions", *scope_words(paths, everywhere, since)])
        lines.append(f"Next page: {again} --page {page + 1}")
    elif draft:
        lines.append(f"That is the last page. Write the draft to {draft}")
    data = {"files": files, "page": page, "pages": len(pages), "text": "\n".join(shown), "draft": draft}
    emit(as_json, data, lines)


def _unreadable(files: list[Path]) -> Iterator[AfterwordError]:
    for path in files:
        try:
            read_text(path)
        except AfterwordError as problem:
            yield problem
