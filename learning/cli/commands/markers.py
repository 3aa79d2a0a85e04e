"""`afterword markers`: the learning markers that are waiting."""

from __future__ import annotations

import click

from learning.base.strings import clip, count, one_line
from learning.cli.output import emit, json_option
from learning.hosts.project import Project
from learning.markers.progress import MarkerState
from learning.markers.waiting import Waiting
from learning.text.inert import visible
from learning.workflows.save_learnings.inbox import Inbox, dismiss, named_transcripts


@click.command()
@click.option("--transcripts", multiple=True, metavar="A,B", help="Look only in these transcripts.")
@click.option("--dismiss", "dismissing", is_flag=True, help="Drop them without saving them.")
@json_option
def command(transcripts: tuple[str, ...], dismissing: bool, as_json: bool) -> None:
    """List the model's unsaved markers: its notes of what it learned, for /save-learnings."""
    project = Project.here()
    inbox = Inbox(project, named_transcripts(project, transcripts) if transcripts else None)
    state = MarkerState(project.root)
    for note in state.notes:
        click.echo(f"afterword: {note}", err=True)
    waiting, change = dismiss(project, inbox) if dismissing else (inbox.waiting(state), None)
    problems = inbox.take_problems()
    records = list(map(_record, waiting))
    lines = [
        f"{each['hash']}  {each['topic']} ({each['kind']}): {clip(one_line(each['body']), 200)}"
        for each in records
    ]
    if not waiting:
        lines = ["No markers are waiting."]
    elif dismissing:
        lines = [f"Dismissed {count(len(waiting), 'marker')}. To take this back: afterword undo {change}"]
    else:
        lines.append(f"{count(len(waiting), 'marker')} to save with `/save-learnings --from-markers --all`.")
    listed = {"markers": [], "dismissed": records, "change": change} if dismissing else {"markers": records}
    emit(as_json, {**listed, "problems": [*state.notes, *problems]}, [*lines, *problems])


def _record(waiting: Waiting) -> dict[str, str]:
    marker = waiting.marker
    return {
        "topic": visible(marker.topic),
        "kind": marker.kind,
        "body": visible(marker.body),
        "doc_impact": marker.doc_impact,
        "hash": marker.hash,
        "transcript": waiting.transcript,
    }
