"""The report as one HTML page, with no script and nothing to fetch."""

from __future__ import annotations

import time
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from learning.base.errors import AfterwordError
from learning.base.strings import count
from learning.changes.apply import apply_change
from learning.changes.workspace import Workspace
from learning.hosts.project import Project
from learning.outcomes import timeline, wording
from learning.outcomes.assessment import Report

_SIGNATURE = b'<meta name="generator" content="afterword">'


def render_page(report: Report) -> str:
    templates = Environment(
        loader=PackageLoader("learning.outcomes", "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    return templates.get_template("page.html").render(
        report=report, now=time.time(), wording=wording, timeline=timeline, count=count
    )


def write_page(report: Report, project: Project, path: Path) -> None:
    """It replaces an earlier report and no other file, so there is nothing to undo."""
    page = render_page(report).encode(errors="replace")

    def stage(files: Workspace) -> None:
        if (old := files.read_bytes(path)) and _SIGNATURE not in old[:500]:
            raise AfterwordError(
                f"{project.show(path)} exists, and is not a report of ours", "Choose another name."
            )
        files.write_bytes(path, page, undo="never")

    apply_change("Write the report", project, stage)
