from __future__ import annotations

from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path

import click

from learning.base.strings import count, short_path
from learning.cli.output import emit, json_option
from learning.doclint.survey import Survey, survey_docs
from learning.hosts.project import Project

_REASONS = {
    "missing-file": "no such file",
    "missing-symbol": "no such symbol",
    "missing-task": "no such task",
}


@click.command()
@click.argument("paths", metavar="[PATH]...", nargs=-1, type=click.Path(path_type=Path))
@click.option("--check", is_flag=True, help="Exit with 1 if anything is found.")
@json_option
def command(paths: tuple[Path, ...], check: bool, as_json: bool) -> None:
    """Find mentions of code that is gone, broken links and duplicate titles in the docs.

    Reads the project's Markdown, CLAUDE.md and the wiki included, and your lessons; or only each PATH.
    It changes nothing.
    """
    survey = survey_docs(Project.here(), paths)
    findings = asdict(survey.findings)
    data = {"docs": len(survey.docs), **findings, "problems": survey.problems}
    emit(as_json, data, _lines(survey))
    if check and any(findings.values()):
        raise click.exceptions.Exit(1)


def _lines(survey: Survey) -> Iterator[str]:
    findings = survey.findings
    rows = [(each.doc, each.line, _REASONS[each.reason], each.pointer) for each in findings.stale_pointers]
    rows += [(each.doc, each.line, "broken link", each.target) for each in findings.broken_doc_paths]
    for doc, line, reason, target in sorted(rows):
        yield f"{short_path(doc)}:{line}: {reason}: {target}"
    for group in findings.duplicate_groups:
        yield f'Same {group.basis}, "{group.key}": {", ".join(map(short_path, group.docs))}'
    yield from survey.problems
    if survey.records:
        records = count(survey.records, "dated plan, report or note", "dated plans, reports and notes")
        yield f"Left unchecked: {records}. Name a file or folder to check it anyway."
    yield f"{count(len(survey.docs), 'doc')}: {findings}." if survey.docs else "There are no docs to check."
