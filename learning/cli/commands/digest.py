from __future__ import annotations

import shlex
from pathlib import Path

import click

from learning.base.errors import AfterwordError
from learning.base.strings import short_path
from learning.cli.output import emit, json_option
from learning.consent.drafts import new_draft_path
from learning.evidence.numbered import save_sources, saved_lines
from learning.hand_edits.find import find_hand_edits
from learning.hosts.conversations import inside_client, live_transcript, session_id
from learning.hosts.project import Project
from learning.workflows.aprende.digest import Digest, read_digest, render, render_turn, review


@click.command()
@click.argument("transcript", required=False, type=click.Path(path_type=Path, readable=False))
@click.option("--page", type=click.IntRange(1), default=1, metavar="N", help="Show a later page.")
@click.option("--turn", type=click.IntRange(1), metavar="N", help="Show one long turn at more length.")
@json_option
def command(transcript: Path | None, page: int, turn: int | None, as_json: bool) -> None:
    """Show what a conversation can teach: every human turn, each failure and its fix.

    By default, the conversation that runs this; in a terminal, the project's latest.
    """
    project, session = Project.here(), session_id()
    path = transcript.expanduser() if transcript else _default(project)
    digest = read_digest(path) if path else Digest()
    if path:
        digest.hand_edits = find_hand_edits([path], also_wrote=project.transcripts(subagents=True))
    if session and (path is None or path.stem == session):
        review(digest, project.root, session)
    save_sources(project, "prompts", digest.sources())
    draft = new_draft_path() if inside_client() else None
    if as_json:
        emit(True, {**digest.as_json(), "draft": draft}, "")
        return
    again = f"afterword digest {shlex.quote(str(transcript))}" if transcript else "afterword digest"
    lines = render_turn(digest, turn) if turn else render(digest, page, again, saved_lines(project))
    emit(False, None, [*lines, f"Write the draft to {draft}"] if draft else lines)


def _default(project: Project) -> Path | None:
    if inside_client():
        live = live_transcript()
        return Path(live) if live else None
    latest = max(project.transcripts(), key=lambda path: path.stat().st_mtime, default=None)
    if latest is None:
        raise AfterwordError(
            f"No conversation has been held in {short_path(project.root)}",
            "Run this in a project where you use Claude Code, or give the path of a transcript.",
        )
    return latest
