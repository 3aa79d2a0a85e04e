"""`afterword report`"""

from __future__ import annotations

import os
from pathlib import Path

import click

from learning.cli.output import emit, fitted, json_option
from learning.hosts.project import Project
from learning.outcomes.assessment import build_report
from learning.outcomes.page import keep_page, write_page
from learning.outcomes.wording import headline, is_about_lessons, report_lines
from learning.outcomes.writing import pieces_as_json
from learning.workflows.prose.rule_book import with_writing

_OUR_FOLDER = "-"


@click.command()
@click.option(
    "--html",
    type=click.Path(path_type=Path),
    is_flag=False,
    flag_value=_OUR_FOLDER,
    metavar="[FILE]",
    help="Write a page with a timeline for each lesson. With no FILE, it goes in afterword's folder.",
)
@json_option
def command(html: Path | None, as_json: bool) -> None:
    """Show whether each lesson worked.

    For each lesson: the times that you had to say it, before and since it was saved, and what its guard did.
    """
    project = Project.here()
    report = with_writing(build_report(project))
    lines = list(report_lines(report))
    if html == Path(_OUR_FOLDER):
        html = keep_page(report, project)
    elif html:
        html = Path(os.path.abspath(html.expanduser()))
        write_page(report, project, html)
    if html:
        lines = [f"Wrote {project.show(html)}"]
        if is_about_lessons(report):
            lines.insert(0, headline(report))
    lessons = [outcome.as_json() for outcome in report.outcomes]
    prose = [
        {"title": title, "repeats": [each.as_json() for each in said]} for title, said in report.prose.items()
    ]
    data = {
        "lessons": lessons,
        "prose": pieces_as_json(report.voices),
        "prose_rules": prose,
        "notes": report.notes,
        "html": html,
    }
    emit(as_json, data, fitted(lines))
