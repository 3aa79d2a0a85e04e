"""`afterword wiki`: read the project's wiki, and keep it sound."""

from __future__ import annotations

from dataclasses import asdict, replace

import click

from learning.base.inert import visible
from learning.base.text import clip, count
from learning.changes.apply import apply_change
from learning.cli.output import emit, json_option
from learning.host.project import Project
from learning.knowledge.lint import STALE_DAYS, lint
from learning.knowledge.wiki_index import rebuild_index
from learning.library.search import search
from learning.library.wiki import read_pages

_EMPTY = "The wiki has no pages yet. /save-learnings writes them."
_CANDIDATES = 200
_RESULTS = 8
_KINDS = ("wiki", "journal")


@click.group()
def command() -> None:
    """Read the project's wiki, and keep it sound."""


@command.command("list")
@json_option
def list_pages(as_json: bool) -> None:
    """List the pages, each with its summary."""
    problems: list[str] = []
    pages = [
        {
            "topic": visible(p.topic),
            "summary": visible(p.summary),
            "updated": visible(p.updated),
            "path": p.path,
        }
        for p in read_pages(Project.here().worktree, problems)
    ]
    lines = [f"{page['topic']} — {clip(str(page['summary']), 120)}" for page in pages] or [_EMPTY]
    emit(as_json, {"pages": pages, "problems": problems}, [*lines, *problems])


@command.command()
@click.argument("words", nargs=-1, required=True)
@json_option
def query(words: tuple[str, ...], as_json: bool) -> None:
    """Find the pages about WORDS, and then the journal entries."""
    project, problems = Project.here(), list[str]()
    matches = search(project, " ".join(words), _CANDIDATES, problems, _KINDS)
    found = [match for kind in _KINDS for match in matches if match.kind == kind][:_RESULTS]
    summaries = {page.path: clip(visible(page.summary), 300) for page in read_pages(project.worktree)}
    found = [replace(match, excerpt=summaries.get(match.path) or match.excerpt) for match in found]
    lines = [f"{project.show(match.path)}\n    {match.excerpt}" for match in found]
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
    """Report stale pages, orphans and broken links. It changes nothing."""
    project = Project.here()
    pages, findings = lint(project, days)
    lines = [
        f"{project.show(f.path)}{f':{f.line}' if f.line else ''}: {f.kind}: {f.message}" for f in findings
    ]
    lines.append(
        f"{count(len(findings), 'finding')} in {count(pages, 'page')}." if pages or findings else _EMPTY
    )
    if any(finding.kind == "orphan" for finding in findings):
        lines.append("`afterword wiki index` lists the orphans in CLAUDE.md.")
    emit(as_json, {"pages": pages, "findings": list(map(asdict, findings))}, lines)


@command.command()
@json_option
def index(as_json: bool) -> None:
    """Rebuild the index in CLAUDE.md, after pages were added or removed by hand."""
    project = Project.here()
    change = apply_change("rebuild the wiki index", project, rebuild_index)
    done = [
        f"Rebuilt {project.show(path)}. To take this back: afterword undo {change.id}"
        for path in change.written
    ]
    emit(as_json, {"change": change.id, "written": change.written}, done or "The index is up to date.")
