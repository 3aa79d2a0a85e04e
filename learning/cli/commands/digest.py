from __future__ import annotations

import shlex
from pathlib import Path

import click

from learning.activity.conversation import NO_DIGEST, is_marked
from learning.cli.output import emit, json_option
from learning.consent.drafts import new_draft_path
from learning.evidence.numbered import saved_lines
from learning.hosts.conversations import inside_client, session_id
from learning.hosts.project import Project
from learning.workflows.aprende.conversation_digest import digest_of
from learning.workflows.aprende.digest_pages import render, render_turn

# The skill inlines this command with `|| true`, and the sandbox lets only a command of ours alone write.
_READ_AGAIN = (
    "afterword's folder is read-only here, so these numbers were not kept. Run `afterword digest` by itself "
    "before you draft. If it says this again, leave `cites` out."
)


@click.command()
@click.argument("transcript", required=False, type=click.Path(path_type=Path, readable=False))
@click.option("--page", type=click.IntRange(1), default=1, metavar="N", help="Show a later page.")
@click.option("--turn", type=click.IntRange(1), metavar="N", help="Show one long turn at more length.")
@json_option
def command(transcript: Path | None, page: int, turn: int | None, as_json: bool) -> None:
    """Show what a conversation can teach: every human turn, each failure and its fix.

    By default, the conversation that runs this; in a terminal, the project's latest.
    """
    if is_marked(session_id(), NO_DIGEST):
        emit(as_json, {}, "This run needs no digest of the conversation.")
        return
    project = Project.here()
    digest = digest_of(project, transcript)
    draft = new_draft_path() if inside_client() else None
    if as_json:
        emit(True, {**digest.as_json(), "draft": draft}, "")
        return
    again = f"afterword digest {shlex.quote(str(transcript))}" if transcript else "afterword digest"
    lines = render_turn(digest, turn) if turn else render(digest, page, again, saved_lines(project))
    if draft:
        if not digest.can_be_cited:
            lines.append(_READ_AGAIN)
        lines.append(f"Write the draft to {draft}")
    emit(False, None, lines)
