from __future__ import annotations

from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path

import click

from learning.cli.output import emit, json_option
from learning.github.gh import Repository, remotes
from learning.workflows.learn_plan.filing import DEFAULT_LABEL, compose, destination, file_issue
from learning.workflows.learn_plan.manifest import load_manifest


@click.command()
@click.argument("bundle")
@click.option(
    "--repo",
    metavar="OWNER/NAME",
    envvar="GH_REPO",
    help="Where to file it. Default: the choice of `gh repo set-default`, or else the remote origin.",
)
@click.option("--label", default=DEFAULT_LABEL, show_default=True, help="The issue's label.")
@click.option("--dry-run", is_flag=True, help="Print the issue and its repository, and send nothing.")
@json_option
def command(bundle: str, repo: str | None, label: str, dry_run: bool, as_json: bool) -> None:
    """File the decision of a /learn-plan run as a GitHub issue.

    This sends the decision and the learnings' summaries to GitHub, through `gh`. A plan gets one issue.
    """
    manifest = load_manifest(bundle)
    repository = destination(manifest, repo)
    if dry_run:
        issue = compose(manifest)
        data = {**asdict(issue), "repository": repository and str(repository)}
        emit(
            as_json,
            data,
            [*_where(Path(manifest.root), repository), "", issue.title, "", issue.body.rstrip()],
        )
        return
    url, is_new = file_issue(manifest, repository, label)
    emit(as_json, {"url": url, "created": is_new}, f"Filed {url}" if is_new else f"Already filed: {url}")


def _where(root: Path, repository: Repository | None) -> Iterator[str]:
    yield f"Repository: {repository or 'none, since no remote is on GitHub. Name one with --repo.'}"
    for name, other in remotes(root).items():
        if other != repository:
            yield f"For the remote {name} instead, add --repo {other}"
