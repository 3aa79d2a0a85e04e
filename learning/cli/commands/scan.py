from __future__ import annotations

from datetime import date

import click

from learning.cli.history_scope import scope_options, scope_words
from learning.cli.output import emit, fitted, json_option, progress_bar
from learning.hosts.one_request import COMMAND
from learning.hosts.project import Project
from learning.workflows.history import scan_report
from learning.workflows.history.history_cache import open_cache
from learning.workflows.history.known import Known
from learning.workflows.history.model.account import DEFAULT_BUDGET
from learning.workflows.history.scan_scope import find_transcripts, no_history, nothing_to_scan
from learning.workflows.history.scanning import scan, scan_sample


@click.command()
@scope_options
@click.option(
    "--limit",
    type=click.IntRange(1),
    default=scan_report.SHOWN,
    show_default=True,
    metavar="N",
    help="Items to list.",
)
@click.option(
    "--model",
    "use_model",
    is_flag=True,
    help="Send your prompts, redacted, to a model to judge, and end in a plan to confirm. "
    f"It uses ANTHROPIC_API_KEY if that is set, and else your `{COMMAND}` command; "
    "`afterword config model NAME` chooses the model.",
)
@click.option(
    "--budget",
    type=click.IntRange(1),
    metavar="TOKENS",
    help=f"With --model: the most to spend, in and out.  [default: {DEFAULT_BUDGET}]",
)
@click.option("--yes", is_flag=True, help="With --model: send without asking first.")
@json_option
def command(
    paths: list[str],
    everywhere: bool,
    since: date | None,
    limit: int,
    use_model: bool,
    budget: int | None,
    yes: bool,
    as_json: bool,
) -> None:
    """List what you keep having to repeat, from your past conversations.

    It covers this project, or each PATH: a transcript, a folder of them, or another project.
    Without --model it uses no network.
    """
    if (budget or yes) and not use_model:
        raise click.UsageError("--budget and --yes go with --model.")
    project = Project.here()
    transcripts = find_transcripts(project, paths, everywhere)
    known = Known(project, adopt=bool(paths))
    if not transcripts:
        if paths or use_model:
            raise nothing_to_scan(project, paths, everywhere)
        _show_sample(known, everywhere, limit, as_json)
        return
    with open_cache() as cache, progress_bar("Reading") as progress:
        found = scan(
            transcripts, cache, since=since, remarks=use_model, list_signals=as_json, progress=progress
        )
        for line in scan_report.warnings(found, transcripts):
            click.echo(line, err=True)
        if use_model:
            from learning.cli.history_model import mine  # pydantic and the SDK are slow to import

            named = transcripts if paths else None
            mine(found, known, cache, named=named, limit=budget or DEFAULT_BUDGET, yes=yes, as_json=as_json)
            return
    if as_json:
        emit(True, scan_report.as_json(found, known), "")
    else:
        step = scan_report.next_step(found, known.project, scope_words(paths, everywhere, since))
        emit(False, None, fitted([*scan_report.as_text(found, known, limit), "", step]))


def _show_sample(known: Known, everywhere: bool, limit: int, as_json: bool) -> None:
    found = scan_sample()
    notice = f"{no_history(known.project, everywhere)}, so this is a scan of a bundled sample."
    if as_json:
        click.echo(notice, err=True)
    text = [notice, "", *scan_report.as_text(found, known, limit), "", scan_report.after_sample(everywhere)]
    emit(as_json, scan_report.as_json(found, known, is_sample=True), fitted(text))
