from __future__ import annotations

from dataclasses import asdict

import click

from learning.base.strings import clip
from learning.cli.output import emit, json_option
from learning.hosts.project import Project
from learning.recall.full_text import search


@click.command()
@click.argument("words", nargs=-1, required=True)
@click.option("--limit", type=click.IntRange(1, 1000), default=10, show_default=True, help="Most results.")
@json_option
def command(words: tuple[str, ...], limit: int, as_json: bool) -> None:
    """Search this project's lessons, memories, rules, wiki, learned docs and journal."""
    project = Project.here()
    skipped: list[str] = []
    results = search(project, " ".join(words), limit, skipped)
    blocks = [
        f"[{found.kind}] {clip(found.title, 100)}\n  {project.show(found.path)}\n  {found.excerpt}"
        for found in results
    ]
    for problem in skipped:
        click.echo(f"afterword: skipped a file. {problem}", err=True)
    text = "\n\n".join(blocks) or "Nothing that has been saved matches."
    emit(as_json, {"results": [asdict(found) for found in results]}, text)
