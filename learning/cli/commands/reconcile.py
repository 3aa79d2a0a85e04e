from __future__ import annotations

from pathlib import Path

import click

from learning.cli.output import emit, json_option
from learning.consent.drafts import new_draft_path
from learning.workflows.learn_plan.manifest import load_manifest
from learning.workflows.learn_plan.reports import (
    answers_in_conversation,
    answers_in_files,
    describe,
    reconcile,
)


@click.command()
@click.argument("bundle")
@click.argument("reports", metavar="[REPORT]...", nargs=-1, type=click.Path(path_type=Path))
@json_option
def command(bundle: str, reports: tuple[Path, ...], as_json: bool) -> None:
    """Check the analysts' reports on an evidence bundle, and merge them.

    The reports are read from the conversation that started the analysts, or from each REPORT file.
    An angle whose report is missing or malformed is named and skipped.
    """
    manifest = load_manifest(bundle)
    result = reconcile(manifest, answers_in_files(reports) if reports else answers_in_conversation(manifest))
    draft = new_draft_path()
    emit(as_json, {**result.model_dump(), "draft": draft}, [*describe(result), f"Write the draft to {draft}"])
