from __future__ import annotations

from dataclasses import asdict

import click

from learning.cli.output import emit, json_option
from learning.workflows.learn_plan.issue import DEFAULT_LABEL, compose, file_issue
from learning.workflows.learn_plan.manifest import load_manifest


@click.command()
@click.argument("bundle")
@click.option("--label", default=DEFAULT_LABEL, show_default=True, help="The issue's label.")
@click.option("--dry-run", is_flag=True, help="Print the issue, and send nothing.")
@json_option
def command(bundle: str, label: str, dry_run: bool, as_json: bool) -> None:
    """File the decision of a /learn-plan run as a GitHub issue.

    This sends the decision and the learnings' summaries to GitHub, through `gh`. A plan gets one issue.
    """
    manifest = load_manifest(bundle)
    if dry_run:
        issue = compose(manifest)
        emit(as_json, asdict(issue), [issue.title, "", issue.body.rstrip()])
        return
    url, is_new = file_issue(manifest, label)
    emit(as_json, {"url": url, "created": is_new}, f"Filed {url}" if is_new else f"Already filed: {url}")
