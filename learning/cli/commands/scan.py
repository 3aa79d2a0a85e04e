from __future__ import annotations

import shlex
from datetime import date

import click

from learning.base.errors import AfterwordError
from learning.base.strings import short_path
from learning.cli.history_scope import scope_options, scope_words
from learning.cli.output import emit, json_option, progress_bar
from learning.hosts.conversations import host_titles
from learning.hosts.project import Project
from learning.workflows.history import scan_report
from learning.workflows.history.history_cache import open_cache
from learning.workflows.history.known import Known
from learning.workflows.history.model.account import DEFAULT_BUDGET
from learning.workflows.history.scan_scope import SAMPLE, find_transcripts
from learning.workflows.history.scanning import Scan, scan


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
    "It uses ANTHROPIC_API_KEY if that is set, and else your `claude` command; "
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
    """List what you keep having to repeat, from your Claude Code and Codex history.

    It covers this project, or each PATH: a transcript, a folder of them, or another project.
    Without --model it uses no network.
    """
    if (budget or yes) and not use_model:
        raise click.UsageError("--budget and --yes go with --model.")
    project = Project.here()
    transcripts = find_transcripts(project, paths, everywhere)
    known = Known(project, adopt=bool(paths))
    scope = scope_words(paths, everywhere, since)
    place = "on this machine" if everywhere else f"for {short_path(project.root)}"
    no_history = f"There is no history {place}"
    if not transcripts and not paths and not use_model:
        _show_sample(no_history, everywhere, known, limit, as_json)
        return
    with open_cache() as cache, progress_bar("Reading") as progress:
        found = scan(
            transcripts, cache, since=since, remarks=use_model, list_signals=as_json, progress=progress
        )
        _check_something_was_read(found, transcripts, paths, no_history)
        if use_model:
            from learning.cli.history_model import mine  # pydantic and the SDK are slow to import

            named = transcripts if paths else None
            mine(found, known, cache, named=named, limit=budget or DEFAULT_BUDGET, yes=yes, as_json=as_json)
            return
    if as_json:
        emit(True, {**scan_report.as_json(found, known), "sample": False}, "")
    else:
        emit(False, None, [*scan_report.as_text(found, known, limit), "", _next_step(found, scope)])


def _show_sample(no_history: str, everywhere: bool, known: Known, limit: int, as_json: bool) -> None:
    notice = f"{no_history}, so this is a scan of a bundled sample."
    with open_cache(on_disk=False) as cache:
        found = scan(find_transcripts(Project.here(), [SAMPLE]), cache)
    if as_json:
        click.echo(notice, err=True)
    wider = "" if everywhere else ", or `afterword scan --all` for every project"
    step = f"Next: run `afterword scan` in a project where you use {host_titles('or')}{wider}."
    text = [notice, "", *scan_report.as_text(found, known, limit), "", step]
    emit(as_json, {**scan_report.as_json(found, known), "sample": True}, text)


def _check_something_was_read(found: Scan, transcripts: list[str], paths: list[str], no_history: str) -> None:
    if len(found.skipped) < len(transcripts):
        for line in scan_report.skipped_files(found):
            click.echo(line, err=True)
    elif found.skipped:
        raise AfterwordError(
            " ".join(scan_report.skipped_files(found)), "No other transcript was found; check the path."
        )
    elif paths:
        raise AfterwordError(
            f"No transcript was found in {shlex.join(paths)}", "Name a folder that holds .jsonl files."
        )
    else:
        raise AfterwordError(no_history, f"Run this in a project where you use {host_titles('or')}.")


def _next_step(found: Scan, scope: list[str]) -> str:
    if not found.conversations:
        return "Next: widen the scan, with an earlier --since or with --all."
    command = shlex.join(["/aprende", "--history", *scope])
    return (
        "This list only matches words. A model can read every prompt, find what you repeat in other words,\n"
        "and draft guards that stop it, each tried on this history.\n"
        f"Next: in Claude Code, run `{command}` for that, and choose what to save."
    )
