"""`afterword wiki`: read the project's wiki, and keep it sound."""

from __future__ import annotations

from dataclasses import asdict

import click

from learning.base.strings import clip, count
from learning.changes.applying import apply_change
from learning.cli.output import emit, json_option
from learning.hosts.layout import INSTRUCTIONS
from learning.hosts.project import Project
from learning.workflows.save_learnings.wiki_index import Listing, rebuild_index
from learning.workflows.save_learnings.wiki_lint import STALE_DAYS, lint
from learning.workflows.save_learnings.wiki_query import all_pages, query

_EMPTY = "The wiki has no pages yet. /save-learnings writes them."


@click.group()
def command() -> None:
    """Read the project's wiki, and keep it sound."""


@command.command("list")
@json_option
def list_pages(as_json: bool) -> None:
    """List the pages, each with its summary."""
    problems: list[str] = []
    pages = all_pages(Project.here(), problems)
    lines = [f"{page.topic} — {clip(page.summary, 120)}" for page in pages] or [_EMPTY]
    emit(as_json, {"pages": list(map(asdict, pages)), "problems": problems}, [*lines, *problems])


@command.command("query")
@click.argument("words", nargs=-1, required=True)
@json_option
def query_pages(words: tuple[str, ...], as_json: bool) -> None:
    """Find the pages about WORDS, and then the journal entries."""
    project = Project.here()
    problems: list[str] = []
    found = query(project, " ".join(words), problems)
    lines = []
    for result in found:
        date = f" (last updated {result.updated})" if result.updated else ""
        lines += [project.show(result.path) + date, f"    {result.excerpt}"]
    nothing = "Nothing matches. `afterword wiki list` shows every page."
    emit(
        as_json,
        {"results": list(map(asdict, found)), "problems": problems},
        [*(lines or [nothing]), *problems],
    )


@command.command("lint")
@click.option(
    "--days",
    type=click.IntRange(min=0),
    default=STALE_DAYS,
    show_default=True,
    help="The age of a stale page.",
)
@json_option
def lint_pages(days: int, as_json: bool) -> None:
    """Report old pages, pages that nothing links to, and broken links. It changes nothing."""
    project = Project.here()
    pages, findings = lint(project, days)
    lines = []
    for finding in findings:
        line = f":{finding.line}" if finding.line else ""
        lines.append(f"{project.show(finding.path)}{line}: {finding.kind}: {finding.message}")
    if pages or findings:
        lines.append(f"{count(len(findings), 'finding')} in {count(pages, 'page')}.")
    else:
        lines.append(_EMPTY)
    if any(finding.kind == "orphan" for finding in findings):
        lines.append(f"`afterword wiki index` lists the orphans in {INSTRUCTIONS}.")
    emit(as_json, {"pages": pages, "findings": list(map(asdict, findings))}, lines)


@command.command()
@json_option
def index(as_json: bool) -> None:
    """Rebuild the index in CLAUDE.md, after pages were added or removed by hand."""
    project = Project.here()
    listings: list[Listing] = []
    change = apply_change(
        "rebuild the wiki index", project, lambda files: listings.append(rebuild_index(files))
    )
    done = [
        f"Rebuilt {project.show(path)}. To take this back: afterword undo {change.id}"
        for path in change.written
    ]
    if listings[-1].note:
        done.append(listings[-1].note)
    emit(as_json, {"change": change.id, "written": change.written}, done or "The index is up to date.")
