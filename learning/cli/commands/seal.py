from __future__ import annotations

from pathlib import Path

import click

from learning.cli.output import emit, json_option
from learning.consent.drafts import discard_draft, load_draft
from learning.hosts.project import Project
from learning.workflows.verdicts.verdict_store import UnsealedReview, seal


@click.command()
@click.argument("review", type=click.Path(path_type=Path))
@json_option
def command(review: Path, as_json: bool) -> None:
    """Store a review as a verdict record, for `afterword verdicts` to learn from.

    REVIEW is a YAML or JSON file:

    \b
      objective: Add CSV export      # the same words for each review of this work
      verdict: FAIL                  # PASS, FAIL or NOT_PROVEN
      reviewer: ana
      commit: HEAD                   # optional, as are author and time
      findings:
        - summary: The new endpoint has no test.
          class: missing-test        # optional, as is evidence
          evidence: [src/export.py]
    """
    project = Project.here()
    path = seal(project, load_draft(review, UnsealedReview))
    discard_draft(review)
    emit(as_json, {"verdict": path.stem, "path": path}, f"Sealed as {project.show(path)}")
