from __future__ import annotations

import click

from learning.cli.commands.prose import gate, learn, voices


@click.group()
def command() -> None:
    """Write in your own voice, and turn your edits into rules."""


for subcommand in (
    voices.rules,
    voices.samples,
    voices.register,
    voices.import_earlier,
    gate.review,
    gate.snapshot,
    learn.diff,
    learn.prepare,
    learn.propose,
):
    command.add_command(subcommand)
